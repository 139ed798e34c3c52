"""Strict loopback servers that speak the vendors' documented protocols."""

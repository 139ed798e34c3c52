"""Recognisers, voices and voice detection, local and remote."""

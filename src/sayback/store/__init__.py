"""Calls, events, actions and their outbox, and memories."""

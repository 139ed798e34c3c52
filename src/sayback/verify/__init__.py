"""Beliefs about values, read-backs, the repair ladder and the gate. Pure: timed events in, commands out."""

"""Trains the speller. docs/hearing.md gives the commands, in order."""

"""Kinds of value: each parses what people say, knows when it is complete, and says itself back."""

from sayback.fields.base import Field, Reading
from sayback.fields.code import Code, Digits
from sayback.fields.letters import Character
from sayback.fields.phone import Phone
from sayback.fields.plate import Plate
from sayback.fields.saying import say_character, say_characters
from sayback.fields.spoken import read_characters

__all__ = [
    "Character",
    "Code",
    "Digits",
    "Field",
    "Phone",
    "Plate",
    "Reading",
    "read_characters",
    "say_character",
    "say_characters",
]

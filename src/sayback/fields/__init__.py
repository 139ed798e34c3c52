"""Kinds of value: each parses what people say, knows when it is complete, and says itself back."""

from sayback.fields.base import Field, Reading
from sayback.fields.choices import Choice
from sayback.fields.code import Code, Digits
from sayback.fields.email import Email
from sayback.fields.kinds import KINDS, kind_for
from sayback.fields.letters import Character
from sayback.fields.location import Location
from sayback.fields.phone import Phone
from sayback.fields.plate import Plate
from sayback.fields.saying import say_character, say_characters
from sayback.fields.spoken import read_characters
from sayback.fields.vehicle import Vehicle

__all__ = [
    "KINDS",
    "Character",
    "Choice",
    "Code",
    "Digits",
    "Email",
    "Field",
    "Location",
    "Phone",
    "Plate",
    "Reading",
    "Vehicle",
    "kind_for",
    "read_characters",
    "say_character",
    "say_characters",
]

from enum import Enum
from typing import Literal

import pytest

from sayback.errors import SaybackError
from sayback.fields import KINDS, Phone, kind_for


class Service(Enum):
    UNKNOWN = "unknown"
    TOW = "tow"
    JUMP_START = "jump_start"
    TIRE = "tire"
    LOCKOUT = "lockout"


SERVICE = kind_for(
    Service, {"jump_start": ["won't start", "battery"], "TIRE": ["flat"], Service.LOCKOUT: ["locked out"]}
)


def argument(kind, said, *, asked=True):
    reading = kind.parse(said, asked=asked)
    return reading and reading.value.typed()


@pytest.mark.parametrize(
    ("said", "service"),
    [
        ("my car won\u2019t start", Service.JUMP_START),
        ("I need it towed", Service.TOW),
        ("two flat tyres", Service.TIRE),
        ("I don't need a tow, just a jump start", Service.JUMP_START),
        ("it's not the battery, it's a flat", Service.TIRE),
        ("no, a tow", Service.TOW),
        ("a jump start, actually, make it a tow", Service.TOW),
        ("it's not a flat tire", None),
        ("the cause is unknown", None),
    ],
)
def test_a_choice_is_found_by_its_phrases_unless_denied(said, service):
    assert argument(SERVICE, said, asked=False) is service


def test_a_choice_that_was_asked_for_may_be_loosely_said():
    assert argument(SERVICE, "a jump") is Service.JUMP_START
    assert argument(SERVICE, "lookout") is Service.LOCKOUT
    assert argument(SERVICE, "unknown") is Service.UNKNOWN


def test_the_longest_literal_wins_and_keeps_its_type():
    assert argument(kind_for(Literal["large", "extra large"]), "extra large please") == "extra large"
    assert argument(kind_for(Literal[2, 4]), "four") == 4


@pytest.mark.parametrize(
    ("annotation", "said", "value"),
    [
        (str, "Um, my name is Ann Lee.", "Ann Lee"),
        (str, "I don't know", None),
        (int, "there are four of us", 4),
        (int, "two, no, three", 3),
        (int, "minus twenty five thousand thirty seven", -25037),
        (int, "1,200", 1200),
        (int, "2.5", None),
        (int, "one moment", None),
        (float, "two point five", 2.5),
        (float, "three and a half", 3.5),
        (bool, "yes, no problem", True),
        (bool, "no thanks", False),
        (bool, "I'm not sure", None),
    ],
)
def test_a_plain_type_is_read_only_when_asked_for(annotation, said, value):
    assert argument(kind_for(annotation), said) == value
    assert argument(kind_for(annotation), said, asked=False) is None


def test_an_optional_field_is_its_kind_in_the_region():
    assert kind_for(Phone | None) is Phone
    assert kind_for(Phone, region="GB").region == "GB"


def test_mistakes_name_their_remedy():
    with pytest.raises(SaybackError, match="Use a kind from"):
        kind_for(list[str])
    with pytest.raises(SaybackError, match="'towing', which is not one of"):
        kind_for(Service, {"towing": ["pull"]})


def test_kinds_have_the_names_that_the_command_line_uses():
    assert set(KINDS) == {"plate", "phone", "digits", "code", "email", "yesno", "vehicle", "location"}

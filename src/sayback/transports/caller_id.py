"""The number that a phone network gives for a caller."""

import phonenumbers

WITHHELD = {"266696687", "86282452253", "8656696", "2562533", "7378742833"}
"""ANONYMOUS, UNAVAILABLE, UNKNOWN, BLOCKED and RESTRICTED on a keypad, which stand in for a hidden number."""


def caller_id(given: str, region: str) -> str | None:
    """In E.164, or None if nobody could ring it back. SIP trunks often leave out the plus or the country."""
    digits = given.removeprefix("+")
    if not digits.isdecimal() or digits in WITHHELD:
        return None
    believable = phonenumbers.is_possible_number if given.startswith("+") else phonenumbers.is_valid_number
    for reading in (given, f"+{digits}"):
        try:
            number = phonenumbers.parse(reading, region)
        except phonenumbers.NumberParseException:
            continue
        if believable(number):
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return None

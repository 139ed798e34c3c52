"""How well some digits fit a region's telephone numbers. `phonenumbers` is imported on first use."""

import re
from enum import Enum
from functools import cache, lru_cache

from sayback.errors import SaybackError


class Fit(float, Enum):
    UNFINISHED = 0.01
    TOO_LONG = 0.02
    IMPOSSIBLE = 0.15
    """Of the right length, with a first digit that the plan never uses."""
    UNASSIGNED = 0.4
    ASSIGNED = 1.0


def place(digits: str, region: str) -> tuple[str, Fit]:
    """The digits in E.164 if they are of the right length, and their fit."""
    if country_code(region) != 1 or re.match(r"\+[2-9]|011", digits):
        return _place_anywhere(digits, region)
    match = re.fullmatch(r"(?:\+?1|(?!1))([0-9]{10})", digits)
    if not match:
        return digits, Fit.TOO_LONG if len(digits.lstrip("+")) > 10 else Fit.UNFINISHED
    number = match[1]
    if number[0] < "2":
        return "+1" + number, Fit.IMPOSSIBLE
    return "+1" + number, Fit.UNASSIGNED if number[3] < "2" else _area_fit(number[:3])


@cache
def _area_fit(area_code: str) -> Fit:
    return _place_anywhere(f"+1{area_code}4561234", "US")[1]


@lru_cache(maxsize=1024)
def _place_anywhere(digits: str, region: str) -> tuple[str, Fit]:
    import phonenumbers

    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return digits, Fit.TOO_LONG if len(digits) > 15 else Fit.UNFINISHED
    canonical = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    if phonenumbers.is_valid_number(number):
        return canonical, Fit.ASSIGNED
    country = phonenumbers.region_code_for_country_code(number.country_code or 0)
    example = phonenumbers.example_number_for_type(country, phonenumbers.PhoneNumberType.MOBILE)
    excess = len(str(number.national_number)) - (len(str(example.national_number)) if example else 9)
    if excess:
        return digits, Fit.TOO_LONG if excess > 0 else Fit.UNFINISHED
    return canonical, Fit.UNASSIGNED


def dialled(canonical: str, region: str) -> list[str]:
    """The groups of a whole number as people of the region say it. A foreign one begins with "+"."""
    if country_code(region) == 1 and canonical.startswith("+1"):
        return [canonical[2:5], canonical[5:8], canonical[8:]]
    import phonenumbers

    number, style = phonenumbers.parse(canonical), phonenumbers.PhoneNumberFormat
    is_local = number.country_code == country_code(region)
    return re.findall(
        r"\+|\d+", phonenumbers.format_number(number, style.NATIONAL if is_local else style.INTERNATIONAL)
    )


@cache
def country_code(region: str) -> int:
    import phonenumbers

    if not (code := phonenumbers.country_code_for_region(region)):
        raise SaybackError(f"{region!r} is not a known region. Use a two-letter country code, such as GB.")
    return code

"""Find amounts, days and times of day in a request."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from dateutil.parser import parse

from sayback.fields.numbers import ORDINALS, numeral_words

_AMOUNT = re.compile(
    r"(?<![\w.:/])(?P<minus>-|negative |(?<!\d )minus )?(?P<figure>\d{1,15}+(?:,\d{3}){,4}(?:\.\d{1,15})?+)"
    r"(?![:/]?\d|st|nd|rd|th|e[-+]?\d)(?P<half> and a half)?(?: (?P<scale>dozen|thousand|million|billion))?",
    re.I,
)
_SCALES = {"": 1, "dozen": 12, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_MONTH = r"(?:january|february|march|april|may|june|july|august|september|october|november|december)"
_DAY = re.compile(
    r"\b(?:(?P<near>(?:the )?day after tomorrow|tomorrow|today|tonight|yesterday)|\d{4}-\d\d-\d\d"
    rf"|(?:{_MONTH} (?:the )?\d\d?(?:st|nd|rd|th)?|\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH})"
    r"(?P<year>,? \d{4})?|(?<!last )(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.I,
)
_NTH = "|".join(ORDINALS)
_ORDINAL = re.compile(rf"\b(?:{_NTH})\b", re.I)
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_CLOCK = re.compile(
    r"\b(?:noon|midnight|(?P<hour>1[0-2]|0?[1-9])(?:[:. ]?(?P<minute>[0-5]\d))?(?: o'?clock)? ?"
    r"(?:(?P<morning>a\.?m|in the morning)|p\.?m|in the afternoon|in the evening|at night|(?= tonight))"
    r"|(?P<plain>(?:0\d|1[3-9]|2[0-3]):[0-5]\d))\b",
    re.I,
)


def with_numerals(text: str) -> str:
    """The text with its numbers in figures, as the other functions here expect it."""
    text = re.sub(r"(?i)\ba(?= (?:dozen|hundred|thousand|million|billion)\b)", "one", text)
    for word in reversed(numeral_words(text)):
        text = text[: word.start] + word.written + text[word.end :]
    return text


def amounts(text: str) -> Iterator[tuple[re.Match[str], float]]:
    for found in _AMOUNT.finditer(text):
        value = float(found["figure"].replace(",", "")) + (0.5 if found["half"] else 0)
        value *= _SCALES[(found["scale"] or "").lower()] * (-1 if found["minus"] else 1)
        yield found, int(value) if value.is_integer() else value


def day(text: str, today: date) -> tuple[re.Match[str], date] | None:
    """A day with no year is the next such day."""
    found = _DAY.search(_ORDINAL.sub(lambda word: f"{ORDINALS[word[0].lower()]}th", text))
    if not found:
        return None
    if found["near"]:
        return found, today + timedelta(_DAYS_AHEAD.get(found["near"].lower(), 2))
    try:
        meant = parse(found[0].replace(" the ", " "), default=datetime.combine(today, time())).date()
        past = meant < today and not found["year"] and "-" not in found[0]
        return found, meant.replace(year=meant.year + past)
    except ValueError:
        return None


def time_of_day(text: str) -> tuple[re.Match[str], time] | None:
    """Only one that cannot be twelve hours out: a bare "at 7" is not."""
    found = _CLOCK.search(text)
    if not found:
        return None
    if found["plain"]:
        return found, time.fromisoformat(found["plain"])
    if not found["hour"]:
        return found, time(12 if found[0].lower() == "noon" else 0)
    return found, time(int(found["hour"]) % 12 + (0 if found["morning"] else 12), int(found["minute"] or 0))

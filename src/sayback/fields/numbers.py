"""Numbers in words, read and written."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sayback.fields.words import Word, at, joined, split

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"""

NAMES = dict(enumerate(_SMALL.split())) | dict(zip(range(20, 100, 10), _TENS.split(), strict=True))
VALUES = {name: value for value, name in NAMES.items()}
VALUES |= {"nought": 0, "naught": 0, "niner": 9, "fife": 5, "fourty": 40}
ORDINALS = {name: value for value, name in enumerate(_ORDINALS.split(), 1)}
ORDINALS |= {name[:-1] + "ieth": value for value, name in NAMES.items() if value >= 20}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12, "quadrillion": 10**15}


def read_number(words: Sequence[Word], index: int) -> tuple[int, int] | None:
    """The one number in words that starts at an index, and the index after it."""
    found = _below_thousand(words, index)
    if found is None:
        return None
    total, (group, index), ceiling = 0, found, 10**18
    while (scale := _SCALES.get(joined(words, index), ceiling)) < ceiling:
        total, ceiling = total + group * scale, scale
        group, index = _addend(words, index + 1, _below_thousand(words, _past_and(words, index + 1)))
    return total + group, index


def is_beside_a_scale(words: Sequence[Word], index: int) -> bool:
    """For the numerals of "5 hundred and 87", which are part of one number."""
    text, before = at(words, index), at(words, index - 1 - (at(words, index - 1) == "and"))
    is_small = text.isascii() and text.isdigit() and len(text) <= 2
    return is_small and not {before, joined(words, index + 1)}.isdisjoint(("hundred", "thousand"))


def _is_bare_hundred(words: Sequence[Word], index: int) -> bool:
    """As in "exit hundred twenty"."""
    return at(words, index) == "hundred" and joined(words, _past_and(words, index + 1)) in VALUES


def _below_thousand(words: Sequence[Word], index: int) -> tuple[int, int] | None:
    if at(words, index) == "a" and joined(words, index + 1) in ("hundred", "thousand"):
        found: tuple[int, int] | None = 1, index + 1
    elif _is_bare_hundred(words, index):
        found = 1, index
    else:
        found = _below_hundred(words, index)
    if found is None or not found[0] or (found[1] > index and joined(words, found[1]) != "hundred"):
        return found
    hundreds, index = found
    rest, index = _addend(words, index + 1, _below_hundred(words, _past_and(words, index + 1)))
    return hundreds * 100 + rest, index


def _below_hundred(words: Sequence[Word], index: int) -> tuple[int, int] | None:
    value = VALUES.get(at(words, index))
    if value is None:
        return (int(words[index].text), index + 1) if is_beside_a_scale(words, index) else None
    if value >= 20 and 0 < (unit := VALUES.get(joined(words, index + 1), 0)) < 10:
        return value + unit, index + 2
    return value, index + 1


def _past_and(words: Sequence[Word], index: int) -> int:
    return index + (at(words, index) == "and")


def _addend(words: Sequence[Word], index: int, found: tuple[int, int] | None) -> tuple[int, int]:
    return found if found and found[0] and joined(words, index) else (0, index)


@lru_cache(maxsize=16)
def numeral_words(text: str) -> tuple[Word, ...]:
    """The words of a turn with each number as one numeral: "one oh one" is 101, and "forty second" 42nd."""
    words, merged, index = split(text), [], 0
    while index < len(words):
        word = words[index]
        is_said = word.text in VALUES or _is_bare_hundred(words, index) or is_beside_a_scale(words, index)
        numeral, end = _numeral(words, index) if is_said else ("", index + 1)
        merged.append(
            word._replace(text=numeral, written=numeral, end=words[end - 1].end) if numeral else word
        )
        index = end
    return tuple(merged)


def _numeral(words: Sequence[Word], index: int) -> tuple[str, int]:
    numeral = ""
    while not numeral or joined(words, index):
        if found := read_number(words, index):
            if numeral and at(words, found[1]) in ("mile", "miles", "blocks", "door"):
                break
            value, index = found
            last = ORDINALS.get(joined(words, _past_and(words, index)), 0)
            if last and value and not value % (10 if last < 10 and value >= 20 else 100):
                return _ordinal(numeral + str(value + last)), _past_and(words, index) + 1
            numeral += str(value)
        elif numeral and at(words, index) in ("oh", "o") and joined(words, index + 1) in VALUES:
            numeral, index = numeral + "0", index + 1
        elif numeral and at(words, index) == "point" and joined(words, index + 1) in VALUES:
            numeral, index = numeral + ".", index + 1
        else:
            break
    return numeral, index


def _ordinal(numeral: str) -> str:
    teen = numeral[-2:-1] == "1"
    return numeral + ("th" if teen else {"1": "st", "2": "nd", "3": "rd"}.get(numeral[-1], "th"))


def say_digits(digits: str) -> str:
    return " ".join(NAMES[int(digit)] for digit in digits)


def say_number(numeral: str) -> str:
    """A road, exit or house number as people say it: 95 is "ninety-five", 405 "four oh five"."""
    if len(numeral) > 4 or numeral.startswith("0") or numeral.endswith("000"):
        return say_digits(numeral)
    head, last = numeral[:-2], int(numeral[-2:])
    tail = NAMES.get(last) or f"{NAMES[last - last % 10]}-{NAMES[last % 10]}"
    if not head:
        return tail
    return f"{say_number(head)} {'hundred' if not last else f'oh {tail}' if last < 10 else tail}"


def is_teen_or_ten(numeral: str) -> bool:
    """Whether it ends in 13 to 19 or in 30 to 90, which sound alike."""
    return bool(re.search(r"(?:1[3-9]|[3-9]0)$", numeral))

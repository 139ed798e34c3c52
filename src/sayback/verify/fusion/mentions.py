"""What one turn says about each part of a value, such as its road and its exit."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from sayback.fields import Choice, Field, Reading, Vehicle, read_characters
from sayback.fields.catalog import catalog
from sayback.fields.numbers import is_teen_or_ten, numeral_words
from sayback.heard import Heard
from sayback.verify.fusion.street_names import common_alikes
from sayback.verify.fusion.trust import is_exact, risk_of, trust, trust_in

WHOLE = ""
"""The name of the only part of a value that has no others."""
REST = "*"
"""The names and numbers that lie in no part, such as a town."""
UNLISTED = 40
"""How many other things a part might be, for the share of a fault that each takes."""
ALIKE = 0.35
"""The share of a part's faults that go to its sound-alikes, if it has any."""
SHARES = {
    "exit": 1.3,
    "mile marker": 1.3,
    "road": 0.7,
    "direction": 0.15,
    "color": 0.2,
    "body": 0.2,
    "make": 0.5,
    "landmark": 0.4,
    REST: 2.0,
}
"""The parts that take more or less than the usual share of the faults."""
MOST_ALTERNATIVES = 3
SPELLER_FLOOR, SPELLER_SAY = 0.01, 0.35
ROUND = 2.5
"""How much likelier a fifteen or a fifty is to be wrong, for it may be the other or have lost its end."""
LOST_EIGHT = 0.07
"""The least odds of a lost "eight", whatever the speller says: it loses the same ones."""
LOST_END = 0.05
"""Against the line's risk, the least odds that a number has lost its end, as "forty" does to become "four"."""
COMMON_NAME = 0.3
"""The least odds of a common street, when an uncommon one that sounds like it was heard."""
NUMBERED = ("exit", "mile marker")
STREETS = ("road", "cross street")
STRAY, BESIDE_A_STRAY = 0.7, 0.15
"""The least chance of a fault in a number left over beside an exit, and in the parts that it may have come off."""
NUMERAL = re.compile(r"\d+")
_ENDS_LIKE_A_TEN = re.compile(r"[1-4]?[46789]")
_TENS = re.compile(r"\d?[2-9]0")
_STRAY = re.compile(r"(?:\d,?|\bto|\bnear) (\d+)(?=$|,| (?:\w+bound|at|near|by|just|past|on)\b)")
_NAME = re.compile(r"\b[A-Z\d]\w*")

Odds = dict[str, float]
"""For each option, how much likelier it makes what was heard than an unlisted one does."""


@dataclass(frozen=True, eq=False)
class Mention:
    value: Field
    odds: Mapping[str, Odds]
    trust: float
    is_rejected: bool = False
    is_edit: bool = False


def parts_of(value: Field) -> Mapping[str, str]:
    if not (parts := value.parts()):
        return {WHOLE: str(value)}
    named = set(_NAME.findall(" ".join(parts.values())))
    rest = " ".join(word for word in _NAME.findall(value) if word not in named)
    return {**parts, REST: rest} if rest else parts


def mention(kind: type[Field], heard: Heard, reading: Reading | None) -> Mention | None:
    if (
        issubclass(kind, Vehicle)
        and not (reading and reading.value.parts().get("make"))
        and (make := spelled_make(heard))
    ):
        reading, heard = Reading(kind(make)), replace(heard, confidence=0.9)
    others = (kind.parse(text, asked=True) for text in heard.alternatives[:MOST_ALTERNATIVES])
    if not (readings := [each for each in (reading, *others) if each]):
        return None
    first, *rivals = (parts_of(each.value) for each in readings)
    certainty = readings[0].certainty ** (
        0.4 if "make" in first else 1.0
    )  # Few makes and models sound alike.
    sure = trust(heard) * (1.0 if is_exact(heard) else certainty) * (1.0 if reading else 0.5)
    if is_cut := first.get("road", "").isdigit() and not is_exact(heard):
        sure **= 2  # What came before the number was lost, and a digit may have gone with it.
    odds, is_choice = {}, issubclass(kind, Choice)
    listed = is_choice or ("make" in first and kind.prior(readings[0].value) == 1)
    is_pinned = not (is_exact(heard) or first.keys().isdisjoint(NUMBERED))
    has_a_stray = is_pinned and first.get(REST) in _STRAY.findall(readings[0].value)
    for name, text in first.items():
        own = (
            trust_in(heard.text if is_choice else text, heard, listed=listed)
            if reading and not is_cut
            else None
        )
        chance = fault(sure, name, first) if own is None else 1 - own * certainty ** (1 / len(first))
        if has_a_stray and NUMERAL.search(text):
            chance = max(chance, STRAY if name == REST else BESIDE_A_STRAY)
        odds[name] = heard_odds(text, chance, heard, [rival.get(name, text) for rival in rivals])
        if name in STREETS and not is_exact(heard):
            odds[name] |= dict.fromkeys(common_alikes(text), odds[name][text] * COMMON_NAME)
    return Mention(readings[0].value, odds, sure)


def fault(sure: float, name: str, parts: Mapping[str, str]) -> float:
    """A part's share of the chance that something was misheard."""
    total = max(sum(SHARES.get(each, 1.0) for each in parts if each != REST), 1.0 if name == WHOLE else 1.7)
    return float(1 - max(sure, 0.01) ** (SHARES.get(name, 1.0) / total))


def heard_odds(text: str, fault: float, heard: Heard, rivals: Sequence[str] = ()) -> Odds:
    longer = [] if is_exact(heard) else _with_an_eight(text)
    alikes = [each for each in dict.fromkeys((*rivals, *sound_alikes(text), *longer)) if each != text]
    if any(map(is_teen_or_ten, NUMERAL.findall(text))):
        fault = 1 - (1 - fault) ** ROUND
    unlisted = fault * (1 - ALIKE * bool(alikes)) / UNLISTED
    odds = {text: (1 - fault) / unlisted} | {each: fault * ALIKE / len(alikes) / unlisted for each in alikes}
    if len(numbers := NUMERAL.findall(text)) == 1:
        for number, chance in spelled_numbers(heard, numbers[0]).items():
            option = NUMERAL.sub(number, text)
            odds[option] = odds.get(option, 1.0) * (1 + chance / SPELLER_FLOOR) ** SPELLER_SAY
    least = dict.fromkeys(longer, LOST_EIGHT)
    if not is_exact(heard) and _ENDS_LIKE_A_TEN.fullmatch(text):
        least[f"{text}0"] = LOST_END * risk_of(heard)
    return odds | {each: max(odds.get(each, 1.0), odds[text] * share) for each, share in least.items()}


def _with_an_eight(text: str) -> list[str]:
    """The "eight" of "ninety-eight" or "nine eight" runs into the sound before it, and is lost."""
    return [text[:-1] + "8"] if _TENS.fullmatch(text) else [text + "8"] if text in ("1", "7", "9") else []


def spelled_numbers(heard: Heard, number: str) -> dict[str, float]:
    """What the speller heard where the transcript has `number`."""
    said, chances = digits_in(heard.text), defaultdict[str, float](float)
    start = said.rfind(number)
    for guess in heard.spelled if start >= 0 or not said else ():
        digits = "".join(NUMERAL.findall(guess.value if said else re.sub("[AH]", "8", guess.value)))
        if said:
            digits = digits[_across(said, digits, start) : _across(said, digits, start + len(number))]
        if digits[:1] not in ("", "0") and len(digits) < 5:
            chances[digits] += guess.probability
    return chances


def spelled_words(heard: Heard) -> list[str]:
    """The words that a turn may have spelled, best first."""
    written = "".join(character.text for character in read_characters(heard.text))
    words = [*(guess.value for guess in heard.spelled if guess.probability >= 0.05), written]
    return [word for word in words if len(word) > 2 and word.isalpha()]


def spelled_make(heard: Heard) -> str | None:
    makes = catalog().makes
    words = [word.lower() for word in (*spelled_words(heard), *(guess.value for guess in heard.spelled[:3]))]
    matches = (
        process.extractOne(word, list(makes), scorer=fuzz.ratio, score_cutoff=66 if len(word) > 3 else 85)
        for word in words
        if len(word) > 2
    )
    best = max(filter(None, matches), key=lambda match: match[1], default=None)
    return makes[best[0]] if best else None


def _across(source: str, target: str, index: int) -> int:
    """The place in `target` that lines up with a place in `source`."""
    if index == 0:
        return 0
    for block in Levenshtein.opcodes(source, target):
        if block.src_start <= index < block.src_end:
            return min(block.dest_start + index - block.src_start, block.dest_end)
    return len(target)


def digits_in(text: str) -> str:
    return "".join(NUMERAL.findall(" ".join(word.text for word in numeral_words(text))))


def sound_alikes(text: str) -> list[str]:
    """The text with a fifteen for a fifty, or a fifty for a fifteen."""
    alikes = []
    for number in NUMERAL.finditer(text):
        before, after = text[: number.end() - 2], text[number.end() :]
        if is_teen_or_ten(number[0]) and len(number[0]) < 4 and not after.startswith(("th", "@")):
            tens, units = number[0][-2], number[0][-1]
            alikes.append(before + (units + "0" if tens == "1" else "1" + tens) + after)
    return alikes

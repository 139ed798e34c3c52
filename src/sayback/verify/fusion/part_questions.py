"""Questions about one part of a value, such as its exit or its model."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from sayback.fields import Field
from sayback.heard import Heard
from sayback.verify.doubt import Doubt, expected_confidence, fillers, keypad_choice
from sayback.verify.fusion.mentions import NUMERAL, WHOLE, digits_in, heard_odds, spelled_numbers
from sayback.verify.fusion.model import Answer
from sayback.verify.fusion.trust import is_exact, trust
from sayback.words import plain

Key = tuple[tuple[str, str], ...]
NUMBERED = ("exit", "mile marker")
ANSWERED = 0.8
"""How often an open question gets the right answer."""
_DENIED = re.compile(r"(?i)\bnot\b[^,.;]*")


@dataclass(frozen=True, slots=True)
class Part:
    name: str

    def of(self, key: Key) -> str:
        return dict(key).get(self.name, "")


def either_or(chances: Mapping[Key, float], best: Key, value: Callable[[Key], Field]) -> Iterator[Doubt]:
    for name, own in best:
        part = Part(name)
        if rival := next((text for text in fillers(chances, part) if text not in (own, "")), None):
            said = {
                text: _say(value(tuple({**dict(best), name: text}.items())), name) for text in (own, rival)
            }
            yield Doubt(
                question=f"Was that {said[own]}, or {said[rival]}?",
                keyed=keypad_choice("On your keypad", (own, rival), said.__getitem__),
                terms=(own, rival),
                gain=expected_confidence(chances, part),
                slot=part,
                options=(own, rival),
            )


def _say(value: Field, name: str) -> str:
    return value.say_part(name, careful=True) if name in value.parts() else value.say(careful=True)


def open_question(kind: type[Field], name: str, own: str, gain: float) -> Doubt:
    question = keyed = f"Which {name} is it? Just the {name}, please."
    if name in NUMBERED:
        wanted = f"{name} number" if own else "number of the nearest exit or mile marker"
        question = (
            f"Please say just the {wanted}, one digit at a time."
            if own
            else "What's the nearest exit, mile marker or cross street?"
        )
        keyed = (
            f"Please enter just the {wanted} on your keypad, then press the pound key." if own else question
        )
    elif name == "road" and NUMERAL.search(own):
        question = "Please say just the road and its number, one digit at a time."
        keyed = "Please enter just the road number on your keypad, then press the pound key."
    return Doubt(question, keyed, kind.terms, gain * ANSWERED, Part(name), (), own)


def part_named(doubt: Doubt, heard: Heard, value: Field) -> Answer | None:
    """What a short answer puts in the doubtful part: an option, or something that was not offered."""
    assert isinstance(doubt.slot, Part)
    name, own = doubt.slot.name, (*doubt.options, doubt.instead_of)[0]
    heard = replace(heard, text=_DENIED.sub("", heard.text))
    if not (found := _part_in(heard, name, own, doubt.options, value)):
        return None
    name, text = found
    odds = heard_odds(text, 1e-5 if is_exact(heard) else (1 - trust(heard)) * 0.3, heard)
    return Answer(Part(name), {option: each / odds[text] for option, each in odds.items()}, 1 / odds[text])


def _part_in(
    heard: Heard, name: str, own: str, options: tuple[str, ...], value: Field
) -> tuple[str, str] | None:
    reading = type(value).parse(heard.text, asked=True)
    if name == WHOLE:
        return (name, str(reading.value)) if reading else None
    parts = dict(reading.value.parts()) if reading else {}
    is_numbered = name in NUMBERED or NUMERAL.search(own) is not None
    if len(parts.keys() - {"direction", "make", "color"} - {name}) > (name not in parts):
        return None  # The whole value again is no answer, but another attempt.
    if name == "road" and name in parts and not parts[name].isdigit():
        return name, parts[name]
    if other := next(
        (each for each in (*NUMBERED, "cross street") if each in parts and name in NUMBERED), None
    ):
        return other, parts[other]
    if is_numbered and (number := _number_in(heard)):
        return name, NUMERAL.sub(number, own, count=1) if NUMERAL.search(own) else number
    matches = [option for option in options if fuzz.partial_ratio(plain(option), plain(heard.text)) >= 85]
    if len(matches) == 1 and len(plain(heard.text)) > 2:
        return name, matches[0]
    if name == "model" and (
        beside := type(value).parse(f"{value.parts().get('make', '')} {heard.text}", asked=True)
    ):
        parts = dict(beside.value.parts()) | parts
    if "road" in parts and name != "road":
        return "cross street", parts["road"]
    return (name, parts[name]) if name in parts else None


def _number_in(heard: Heard) -> str:
    """A short number, which may have been said twice over, as in "fifty, five zero"."""
    digits = digits_in(heard.text)
    if len(digits) > 3 and digits == digits[: len(digits) // 2] * 2:
        digits = digits[: len(digits) // 2]
    spelled = spelled_numbers(replace(heard, text=""), "")
    surest = max(spelled, key=spelled.__getitem__, default="")
    digits = surest if spelled.get(surest, 0.0) > 0.6 and surest != digits * 2 else digits
    return digits if len(digits) < 5 else ""

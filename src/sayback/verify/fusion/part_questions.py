"""Questions about one part of a value, such as its exit or its model."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from sayback.fields import Field
from sayback.heard import Heard
from sayback.verify.doubt import Doubt, expected_confidence, fillers, keypad_choice
from sayback.verify.fusion.mentions import (
    NUMBERED,
    NUMERAL,
    STREETS,
    WHOLE,
    digits_in,
    heard_odds,
    spelled_make,
    spelled_numbers,
    spelled_words,
)
from sayback.verify.fusion.model import Answer
from sayback.verify.fusion.street_names import one_letter_off, sounds_alike
from sayback.verify.fusion.trust import is_exact, trust
from sayback.words import plain

Key = tuple[tuple[str, str], ...]
SPELL = "Please spell just the {}, letter by letter."
LONGEST_NUMBER = 7
"""Words. A longer turn holds more than the number that was asked for."""
NEAR_MISS = 70
"""How alike, out of 100, an answer and the number that it replaces must be for one to be the other misheard."""
MISSPELLED, MISSPELLED_AFTER_A_NO = 1.2, 0.1
"""The odds of a common street, against a rare one that was spelled with one letter of difference."""
CUT_OFF, CUT_OFF_UNOFFERED = 0.1, 2.0
"""The odds of an option, against an answer that is only its start: if that was the other option, and if it was not."""
_PAUSED = re.compile(r"(?<=[2-9])0[ .,]+(?=[1-9]\W*$)")
_DENIED = re.compile(r"(?i)\bnot\b[^,.;]*")


@dataclass(frozen=True, slots=True)
class Part:
    name: str

    def of(self, key: Key) -> str:
        return dict(key).get(self.name, "")


def either_or(chances: Mapping[Key, float], best: Key, value: Callable[[Key], Field]) -> Iterator[Doubt]:
    for name, own in best:
        part = Part(name)
        rival = next((text for text in fillers(chances, part) if text not in (own, "")), None)
        if rival and not (name in STREETS and sounds_alike(own, rival)):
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


def open_question(name: str, own: str, gain: float) -> Doubt:
    """Numbers can be keyed. Names are spelled, since letters carry through noise far better than a lone word."""
    keyed = f"Please enter just the {name} number on your keypad, then press the pound key."
    if name in NUMBERED and own:
        question = f"Please say just the {name} number, one digit at a time."
    elif name in NUMBERED:
        question = keyed = "What's the nearest exit, mile marker or cross street?"
    elif NUMERAL.search(own):
        question = f"Please say just the {name} and its number, one digit at a time."
    elif own or name == "make":
        question = keyed = SPELL.format(name if name == "make" else f"name of the {name}")
    else:
        question = keyed = f"Which {name} is it? Just the {name}, please."
    return Doubt(question, keyed, (), gain, Part(name), (), own)


def part_named(doubt: Doubt, heard: Heard, value: Field, *, refused: bool = False) -> Answer | None:
    """What a short answer puts in the doubtful part: an option, or something that was not offered."""
    assert isinstance(doubt.slot, Part)
    name, own = doubt.slot.name, (*doubt.options, doubt.instead_of)[0]
    heard = replace(heard, text=_DENIED.sub("", heard.text))
    if not (found := _part_in(heard, name, own, doubt.options, value)):
        return None
    name, text = found
    # A short answer that is misheard is most often taken for the other option, or for a part of what was said before.
    offered = [each for each in (*doubt.options, own) if name == doubt.slot.name and each]
    rivals = [
        each
        for each in offered
        if doubt.options or (NUMERAL.search(each) and fuzz.ratio(each, text) >= NEAR_MISS)
    ]
    odds = heard_odds(text, 1e-5 if is_exact(heard) else (1 - trust(heard)) * 0.3, heard, rivals)
    if not (is_exact(heard) or doubt.declined(heard)):
        least = odds[text] * (CUT_OFF if text in doubt.options else CUT_OFF_UNOFFERED)
        odds |= {each: max(odds.get(each, 1.0), least) for each in doubt.options if _is_start_of(text, each)}
    if name in STREETS and not is_exact(heard):
        odds |= dict.fromkeys(
            one_letter_off(text, own), odds[text] * (MISSPELLED_AFTER_A_NO if refused else MISSPELLED)
        )
    return Answer(Part(name), {option: each / odds[text] for option, each in odds.items()}, 1 / odds[text])


def _is_start_of(text: str, option: str) -> bool:
    """As "forty" and "four" are of "forty-six"."""
    start = re.sub(r"(?<=[2-9])0$", "", text)
    return text != option and text[-1:].isdigit() and option.startswith(start) and len(option) >= len(text)


def _part_in(
    heard: Heard, name: str, own: str, options: tuple[str, ...], value: Field
) -> tuple[str, str] | None:
    if not options and (spelled := _spelled_name(heard, name, own)):
        return name, spelled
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
    if name == "road" and (other := next((each for each in NUMBERED if each in parts), None)):
        return other, parts[other]
    if is_numbered and (number := _number_in(heard)):
        return name, NUMERAL.sub(number, own, count=1) if NUMERAL.search(own) else number
    matches = [
        option for option in options or [own] if fuzz.partial_ratio(plain(option), plain(heard.text)) >= 85
    ]
    if len(matches) == 1 and len(plain(heard.text)) > 2:
        return name, matches[0]
    if "road" in parts and name != "road":
        return "cross street", parts["road"]
    return (name, parts[name]) if name in parts else None


def _spelled_name(heard: Heard, name: str, own: str) -> str | None:
    if name == "make":
        return spelled_make(heard)
    letters = spelled_words(heard)
    if name in NUMBERED or NUMERAL.search(own) or not own or not letters:
        return None
    words = own.split()
    at = max(range(max(len(words) - 1, 1)), key=lambda at: fuzz.ratio(words[at].upper(), letters[0]))
    guesses = [*letters, *(guess.value for guess in heard.spelled)]
    is_as_said = words[at].upper().startswith(letters[0]) or words[at].upper() in guesses
    if not (is_as_said or "".join(words[:-1]).upper() in guesses):
        words[at] = letters[0].title()
    return " ".join(words)


def _number_in(heard: Heard) -> str:
    """A short number, which may have been said twice over, as in "fifty, five zero"."""
    if len(heard.text.split()) > LONGEST_NUMBER:
        return ""
    if _PAUSED.search(heard.text):  # "40, 6" is forty-six.
        return digits_in(_PAUSED.sub("", heard.text))
    digits = digits_in(heard.text)
    if len(digits) > 3 and digits == digits[: len(digits) // 2] * 2:
        digits = digits[: len(digits) // 2]
    spelled = spelled_numbers(replace(heard, text=""), "")
    surest = max(spelled, key=spelled.__getitem__, default="")
    digits = (
        surest
        if spelled.get(surest, 0.0) > 0.6 and len(digits) <= len(surest) and surest != digits * 2
        else digits
    )
    return digits if len(digits) < 5 else ""

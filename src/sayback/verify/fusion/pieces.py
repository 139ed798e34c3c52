"""Questions about one part of a value, such as its exit or its model."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from rapidfuzz import fuzz

from sayback.fields import Field
from sayback.fields.numbers import is_teen_or_ten, numeral_words
from sayback.heard import Heard
from sayback.verify.doubt import Doubt, expected_confidence, fillers, keypad_choice
from sayback.words import plain

Key = tuple[tuple[str, str], ...]
WHOLE = ""
"""The name of the only part of a value that has no others."""
REST = "*"
"""The names and numbers that lie in no part, such as a town."""
_NAME = re.compile(r"\b[A-Z\d]\w*")
_NUMERAL = re.compile(r"\d+")
_DENIED = re.compile(r"(?i)\bnot\b[^,.;]*")


@dataclass(frozen=True, slots=True)
class Part:
    name: str

    def of(self, key: Key) -> str:
        return dict(key).get(self.name, "")


def parts_of(value: Field) -> Mapping[str, str]:
    if not (parts := value.parts()):
        return {WHOLE: str(value)}
    named = set(_NAME.findall(" ".join(parts.values())))
    rest = " ".join(word for word in _NAME.findall(value) if word not in named)
    return {**parts, REST: rest} if rest else parts


def sound_alikes(text: str) -> list[str]:
    """The text with a fifteen for a fifty, or a fifty for a fifteen."""
    alikes = []
    for number in _NUMERAL.finditer(text):
        if (
            is_teen_or_ten(number[0])
            and len(number[0]) < 4
            and not text[number.end() :].startswith(("th", "@"))
        ):
            tens, units = number[0][-2], number[0][-1]
            alikes.append(
                text[: number.end() - 2] + (units + "0" if tens == "1" else "1" + tens) + text[number.end() :]
            )
    return alikes


def part_doubts(chances: Mapping[Key, float], best: Key, value: Callable[[Key], Field]) -> Iterator[Doubt]:
    for name, own in best:
        part = Part(name)
        rival = next((text for text in fillers(chances, part) if text != own), None)
        if rival is None:
            continue
        values = {text: value(tuple({**dict(best), name: text}.items())) for text in (own, rival)}
        said = {
            text: each.say(careful=True) if name == WHOLE else each.say_part(name, careful=True)
            for text, each in values.items()
        }
        yield Doubt(
            question=f"Was that {said[own]}, or {said[rival]}?",
            keyed=keypad_choice("On your keypad", (own, rival), said.__getitem__),
            terms=(own, rival),
            gain=expected_confidence(chances, part),
            slot=part,
            options=(own, rival),
        )


def part_named(doubt: Doubt, heard: Heard, value: Field) -> str | None:
    """What a short answer puts in the doubtful part: an option, or something that was not offered."""
    assert isinstance(doubt.slot, Part)
    text, name = _DENIED.sub("", heard.text), doubt.slot.name
    numbers = ["".join(_NUMERAL.findall(option)) for option in doubt.options]
    said = "".join(_NUMERAL.findall(" ".join(word.text for word in numeral_words(text))))
    if len(set(numbers)) == len(numbers):
        for option, number in zip(doubt.options, numbers, strict=True):
            if number and said in (number, number * 2):
                return option
    if name == WHOLE:
        reading = type(value).parse(text, asked=True)
        return str(reading.value) if reading else None
    if edited := value.edit(text):
        changed = {each for each, part in edited.parts().items() if value.parts().get(each) != part}
        if changed:
            return edited.parts()[name] if changed == {name} else None
    matches = [option for option in doubt.options if fuzz.partial_ratio(plain(option), plain(text)) >= 85]
    return matches[0] if len(matches) == 1 and not said and len(plain(text)) > 2 else None

"""A short question about one part of a value."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from sayback.heard import Heard, Source

NEITHER = re.compile(r"\b(neither|none of|not either|both wrong|something else)\b")
BY_ORDER = (
    re.compile(r"\b(the|that) (first( one)?|former)\W*$"),
    re.compile(r"\b(the|that) (second( one)?|latter|last one)\W*$"),
)


class Slot(Protocol):
    """A place in a value, such as its third letter or its exit."""

    def of(self, key: Any, /) -> str:
        """What a candidate has there."""


@dataclass(frozen=True, slots=True)
class Doubt:
    question: str
    keyed: str
    """The same question as a choice on the keypad."""
    terms: tuple[str, ...]
    """Words that a recogniser should expect in the answer."""
    gain: float
    """The confidence to expect once it is answered."""
    slot: Slot
    options: tuple[str, ...]
    """What may fill the slot, in the order offered. An open question has none."""
    instead_of: str = ""
    """What an open question's answer would take the place of."""

    def chosen(self, heard: Heard) -> tuple[str, ...] | None:
        """The option picked by its place in the question, an empty tuple for neither, or None."""
        text = heard.text.lower().strip()
        if heard.source is Source.KEYPAD and self.options:
            keys = {str(n + 1): self.options[n : n + 1] for n in range(len(self.options) + 1)}
            return keys.get(text.strip("#"))
        if len(self.options) == len(BY_ORDER):
            for option, phrase in zip(self.options, BY_ORDER, strict=True):
                if phrase.search(text):
                    return (option,)
        return None

    def declined(self, heard: Heard) -> bool:
        return bool(self.options) and NEITHER.search(heard.text.lower()) is not None


def fillers(chances: Mapping[Any, float], slot: Slot) -> dict[str, float]:
    """The chance of each thing that may fill a slot, best first."""
    total: dict[str, float] = {}
    for key, chance in chances.items():
        filler = slot.of(key)
        total[filler] = total.get(filler, 0.0) + chance
    return dict(Counter(total).most_common())


def expected_confidence(chances: Mapping[Any, float], slot: Slot) -> float:
    """Whatever fills the slot, the best candidate that has it will lead."""
    return sum({slot.of(key): chance for key, chance in reversed(list(chances.items()))}.values())


def keypad_choice(lead_in: str, options: tuple[str, ...], say: Callable[[str], str]) -> str:
    presses = ", ".join(f"{key} for {say(option)}" for key, option in enumerate(options, 1))
    return f"{lead_in}, press {presses}, or {len(options) + 1} for neither."

"""A language model may point at a value. Only what the caller really said is kept."""

from collections.abc import Sequence

from sayback.fields import Location, Reading, Vehicle
from sayback.heard import Heard
from sayback.verify.slot import Slot
from sayback.words import plain


def pointed(slot: Slot, words: str, turns: Sequence[Heard]) -> Slot:
    """The field with the value in `words`, if a turn holds that value or those very words."""
    reading = slot.kind.parse(words, asked=True)
    missed = reading is None and issubclass(slot.kind, Location | Vehicle)
    if missed:
        reading = Reading(slot.kind(words.strip()), certainty=0.8)
    if reading is None or not plain(words) or not (missed or reading.value.enough):
        return slot
    for turn in reversed(turns):
        found = (slot.kind.parse(turn.text, asked=asked) for asked in (False, True))
        if any(other and other.value == reading.value for other in found):
            return slot.hear(turn, reading)
        if f" {plain(words)} " in f" {plain(turn.text)} ":
            return slot.hear(turn, reading)
    return slot

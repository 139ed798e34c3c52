"""Sharing out one turn's words among the fields. Details come in any order, and several in a breath."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from rapidfuzz import fuzz

from sayback.fields import Field, Reading
from sayback.heard import Heard, joined
from sayback.verify.intents import after_denial, cannot_give, corrects
from sayback.verify.slot import Slot, State
from sayback.words import phrases, plain


def named(slots: Iterable[Slot], text: str) -> Slot | None:
    """The field that a turn mentions first: "the plate number" is the plate."""
    words = plain(text)
    found = []
    for slot in slots:
        for rank, names in enumerate(((slot.label, slot.name), slot.kind.names)):
            if names and (match := phrases(*map(plain, names)).search(words)):
                found.append((match.start(), rank, len(found), slot))
    return min(found)[-1] if found else None


class Take:
    """The fields after one turn.

    `asked` is the field that a question was about, `checked` the one that was just read back, and `due` the
    one that a caller who ignores a side question is likely to give instead.
    """

    def __init__(
        self,
        slots: Mapping[str, Slot],
        heard: Heard,
        *,
        asked: str | None = None,
        checked: str | None = None,
        due: str | None = None,
    ) -> None:
        self.slots = dict(slots)
        self.rest = heard.text
        """The words that no field took."""
        self.changed: list[str] = []
        self.complete = True
        self.ambiguous: tuple[str, ...] = ()
        """The fields that an edit could equally be meant for."""
        self._heard = heard
        self._mentioned = named(slots.values(), heard.text)
        self._take_cued()
        focus = asked or checked
        if self._mentioned and self._mentioned.name != focus and self._mentioned.value is not None:
            self._take_correction(focus)
        if focus:
            self._take_answer(focus, checked=focus == checked, whole=True)
        self._take_mentions(focus)
        if corrects(heard.text) and focus not in self.changed and not checked:
            self._take_correction(focus)
        if focus and (not self.changed or not corrects(heard.text)):
            self._take_answer(focus, checked=focus == checked, whole=False)
        if due and not self.changed:
            self._take_answer(due, checked=False, whole=True)
        if not self.changed:
            self._take_correction(focus)
        self._take_refusal(asked)
        if asked and not self.changed and not self.ambiguous and not cannot_give(heard.text):
            self._put(self.slots[asked].hear(heard, None))  # The speller may have what the text has not.

    def _put(self, slot: Slot, reading: Reading | None = None) -> None:
        if reading is not None:
            self.rest = reading.rest
            self.complete &= reading.complete
        if slot is not self.slots[slot.name]:
            self.slots[slot.name] = slot
            self.changed.append(slot.name)

    def _untouched(self) -> list[Slot]:
        return [slot for slot in self.slots.values() if slot.name not in self.changed]

    def _take_cued(self) -> None:
        for slot in self._untouched():
            cues = slot.parameter.ask.cues
            if cues and (cue := re.search(phrases(*map(re.escape, cues)).pattern, self.rest, re.IGNORECASE)):
                reading = slot.kind.parse(self.rest[cue.end() :], asked=True)
                if reading and reading.value.enough:
                    rest = f"{self.rest[: cue.end()]}. {reading.rest}"
                    self._put(slot.hear(self._heard, reading), replace(reading, rest=rest))

    def _take_answer(self, name: str, *, checked: bool, whole: bool) -> None:
        """With `whole`, only a finished value is taken, so that other fields get first look at anything less."""
        slot, heard = self.slots[name], self._heard
        if name in self.changed or (whole and slot.kind.free):
            return None
        if slot.value is not None and (edited := slot.value.edit(self.rest)) and edited != slot.value:
            return self._put(slot.revise(edited, heard))
        text = after_denial(self.rest) if checked else self.rest
        if checked and slot.kind.free and text == self.rest:
            return None
        reading = slot.kind.parse(text, asked=True)
        if slot.piece and not (reading and reading.complete and slot.kind.alphabet):
            heard = joined(slot.piece, replace(heard, text=text))
            longer = slot.kind.parse(heard.text, asked=True)
            if not (longer and longer.value.enough):
                longer = self._piece_edited(slot, text) or longer
            before = slot.kind.parse(slot.piece.text, asked=True)
            reading = longer if longer and not (before and before.value == longer.value) else None
        if reading is None or (whole and not (reading.complete and reading.value.enough)):
            return None
        if reading.value.enough:
            self._put(slot.hear(heard, reading), reading)
        elif not checked:
            self._put(replace(slot, piece=heard), replace(reading, complete=False))

    @staticmethod
    def _piece_edited(slot: Slot, text: str) -> Reading | None:
        """A part that does not go at the end, such as an area code given last."""
        piece = slot.kind.parse(slot.piece.text, asked=True) if slot.piece else None
        edited = piece.value.edit(text) if piece else None
        return Reading(edited) if edited and edited.enough else None

    def _take_mentions(self, focus: str | None) -> None:
        """Where two fields are of one kind, a mention goes to the one asked for, named, or else the first."""
        owners: dict[object, str] = {}
        for slot in (
            *([self.slots[focus]] if focus else []),
            *filter(None, [self._mentioned]),
            *self.slots.values(),
        ):
            owners.setdefault(slot.parameter.type, slot.name)
        for slot in self._untouched():
            if slot.value is None and slot.name != focus and owners[slot.parameter.type] == slot.name:
                reading = slot.kind.parse(self.rest, asked=False)
                if reading and reading.value.enough:
                    self._put(slot.hear(self._heard, reading), reading)
                elif reading:
                    self.complete &= reading.complete

    def _take_correction(self, focus: str | None) -> None:
        """A change to a value that was given earlier."""
        filled = [slot for slot in self._untouched() if slot.value is not None and slot.name != focus]
        edits = {slot.name: value for slot in filled if slot.value and (value := slot.value.edit(self.rest))}
        fresh = {slot.name: found for slot in filled if (found := self._restated(slot))}
        if self._mentioned and self._mentioned.name in {*edits, *fresh}:
            name = self._mentioned.name
        elif len(edits) > 1 and not fresh:
            self.ambiguous = tuple(edits)
            return
        elif offers := {**{name: found.value for name, found in fresh.items()}, **edits}:
            name = max(offers, key=lambda name: _likeness(offers[name], self.slots[name].value))
        else:
            return
        slot = self.slots[name]
        if name in edits and edits[name] != slot.value:
            self._put(slot.revise(edits[name], self._heard))
        elif name in fresh:
            self._put(slot.hear(self._heard, fresh[name]), fresh[name])

    def _restated(self, slot: Slot) -> Reading | None:
        is_named = self._mentioned is not None and self._mentioned.name == slot.name
        reading = None if slot.parameter.ask.cues else slot.kind.parse(self.rest, asked=False)
        if reading is None and corrects(self._heard.text) and not slot.kind.free:
            reading = slot.kind.parse(after_denial(self.rest), asked=True)
            if reading and not (is_named or _likeness(reading.value, slot.value) >= 50):
                return None
        return reading if reading and reading.value.enough and (reading.complete or is_named) else None

    def _take_refusal(self, asked: str | None) -> None:
        name = self._mentioned.name if self._mentioned else asked
        if name is None or name in self.changed or not cannot_give(self._heard.text):
            return
        slot = self.slots[name]
        may_lack = slot.parameter.nullable or not slot.parameter.required
        if may_lack and slot.state is not State.UNAVAILABLE and (slot.value is None or name == asked):
            self._put(slot.give_up(self._heard))


def _likeness(value: Field, other: Field | None) -> float:
    return fuzz.ratio(value.lower(), (other or "").lower())

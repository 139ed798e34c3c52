"""Sharing out one turn's words among the fields. Details come in any order, and several in a breath."""

import re
from dataclasses import replace

from rapidfuzz import fuzz

from sayback.fields import Field, Location, Phone, Reading, read_characters
from sayback.heard import Heard, Source, joined
from sayback.verify.form import Form
from sayback.verify.fusion.mentions import REST, WHOLE, parts_of
from sayback.verify.fusion.trust import CLEAR, trust
from sayback.verify.intents import after_denial, cannot_give, corrects
from sayback.verify.questions import Question
from sayback.verify.slot import Slot, State, Step
from sayback.words import phrases, plain

ALIKE = 50
"""How like the old value, out of 100, a bare new one must be to count as its correction."""
SAME_PLATE = 70
"""The same for a string of digits, and a value with letters in it."""
NEARLY_RIGHT = 0.4
UNASKED = 0.9
"""How sure the parser must be of a value that answers the next question rather than this one."""
_POINTS = phrases(
    r"first|second|third|\w+th|last|final|not|instead|digits?|letters?|characters?|ends?|starts?|code"
)
_NEW_SUBJECT = re.compile(r"(?i)(?:[.,]| and) (?:my|the)((?: \w+){1,3})\W*$")
_CHECKS = (Step.READ_BACK, Step.DOUBT, Step.FOLLOW_UP)


class Take:
    """The form after one turn that answers `question`."""

    def __init__(self, form: Form, heard: Heard, question: Question | None = None) -> None:
        self.form = form
        self.rest = heard.text
        """The words that no field took."""
        self.touched: list[str] = []
        self.attempts: dict[str, tuple[Heard, Reading]] = {}
        """For each field that was given whole rather than edited, what it was given."""
        self.complete = True
        self._before, self._heard = form, heard
        self._focus = question.name if question else None
        self._checking = question is not None and question.step in _CHECKS
        self._retelling = question is not None and question.step in (Step.RETELL, Step.REST)
        self._corrected = False
        self.mentioned = form.named(heard.text, focus=self._focus)
        if heard.source is not Source.POSITION:
            self._share_out(question)
        elif place := form.first(Location):
            self._take_answer(place.name, whole=False)

    @property
    def altered(self) -> list[str]:
        """The fields whose value is now another."""
        return [name for name in self.touched if self.form[name].value != self._before[name].value]

    @property
    def begins_another(self) -> bool:
        """Whether a value is followed by the start of a missing one: "...and my number", or "...on eight"."""
        said, left = (plain(text).rpartition(" ")[2] for text in (self._heard.text, self.rest))
        if said != left or not self.attempts:
            return False
        named = self.form.named(subject[1]) if (subject := _NEW_SUBJECT.search(self._heard.text)) else None
        is_spelling = bool(read_characters(said))
        return any(slot is named or (is_spelling and slot.kind.alphabet) for slot in self.form.missing)

    def contradicts(self, question: Question) -> bool:
        """Whether the turn gives the value that was just read back as something else, which is as good as a no."""
        name = question.name or ""
        _, reading = self.attempts.get(name, (None, None))
        read = question.values.get(name)
        if reading is None or read is None or reading.certainty <= 0.5:
            return False
        parts = reading.value.parts()
        return reading.value != read and not (parts and parts.items() <= read.parts().items())

    def _share_out(self, question: Question | None) -> None:
        """The likelier a field is to be meant, the sooner it looks at the words."""
        focus, correcting = self._focus, corrects(self._heard.text)
        self._take_cued()
        if (
            focus
            and not (correcting or self._checking)
            and self.form[focus].kind.parse(self.rest, asked=False)
        ):
            self._take_answer(focus, whole=True)  # "A black Nissan road" is no change to the location.
        if self.mentioned and self.mentioned.name != focus and self.mentioned.value is not None:
            self._take_correction(self.mentioned)
        if focus:
            self._take_answer(focus, whole=True)
        self._take_mentions()
        if correcting and focus not in self.touched and not self._checking:
            self._take_correction()
        if focus and not self._corrected:
            self._take_answer(focus, whole=False)
        if question and not question.blocks and not self.touched and self.form.missing:
            due = self.form.missing[0]  # The caller has moved on.
            reading = due.kind.parse(self.rest, asked=True)
            if question.step is Step.OPENING or reading is None or reading.certainty >= UNASKED:
                self._take_answer(due.name, whole=question.step is not Step.OPENING or due.kind.free)
        if not self.touched:
            self._take_correction()
        if cannot_give(self._heard.text):
            self._take_refusal()
        elif focus and not (self._checking or self.touched):
            self._put(self.form[focus].hear(self._heard, None))  # The speller may have what the text has not.

    def _put(self, slot: Slot, reading: Reading | None = None) -> None:
        if reading is not None:
            self.rest = reading.rest
            self.complete &= reading.complete
        if slot is not self.form[slot.name]:
            self.form = self.form.put(slot)
            self.touched.append(slot.name)

    def _untouched(self) -> list[Slot]:
        return [slot for slot in self.form if slot.name not in self.touched]

    def _take_cued(self) -> None:
        for slot in self._untouched():
            cues = slot.parameter.ask.cues
            if cues and (cue := re.search(phrases(*map(re.escape, cues)).pattern, self.rest, re.IGNORECASE)):
                reading = slot.kind.parse(self.rest[cue.end() :], asked=True)
                if reading and reading.value.enough:
                    rest = f"{self.rest[: cue.end()]}. {reading.rest}"
                    self._put(slot.hear(self._heard, reading), replace(reading, rest=rest))

    def _take_answer(self, name: str, *, whole: bool) -> None:
        """With `whole`, only a finished value is taken, so that other fields get first look at anything less."""
        slot, heard, checking = self.form[name], self._heard, self._checking and name == self._focus
        if name in self.touched or (whole and slot.kind.free):
            return
        if slot.value is not None and (edited := slot.value.edit(self.rest)) and edited != slot.value:
            is_bare = heard.source is Source.SPEECH and not _POINTS.search(plain(self.rest))
            self.complete &= not (is_bare and slot.kind.alphabet)
            if not (is_bare and self._starts_again(slot)) and not _is_garbled(slot.value, edited, heard):
                self._put(slot.revise(edited, heard))
                return
        text = after_denial(self.rest) if checking else self.rest
        if checking and slot.kind.free and text == self.rest:
            return
        reading = slot.kind.parse(text, asked=True)
        if slot.piece and not (reading and reading.complete and slot.kind.alphabet):
            heard, reading = _continued(slot, slot.piece, replace(heard, text=text))
        if reading is None or (whole and not (reading.complete and reading.value.enough)):
            return
        if checking and self._is_start_of_number(slot, reading.value):
            self.complete = False
            return
        after = slot.hear(heard, reading)
        if reading.value.enough or _is_made_whole(after, heard, slot):
            self.attempts[name] = heard, reading
            self._put(after, reading if reading.value.enough else replace(reading, complete=True))
        elif not checking:
            self._put(replace(slot, piece=heard), replace(reading, complete=False))
        else:
            self.complete &= reading.complete

    def _is_start_of_number(self, slot: Slot, new: Field) -> bool:
        """Digits that follow a plate, with no word of correction, are part of the phone number that is still due."""
        return (
            self._heard.source is Source.SPEECH
            and bool(slot.kind.alphabet and slot.value and not slot.value.spelling().isdigit())
            and new.isdigit()
            and _likeness(new, slot.value) < SAME_PLATE
            and not corrects(self._heard.text)
            and any(issubclass(each.kind, Phone) for each in self.form.missing)
        )

    def _starts_again(self, slot: Slot) -> bool:
        """A bare piece mends a value that is nearly right. Otherwise it is another attempt, or the start of one."""
        is_far_off = self._retelling or slot.belief.confidence < NEARLY_RIGHT
        return (
            slot.name == self._focus
            and is_far_off
            and bool(slot.kind.alphabet or slot.kind.parse(self.rest, asked=True))
        )

    def _take_mentions(self) -> None:
        """Where two fields are of one kind, a mention goes to the one asked for, named, or else the first."""
        preferred = [self.form[self._focus] if self._focus else None, self.mentioned, *self.form]
        owners = {slot.parameter.type: slot.name for slot in reversed(preferred) if slot}
        for slot in self._untouched():
            if slot.value is None and slot.name != self._focus and owners[slot.parameter.type] == slot.name:
                reading = slot.kind.parse(self.rest, asked=False)
                if reading and reading.value.enough:
                    self._put(slot.hear(self._heard, reading), reading)
                elif reading:
                    self.complete &= reading.complete

    def _take_correction(self, only: Slot | None = None) -> None:
        """One change to a value that was given earlier."""
        filled = [slot for slot in ([only] if only else self._untouched()) if self._may_change(slot)]
        edits = {slot.name: value for slot in filled if slot.value and (value := slot.value.edit(self.rest))}
        fresh = {slot.name: found for slot in filled if slot.value and (found := self._restated(slot))}
        offers = {**{name: found.value for name, found in fresh.items()}, **edits}
        if self._corrected or not offers:
            return
        self._corrected = True
        # "The last digit is nine" is about the latest value; a whole value replaces the one that it is most like.
        slot = max(
            (self.form[name] for name in offers),
            key=lambda slot: (_likeness(offers[slot.name], slot.value) if fresh else 0, slot.given_at),
        )
        if edits.get(slot.name, slot.value) != slot.value:
            self._put(slot.revise(edits[slot.name], self._heard))
        elif slot.name in fresh:
            self._put(slot.hear(self._heard, fresh[slot.name]), fresh[slot.name])

    def _may_change(self, slot: Slot) -> bool:
        """While one value is being asked for, a stray fragment is no reason to undo another that is confirmed."""
        is_meant = self._focus is None or slot is self.mentioned or corrects(self._heard.text)
        return slot.name != self._focus and (is_meant or slot.state is not State.CONFIRMED)

    def _restated(self, slot: Slot) -> Reading | None:
        named = self.mentioned is not None and self.mentioned.name == slot.name
        reading = slot.kind.parse(self.rest, asked=False) if named or not slot.parameter.ask.cues else None
        if reading is None and corrects(self._heard.text) and not slot.kind.free:
            reading = slot.kind.parse(after_denial(self.rest), asked=True)
            if reading and not (named or _likeness(reading.value, slot.value) >= ALIKE):
                return None
        if reading and named:
            self.complete &= reading.complete
        return reading if reading and reading.value.enough and (reading.complete or named) else None

    def _take_refusal(self) -> None:
        asked = None if self._checking else self._focus
        name = self.mentioned.name if self.mentioned and not self.mentioned.value else asked
        if name is None or name in self.touched:
            return
        slot = self.form[name]
        if (slot.parameter.nullable or not slot.parameter.required) and slot.state is not State.UNAVAILABLE:
            self._put(slot.give_up(self._heard))


def _is_garbled(value: Field, edited: Field, heard: Heard) -> bool:
    """An edit on a rough line that loses a part, or adds words that belong to none, is safer as another attempt."""
    before, after = parts_of(value), parts_of(edited)
    is_worse = bool(before.keys() - after.keys() - {REST, WHOLE}) or after.get(REST) not in (
        None,
        before.get(REST),
    )
    return is_worse and heard.source is Source.SPEECH and trust(heard) < CLEAR


def _is_made_whole(after: Slot, heard: Heard, before: Slot) -> bool:
    """Whether a reading that falls short adds up to a value, with the speller's or with earlier attempts."""
    if after.value is None or not after.value.enough or not after.kind.alphabet:
        return False
    length = len(after.value.spelling())
    return any(len(guess.value) >= length - (before.value is not None) for guess in heard.spelled[:3])


def _continued(slot: Slot, piece: Heard, more: Heard) -> tuple[Heard, Reading | None]:
    """A value given over two turns. The later part may belong at the front, as an area code does."""
    whole = joined(piece, more)
    before, reading = slot.kind.parse(piece.text, asked=True), slot.kind.parse(whole.text, asked=True)
    edited = before.value.edit(more.text) if before else None
    if edited and edited.enough and not (reading and reading.value == edited):
        whole, reading = replace(whole, spelled=()), Reading(edited)  # The speller has them in spoken order.
    return whole, None if reading and before and reading.value == before.value else reading


def _likeness(value: Field, other: Field | None) -> float:
    return fuzz.ratio(value.lower(), (other or "").lower())

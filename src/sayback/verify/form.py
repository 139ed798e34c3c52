"""All the arguments of one tool, as an immutable whole."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sayback.events import FieldChanged
from sayback.fields import Field
from sayback.verify.slot import Slot, State
from sayback.words import phrases, plain


@dataclass(frozen=True)
class Form:
    slots: Mapping[str, Slot]

    def __iter__(self) -> Iterator[Slot]:
        return iter(self.slots.values())

    def __getitem__(self, name: str) -> Slot:
        return self.slots[name]

    def put(self, *slots: Slot) -> Form:
        return Form({**self.slots, **{slot.name: slot for slot in slots}})

    @property
    def given(self) -> list[Slot]:
        return [slot for slot in self if slot.value is not None]

    @property
    def missing(self) -> list[Slot]:
        return [slot for slot in self if slot.state is State.MISSING and slot.parameter.required]

    @property
    def arguments(self) -> dict[str, Any]:
        return {slot.name: slot.argument() for slot in self}

    @property
    def locked(self) -> str | None:
        """Why the tool cannot run yet. None once every value has been agreed to."""
        for slots, reason in (
            ([slot for slot in self if slot.state is State.NEEDS_CONFIRMATION], "Checking the {}."),
            (self.missing, "Still needs the {}."),
            ([slot for slot in self if slot.state is State.CLEAN], "Waiting for a yes to the {}."),
        ):
            if slots:
                return reason.format(", ".join(slot.label for slot in slots))
        return None

    def first(self, kind: type[Field]) -> Slot | None:
        return next((slot for slot in self if issubclass(slot.kind, kind)), None)

    def named(self, text: str, *, focus: str | None = None) -> Slot | None:
        """The field that a turn mentions first: "the plate number" is the plate. `focus` wins a tie."""
        words = plain(text)
        found = [
            (match.start(), rank, slot.name != focus, order, slot.name)
            for order, slot in enumerate(self)
            for rank, names in enumerate(((slot.label, slot.name), slot.kind.names))
            if names and (match := phrases(*map(plain, names)).search(words))
        ]
        return self[min(found)[-1]] if found else None

    def reported(self) -> tuple[Form, list[FieldChanged]]:
        """The form with its news taken out, and that news."""
        news = [event for slot in self for event in slot.news]
        return self.put(*(replace(slot, news=()) for slot in self if slot.news)), news

"""What every kind of value can do."""

from dataclasses import dataclass
from typing import ClassVar, Self


@dataclass(frozen=True, slots=True)
class Reading:
    """A value found in what the caller said."""

    value: "Field"
    rest: str = ""
    """The turn with this value's words taken out, for the other fields to read."""
    complete: bool = True
    """False while more is plainly to come, such as six digits of a phone number."""
    certainty: float = 1.0
    """How sure the parser is of its own reading: below 1 for a near-sound match or an ambiguous form."""


class Field(str):
    """A kind of value. Subclass it and write `parse` to add your own; a tool receives an instance."""

    label: ClassVar[str] = "value"
    """What the agent calls it aloud."""
    terms: ClassVar[tuple[str, ...]] = ()
    """Words that a recogniser should expect in the answer."""
    alphabet: ClassVar[str] = ""
    """For a value given a character at a time, the characters that it may hold."""

    @classmethod
    def kind(cls) -> str:
        return cls.__name__.lower()

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        """Find a value in a turn. When it was not `asked` for, only an unmistakable mention counts."""
        raise NotImplementedError

    def say(self, *, careful: bool = False) -> str:
        """The value in words that a voice reads aloud rightly; when `careful`, with every anchor word."""
        return str(self)

    def edit(self, text: str) -> Self | None:
        """The value after a later turn that changes or adds a part of it, such as "the last digit is nine"."""
        return None

    def follow_up(self) -> str | None:
        """A question worth asking once about a part that is missing. `edit` takes the answer."""
        return None

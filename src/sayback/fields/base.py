"""What every kind of value can do."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self, cast, overload

from sayback.fields.letters import Character

_REGIONAL: dict[tuple[type, str], type] = {}


@dataclass(frozen=True, slots=True)
class Reading:
    """A value found in what the caller said."""

    value: Field
    rest: str = ""
    """The turn with this value's words taken out, for the other fields to read."""
    complete: bool = True
    """False while more is plainly to come, such as six digits of a phone number."""
    certainty: float = 1.0
    """How sure the parser is of its own reading: below 1 for a near-sound match or an ambiguous form."""
    characters: tuple[Character, ...] = ()
    """For a value given a character at a time, how each of its `spelling` was heard."""


class Field(str):
    """A kind of value. Subclass it and write `parse` to add your own; a tool receives an instance."""

    label: ClassVar[str] = "value"
    """What the agent calls it aloud."""
    terms: ClassVar[tuple[str, ...]] = ()
    """Words that a recogniser should expect in the answer."""
    alphabet: ClassVar[str] = ""
    """For a value given a character at a time, the characters that it may hold."""
    names: ClassVar[tuple[str, ...]] = ()
    """Other words by which a caller names it, such as "plate" and "tag"."""
    free: ClassVar[bool] = False
    """Whatever the caller answers is a value."""
    region: ClassVar[str] = "US"
    """The ISO code of the country whose formats are expected."""

    @classmethod
    def kind(cls) -> str:
        return cls.__name__.lower()

    @classmethod
    def within(cls, region: str) -> type[Self]:
        """This kind with another country's formats."""
        region = region.upper()
        if region == cls.region:
            return cls
        if (cls, region) not in _REGIONAL:
            _REGIONAL[cls, region] = type(cls.__name__, (cls,), {"region": region})
        return cast(type[Self], _REGIONAL[cls, region])

    @classmethod
    def prior(cls, value: str) -> float:
        """How usual a value looks, up to 1. It is a hint, and never 0."""
        return 1.0

    @classmethod
    def from_spelling(cls, characters: str) -> Self:
        """The value that a caller means by saying or keying these characters."""
        return cls(characters)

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

    def spelling(self) -> str:
        """The characters that a caller says or keys for it. A local phone number has no country code."""
        return str(self)

    @property
    def enough(self) -> bool:
        """False while it cannot be acted on, such as half a number. `edit` takes the remainder."""
        return True

    def parts(self) -> Mapping[str, str]:
        """For a kind made of parts, those that were given, by a name that can be said aloud."""
        return {}

    def with_part(self, name: str, value: str) -> Self:
        """The value with one part replaced or added, or removed when `value` is empty."""
        raise KeyError(name)

    def say_part(self, name: str, *, careful: bool = False) -> str:
        return self.parts()[name]

    def typed(self) -> object:
        """What the tool receives."""
        return self


class Part:
    """An attribute that gives the part of the same name, or None if the caller did not give it."""

    def __set_name__(self, owner: type[Field], name: str) -> None:
        self._name = name.replace("_", " ")

    @overload
    def __get__(self, value: None, owner: type[Field]) -> Self: ...
    @overload
    def __get__(self, value: Field, owner: type[Field]) -> str | None: ...
    def __get__(self, value: Field | None, owner: type[Field]) -> Self | str | None:
        return self if value is None else value.parts().get(self._name)

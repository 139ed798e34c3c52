"""What the agent says, in parts that are each made into sound, and counted as played, on their own."""

from dataclasses import dataclass
from enum import StrEnum


class Purpose(StrEnum):
    GREETING = "greeting"
    QUESTION = "question"
    READ_BACK = "read_back"
    REPAIR = "repair"
    SUMMARY = "summary"
    OUTCOME = "outcome"
    NOTICE = "notice"
    REPLY = "reply"
    GOODBYE = "goodbye"


class Once(str):
    """A part that belongs to one call, such as a value. Its sound is never cached."""


@dataclass(frozen=True, eq=False)
class Prompt:
    parts: tuple[str, ...]
    purpose: Purpose
    answerable: int | None = None
    """How many parts must be played before a "yeah" is an answer. None for a statement."""
    protected: int = 0
    """How many parts the caller must hear. Any that are cut off are said again."""
    kind: str = ""
    """What it asks for, to steer the recogniser."""
    terms: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.parts)

    @property
    def takes_a_yes(self) -> bool:
        return self.kind in ("", "yesno")


@dataclass(frozen=True)
class Played:
    """How much of a prompt the caller heard."""

    prompt: Prompt
    parts: int
    """How many were played whole."""
    text: str
    start: float
    end: float
    answerable_at: float | None = None
    """When its `answerable` parts had been played, if they were."""

    @property
    def cut(self) -> bool:
        return self.parts < len(self.prompt.parts)


def notice(*parts: str, protected: bool = False) -> Prompt:
    return Prompt(parts, Purpose.NOTICE, protected=len(parts) if protected else 0)

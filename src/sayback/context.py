"""What a running tool can learn about its call."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

from sayback.errors import SaybackError


class Memories(Protocol):
    """Notes that belong to one caller."""

    async def add(self, text: str) -> None: ...

    async def all(self) -> list[str]:
        """Oldest first."""

    async def remove(self, text: str) -> None: ...


@dataclass(frozen=True)
class Caller:
    number: str | None = None
    """Caller ID. It can be forged."""
    identity: str | None = None
    """Who this is known to be. Without one, memories last only for the call."""


LOCAL_USER = Caller(identity="local")
"""Whoever is at this machine's keyboard or microphone."""


@dataclass(frozen=True)
class CallInfo:
    id: str
    caller: Caller
    memories: Memories
    sample: bool = False
    """True on sample and simulated calls, where no tool's body is run."""
    idempotency_key: str | None = None
    """Inside a confirmed action: the same on a retry after a crash, and in its amend and cancel handlers."""
    reference: str | None = None
    """Inside a confirmed action: the short number that the caller is given."""


CURRENT: ContextVar[CallInfo] = ContextVar("sayback_call")


def current_call() -> CallInfo:
    try:
        return CURRENT.get()
    except LookupError:
        raise SaybackError("current_call() works only inside a tool that a call is running.") from None

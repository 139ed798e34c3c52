"""How a call and its mind talk to each other."""

from collections.abc import Mapping
from typing import Protocol

from sayback.context import CallInfo
from sayback.events import Event
from sayback.heard import Heard
from sayback.tools import Tool


class Host(Protocol):
    """The call, as a mind sees it."""

    @property
    def info(self) -> CallInfo: ...

    def say(self, sentence: str) -> None:
        """Queue one speakable sentence. It waits while the caller is talking."""

    def emit(self, event: Event) -> None: ...

    def request(self, tool: Tool, pointers: Mapping[str, str]) -> None:
        """Hand a `confirm=True` tool to the gate, with the words that each argument was taken from.

        The gate drops what the caller did not say, speaks for itself, and ends with `Mind.settled`.
        """

    def rest(self) -> None:
        """The mind has no more to say and no tool running."""

    def finish(self) -> None:
        """The caller is done: say goodbye and hang up."""


class Mind(Protocol):
    """One call's open turns. Nothing here waits: the work goes on in tasks that the mind owns."""

    def prepare(self, text: str) -> None:
        """The turn may end with these words. Thinking may start, but no tool runs and nothing is said."""

    def respond(self, heard: Heard) -> None:
        """Answer a turn, ending with `Host.rest`. An earlier turn's tool may still be running."""

    def interrupt(self) -> None:
        """Stop adding to the current reply. Running tools finish and keep their results."""

    def overheard(self, text: str) -> None:
        """A caller's turn that code has dealt with, for the history."""

    def played(self, text: str, *, cut: bool) -> None:
        """What the caller really heard of a line, whether it was the mind's or the gate's."""

    def settled(self, tool: Tool, outcome: str) -> None:
        """How a request to the gate ended. The caller has been told already."""

    async def aclose(self) -> None:
        """Let running tools finish, for a bounded time, and record those that do not as unknown."""

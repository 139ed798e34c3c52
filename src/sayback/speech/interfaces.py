"""What a call needs from a speech stack."""

from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from sayback.audio import Audio
from sayback.heard import Expectation, Heard

if TYPE_CHECKING:
    from livekit.agents.llm import LLM


class SpeechFailed(Exception):
    """A recogniser or a voice has failed, and so has every fallback."""


class Detector(Protocol):
    """Voice detection for one call."""

    async def speech(self, frame: Audio) -> float:
        """The chance that the next `FRAME` samples hold speech."""


class Listener(Protocol):
    """Speech recognition for one call. The call decides where turns begin and end."""

    def push(self, frame: Audio) -> None:
        """Take all of the caller's audio, silence included, in pieces of any length."""

    def expect(self, expectation: Expectation) -> None:
        """Learn what the agent has just said and what it is listening for."""

    async def hear(self, turn: Audio) -> Heard:
        """All the words of the open turn, whose audio so far is `turn`; the text is empty if there are none.

        It is called at each pause, with more audio each time, and may be cancelled.
        """

    def end_turn(self) -> None:
        """Forget the open turn: the next `hear` is about new speech."""

    async def aclose(self) -> None: ...


class Voice(Protocol):
    """Speech synthesis, shared by all calls."""

    def speak(self, text: str, rate: int) -> AsyncGenerator[Audio]:
        """The sound of one sentence, as it is made. Closing the generator cancels the rest."""


@dataclass(frozen=True)
class Stack:
    detector: Callable[[], Detector]
    listener: Callable[[Callable[[Heard], None]], Listener]
    """Opens a listener. It calls its argument with the open turn's words whenever they change unasked."""
    voice: Voice
    llm: LLM[Any] | None = None
    streams: bool = False
    """Whether the listener's words up to a pause are final. If not, it hears the whole turn afresh each time."""

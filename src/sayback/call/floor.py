"""A call's turns and prompts when there is no sound: a prompt counts as played at once."""

from collections.abc import Coroutine
from typing import Any, Protocol

from sayback.audio import Audio
from sayback.events import Event
from sayback.heard import Heard
from sayback.turns.endpoint import Progress
from sayback.turns.keypad import Keypad
from sayback.verify.commands import Command
from sayback.verify.prompts import Played, Prompt


class Chair(Protocol):
    """The call, as its floor sees it."""

    @property
    def working(self) -> bool:
        """Whether a reply is on its way."""

    def now(self) -> float: ...

    def emit(self, event: Event) -> None: ...

    def progress(self, heard: Heard) -> Progress: ...

    def alarms(self, heard: Heard) -> bool: ...

    def on_words(self, heard: Heard) -> None:
        """The turn may end with these words."""

    def on_turn(self, heard: Heard) -> None: ...

    def on_played(self, played: Played) -> None: ...

    def on_change(self) -> None:
        """Someone has begun or stopped speaking."""

    def on_failure(self, what: str) -> None: ...


class Floor:
    spoken = recorded = False

    def __init__(self, chair: Chair) -> None:
        self._chair = chair
        self._keypad = Keypad(lambda keys: chair.progress(keys).whole)

    @property
    def hearing(self) -> bool:
        return self._keypad.busy

    @property
    def busy(self) -> bool:
        """Whether the agent has something left to say."""
        return False

    @property
    def sounding(self) -> bool:
        return False

    def work(self) -> list[Coroutine[Any, Any, None]]:
        """What must run for as long as the call does."""
        return []

    def hear(self, audio: Audio) -> None: ...

    def played(self, mark: str) -> None: ...

    def press(self, key: str) -> None:
        self._keypad.press(self._chair.now(), key)

    def offer(self, heard: Heard) -> None:
        """A turn that needs no recognising."""
        self._chair.on_turn(heard)

    def tick(self) -> None:
        if keys := self._keypad.finished(self._chair.now()):
            self.offer(keys)

    def say(self, prompt: Prompt) -> None:
        t = self._chair.now()
        self._chair.on_played(Played(prompt, len(prompt.parts), prompt.text, t, t, answerable_at=t))

    def stop(self) -> None:
        """Drop all that the agent has not yet said."""

    def advice(self) -> list[Command]:
        """What to say about the line at this turn boundary."""
        return []

    async def recording(self) -> bytes | None:
        return None

"""A call over a WebSocket: what the server sends. docs/api.md describes the protocol."""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable

from sayback.audio import Audio, to_pcm
from sayback.call.transport import Transport
from sayback.events import Event
from sayback.store.database import plain

PING_S = 2.0
"""The longest silence on the socket, so that a page can tell a dead connection from a quiet call."""


class BrowserTransport(Transport):
    name = "browser"
    rate = 24_000
    marks = keypad = typing = True

    def __init__(self) -> None:
        self.observe: Callable[[Event], None] = lambda event: None
        self._outgoing: asyncio.Queue[str | bytes | None] = asyncio.Queue()
        self._numbers = itertools.count(1)
        self._unplayed: dict[int, str] = {}

    def play(self, audio: Audio, mark: str) -> None:
        number = next(self._numbers)
        self._unplayed[number] = mark
        self._sound(number, audio)

    def monitor(self, audio: Audio) -> None:
        """Let the page hear a simulated caller."""
        self._sound(0, audio)

    def played(self, number: int) -> str | None:
        """The call's mark for a chunk that the page has played, unless it has been cleared since."""
        return self._unplayed.pop(number, None)

    def clear(self) -> None:
        self._unplayed.clear()
        self._tell(type="clear")

    def send(self, event: Event) -> None:
        self.observe(event)
        self._tell(**plain({"t": event.t, "type": event.type} | vars(event)))

    def complain(self, message: str) -> None:
        self._tell(type="error", message=message)

    async def hang_up(self) -> None:
        self._outgoing.put_nowait(None)

    async def pour(self, write: Callable[[str | bytes], Awaitable[None]]) -> None:
        """Write everything in order, until the hang-up."""
        while True:
            try:
                async with asyncio.timeout(PING_S):
                    message = await self._outgoing.get()
            except TimeoutError:
                message = '{"type": "ping"}'
            if message is None:
                return
            await write(message)

    def _tell(self, **message: object) -> None:
        self._outgoing.put_nowait(json.dumps(message))

    def _sound(self, number: int, audio: Audio) -> None:
        self._outgoing.put_nowait(number.to_bytes(4, "little") + to_pcm(audio))

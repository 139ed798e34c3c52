"""One connection's place on the call's audio, and which of its finals answers which pause."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from sayback.speech.remote.faults import ONCE, Fault
from sayback.speech.remote.feed import Feed

JITTER_S = 0.05
"""Times closer than this are the same time."""


def now() -> float:
    return asyncio.get_running_loop().time()


@dataclass
class Link:
    feed: Feed
    origin: float
    """Seconds into the call's audio at which the feed's own begins."""
    replayed_s: float
    opened_at: float = field(default_factory=now)
    usual_s: float = 0.2
    """How long a forced final has lately taken."""
    forced: float | None = None
    """Where the force that awaits its answer was sent."""
    final_end: float | None = None
    volunteered: bool = False
    """Whether the latest words were a final that nobody was waiting for."""
    ended: asyncio.Future[Fault | None] = field(default_factory=asyncio.Future)
    _overtaken: float | None = None
    _forced_at: float = 0.0
    _answered: asyncio.Event = field(default_factory=asyncio.Event)

    def end(self, fault: Fault | None) -> None:
        if not self.ended.done():
            self.ended.set_result(fault)
        self._answered.set()

    async def ask(self, place: float, patience_s: float) -> bool:
        """Force a final, and wait for it or for the link's end. False if the audio could not even be sent."""
        drained = False

        async def force() -> None:
            nonlocal drained
            await self.feed.drain()
            drained, self._forced_at = True, now()
            deadline.reschedule(now() + patience_s + self._backlog_s())
            self._overtaken, self.forced, self.volunteered = self.forced, place, False
            await self.feed.force()

        self._answered.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(ONCE.timeout) as deadline:
                forcing = asyncio.create_task(force())
                try:
                    await self._answered.wait()
                finally:
                    forcing.cancel()
        return drained

    def answer(self) -> float | None:
        """The place that the latest final settles. None if it was unasked, or answers an earlier force."""
        overtaken, self._overtaken = self._overtaken, None
        if self.forced is None or (overtaken is not None and (self.final_end or 0.0) <= overtaken + JITTER_S):
            return None
        self.usual_s += (min(now() - self._forced_at, 1.0) - self.usual_s) / 3
        place, self.forced = self.forced, None
        self._answered.set()
        return place

    def _backlog_s(self) -> float:
        speed = self.feed.speed
        return max(self.replayed_s - (speed - 1) * (now() - self.opened_at), 0) / speed

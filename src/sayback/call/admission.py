"""Which calls are taken: a cap, and none once the process is stopping."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sayback.call.metrics import Metrics
from sayback.store import Store

BUSY = "Sorry, all our lines are busy. Please call again in a minute."


class Refused(Exception):
    """A call is not taken, or not carried on. The message is for the caller."""


class Admission:
    def __init__(self, store: Store, max_calls: int) -> None:
        self.max_calls = max_calls
        self.live = 0
        self.draining = False
        self.metrics = Metrics()
        self._quiet = asyncio.Event()
        store.observe = self.metrics.observe

    @property
    def load(self) -> float:
        return 1.0 if self.draining else self.live / self.max_calls

    def check(self) -> None:
        if self.load >= 1:
            self.metrics.refused.labels("draining" if self.draining else "full").inc()
            raise Refused(BUSY)

    @contextmanager
    def admit(self) -> Iterator[None]:
        """Hold a place for one call, or raise Refused."""
        self.check()
        self._count(+1)
        try:
            yield
        finally:
            self._count(-1)

    async def drain(self, seconds: float) -> None:
        """Refuse new calls, and wait for the live ones."""
        self.draining = True
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.live:
                    await self._quiet.wait()

    def _count(self, change: int) -> None:
        self.live += change
        self.metrics.live.set(self.live)
        if self.live:
            self._quiet.clear()
        else:
            self._quiet.set()

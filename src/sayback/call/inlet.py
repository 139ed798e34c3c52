"""The caller's audio as stamped frames. Those that can change nothing wait, so that calls do their work together."""

import asyncio
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from sayback.audio import FRAME, RATE, Audio, level_db

STALLED_S = 0.5
"""How far the audio may fall behind the clock before it counts as having had a gap."""
MOST_BACKLOG_FRAMES = 30 * RATE // FRAME
BEAT_S = 0.1
"""The longest that a frame waits. All calls keep the same beat."""
NO_LEVELS = (math.inf, -math.inf)


class Frame(NamedTuple):
    end: float
    audio: Audio
    level_db: float


class Inlet:
    def __init__(self) -> None:
        self.uneventful_db = NO_LEVELS
        """The lowest and highest level at which a frame may wait."""
        self._frames: deque[Frame] = deque()
        self._spare: Audio = np.zeros(0, np.float32)
        self._stamp = 0.0
        self._due = asyncio.Event()
        self._beat: asyncio.TimerHandle | None = None

    def __bool__(self) -> bool:
        return bool(self._frames)

    def add(self, audio: Audio, now: float) -> None:
        """Stamp frames by their place in the stream, so that network jitter does not move them."""
        audio = np.concatenate([self._spare, audio])
        whole = len(audio) // FRAME * FRAME
        self._spare = audio[whole:]
        earliest = now - len(audio) / RATE
        if self._stamp < earliest - STALLED_S or not self._stamp:
            self._stamp = earliest
        self._stamp = min(self._stamp, earliest + STALLED_S / 5)
        for start in range(0, whole, FRAME):
            self._stamp += FRAME / RATE
            if len(self._frames) < MOST_BACKLOG_FRAMES:
                self._keep(audio[start : start + FRAME])

    async def next(self) -> Frame:
        try:
            while not self._frames:
                self._due.clear()
                await self._due.wait()
        finally:
            if self._beat:
                self._beat.cancel()
                self._beat = None
        return self._frames.popleft()

    def _keep(self, audio: Audio) -> None:
        self._frames.append(frame := Frame(self._stamp, audio, level_db(audio)))
        lowest, highest = self.uneventful_db
        if not lowest <= frame.level_db <= highest:
            self._due.set()
        elif not self._beat:
            loop = asyncio.get_running_loop()
            self._beat = loop.call_at(math.ceil(loop.time() / BEAT_S) * BEAT_S, self._due.set)

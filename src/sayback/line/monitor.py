"""Scores the caller's speech in one call: once a second for display, and over any span for the gate."""

import asyncio
import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from sayback.audio import FRAME, RATE, Audio
from sayback.line.score import Score
from sayback.line.scorers import Scorer


def _frames(seconds: float) -> int:
    return math.ceil(seconds * RATE / FRAME)


FIRST, HOP = _frames(0.7), _frames(1.0)
"""Speech before an utterance's first score, and between later ones."""
ENDED = _frames(0.25)
"""After this much quiet, what is left of an utterance is scored too, if it is at least as long."""
BRIDGED = _frames(0.8)
"""A shorter pause stays inside the utterance: it may be a dropout."""
OVERLAP = _frames(0.5)
KEPT = _frames(32)
STALE_S = 3.0


class Monitor:
    def __init__(self, scorer: Scorer, on_score: Callable[[Score | None], None]) -> None:
        self._scorer, self._on_score = scorer, on_score
        self._window, self._least = _frames(scorer.model.window_s), _frames(scorer.model.least_s)
        self._speech: deque[NDArray[np.float16]] = deque(maxlen=KEPT)
        self._ends: deque[float] = deque(maxlen=KEPT)
        self._forgotten = -math.inf
        self._pause: list[tuple[Audio, float]] = []
        self._utterance = self._unscored = 0
        self._scoring: asyncio.Task[None] | None = None

    def push(self, frame: Audio, t: float, speech: bool) -> None:
        """Take the frame that ends at `t`. `speech` is False for silence and for the agent's echo."""
        if not speech and not self._utterance:
            return
        self._pause.append((frame, t))
        if speech:
            self._keep()
            if self._unscored >= (FIRST if self._unscored == self._utterance else HOP):
                self._report()
        elif len(self._pause) == ENDED and self._unscored >= ENDED:
            self._report()
        elif len(self._pause) > BRIDGED:
            self._pause.clear()
            self._utterance = self._unscored = 0

    async def risk(self, start: float, end: float) -> float | None:
        """The raw risk of the worst window of speech in a span, or None if that cannot be told in time."""
        first, last = bisect_right(self._ends, start), bisect_left(self._ends, end + FRAME / RATE)
        if start < self._forgotten or first >= last:
            return None
        stops = range(last, min(first + OVERLAP, last - 1), OVERLAP - self._window)
        stops_in_span = {max(stop, min(first + self._window, last)) for stop in stops}
        windows = [self._cut(stop, stop - first) for stop in stops_in_span]
        if any(window is None for window in windows):
            return None
        asked = [self._scorer.score(window, urgent=True) for window in windows if window is not None]
        try:
            async with asyncio.timeout(self._scorer.model.deadline_s):
                scores = await asyncio.gather(*asked)
        except TimeoutError:
            return None
        risks = [score.risk for score in scores if score]
        return max(risks) if len(risks) == len(scores) else None

    async def settled(self) -> None:
        """Wait for the score that is under way, if any."""
        if self._scoring and not self._scoring.done():
            await asyncio.wait([self._scoring])

    async def aclose(self) -> None:
        if self._scoring:
            self._scoring.cancel()
        await self.settled()

    def _keep(self) -> None:
        for frame, t in self._pause:
            if len(self._ends) == KEPT:
                self._forgotten = self._ends[0]
            self._speech.append(frame.astype(np.float16))
            self._ends.append(t)
        self._utterance += len(self._pause)
        self._unscored += len(self._pause)
        self._pause.clear()

    def _cut(self, stop: int, wanted: int) -> Audio | None:
        """A window of kept frames. One that is too short for the model reaches back into earlier speech."""
        length = max(min(wanted, self._window), self._least)
        if length > len(self._speech):
            return None
        start = max(stop - length, 0)
        return np.concatenate(list(islice(self._speech, start, start + length)), dtype=np.float32)

    def _report(self) -> None:
        if self._scoring and not self._scoring.done():
            return
        if (window := self._cut(len(self._speech), self._utterance)) is not None:
            self._unscored = 0
            self._scoring = asyncio.create_task(self._score(window))

    async def _score(self, window: Audio) -> None:
        try:
            async with asyncio.timeout(STALE_S):
                score = await self._scorer.score(window)
        except TimeoutError:
            score = None
        self._on_score(score)

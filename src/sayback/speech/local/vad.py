"""Silero voice detection, with the frames of all calls run as one batch."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from sayback.audio import FRAME, Audio
from sayback.speech.local.models import ASSETS
from sayback.speech.local.sessions import open_session

CONTEXT = 64
"""Samples of the frame before that the model sees again."""


@dataclass(eq=False)
class SileroDetector:
    """What the model remembers of one call."""

    vad: Vad
    window: Audio = field(default_factory=lambda: np.zeros(CONTEXT + FRAME, np.float32))
    hidden: Audio = field(default_factory=lambda: np.zeros(128, np.float32))
    cell: Audio = field(default_factory=lambda: np.zeros(128, np.float32))

    async def speech(self, frame: Audio) -> float:
        """Silence must go to the model too. Fed only speech, it takes that for the background, and goes deaf."""
        self.slide(frame)
        return await self.vad.enqueue(self)

    def slide(self, frame: Audio) -> None:
        self.window = np.concatenate([self.window[-CONTEXT:], frame], dtype=np.float32)


Batch = dict[SileroDetector, asyncio.Future[float]]


class Vad:
    def __init__(self) -> None:
        self._session = open_session(ASSETS / "silero_vad.onnx")
        self._waiting: WeakKeyDictionary[asyncio.AbstractEventLoop, Batch] = WeakKeyDictionary()

    def detector(self) -> SileroDetector:
        return SileroDetector(self)

    def chances(self, audio: Audio) -> Audio:
        """The chance of speech in each whole `FRAME` of a recording."""
        return np.fromiter(self.each_chance(audio), np.float32)

    def each_chance(self, audio: Audio) -> Iterator[float]:
        detector = self.detector()
        for end in range(FRAME, len(audio) + 1, FRAME):
            detector.slide(audio[end - FRAME : end])
            yield from self._step([detector])

    def enqueue(self, detector: SileroDetector) -> asyncio.Future[float]:
        loop = asyncio.get_running_loop()
        if loop not in self._waiting:
            self._waiting[loop] = {}
            loop.call_soon(self._flush, loop)
        future = self._waiting[loop][detector] = loop.create_future()
        return future

    def _flush(self, loop: asyncio.AbstractEventLoop) -> None:
        """Runs on the loop: a frame takes less time than handing it to a thread would."""
        batch = self._waiting.pop(loop)
        for future, chance in zip(batch.values(), self._step(list(batch)), strict=True):
            if not future.cancelled():
                future.set_result(chance)

    def _step(self, detectors: list[SileroDetector]) -> list[float]:
        inputs = {
            "audio": np.array([detector.window for detector in detectors]),
            "hidden": np.array([[detector.hidden for detector in detectors]]),
            "cell": np.array([[detector.cell for detector in detectors]]),
        }
        chances, hidden, cell = self._session.run(None, inputs)
        for index, detector in enumerate(detectors):
            detector.hidden, detector.cell = hidden[0, index], cell[0, index]
        found: list[float] = chances.ravel().tolist()
        return found

"""Silero voice detection, with the frames of all calls run as one batch."""

import asyncio
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from sayback.audio import FRAME, RATE, Audio
from sayback.speech.local.models import ASSETS
from sayback.speech.local.sessions import open_session

CONTEXT = 64
"""Samples of the frame before that the model sees again."""


@dataclass(eq=False)
class SileroDetector:
    """What the model remembers of one call."""

    vad: "Vad"
    window: Audio = field(default_factory=lambda: np.zeros(CONTEXT + FRAME, np.float32))
    state: Audio = field(default_factory=lambda: np.zeros((2, 128), np.float32))

    async def speech(self, frame: Audio) -> float:
        self.slide(frame)
        return await self.vad.enqueue(self)

    def slide(self, frame: Audio) -> None:
        window = np.empty_like(self.window)
        window[:CONTEXT], window[CONTEXT:] = self.window[-CONTEXT:], frame
        self.window = window


Batch = dict[SileroDetector, asyncio.Future[float]]


class Vad:
    def __init__(self) -> None:
        self._session = open_session(ASSETS / "silero_vad.onnx")
        self._rate = np.array(RATE, np.int64)
        self._waiting: WeakKeyDictionary[asyncio.AbstractEventLoop, Batch] = WeakKeyDictionary()

    def detector(self) -> SileroDetector:
        return SileroDetector(self)

    def chances(self, audio: Audio) -> Audio:
        """The chance of speech in each whole `FRAME` of a recording."""
        detector = self.detector()
        chances = np.zeros(len(audio) // FRAME, np.float32)
        for index in range(len(chances)):
            detector.slide(audio[index * FRAME : (index + 1) * FRAME])
            chances[index] = self._step([detector])[0]
        return chances

    def enqueue(self, detector: SileroDetector) -> asyncio.Future[float]:
        """Frames that arrive in one pass of the loop share a batch, so batches grow as the loop gets busy."""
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
        windows = np.array([detector.window for detector in detectors])
        states = np.stack([detector.state for detector in detectors], axis=1)
        chances, states = self._session.run(None, {"input": windows, "state": states, "sr": self._rate})
        for index, detector in enumerate(detectors):
            detector.state = states[:, index]
        return [float(chance) for chance in chances[:, 0]]

"""Silero voice detection, with the frames of all calls run as one batch."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from sayback.audio import FRAME, RATE, Audio
from sayback.speech.local.models import ASSETS
from sayback.speech.local.sessions import open_session

CONTEXT = 64
"""Samples of the frame before that the model sees again."""
AT_REST_FRAMES, AT_REST, PATIENCE_S = 32, 0.2, 0.02
"""After this many frames with less than this chance of speech, a call's next one may wait this long for others."""
BEHIND_S = 0.001
"""A frame that comes this soon after the last was already waiting."""


@dataclass(eq=False)
class SileroDetector:
    """What the model remembers of one call."""

    vad: "Vad"
    window: Audio = field(default_factory=lambda: np.zeros(CONTEXT + FRAME, np.float32))
    state: Audio = field(default_factory=lambda: np.zeros((2, 128), np.float32))
    quiet_frames: int = 0
    done_at: float = 0.0

    async def speech(self, frame: Audio) -> float:
        """Silence must go to the model too. Fed only speech, it takes that for the background, and goes deaf."""
        self.slide(frame)
        now = asyncio.get_running_loop().time
        can_wait = self.quiet_frames > AT_REST_FRAMES and now() - self.done_at > BEHIND_S
        chance = await self.vad.enqueue(self, PATIENCE_S if can_wait else 0.0)
        self.quiet_frames, self.done_at = self.quiet_frames + 1 if chance < AT_REST else 0, now()
        return chance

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
        return np.fromiter(self.each_chance(audio), np.float32)

    def each_chance(self, audio: Audio) -> Iterator[float]:
        detector = self.detector()
        for end in range(FRAME, len(audio) + 1, FRAME):
            detector.slide(audio[end - FRAME : end])
            yield from self._step([detector])

    def enqueue(self, detector: SileroDetector, patience_s: float) -> asyncio.Future[float]:
        """A batch runs once any of its frames has waited as long as it may."""
        loop = asyncio.get_running_loop()
        if not patience_s or loop not in self._waiting:
            loop.call_later(patience_s, self._flush, loop, self._waiting.setdefault(loop, {}))
        future = self._waiting[loop][detector] = loop.create_future()
        return future

    def _flush(self, loop: asyncio.AbstractEventLoop, batch: Batch) -> None:
        """Runs on the loop: a frame takes less time than handing it to a thread would."""
        if self._waiting.get(loop) is not batch:
            return
        del self._waiting[loop]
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

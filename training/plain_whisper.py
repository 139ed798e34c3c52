"""Whisper as OpenAI published it: the general recogniser that labels training data and is measured against."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from sayback.audio import Audio
from sayback.speech.local.whisper import LONGEST_S, Whisper
from sayback.speech.local.workers import LIVE

WINDOW_S = 10
ENDING_FRAMES = 100


class PlainWhisper(Whisper):
    def __init__(self) -> None:
        super().__init__(adapter=None)

    @cached_property
    def ending(self) -> Audio:
        return self.encode(np.zeros(0, np.float32), LONGEST_S).features[-ENDING_FRAMES:]

    def transcribe(self, clips: Iterable[Audio], prompt: str) -> Iterator[str]:
        """On a window of at least `WINDOW_S`, on all cores."""
        return LIVE.map(lambda clip: self.decode(self.encode(clip, WINDOW_S), prompt).text, clips)

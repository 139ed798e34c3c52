"""A call's audio, for `--record`: the caller on the left and the agent on the right, on the call's clock."""

import io

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from sayback.audio import RATE, Audio, to_pcm

_Track = list[tuple[float, bytes]]


class Recorder:
    def __init__(self, agent_rate: int) -> None:
        self._agent_rate = agent_rate
        self._caller: _Track = []
        self._agent: _Track = []

    def caller(self, start: float, audio: Audio) -> None:
        self._caller.append((start, to_pcm(audio)))

    def agent(self, start: float, audio: Audio) -> None:
        self._agent.append((start, to_pcm(audio)))

    def cleared(self, t: float) -> None:
        while self._agent and self._agent[-1][0] > t:
            self._agent.pop()

    def flac(self, seconds: float) -> bytes:
        left = _laid_out(self._caller, RATE, seconds)
        right = soxr.resample(_laid_out(self._agent, self._agent_rate, seconds), self._agent_rate, RATE)
        length = min(len(left), len(right))
        file = io.BytesIO()
        soundfile.write(file, np.column_stack([left[:length], right[:length]]), RATE, format="FLAC")
        return file.getvalue()


def _laid_out(track: _Track, rate: int, seconds: float) -> NDArray[np.int16]:
    samples = np.zeros(int(seconds * rate) + 1, np.int16)
    for start, pcm in track:
        place = samples[max(round(start * rate), 0) :][: len(pcm) // 2]
        place[:] = np.frombuffer(pcm, "<i2")[: len(place)]
    return samples

"""Sound inside a call: mono float32 samples between -1 and 1."""

import math

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]

RATE = 16_000
"""The sample rate of the caller's audio, in hertz, whatever the transport's."""

FRAME = 512
"""Samples in one step of voice detection (32 ms)."""


def from_pcm(data: bytes) -> Audio:
    return np.frombuffer(data, dtype="<i2").astype(np.float32) / np.float32(32768)


def to_pcm(audio: Audio) -> bytes:
    return np.clip(audio * 32768, -32768, 32767).astype("<i2").tobytes()


def level_db(audio: Audio) -> float:
    """The mean power, against full scale."""
    return 10 * math.log10(float(np.dot(audio, audio)) / max(len(audio), 1) + 1e-10)

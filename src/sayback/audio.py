"""Sound inside a call: mono float32 samples between -1 and 1."""

import math

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]

RATE = 16_000
"""The sample rate of the caller's audio, in hertz, whatever the transport's."""

FRAME = 512
"""Samples in one step of voice detection (32 ms)."""
_FULL_SCALE = np.float32(32768)


def from_pcm(data: bytes) -> Audio:
    audio: Audio = np.frombuffer(data, "<i2") / _FULL_SCALE
    return audio


def to_pcm(audio: Audio) -> bytes:
    samples: Audio = np.maximum(np.minimum(audio * _FULL_SCALE, 32767), -32768)
    return samples.astype("<i2").tobytes()


def level_db(audio: Audio) -> float:
    """The mean power, against full scale."""
    return 10 * math.log10(float(np.dot(audio, audio)) / max(len(audio), 1) + 1e-10)

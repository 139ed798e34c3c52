"""What a scorer says about a stretch of speech."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

import numpy as np

from sayback.audio import FRAME, Audio

WARN = 0.30
BAD = 0.50


class Band(StrEnum):
    GOOD = "good"
    WARN = "warn"
    BAD = "bad"
    UNKNOWN = "unknown"


class Cause(StrEnum):
    NOISE = "noise"
    REVERB = "reverb"
    LOUDNESS = "loudness"
    """Too faint, or clipped."""
    INTERFERING_SPEECH = "interfering_speech"
    MEDIA_SPEECH = "media_speech"
    PACKET_LOSS = "packet_loss"
    CODEC = "codec"


@dataclass(frozen=True, slots=True)
class Score:
    risk: float
    """The chance that a short value said over this line, such as a plate, is misrecognised."""
    causes: Mapping[str, float]
    """From 0 to 1, higher being worse. A scorer gives only the causes that it can tell."""
    level_db: float = 0.0
    speech: float = 1.0
    """The share of the stretch that is speech, as far as the scorer can tell."""


class Model(Protocol):
    """What a scorer runs. It may block, raise or hang."""

    window_s: float
    """The longest stretch that it takes."""
    least_s: float
    """The shortest."""
    deadline_s: float
    """How long a reply may wait for it."""

    def score(self, audio: Audio) -> Score: ...


def band_of(risk: float) -> Band:
    return Band.GOOD if risk < WARN else Band.WARN if risk < BAD else Band.BAD


def leading_cause(risk: float, causes: Mapping[str, float]) -> str | None:
    return max(causes, key=causes.__getitem__, default=None) if risk >= WARN else None


def peak_db(audio: Audio) -> float:
    """How loud the loudest syllables are, in dBFS, whatever the silence around them."""
    frames = audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)
    loudest = np.sort(np.einsum("ij,ij->i", frames, frames))[-4:] / FRAME
    return float(10 * np.log10(loudest.sum() / max(len(loudest), 1) + 1e-12))

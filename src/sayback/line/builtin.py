"""Sayback's own scorer: a small network that ships in the wheel."""

from pathlib import Path

import numpy as np
import soxr

from sayback.audio import RATE, Audio
from sayback.line.score import Cause, Score, peak_db
from sayback.speech.local.sessions import open_session

WEIGHTS = Path(__file__).with_name("scorer.onnx")
NARROW = 8000
STEP = 256
"""Samples at `NARROW` in one step of the network."""


def narrowband(audio: Audio) -> Audio:
    """The network hears only the telephone band, so that the sample rate changes no verdict."""
    narrow = soxr.resample(np.clip(audio, -1, 1), RATE, NARROW, "LQ")
    return np.asarray(narrow[: len(narrow) // STEP * STEP], dtype=np.float32)


class Builtin:
    window_s = 3.0
    least_s = 0.128
    deadline_s = 0.25

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._session = open_session(weights)

    def score(self, audio: Audio) -> Score:
        (chances,) = self._session.run(None, {"audio": narrowband(audio)[None]})
        risk, speech, *causes = chances[0].tolist()
        return Score(risk, dict(zip(map(str, Cause), causes, strict=True)), peak_db(audio), speech)

"""The speller: a small CTC head that hears letters, digits, yes and no in Whisper's encoder output."""

import math
from pathlib import Path

from sayback.audio import Audio
from sayback.speech.local.models import ASSETS
from sayback.speech.local.sessions import open_session
from sayback.speech.local.whisper import Encoded

STEPS_PER_S = 25
OVERHANG = 3
"""Steps of the silence after a turn that the speller also sees."""


def spoken_part(encoded: Encoded) -> tuple[Audio, Audio]:
    """The mel frames and the features that the speller reads, each with time first."""
    steps = min(math.ceil(encoded.seconds * STEPS_PER_S) + OVERHANG, len(encoded.features) // 2)
    return encoded.mel.T[: 4 * steps], encoded.features[: 2 * steps]


class Speller:
    def __init__(self, model: Path = ASSETS / "speller.onnx") -> None:
        self._session = open_session(model)

    def chances(self, encoded: Encoded) -> Audio:
        """For each step, the chance of each of `WORDS`."""
        mel, features = spoken_part(encoded)
        chances: Audio = self._session.run(None, {"mel": mel[None], "features": features[None]})[0][0]
        return chances

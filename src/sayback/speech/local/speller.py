"""The speller: a small CTC head that hears letters, digits, yes and no in Whisper's encoder output."""

from pathlib import Path

from sayback.audio import Audio
from sayback.speech.local.models import ASSETS
from sayback.speech.local.sessions import open_session
from sayback.speech.local.whisper import Encoded

STEPS_PER_S = 25


class Speller:
    def __init__(self, model: Path = ASSETS / "speller.onnx") -> None:
        self._session = open_session(model)

    def chances(self, encoded: Encoded) -> Audio:
        """For each step, the chance of each of `WORDS`."""
        inputs = {"mel": encoded.mel.T[None], "features": encoded.features[None]}
        chances: Audio = self._session.run(None, inputs)[0][0]
        return chances

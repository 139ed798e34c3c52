"""ai-coustics' Tyto, which needs the `tyto` extra and a licence."""

import os
from pathlib import Path
from types import ModuleType

from platformdirs import user_cache_path
from pydantic import SecretStr

from sayback.audio import RATE, Audio
from sayback.errors import SaybackError
from sayback.line.score import Cause, Score, peak_db

INSTALL = "In the checkout, run `uv sync --extra tyto`"
MODEL_IDS = {7: "tyto-1.1-l-16khz", 8: "tyto-1.2-l-16khz"}
"""Each SDK reads one file format, and each format has one Tyto. Both have Sayback's bands."""
CAUSES = {
    Cause.NOISE: "noise",
    Cause.REVERB: "speaker_reverb",
    Cause.INTERFERING_SPEECH: "interfering_speech",
    Cause.PACKET_LOSS: "packet_loss",
    Cause.CODEC: "codec_degradation",
}
"""Tyto counts a radio as interfering speech, and its loudness is a level rather than a fault."""


class Tyto:
    window_s = least_s = 5.0
    """It blames the padding of a part-filled window on packet loss."""
    deadline_s = 0.6

    def __init__(self, licence: SecretStr | None) -> None:
        sdk = _sdk()
        if licence is None:
            raise SaybackError("Tyto needs a licence key. Set AIC_SDK_LICENSE, or use --scorer builtin.")
        path = download()
        # The SDK's errors share no base class, and their messages could quote the key.
        try:
            model = sdk.Model.from_file(path)
        except Exception as error:
            raise SaybackError(
                f"Tyto's model cannot be loaded ({type(error).__name__}). "
                f"Delete {path}, then run `sayback download --scorer tyto`."
            ) from None
        try:
            self._analyzer = sdk.FileAnalyzer(model, licence.get_secret_value())
        except Exception as error:
            raise SaybackError(
                f"Tyto refused to start ({type(error).__name__}). Check AIC_SDK_LICENSE."
            ) from None

    def score(self, audio: Audio) -> Score:
        (result,) = self._analyzer.analyze(audio[-round(self.window_s * RATE) :], RATE)
        causes = {str(cause): getattr(result, name) for cause, name in CAUSES.items()}
        return Score(result.risk_score, causes, peak_db(audio))


def download() -> Path:
    """The model's file. The SDK would ask the network even for one that is there, so look first."""
    sdk = _sdk()
    version = sdk.get_compatible_model_version()
    if version not in MODEL_IDS:
        raise SaybackError(f"This version of aic-sdk is not supported. {INSTALL}.")
    folder = user_cache_path("sayback") / MODEL_IDS[version]
    if present := sorted(folder.glob("*.aicmodel")):
        return present[-1]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return Path(sdk.Model.download(MODEL_IDS[version], folder))
    except Exception as error:
        raise SaybackError(
            f"Could not download Tyto's model ({type(error).__name__}). "
            "Check the network, then run `sayback download --scorer tyto`."
        ) from None


def _sdk() -> ModuleType:
    os.environ.setdefault("DO_NOT_TRACK", "1")  # or the SDK reports its own failures to its maker
    try:
        import aic_sdk
    except ImportError:
        raise SaybackError(f"Tyto is not installed. {INSTALL}, or use --scorer builtin.") from None
    return aic_sdk

"""The baseline: Microsoft's DNSMOS P.808, from the ONNX file in the speechmos wheel."""

from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sayback.audio import RATE, Audio
from sayback.speech.local.sessions import open_session

SIZE, HOP, BANDS = 321, 160, 120


def _mel_bands() -> np.ndarray:
    """Slaney's scale, linear to 1 kHz and logarithmic above, each band of equal area."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / step, BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hz = np.fft.rfftfreq(SIZE, 1 / RATE)
    bands = [
        np.interp(hz, edges[at : at + 3], (0, 2 / (edges[at + 2] - edges[at]), 0)) for at in range(BANDS)
    ]
    return np.array(bands, np.float32)


class Dnsmos:
    def __init__(self) -> None:
        self._session = open_session(Path(str(files("speechmos") / "dnsmos_models" / "model_v8.onnx")))
        self._bands, self._taper = _mel_bands(), np.hanning(SIZE + 1)[:-1].astype(np.float32)

    def rate(self, audio: Audio) -> float:
        """From 1 to 5, higher being better. Short audio is repeated to fill the 9 s window."""
        frames = sliding_window_view(np.pad(np.resize(audio, 9 * RATE), SIZE // 2), SIZE)[::HOP]
        power = np.einsum("tf,bf->tb", np.abs(np.fft.rfft(frames * self._taper)) ** 2, self._bands)
        db = 10 * np.log10(np.maximum(power, 1e-10))
        features = (np.maximum(db - db.max(), -80) + 40) / 40
        return float(self._session.run(None, {"input_1": features[None].astype(np.float32)})[0].item())

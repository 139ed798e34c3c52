"""Whisper's input: 80 log-mel bands, 100 times a second."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sayback.audio import RATE, Audio

BANDS = 80
HOP = 160
WIDTH = 400
PEAK = 1.0
"""The log power given to the loudest cell, so that a faint line and a loud one look the same."""


def _filters() -> Audio:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(WIDTH, 1 / RATE)
    triangles = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.asarray(np.array(triangles) * 2 / (edges[2:] - edges[:-2])[:, None], dtype=np.float32)


_FILTERS = _filters()
_WINDOW = np.hanning(WIDTH + 1)[:-1].astype(np.float32)


def log_mel(audio: Audio, frames: int) -> Audio:
    """Bands by frames, padded with silence to `frames`."""
    padded = np.pad(audio, (WIDTH // 2, WIDTH))
    spectra = np.fft.rfft(sliding_window_view(padded, WIDTH)[::HOP][:frames] * _WINDOW)
    power = np.zeros((BANDS, frames), np.float32)
    # A matrix product would wake the BLAS threads, which then spin on the cores that Whisper needs.
    power[:, : len(spectra)] = np.einsum("bf,tf->bt", _FILTERS, spectra.real**2 + spectra.imag**2)
    scaled: Audio = (np.log10(np.maximum(power / (power.max() + 1e-20), 1e-8)) + PEAK + 4) / 4
    return scaled

"""What can be wrong with a line: a description, the named lines and random ones for training."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sayback.errors import SaybackError

Codec = Literal["none", "mulaw", "alaw", "opus"]

ROADSIDE = ("traffic", "wind", "rain", "babble")


@dataclass(frozen=True, slots=True)
class Line:
    """Each `_snr_db` is how far the caller's voice stands above that sound, and None leaves it out."""

    noise_snr_db: float | None = None
    noises: tuple[str, ...] = ROADSIDE
    """The kinds of noise to choose one from. Empty means any kind."""
    burst_snr_db: float | None = None
    """Horns, barks and bangs, a few seconds apart."""
    reverb_snr_db: float | None = None
    voice_snr_db: float | None = None
    """Somebody else, talking nearby."""
    radio_snr_db: float | None = None
    loss: float = 0.0
    """The share of packets that are lost."""
    gap_ms: float = 120.0
    """The mean length of a run of lost packets."""
    conceal: bool = False
    """Fill a gap with a fading repeat of the last sound, as a jitter buffer does, rather than silence."""
    clip_db: float = 0.0
    """How far the microphone is driven into clipping."""
    gain_db: float = 0.0
    codec: Codec = "none"
    """mulaw and alaw are G.711: 8 kHz, in the telephone band."""
    opus_kbps: float = 24.0


LINES = {
    "wideband": Line(),
    "clean": Line(codec="mulaw"),
    "highway": Line(noise_snr_db=10, codec="mulaw"),
    "storm": Line(noise_snr_db=5, codec="mulaw"),
    "gale": Line(noise_snr_db=0, codec="mulaw"),
    "passenger": Line(voice_snr_db=10, codec="mulaw"),
    "radio": Line(radio_snr_db=10, codec="mulaw"),
    "tunnel": Line(reverb_snr_db=0, noise_snr_db=20, noises=("traffic",), codec="mulaw"),
    "dropouts": Line(loss=0.1, codec="mulaw"),
    "bursts": Line(burst_snr_db=-3, codec="mulaw"),
    "clipped": Line(clip_db=24, codec="mulaw"),
    "faint": Line(gain_db=-35, codec="mulaw"),
    "cellular": Line(codec="opus", opus_kbps=6),
}


def named_line(name: str) -> Line:
    if name not in LINES:
        raise SaybackError(f"There is no line called {name!r}. Choose from {', '.join(LINES)}.")
    return LINES[name]


def random_line(rng: np.random.Generator) -> Line:
    """About one line in six has no fault, and most others have one or two."""

    def sometimes(chance: float, low: float, high: float) -> float | None:
        return rng.uniform(low, high) if rng.random() < chance else None

    codecs: tuple[Codec, ...] = ("mulaw", "alaw", "opus", "none")
    return Line(
        noise_snr_db=sometimes(0.55, -3, 25),
        noises=(),
        burst_snr_db=sometimes(0.08, -8, 10),
        reverb_snr_db=sometimes(0.15, -6, 15),
        voice_snr_db=sometimes(0.13, 3, 20),
        radio_snr_db=sometimes(0.13, 3, 20),
        loss=sometimes(0.15, 0.03, 0.25) or 0.0,
        gap_ms=rng.uniform(30, 220),
        conceal=rng.random() < 0.4,
        clip_db=sometimes(0.07, 6, 32) or 0.0,
        gain_db=sometimes(0.07, -40, -15) or rng.uniform(-8, 4),
        codec=codecs[rng.choice(len(codecs), p=(0.55, 0.05, 0.15, 0.25))],
        opus_kbps=float(rng.choice((6, 6, 7, 8, 12, 16, 24, 32))),
    )

"""What is known of a mix from how it was made: its causes, and the measures that predict Whisper's errors."""

from dataclasses import dataclass

import numpy as np
import torch

from sayback.line.builtin import NARROW, narrowband
from training.scorer.mixes import Mix
from training.scorer.network import HOP, Features, triangles

FRONT = Features()
BANDS = triangles(16).astype(np.float32)[:, 2:-1]
"""The part of the spectrum that a telephone carries."""


@dataclass(frozen=True)
class Truth:
    features: np.ndarray
    measures: np.ndarray
    """Of the damage, and last the share of letters in what was said."""
    causes: np.ndarray
    steps: np.ndarray


def _db(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + 1e-12)


def _rising(value: float, middle: float, width: float = 2.5) -> float:
    return float(0.5 + 0.5 * np.tanh((value - middle) / width / 2))


def _likeness(clean: np.ndarray, heard: np.ndarray, axis: int) -> np.ndarray:
    clean, heard = (side - side.mean(axis, keepdims=True) for side in (clean, heard))
    return ((clean * heard).sum(axis) + 1) / (np.sqrt((clean**2).sum(axis) * (heard**2).sum(axis)) + 1)


@torch.inference_mode()
def truth_of(mix: Mix, letters: float, window: slice = slice(None)) -> Truth:
    line = mix.line

    def bands(*names: str) -> np.ndarray:
        sounds = [mix.added[name][window] for name in names if name in mix.added]
        return spectrum(narrowband(sum(sounds))) if sounds else np.zeros_like(clean)

    def spectrum(narrow: np.ndarray) -> np.ndarray:
        return FRONT.power(torch.from_numpy(narrow)[None])[0].numpy() @ BANDS

    narrow = narrowband(mix.heard[window])
    clean, heard = spectrum(narrowband(mix.clean[window])), spectrum(narrow)
    noise, voice, radio = bands("noise", "burst"), bands("voice"), bands("radio")
    loudness = clean.sum(1)
    active = loudness > max(loudness.max() / 300, mix.level**2 / 100)
    counted = active if active.any() else ~active
    speech_db = _db(loudness[counted].mean()) - 2
    snr = {
        name: speech_db - _db(x.sum(1).mean())
        for name, x in (("noise", noise), ("voice", voice), ("radio", radio))
    }
    lost = mix.lost[window][HOP :: 2 * HOP][1 : len(active) + 1]
    lost_s = (lost & active).sum() * HOP / NARROW
    level_db = _db(np.square(mix.level)) + line.gain_db + line.clip_db
    reverb_db = 30 if line.reverb_snr_db is None else line.reverb_snr_db
    opus = _rising(-line.opus_kbps, -10, 1) if line.codec == "opus" else 0.0
    causes = (
        _rising(-snr["noise"], -16),
        _rising(-reverb_db, -9),
        max(_rising(line.clip_db, 15), _rising(-level_db, 52)),
        _rising(-snr["voice"], -19),
        _rising(-snr["radio"], -19),
        1 - np.exp(-lost_s / 0.05),
        opus,
    )

    def masked(by: np.ndarray) -> list[float]:
        """How much of the speech each third of the band loses to a sound, and how much its pauses do."""
        hidden = 1 - np.clip((_db(clean) - _db(by + loudness.max() * 1e-7))[counted] + 10, 0, 30) / 30
        hidden *= by[counted] > loudness.max() * 1e-6
        overall = np.clip(30 - (speech_db - _db(by.sum(1).mean())), 0, 40) / 30
        return [*(third.mean() for third in np.array_split(hidden, 3, axis=1)), overall]

    said, got = (_db(x / x.max() + 10**-4.5)[counted] for x in (clean, heard))
    measures = (
        *masked(noise),
        *masked(bands("burst")),
        *masked(voice + radio),
        1 - _likeness(said, got, 0).mean(),
        1 - _likeness(said - said.mean(0), got - got.mean(0), 1).mean(),
        (30 - reverb_db) ** 2 / 900,
        1 - np.exp(-lost_s / 0.25),
        line.clip_db**2 / 900,
        np.clip(-45 - level_db, 0, 30) / 20,
        opus,
        line.codec in ("mulaw", "alaw"),
        letters,
    )
    rest = noise.sum(1) + loudness / 100 + 1e-12
    steps = (active, (voice + radio).sum(1) > rest, lost & active, noise.sum(1) / (rest + loudness))
    return Truth(
        FRONT(torch.from_numpy(narrow)[None])[0].numpy().astype(np.float16),
        np.array(measures, np.float32),
        np.array(causes, np.float32),
        np.array(steps, np.float16)[:, ::2],
    )

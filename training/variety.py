"""More voices and noises than were recorded, made by retuning and recolouring those that were."""

from dataclasses import replace

import numpy as np
import soxr
from numpy.random import Generator

from sayback.audio import RATE, Audio
from sayback.line.simulator import USUAL_LEVEL, Line, LineSimulator, Sounds, speech_level
from sayback.line.sounds import pick
from sayback.line.synthetic import shaped, unit


def revoiced(audio: Audio, rng: Generator) -> Audio:
    """Another size of speaker, and another microphone."""
    if rng.random() < 0.85:
        audio = soxr.resample(audio, RATE * rng.uniform(0.86, 1.16), RATE, "MQ")
    if rng.random() < 0.6:
        knots_db = rng.normal(0, 4, 7)
        audio = shaped(audio, lambda hz: 10 ** (np.interp(hz, np.geomspace(150, 8000, 7), knots_db) / 20))
    return audio * np.float32(USUAL_LEVEL / speech_level(audio))


def richer(sounds: Sounds, talkers: list[Audio], rng: Generator) -> Sounds:
    """Few noises are recorded, so each is retuned and recoloured, and crowds are made from the voices."""

    def retuned(sound: Audio) -> Audio:
        return revoiced(soxr.resample(sound[: 10 * RATE], RATE * 2 ** rng.uniform(-1, 1), RATE, "LQ"), rng)

    def crowd() -> Audio:
        voices = (unit(pick(rng, sounds.voices)) * rng.uniform(0.3, 1) for _ in range(rng.integers(5, 25)))
        hubbub = sum(np.roll(np.resize(voice, 8 * RATE), rng.integers(8 * RATE)) for voice in voices)
        room = LineSimulator(Line(reverb_snr_db=rng.uniform(-8, 8)), seed=int(rng.integers(2**31)))
        return revoiced(room.whole(unit(hubbub) * np.float32(USUAL_LEVEL)), rng)

    noises = {kind: [retuned(pick(rng, found)) for _ in range(20)] for kind, found in sounds.noises.items()}
    noises["babble"] = [crowd() for _ in range(40)]
    voices = [*sounds.voices, *(pick(rng, talkers) for _ in range(len(sounds.voices) // 3))]
    return replace(sounds, noises=noises, voices=[revoiced(voice, rng) for voice in voices])


def narrowed(audio: Audio) -> Audio:
    """At 8 kHz, with all of its band, as a softphone sends it."""
    return soxr.resample(soxr.resample(audio, RATE, 8000, "MQ"), 8000, RATE, "MQ")

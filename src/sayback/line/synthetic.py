"""Generated noises, bursts, rooms, voices and music, for when there are no recordings."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sayback.audio import RATE, Audio

Wave = NDArray[np.floating]

LENGTH = 2**16
VOWELS = ((730, 1090, 2440), (270, 2290, 3010), (530, 1840, 2480), (570, 840, 2410), (300, 870, 2240))
"""Formants in hertz."""


def unit(sound: Wave) -> Audio:
    """The same sound with a mean power of one."""
    return np.asarray(sound / np.sqrt(np.mean(np.square(sound)) + 1e-20), dtype=np.float32)


def shaped(sound: Wave, gain: Callable[[Wave], Wave]) -> Audio:
    """Filter by a function from hertz to gain."""
    size = 1 << (len(sound) - 1).bit_length()
    spectrum = np.fft.rfft(sound, size) * gain(np.fft.rfftfreq(size, 1 / RATE).astype(np.float32))
    return unit(np.fft.irfft(spectrum)[: len(sound)])


def _hiss(rng: Generator, length: int = LENGTH) -> Audio:
    return rng.standard_normal(length, dtype=np.float32)


def _wander(rng: Generator, per_s: float, db: float, length: int = LENGTH) -> Wave:
    """A gain that drifts at random."""
    knots = 10 ** (rng.normal(0, db, int(length / RATE * per_s) + 2) / 20)
    return np.interp(np.linspace(0, len(knots) - 1, length), np.arange(len(knots)), knots)


def _rumble(rng: Generator, corner_hz: float, slope: float) -> Audio:
    return shaped(_hiss(rng), lambda hz: hz / (hz + 60) / (1 + (hz / corner_hz) ** slope))


def _buzz(pitch_hz: Wave) -> Wave:
    """A sawtooth that follows a pitch."""
    return np.cumsum(pitch_hz / RATE) % 1 - 0.5


def traffic(rng: Generator) -> Wave:
    tyres_hz = rng.uniform(600, 1300)
    tyres = shaped(_hiss(rng), lambda hz: 1 / (1 + ((hz - tyres_hz) / 700) ** 2))
    return np.asarray(_rumble(rng, rng.uniform(150, 400), 1.3) + tyres * _wander(rng, 0.7, 4))


def wind(rng: Generator) -> Wave:
    return np.asarray(_rumble(rng, rng.uniform(300, 1100), rng.uniform(1.3, 3)) * _wander(rng, 2, 4))


def rain(rng: Generator) -> Wave:
    drops = _hiss(rng) * (1 + 12 * (rng.random(LENGTH) < 0.004))
    corner_hz = rng.uniform(1000, 5000)
    return shaped(drops, lambda hz: hz / (hz + 300) / (1 + hz / corner_hz))


def engine(rng: Generator) -> Wave:
    firing = _buzz(rng.uniform(25, 160) * _wander(rng, 1, 0.4))
    return np.asarray(unit(firing) + _rumble(rng, rng.uniform(200, 1500), 1.5) * (1 + firing))


def static(rng: Generator) -> Wave:
    """Noise of any colour, steady or not."""
    knots_db = np.cumsum(rng.normal(-1.5, 5, 10))
    noise = shaped(_hiss(rng), lambda hz: 10 ** (np.interp(hz, np.geomspace(80, 8000, 10), knots_db) / 20))
    return np.asarray(noise * _wander(rng, rng.uniform(0.5, 8), rng.uniform(0, 4)))


def babble(rng: Generator) -> Wave:
    crowd = np.resize(np.concatenate([voice(rng) for _ in range(3)]), 2 * LENGTH)
    talkers = [crowd[start : start + LENGTH] for start in rng.integers(LENGTH, size=8)]
    return unit(np.sum(talkers, axis=0)) + 0.5 * _rumble(rng, 700, 2)


def voice(rng: Generator) -> Audio:
    """A phrase of wordless syllables, with the pitch, formants and rhythm of speech."""
    pitch_hz = rng.uniform(95, 230)
    return unit(np.concatenate([_syllable(rng, pitch_hz) for _ in range(rng.integers(6, 14))]))


def _syllable(rng: Generator, pitch_hz: float) -> Wave:
    length = int(rng.uniform(0.12, 0.25) * RATE)
    formants = np.array(VOWELS[rng.integers(len(VOWELS))])[:, None] * rng.uniform(0.9, 1.15)
    source = _buzz(pitch_hz * _wander(rng, 5, 1, length))
    vowel = shaped(source, lambda hz: hz**0.5 * (1 / (1 + ((hz - formants) / 90) ** 2)).sum(axis=0))
    consonant = np.diff(_hiss(rng, int(rng.uniform(0.02, 0.1) * RATE))) * rng.uniform(0, 0.12)
    swell = np.hanning(length) ** 0.6 * rng.uniform(0.5, 1.3)
    return np.concatenate([consonant * np.hanning(len(consonant)), vowel * swell])


def music(rng: Generator) -> Wave:
    """Plucked chords on a pentatonic scale."""
    t = np.arange(LENGTH // rng.choice((8, 16)), dtype=np.float32) / RATE
    chords = rng.uniform(110, 330) * 2 ** (
        rng.choice((0, 3, 5, 7, 10, 12, 15), (LENGTH // len(t), 3, 1)) / 12
    )
    notes = np.sin(2 * np.pi * chords.astype(np.float32) * t) ** 3
    return np.ravel(notes.sum(axis=1) * np.exp(-5 * t))


def burst(rng: Generator) -> Wave:
    """A horn or a bang."""
    length = int(rng.uniform(0.15, 0.7) * RATE)
    if rng.random() < 0.5:
        pitch_hz = np.full(length, rng.uniform(300, 520))
        return (_buzz(pitch_hz) + _buzz(pitch_hz * 1.25)) * np.hanning(length) ** 0.2
    return _rumble(rng, rng.uniform(400, 3000), 1.5)[:length] * np.geomspace(1, 0.02, length)


def room(rng: Generator, decay_s: float) -> Wave:
    """An impulse response that falls by 60 dB in `decay_s`."""
    length = int(min(decay_s, 1.0) * RATE)
    corner_hz = rng.uniform(1500, 7000)
    tail = shaped(_hiss(rng, length), lambda hz: 1 / (1 + hz / corner_hz))
    return tail * 10 ** (-3 * np.arange(length) / RATE / decay_s)


NOISES: dict[str, Callable[[Generator], Wave]] = {
    make.__name__: make for make in (traffic, wind, rain, engine, static, babble, music)
}

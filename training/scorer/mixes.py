"""Speech sent over random lines, with everything that was done to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from sayback.audio import Audio
from sayback.corpus import Split
from sayback.line.conditions import ROADSIDE
from sayback.line.simulator import LINES, Line, LineSimulator, Sounds, random_line, speech_level
from sayback.line.sounds import pick
from sayback.recordings import read_recording
from training.scorer.labels import spoken_codes
from training.variety import richer


@dataclass(frozen=True)
class Mix:
    clean: Audio
    heard: Audio
    line: Line
    level: float
    added: dict[str, Audio]
    lost: np.ndarray


def mix(clean: Audio, line: Line, sounds: Sounds, rng: Generator) -> Mix:
    level = speech_level(clean)
    simulator = LineSimulator(line, sounds, int(rng.integers(2**31)), level)
    heard = simulator.whole(clean)
    added = {name: sound[: len(clean)] for name, sound in simulator.added.items()}
    return Mix(clean, heard, line, level, added, simulator.lost[simulator.delay :])


def levelled(audio: Audio, rng: Generator) -> Audio:
    """At a level that a working microphone might give."""
    return audio * np.float32(10 ** (rng.uniform(-32, -22) / 20) / speech_level(audio))


def roadside_line(rng: Generator) -> Line:
    noises = ROADSIDE if rng.random() < 0.75 else ()
    return Line(noise_snr_db=rng.uniform(-3, 20), noises=noises, codec=pick(rng, ("mulaw", "mulaw", "none")))


def code_mixes(data: Path, split: Split, random: int, named: int) -> Iterator[tuple[str, Mix]]:
    """What was said and how it sounded: over random lines, four in ten with noise alone, then named ones."""
    codes = [(clip.text, read_recording(clip.path)) for clip in spoken_codes(data, split)]
    recorded = Sounds.load(data, split)
    varied = richer(recorded, [audio for _, audio in codes], np.random.default_rng(0))
    for index in range(random + named):
        rng = np.random.default_rng([0, index])
        text, audio = codes[index % len(codes)]
        line = roadside_line(rng) if rng.random() < 0.4 else random_line(rng)
        if index >= random:
            line = pick(rng, list(LINES.values()))
        yield text, mix(levelled(audio, rng), line, pick(rng, (varied, varied, recorded)), rng)

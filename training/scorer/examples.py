"""Training windows. Their causes are known for nothing, so there can be tens of thousands."""

import io
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import soundfile
import torch
from numpy.random import Generator

from sayback.audio import FRAME, RATE, Audio
from sayback.line.simulator import LINES, LineSimulator, Sounds, random_line
from sayback.line.sounds import pick
from sayback.speech.local.workers import THREADS
from training.scorer.mixes import Mix, levelled, mix
from training.scorer.truth import Truth, truth_of
from training.scorer.voices import Voices, synthetic_speech

SHARD = 2000
LENGTHS = (8, 14, 22, 32, 46, 62, 78, 93, 93, 93)
"""In frames of 32 ms."""


class Examples:
    def __init__(self, data: Path, store: Path) -> None:
        self._voices = Voices(data, store)
        sounds = Sounds.load(data, "train")
        others = [*sounds.voices, *self._voices.spelled[::4], *self._voices.piper[::3]]
        recorded = replace(sounds, voices=others, noises={**sounds.noises, "babble": _crowds(sounds)})
        self._sounds = (*[recorded] * 5, *[replace(recorded, rooms=())] * 4, Sounds())

    def draw(self, rng: Generator, hard: bool) -> Truth:
        """Hard cases are spliced phrases, a word with no pause around it, and a second voice."""
        case = rng.choice(("spliced", "word", "voice"), p=(0.35, 0.25, 0.4)) if hard else "usual"
        length, sounds = pick(rng, LENGTHS) * FRAME, pick(rng, self._sounds)
        speech = {"spliced": self._voices.joined, "word": self._voices.word}.get(case, self._voices.draw)(rng)
        speech = levelled(speech, rng) * np.float32(10 ** rng.uniform(-0.4, 0.4))
        if case == "word":
            length = min(LENGTHS, key=lambda frames: abs(frames * FRAME - len(speech))) * FRAME
        margin = max(length - len(speech), 0) + (length // 2 if rng.random() < 0.2 else 0)
        before = rng.integers(margin + 1)
        speech = np.pad(speech, (before, margin - before))
        start = rng.integers(len(speech) - length + 1)
        line = random_line(rng)
        if case in ("spliced", "word") and rng.random() < 0.7:
            line = replace(LINES[pick(rng, ("clean", "wideband"))], loss=line.loss, gap_ms=line.gap_ms)
        elif case == "voice":
            line = replace(line, voice_snr_db=rng.uniform(3, 17))
        if line.noise_snr_db is not None and rng.random() < 0.1:
            line = replace(line, noise_snr_db=rng.uniform(-12, 0))
        made = mix(speech[: start + length], line, sounds, rng) if speech[: start + length].any() else None
        if made is None or rng.random() < 0.06:
            return truth_of(_without_speech(length, sounds, rng))
        window = slice(start, start + length)
        return truth_of(_passed_on(_cut_out(made, window, rng), rng), window)


_examples = cache(Examples)


def draw_windows(data: Path, store: Path, count: int) -> list[Truth]:
    """On all cores, in shards that are kept in `store`."""
    synthetic_speech("train", store)  # here, or each process would make its own
    with ProcessPoolExecutor(THREADS, multiprocessing.get_context("spawn")) as pool:
        shards = pool.map(partial(_shard, data, store), range(count // SHARD))
        return [window for shard in shards for window in shard]


def _shard(data: Path, store: Path, seed: int) -> list[Truth]:
    path = store / f"windows-{seed}.pickle"
    if not path.exists():
        torch.set_num_threads(1)
        rng = np.random.default_rng([1, seed])
        path.write_bytes(
            pickle.dumps([_examples(data, store).draw(rng, hard=seed % 8 >= 6) for _ in range(SHARD)])
        )
    return pickle.loads(path.read_bytes())


def _crowds(sounds: Sounds) -> list[Audio]:
    rng = np.random.default_rng(0)

    def talker() -> Audio:
        return np.roll(np.resize(levelled(pick(rng, sounds.voices), rng), 5 * RATE), rng.integers(5 * RATE))

    return [sum(talker() for _ in range(rng.integers(8, 25))) for _ in range(16)]


def _without_speech(length: int, sounds: Sounds, rng: Generator) -> Mix:
    line = replace(random_line(rng), voice_snr_db=None, radio_snr_db=None, noise_snr_db=rng.uniform(-10, 45))
    simulator = LineSimulator(line, sounds, int(rng.integers(2**31)))
    silence = np.zeros(length, np.float32)
    tones = np.sin(np.outer(rng.uniform(100, 2000, rng.integers(1, 3)), np.arange(length) * 2 * np.pi / RATE))
    heard = simulator.process(silence)
    if rng.random() < 0.1:
        heard = (tones.mean(axis=0) * 10 ** rng.uniform(-2, 0)).astype(np.float32)
    return Mix(silence, heard, line, simulator.level, simulator.added, simulator.lost)


def _cut_out(made: Mix, window: slice, rng: Generator) -> Mix:
    """Now and then a single dropout, on no packet's boundary."""
    if rng.random() > 0.06:
        return made
    lost = made.lost.copy()
    start = rng.integers(window.start, window.stop)
    lost[start : start + int(rng.uniform(0.08, 0.35) * RATE)] = True
    return replace(made, heard=np.where(lost & ~made.lost, 0, made.heard), lost=lost)


def _passed_on(made: Mix, rng: Generator) -> Mix:
    """What may happen later and changes no label: a telephone leg after Opus, or saving as a lossy file."""
    heard = made.heard
    if made.line.codec == "opus" and rng.random() < 0.4:
        heard = LineSimulator(LINES["clean"]).whole(heard)
    if rng.random() < 0.08:
        file = io.BytesIO()
        soundfile.write(
            file, heard, RATE, format=pick(rng, ("MP3", "OGG")), compression_level=rng.uniform(0.3, 0.9)
        )
        file.seek(0)
        heard = np.resize(soundfile.read(file, dtype="float32")[0], len(heard))
    return replace(made, heard=np.round(heard * 32768) / 32768 if rng.random() < 0.7 else heard)

"""Training windows. Their causes are known for nothing, so there can be tens of thousands."""

import io
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr
import torch
from numpy.random import Generator

from sayback.audio import FRAME, RATE, Audio
from sayback.line.simulator import LINES, LineSimulator, Sounds, random_line
from sayback.line.sounds import pick
from sayback.speech.local.workers import THREADS
from training.scorer.mixes import Mix, levelled, mix, roadside_line
from training.scorer.truth import Truth, truth_of
from training.scorer.voices import Voices, synthetic_speech
from training.variety import richer

SHARD = 2000
AAC_DELAY = 1024
LENGTHS = (8, 14, 22, 32, 46, 62, 78, 93, 93, 93)
"""In frames of 32 ms."""
CASES = {"usual": 0.44, "roadside": 0.22, "voice": 0.08, "clean": 0.14, "spliced": 0.04, "word": 0.08}
"""Spliced phrases are easily taken for a dropout, and a word with no pause around it for noise."""


class Examples:
    def __init__(self, data: Path, work: Path, store: Path) -> None:
        self._voices, self._sounds = Voices(data, work, store), Sounds.load(data, "train")

    def shard(self, rng: Generator) -> list[Truth]:
        varied = richer(
            self._sounds, [audio for audio, _ in self._voices.spelled + self._voices.blended], rng
        )
        sounds = (*[varied] * 5, *[replace(varied, rooms=())] * 4, self._sounds, Sounds())
        return [self._draw(pick(rng, sounds), rng) for _ in range(SHARD)]

    def _draw(self, sounds: Sounds, rng: Generator) -> Truth:
        case = rng.choice(list(CASES), p=list(CASES.values()))
        length = pick(rng, LENGTHS) * FRAME
        speak = {"spliced": self._voices.joined, "word": self._voices.word}.get(case, self._voices.draw)
        speech, letters = speak(rng)
        speech = levelled(speech, rng) * np.float32(10 ** rng.uniform(-0.4, 0.4))
        if case == "word":
            length = min(LENGTHS, key=lambda frames: abs(frames * FRAME - len(speech))) * FRAME
        margin = max(length - len(speech), 0) + (length // 2 if rng.random() < 0.2 else 0)
        before = rng.integers(margin + 1)
        speech = np.pad(speech, (before, margin - before))
        start = rng.integers(len(speech) - length + 1)
        line = random_line(rng)
        if case in ("spliced", "word") and rng.random() < 0.7:
            line = replace(
                LINES[pick(rng, ("clean", "clean", "wideband"))], loss=line.loss, gap_ms=line.gap_ms
            )
        elif case == "clean":
            line = LINES["clean"]
        elif case == "voice":
            line = replace(line, voice_snr_db=rng.uniform(3, 17))
        elif case == "roadside":
            line = roadside_line(rng)
        if line.noise_snr_db is not None and rng.random() < 0.1:
            line = replace(line, noise_snr_db=rng.uniform(-12, 0))
        made = mix(speech[: start + length], line, sounds, rng) if speech[: start + length].any() else None
        if made is None or rng.random() < 0.06:
            return truth_of(_without_speech(length, sounds, rng), letters)
        window = slice(start, start + length)
        return truth_of(_passed_on(_cut_out(made, window, rng), rng), letters, window)


_examples = cache(Examples)


def draw_windows(data: Path, work: Path, store: Path, count: int) -> list[Truth]:
    """On all cores, in shards that are kept in `store`."""
    synthetic_speech("train", store)  # here, or each process would make its own
    with ProcessPoolExecutor(THREADS, multiprocessing.get_context("spawn")) as pool:
        shards = pool.map(partial(_shard, data, work, store), range(count // SHARD))
        return [window for shard in shards for window in shard]


def _shard(data: Path, work: Path, store: Path, seed: int) -> list[Truth]:
    path = store / f"windows-{seed}.pickle"
    if not path.exists():
        torch.set_num_threads(1)
        path.write_bytes(pickle.dumps(_examples(data, work, store).shard(np.random.default_rng([1, seed]))))
    return pickle.loads(path.read_bytes())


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
    """Now and then a single dropout, in the speech and on no packet's boundary."""
    if rng.random() > 0.08:
        return made
    lost, size = made.lost.copy(), np.abs(made.clean[window])
    middle = window.start + pick(rng, np.flatnonzero(size >= size.max() * rng.uniform(0, 0.4)))
    half = int(rng.uniform(0.04, 0.17) * RATE)
    lost[max(middle - half, 0) : middle + half] = True
    return replace(made, heard=np.where(lost & ~made.lost, 0, made.heard), lost=lost)


def _passed_on(made: Mix, rng: Generator) -> Mix:
    """What may happen later and changes no label: a telephone leg after Opus, or saving as a lossy file."""
    heard = made.heard
    if made.line.codec == "opus" and rng.random() < 0.4:
        heard = LineSimulator(LINES["clean"]).whole(heard)
    if rng.random() < 0.12:
        heard = np.resize(_saved(heard, pick(rng, ("MP3", "OGG", "OGG", "AAC", "AAC")), rng), len(heard))
    return replace(made, heard=np.round(heard * 32768) / 32768 if rng.random() < 0.7 else heard)


def _saved(audio: Audio, form: str, rng: Generator) -> Audio:
    file = io.BytesIO()
    if form != "AAC":
        soundfile.write(file, audio, RATE, format=form, compression_level=rng.uniform(0.3, 0.9))
        file.seek(0)
        return soundfile.read(file, dtype="float32")[0]
    rate = pick(rng, (RATE, 44_100))
    frame = av.AudioFrame.from_ndarray(soxr.resample(audio, RATE, rate)[None], "fltp", "mono")
    frame.sample_rate = rate
    with av.open(file, "w", format="mp4") as saved:
        track = saved.add_stream("aac", rate, layout="mono", bit_rate=pick(rng, (24_000, 48_000, 64_000)))
        saved.mux(track.encode(frame) + track.encode(None))
    file.seek(0)
    with av.open(file) as saved:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in saved.decode(audio=0)])
    return soxr.resample(samples[AAC_DELAY:], rate, RATE)

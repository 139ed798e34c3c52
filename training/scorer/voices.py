"""Clean speech in the many forms that must all score as good."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator

from sayback.audio import RATE, Audio, from_pcm, to_pcm
from sayback.corpus import Split, read_corpus
from sayback.line.sounds import pick, speech_level
from sayback.line.stages import Filter
from sayback.line.synthetic import room, shaped
from sayback.recordings import read_recording
from sayback.speech.local.voice import PiperVoice
from training.scorer.labels import USUAL_LETTERS, letter_share
from training.scorer.mixes import levelled
from training.speller.utterances import load

PIPER = {"train": ("en_US-ljspeech-medium", "en_US-john-medium"), "test": ("en_GB-cori-high",)}
SPEECH = ("read_speech", "alphanumeric", "number_string", "phone_number", "spelled_word", "word", "digit")
PHRASES = {"train": 160, "test": 30}
GAPS = (" ", ", ", ". ")
LEADS = ("", "", "The plate is", "My number is", "Yes, it's", "No, I said", "I'm on the highway near exit")


class Speech(NamedTuple):
    audio: Audio
    letters: float
    """Their share of what is said."""


def synthetic_speech(split: Split, store: Path) -> list[Audio]:
    """Codes and short answers in Piper's voices. Piper takes no seed, so they are kept in `store`."""
    path = store / f"piper-{split}.npz"
    if not path.exists():
        rng, voices = np.random.default_rng(0), [PiperVoice(name) for name in PIPER[split]]
        symbols = list("BCDFGHJKLMNPQRSTVWXYZ" + "0123456789" * 3)
        texts = [
            f"{pick(rng, LEADS)} {pick(rng, GAPS).join(rng.choice(symbols, rng.integers(3, 8)))}."
            if rng.random() < 0.8
            else pick(
                rng, ("Yes.", "No.", "That's right.", "It's a blue Honda Civic.", "My car won't start.")
            )
            for _ in range(PHRASES[split])
        ]
        np.savez(path, *(pick(rng, voices).say(text, speed=rng.uniform(0.8, 1.15)) for text in texts))
    return list(np.load(path).values())


def browser_processed(audio: Audio) -> Audio:
    """Through WebRTC's noise suppression and gain control, as a browser sends it."""
    from livekit import rtc

    module = rtc.AudioProcessingModule(noise_suppression=True, high_pass_filter=True, auto_gain_control=True)
    blocks = audio[: len(audio) // 160 * 160].reshape(-1, 160)
    frames = [rtc.AudioFrame(bytearray(to_pcm(block)), RATE, 1, 160) for block in blocks]
    for frame in frames:
        module.process_stream(frame)
    return from_pcm(b"".join(bytes(frame.data) for frame in frames))


def _envelope(audio: Audio) -> np.ndarray:
    power = np.square(np.pad(audio, (0, -len(audio) % 160))).reshape(-1, 160).mean(axis=1)
    return 10 * np.log10(power / power.max() + 1e-12)


def trimmed(audio: Audio, below_db: float) -> Audio:
    loud = np.flatnonzero(_envelope(audio) > -below_db)
    return audio[loud[0] * 160 : (loud[-1] + 1) * 160]


def gated(audio: Audio, below_db: float, floor: float) -> Audio:
    """With its pauses silenced, as by a noise gate or a codec that sends nothing in them."""
    held = np.convolve(_envelope(audio) > -below_db, np.ones(7), "same") > 0
    gain = np.interp(np.arange(len(audio)) / 160, np.arange(len(held)), np.maximum(held, floor))
    return audio * gain.astype(np.float32)


def at_home(audio: Audio, rng: Generator) -> Audio:
    """With the faint echo and hiss of any living room. They are easily taken for a second voice."""
    echoes = room(rng, rng.uniform(0.15, 0.5))
    echoes[: rng.integers(30, 200)] = 0
    echoes *= 10 ** (rng.uniform(-22, -9) / 20) / np.linalg.norm(echoes)
    hiss = rng.standard_normal(len(audio)) * speech_level(audio) * 10 ** (rng.uniform(-60, -28) / 20)
    return (audio + Filter(echoes)(audio) + hiss).astype(np.float32)


def varied(audio: Audio, rng: Generator) -> Audio:
    """Another size of speaker, room and microphone."""
    if rng.random() < 0.85:
        audio = soxr.resample(audio, RATE, 400 * rng.integers(32, 51), "LQ")
    if rng.random() < 0.35:
        audio = at_home(audio, rng)
    if rng.random() < 0.6:
        knots_db = rng.normal(0, 4, 6)
        audio = shaped(audio, lambda hz: 10 ** (np.interp(hz, np.geomspace(100, 4000, 6), knots_db) / 20))
    return audio


def strung(words: Sequence[Audio], rng: Generator) -> Audio:
    """Single words, cut close, with digital silence between them."""
    gap_s, below_db = rng.uniform(0.05, 0.5), rng.uniform(22, 45)
    pieces = [trimmed(word, below_db) for word in words]
    gaps = (rng.uniform(0.7, 1.3, len(pieces)) * gap_s * RATE).astype(int)
    return np.concatenate([np.pad(piece, (0, gap)) for piece, gap in zip(pieces, gaps, strict=True)])


class Voices:
    def __init__(self, data: Path, work: Path, store: Path) -> None:
        clips = [
            (clip, read_recording(clip.path)) for clip in read_corpus(data, "train") if clip.kind in SPEECH
        ]
        self.read, self.spelled, self.words = [], [], []
        for clip, audio in clips:
            pool = (
                self.read if clip.kind == "read_speech" else self.spelled if " " in clip.text else self.words
            )
            pool.append(Speech(audio / np.abs(audio).max(), letter_share(clip.text)))
        self.piper = [Speech(audio, USUAL_LETTERS) for audio in synthetic_speech("train", store)]
        self.blended = [
            Speech(said.audio, letter_share(" ".join(said.words)))
            for said in load(work / "synthetic")
            if said.source == "kokoro" and len(said.audio) > 1.5 * RATE
        ]
        self.browser = [
            Speech(browser_processed(levelled(audio, np.random.default_rng(index))), letters)
            for index, (audio, letters) in enumerate((self.read + self.spelled + self.piper)[::6])
        ]

    def word(self, rng: Generator) -> Speech:
        audio, letters = pick(rng, self.words)
        return Speech(trimmed(varied(audio, rng), rng.uniform(15, 35)), letters)

    def joined(self, rng: Generator) -> Speech:
        """Phrases with digital silence between them, which is easily taken for a dropout."""
        pool = self.piper if rng.random() < 0.7 else self.spelled
        phrases, letters = zip(pick(rng, pool), pick(rng, pool), strict=True)
        first, second = (trimmed(phrase, rng.uniform(30, 70)) for phrase in phrases)
        first, second = first[-int(rng.uniform(0.4, 2) * RATE) :], second[: int(rng.uniform(0.4, 2) * RATE)]
        gap = np.zeros(int(rng.uniform(0.03, 0.4) * RATE), np.float32)
        audio = np.concatenate([first / np.abs(first).max(), gap, second / np.abs(second).max()])
        return Speech(audio, sum(letters) / 2)

    def draw(self, rng: Generator) -> Speech:
        pools = (self.read, self.spelled, self.words, self.piper, self.blended, self.browser)
        pool = pools[rng.choice(len(pools), p=(0.25, 0.38, 0.13, 0.04, 0.16, 0.04))]
        audio, letters = pick(rng, pool)
        if pool is self.words:
            audio = strung(
                [audio * rng.uniform(0.6, 1) for _ in range(pick(rng, (1, 1, 1, 2, 3, 4, 5, 6)))], rng
            )
        if pool is self.read and rng.random() < 0.25:
            audio = audio[::-1].copy()  # still one voice, and not one that has been learned by heart
        start = rng.integers(max(1, len(audio) - 3 * RATE))
        audio = audio[start : start + int(3.6 * RATE)]
        audio = varied(audio, rng)
        if rng.random() < 0.22:
            audio = gated(audio, rng.uniform(25, 42), pick(rng, (0, 0, 0.03)))
        return Speech(trimmed(audio, rng.uniform(25, 45)) if rng.random() < 0.3 else audio, letters)

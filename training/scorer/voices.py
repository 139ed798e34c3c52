"""Clean speech in the many forms that must all score as good."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator

from sayback.audio import RATE, Audio, from_pcm, to_pcm
from sayback.corpus import Split, read_corpus
from sayback.line.sounds import pick
from sayback.line.synthetic import shaped
from sayback.recordings import read_recording
from sayback.speech.local.voice import PiperVoice

PIPER = {"train": ("en_US-ljspeech-medium", "en_US-john-medium"), "test": ("en_GB-cori-high",)}
SPEECH = ("read_speech", "alphanumeric", "number_string", "phone_number", "spelled_word", "word", "digit")
PHRASES = {"train": 160, "test": 30}
GAPS = (" ", ", ", ". ")
LEADS = ("", "", "The plate is", "My number is", "Yes, it's", "No, I said", "I'm on the highway near exit")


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


def strung(words: Sequence[Audio], rng: Generator) -> Audio:
    """Single words, cut close, with digital silence between them."""
    gap_s, below_db = rng.uniform(0.05, 0.5), rng.uniform(22, 45)
    pieces = [trimmed(word, below_db) for word in words]
    gaps = (rng.uniform(0.7, 1.3, len(pieces)) * gap_s * RATE).astype(int)
    return np.concatenate([np.pad(piece, (0, gap)) for piece, gap in zip(pieces, gaps, strict=True)])


class Voices:
    def __init__(self, data: Path, store: Path) -> None:
        clips = [
            (clip, read_recording(clip.path)) for clip in read_corpus(data, "train") if clip.kind in SPEECH
        ]
        self.read = [audio for clip, audio in clips if clip.kind == "read_speech"]
        self.spelled = [audio for clip, audio in clips if clip.kind != "read_speech" and " " in clip.text]
        self.words = [audio / np.abs(audio).max() for clip, audio in clips if " " not in clip.text]
        self.piper = synthetic_speech("train", store)
        self.browser = [browser_processed(audio) for audio in (self.read + self.spelled + self.piper)[::6]]

    def word(self, rng: Generator) -> Audio:
        return trimmed(pick(rng, self.words), rng.uniform(18, 35))

    def joined(self, rng: Generator) -> Audio:
        """Phrases with digital silence between them, which is easily taken for a dropout."""
        pool = self.piper if rng.random() < 0.7 else self.spelled
        first, second = (trimmed(pick(rng, pool), rng.uniform(30, 70)) for _ in range(2))
        first, second = first[-int(rng.uniform(0.4, 2) * RATE) :], second[: int(rng.uniform(0.4, 2) * RATE)]
        gap = np.zeros(int(rng.uniform(0.03, 0.4) * RATE), np.float32)
        return np.concatenate([first / np.abs(first).max(), gap, second / np.abs(second).max()])

    def draw(self, rng: Generator) -> Audio:
        pools = (self.read, self.spelled, self.words, self.piper, self.browser)
        pool = pools[rng.choice(len(pools), p=(0.3, 0.3, 0.18, 0.14, 0.08))]
        audio = pick(rng, pool)
        if pool is self.words:
            audio = strung([audio * rng.uniform(0.6, 1) for _ in range(rng.integers(1, 7))], rng)
        start = rng.integers(max(1, len(audio) - 3 * RATE))
        audio = audio[start : start + int(3.6 * RATE)]
        if rng.random() < 0.7:
            audio = soxr.resample(audio, RATE, 400 * rng.integers(34, 47), "LQ")
        if rng.random() < 0.6:
            knots_db = rng.normal(0, 4, 6)
            audio = shaped(audio, lambda hz: 10 ** (np.interp(hz, np.geomspace(100, 4000, 6), knots_db) / 20))
        if rng.random() < 0.15:
            audio = gated(audio, rng.uniform(25, 42), pick(rng, (0, 0, 0.03)))
        return trimmed(audio, rng.uniform(25, 45)) if rng.random() < 0.3 else audio

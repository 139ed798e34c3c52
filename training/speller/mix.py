"""Examples without end: clean speech, in a new voice, over a random line."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from sayback.audio import RATE, Audio
from sayback.corpus import Split
from sayback.line.simulator import Line, LineSimulator, Sounds, random_line, speech_level
from sayback.line.sounds import pick
from sayback.speech.local.mel import HOP, log_mel
from training.speller.labels import labels
from training.speller.splice import Splicer
from training.speller.utterances import Utterance, load
from training.variety import narrowed, revoiced, richer

SHARES = {
    "an4": 24,
    "spliced an4": 22,
    "speech_commands": 12,
    "spliced speech_commands": 4,
    "librispeech": 11,
    "kokoro": 16,
    "spliced kokoro": 5,
    "piper": 9,
    "flite": 7,
    "espeak": 2,
    "nobody": 4,
}
RUN_ON = 0.04


@dataclass(frozen=True, slots=True)
class Example:
    mel: Audio
    """Time first."""
    labels: list[int]
    text: str | None
    source: str
    clean: Audio | None
    """For ordinary speech, the frames before the line. Plain Whisper's features for them are a target too."""


def hard_line(rng: Generator) -> Line:
    line, draw = random_line(rng), rng.random()
    codec = pick(rng, ("mulaw", "mulaw", line.codec))
    if draw < 0.38:
        noises = ("traffic", "wind", "rain", "babble", "babble", "static") if draw < 0.27 else ()
        return Line(noise_snr_db=rng.uniform(-1, 15), noises=noises, codec=codec)
    if draw < 0.5:
        return Line(**{"voice_snr_db" if draw < 0.47 else "radio_snr_db": rng.uniform(4, 14)}, codec=codec)
    if draw < 0.55:
        return Line(loss=rng.uniform(0.04, 0.14), conceal=line.conceal, codec=codec)
    return Line(codec=codec) if draw < 0.67 else line


def run_on(said: list[Utterance], rng: Generator) -> Utterance:
    """A long turn, which the decoder must follow past its pauses."""
    parts = [
        np.pad(each.audio / np.float32(speech_level(each.audio)), (0, int(RATE * rng.uniform(0.1, 1.4))))
        for each in said
    ]
    return replace(
        said[0],
        audio=np.concatenate([*parts[:-1], parts[-1][: len(said[-1].audio)]]),
        words=tuple(word for each in said for word in each.words),
        text=None if any(each.text is None for each in said) else " ".join(each.text for each in said),
    )


class Mixer:
    def __init__(self, data: Path, work: Path, split: Split, rng: Generator) -> None:
        self._pools: defaultdict[str, list[Utterance]] = defaultdict(list)
        for utterance in load(work / split):
            self._pools[utterance.source].append(utterance)
        self._pools["nobody"].append(Utterance(np.zeros(RATE, np.float32), (), "nobody", "", ""))
        self._splicer = Splicer(load(work / "words") if split == "train" else ())
        self._shares = {
            name: share for name, share in SHARES.items() if name in {*self._pools, *self._splicer.sources}
        }
        self._sounds = Sounds.load(data, split)
        self._rng = rng

    def examples(self, count: int) -> Iterator[Example]:
        rng, shares = self._rng, np.array([*self._shares.values()])
        sounds = richer(self._sounds, [utterance.audio for utterance in self._pools["an4"]], rng)
        for source in map(str, rng.choice(list(self._shares), count, p=shares / shares.sum())):
            said = self._said(source)
            audio = revoiced(said.audio, rng) if said.words else said.audio
            audio = np.pad(audio, [int(RATE * max(0, rng.uniform(-0.15, most))) for most in (0.5, 0.3)])
            line = hard_line(rng)
            if not said.words:
                line = replace(line, voice_snr_db=None, radio_snr_db=None, burst_snr_db=pick(rng, (None, 0)))
            heard = LineSimulator(line, sounds, int(rng.integers(2**31))).whole(audio)
            if line.codec == "none" and rng.random() < 0.5:
                heard = narrowed(heard)
            mel, text, clean = log_mel(heard, len(heard) // HOP).T, said.text, None
            if source == "librispeech" or (
                source == "kokoro" and len(audio) > 2.5 * RATE and rng.random() < 0.3
            ):
                clean = log_mel(audio, len(mel)).T
                text = (
                    text if source == "kokoro" or rng.random() < 0.2 else None
                )  # or it learns them by heart
            yield Example(mel, labels(said.words), text, source, clean)

    def _said(self, source: str) -> Utterance:
        rng = self._rng
        if source not in self._pools:
            return self._splicer.string(source, rng)
        said = pick(rng, self._pools[source])
        if said.words and source != "speech_commands" and rng.random() < RUN_ON:
            same = [each for each in self._pools[source] if each.speaker == said.speaker and each.text]
            return run_on([pick(rng, same or [said]) for _ in range(rng.choice((2, 2, 2, 3)))], rng)
        return said

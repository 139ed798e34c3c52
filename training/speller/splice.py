"""Cuts utterances into words, where an earlier speller hears them, and joins the words into new strings."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.random import Generator

from sayback.audio import RATE, Audio
from sayback.line.sounds import pick, speech_level
from sayback.speech.local.speller import STEPS_PER_S, Speller
from sayback.speech.local.vocabulary import INDEX, LETTERS, LINK, OTHER, WORDS
from sayback.speech.local.whisper import Whisper
from training.speller.labels import labels
from training.speller.utterances import Utterance, load, recorded, save

TICK = RATE // 100


class Splicer:
    def __init__(self, words: Iterable[Utterance]) -> None:
        self._words: defaultdict[str, defaultdict[str, list[Utterance]]] = defaultdict(
            lambda: defaultdict(list)
        )
        counts: Counter[tuple[str, ...]] = Counter()
        for word in words:
            self._words[f"spliced {word.source}"][word.speaker].append(word)
            counts[word.source, *word.words] += 1
        self._rarity = {key: (count + 10) ** -0.7 for key, count in counts.items()}
        self.sources = set(self._words)

    def string(self, source: str, rng: Generator) -> Utterance:
        """Mostly one speaker's words, with the rare ones favoured."""
        speakers = list(self._words[source].values())
        words = [*pick(rng, speakers)]
        while len(words) < 20 or rng.random() < 0.15:
            words += pick(rng, speakers)
        lettered = rng.choice((0.05, 1, 1, 10))
        weights = np.array(
            [
                self._rarity[word.source, *word.words] * (lettered if word.words[0] in LETTERS else 1)
                for word in words
            ]
        )
        chosen = [
            words[index] for index in rng.choice(len(words), rng.integers(1, 11), p=weights / weights.sum())
        ]
        pace_s = rng.choice((0, 0.03, 0.1, 0.2))
        parts = []
        for word in chosen:
            gap_s = rng.uniform(0.3, 1.2) if rng.random() < 0.04 else rng.uniform(0, pace_s)
            parts += [
                word.audio * np.float32(rng.uniform(0.8, 1.25)),
                np.zeros(int(gap_s * RATE), np.float32),
            ]
        said = tuple(word.words[0] for word in chosen)
        return replace(chosen[0], audio=np.concatenate(parts[:-1]), words=said)


def cut(utterance: Utterance, chances: Audio) -> Iterator[Utterance]:
    """The words, parted at the quietest moment between them. None unless the speller heard all of them."""
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    names = labels(utterance.words)
    if list(best[steps]) != names or INDEX[LINK] in names:
        return
    audio = utterance.audio / np.float32(speech_level(utterance.audio))
    power = np.square(np.diff(audio[: len(audio) // TICK * TICK].reshape(-1, TICK))).mean(axis=1)
    power += np.square(audio[: len(power) * TICK]).reshape(-1, TICK).mean(axis=1) / 4
    power = np.convolve(power, np.hanning(5) / 2, "same")
    ticks = np.minimum(steps * 100 // STEPS_PER_S + 2, len(power) - 1)
    edges = [0, *(a + int(power[a : b + 1].argmin()) for a, b in pairwise(ticks)), len(power) - 1]
    for word, name, (start, end) in zip(utterance.words, names, pairwise(edges), strict=True):
        loud = np.flatnonzero(power[start:end] > power[start : end + 1].max() / 500)
        stands_apart = max(power[start], power[end]) < power[start : end + 1].max() / 10
        if len(loud) >= 15 and stands_apart and (WORDS[name] != OTHER or utterance.source != "kokoro"):
            sound = audio[max(start, start + loud[0] - 4) * TICK : min(end, start + loud[-1] + 5) * TICK]
            ramp = np.minimum(np.arange(len(sound), dtype=np.float32) / 80, 1)
            yield replace(utterance, audio=sound * ramp * ramp[::-1], words=(word,))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    args = parser.parse_args()
    whisper, speller = Whisper(), Speller()
    words = (
        word
        for utterance in (*recorded(args.data, "train"), *load(args.work / "synthetic"))
        if utterance.source in ("an4", "speech_commands", "kokoro")
        for word in cut(utterance, speller.chances(whisper.encode(utterance.audio)))
    )
    save(args.work / "words" / "words.pickle", words)


if __name__ == "__main__":
    main()

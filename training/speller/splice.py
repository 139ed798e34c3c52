"""Cuts utterances into words, where an earlier speller hears them, and joins the words into new strings."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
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
from training.speller.labels import labels, written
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
            words[index]
            for index in rng.choice(
                len(words), rng.choice((1, 2, 4, 5, 6, 7, 7, 8, 8, 9, 10)), p=weights / weights.sum()
            )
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
        return replace(
            chosen[0],
            audio=np.concatenate(parts[:-1]),
            words=said,
            text=written(said) if rng.random() < 0.3 else None,
        )


def cut(utterance: Utterance, listen: Callable[[Audio], Audio]) -> Iterator[Utterance]:
    """The words that are still heard rightly, as are their neighbours, once parted and put in reverse order."""
    audio = utterance.audio / np.float32(speech_level(utterance.audio))
    names, (heard, ticks) = labels(utterance.words), _spikes(listen(audio))
    if list(heard) != names or INDEX[LINK] in names:
        return
    sounds = list(_parted(audio, ticks))
    spaced = [np.pad(sound, (0, 12 * TICK)) for sound in reversed(sounds)]
    heard, ticks = _spikes(listen(np.concatenate(spaced)))
    places = np.searchsorted(np.cumsum([len(sound) // TICK for sound in spaced]) - 6, ticks)
    whole = [list(heard[places == len(names) - 1 - index]) == [name] for index, name in enumerate(names)]
    for index, (word, name, sound) in enumerate(zip(utterance.words, names, sounds, strict=True)):
        is_useful = WORDS[name] != OTHER or utterance.source != "kokoro"
        if is_useful and len(sound) > 18 * TICK and all(whole[max(0, index - 1) : index + 2]):
            yield replace(utterance, audio=sound, words=(word,), text=None)


def _spikes(chances: Audio) -> tuple[np.ndarray, np.ndarray]:
    """The words heard, and the tick at which each was."""
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    return best[steps], steps * 100 // STEPS_PER_S + 2


def _parted(audio: Audio, ticks: np.ndarray) -> Iterator[Audio]:
    """Cuts between words where it is quietest, and late, since a word is heard soon after it begins."""
    frames = audio[: len(audio) // TICK * TICK].reshape(-1, TICK)
    power = np.convolve(
        np.square(np.diff(frames)).mean(1) + np.square(frames).mean(1) / 4, np.hanning(5), "same"
    )
    edges = [0, len(power) - 1]
    for a, b in pairwise(np.minimum(ticks, len(power) - 1)):
        edges.insert(-1, a + int((power[a : b + 1] * np.geomspace(30, 1, b + 1 - a)).argmin()))
    for start, end in pairwise(edges):
        loud = start + np.flatnonzero(power[start : end + 1] >= power[start : end + 1].max() / 1000)
        sound = audio[max(start, loud[0] - 4) * TICK : min(end, loud[-1] + 5) * TICK]
        ramp = np.minimum(np.arange(len(sound), dtype=np.float32) / 80, 1)
        yield sound * ramp * ramp[::-1]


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
        for word in cut(utterance, lambda audio: speller.chances(whisper.encode(audio)))
    )
    save(args.work / "words" / "words.pickle", words)


if __name__ == "__main__":
    main()

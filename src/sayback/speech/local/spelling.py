"""Reads strings of characters, and yes and no, out of the speller's word chances."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from heapq import nlargest

import numpy as np

from sayback.audio import Audio
from sayback.fields import read_characters
from sayback.heard import Guess
from sayback.speech.local.vocabulary import (
    BLANK,
    INDEX,
    LETTERS,
    LINK,
    NATO,
    NO,
    NUMBERS,
    ONES,
    OTHER,
    TEENS,
    TENS,
    WORDS,
    YES,
)
from sayback.speech.local.wordlike import wordlikeness

BEAM = 32
SHOWN = 12
FAINT = 2e-4
"""A word with less chance than this at a step is not considered there."""
SHARPNESS = 0.7
"""Each step's chances are raised to this power, which calibrates the strings' probabilities."""
OH_IS_ZERO = {(True, True): 0.98, (True, False): 0.75, (False, True): 0.3, (False, False): 0.02}
"""How often "oh" is the digit, by whether numbers come before it and after it."""
ODD_NUMBERS = {r"h(?:[oe][oen]|n[en])(?![oenh])": 0.1, r"(?<![oen])eo(?![oen])": 0.4}
"""How seldom ones (o), teens (e), tens (n) and "hundred" (h) fall so: "five hundred eight seven" was "eighty"."""

_SORTS = {"hundred": "h"} | {
    word: sort for sort, words in zip("oen", (ONES, TEENS, TENS), strict=True) for word in words
}
_UNSPELLED = [INDEX[word] for word in (BLANK, OTHER, *YES, *NO)]
_SPELLING_WORD = dict(zip(LETTERS, NATO, strict=True))

Words = tuple[str, ...]


def chance_of(words: Sequence[str], chances: Audio) -> float:
    """The chance that at least one of the words was said."""
    each_step = chances[:, [INDEX[word] for word in words]].sum(axis=1)
    return float(1 - np.prod(np.maximum(1 - each_step, 0), dtype=np.float64))


def answers(chances: Audio) -> tuple[Guess, ...]:
    return Guess("yes", chance_of(YES, chances)), Guess("no", chance_of(NO, chances))


def best_words(chances: Audio) -> Words:
    best = chances.argmax(axis=1)
    return tuple(WORDS[index] for index in best[(best != 0) & (np.diff(best, prepend=0) != 0)])


def spellings(chances: Audio, is_word: Callable[[str], bool] = lambda letters: False) -> tuple[Guess, ...]:
    """All the letters and digits that were said, as the likeliest strings. An empty one means none."""
    found: defaultdict[str, float] = defaultdict(float)
    beam = _search(chances)
    for words, chance in beam.items():
        for characters, share in _written(words).items():
            found[characters] += chance * share * _fluency(words) * wordlikeness(characters, is_word)
    scale = min(sum(beam.values()), 1.0) / sum(found.values())
    return tuple(Guess(text, found[text] * scale) for text in nlargest(SHOWN, found, found.__getitem__))


def _search(chances: Audio) -> dict[Words, float]:
    """CTC prefix beam search. Each prefix has its chance of ending in a blank, and of ending in its word."""
    steps = chances.astype(np.float64) ** SHARPNESS
    steps /= steps.sum(axis=1, keepdims=True)
    blanks = steps[:, _UNSPELLED].sum(axis=1).tolist()
    steps[:, _UNSPELLED] = 0
    beam: dict[Words, list[float]] = {(): [1.0, 0.0]}
    for step, blank in zip(steps, blanks, strict=True):
        options = [(WORDS[index], float(step[index])) for index in np.flatnonzero(step > FAINT)]
        grown: defaultdict[Words, list[float]] = defaultdict(lambda: [0.0, 0.0])
        floor = FAINT * sum(next(iter(beam.values())))
        for prefix, (closed, held) in beam.items():
            grown[prefix][0] += (closed + held) * blank
            for word, chance in options:
                repeats = prefix[-1:] == (word,)
                if repeats:
                    grown[prefix][1] += held * chance
                if (added := (closed if repeats else closed + held) * chance) > floor / 10:
                    grown[*prefix, word][1] += added
        beam = dict(nlargest(BEAM, grown.items(), lambda pair: sum(pair[1])))
    return {prefix: sum(ends) for prefix, ends in beam.items()}


def _fluency(words: Words) -> float:
    sorts = "".join(_SORTS.get(word, " ") for word in words)
    return math.prod(chance ** len(re.findall(odd, sorts)) for odd, chance in ODD_NUMBERS.items())


def _written(words: Words) -> dict[str, float]:
    """The characters that some words may stand for."""
    choices: dict[Words, float] = {(): 1.0}
    for index in range(len(words)):
        senses = _senses(words, index).items()
        grown = (
            ((*start, sense), share * chance) for start, share in choices.items() for sense, chance in senses
        )
        choices = dict(nlargest(4, grown, lambda pair: pair[1]))
    written: defaultdict[str, float] = defaultdict(float)
    for choice, share in choices.items():
        written[_characters(choice)] += share
    return written


def _senses(words: Words, index: int) -> dict[str, float]:
    word = words[index]
    if word == "hundred" and len(words) - index > 4:
        return {"hundred,": 0.8, word: 0.2}  # "eight hundred five five five...": 800 and then 555
    if word != "O":
        return {word: 1.0}
    before, after = ([other for other in side if other != "O"] for side in (words[:index], words[index:]))
    numbers = [other in NUMBERS for other in before[-1:] + after[:1]]
    zero = OH_IS_ZERO[any(numbers[:1]), any(numbers[-1:])]
    return {"zero": zero, "O": 1 - zero}


def _characters(words: Words) -> str:
    """Letters go to the parser as spelling words, which it cannot mistake for "a" or "I"."""
    said: list[str] = []
    for index, word in enumerate(words):
        before = words[index - 1] if index else ""
        if word in NATO and said and (before == LINK or _SPELLING_WORD.get(before) == word):
            said.pop()
        if word != LINK:
            said.append(_SPELLING_WORD.get(word, word))
    return "".join(character.text for character in read_characters(" ".join(said)))

"""A long run of letters is often a name or a word, so one that could be English is the likelier."""

import math
import re
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sayback.speech.local.models import ASSETS

TABLE = ASSETS / "letters.npy"
"""After any two letters, the log of how much likelier than chance each letter is. 0 is a word's edge."""
WORDS_SHARE = 0.5
WEIGHT = 0.7
"""Under 1, because the speller has learned some spelling of its own."""
KNOWN = 8.0
"""How much likelier still is a run that is a common word or name."""


def codes(word: str) -> list[int]:
    return [0, 0, *(ord(letter) - ord("A") + 1 for letter in word), 0]


def wordlikeness(characters: str, is_word: Callable[[str], bool]) -> float:
    """How much likelier these characters are than random ones."""
    ratio = 1.0
    for run in re.findall("[A-Z]{5,}", characters):
        word = codes(run[:30])
        score = float(_table()[word[:-2], word[1:-1], word[2:]].sum())
        ratio *= 1 - WORDS_SHARE + WORDS_SHARE * math.exp(WEIGHT * score) * (KNOWN if is_word(run) else 1)
    return ratio


@cache
def _table() -> NDArray[np.float32]:
    table: NDArray[np.float32] = np.load(TABLE).astype(np.float32)
    return table

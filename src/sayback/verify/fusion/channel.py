"""How a line and a recogniser turn the characters that were said into those that were heard."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]

ALIKE = {
    "BD BP BV DT PT MN FS GJ AH A8 H8 Q2 O0 IY 59": 12.0,
    "BE DE DG PE TE CZ VZ CT TG QU U2 T2 SX JK AK AJ AE IR RA LO 5V 5I 9I 1Y 3E 3C 6X 4O 4R 9N 19 14 45 23 38 68 67 06 02 04 07": 5.0,
    "BCDEGPTVZ3 AHJK8 FSX LMN": 2.0,
}
"""Groups of characters that sound alike, and how much likelier than any other slip a swap among them is."""
UNLIKE = 0.15
SWAPPED, DROPPED, ADDED = 0.62, 0.2, 0.18
"""Shares of all faults."""


@dataclass(frozen=True, eq=False)
class Alphabet:
    characters: str
    """The kind's own, then one that stands for any other, such as the plus of a foreign number."""
    base: Table
    """The chance of each character at a place known to hold one of its sort, digit or letter."""
    swaps: Table
    """`swaps[said, heard]`: the chance of that swap, given that there was one."""
    index: NDArray[np.intp]

    def codes(self, strings: list[str]) -> NDArray[np.intp]:
        """One row a string, padded with the code that follows the last character's."""
        points = np.array(strings, dtype=np.str_)
        return self.index.take(points.view(np.uint32).reshape(len(strings), -1), mode="clip")


@cache
def alphabet_of(own: str) -> Alphabet:
    characters = own + chr(ord(max(own)) + 1)
    likeness = np.full((len(characters), len(characters)), UNLIKE)
    for groups, weight in ALIKE.items():
        for group in groups.split():
            members = [own.index(char) for char in group if char in own]
            among = np.ix_(members, members)
            likeness[among] = np.maximum(likeness[among], weight)
    np.fill_diagonal(likeness, 0.0)
    digits = np.array([char.isdigit() for char in own] + [False])
    index = np.full(ord(characters[-1]) + 1, len(own))
    index[[ord(char) for char in own]] = range(len(own))
    index[0] = len(characters)
    base = 1 / np.where(digits, digits.sum(), (~digits).sum())
    return Alphabet(characters, base, likeness / likeness.sum(1, keepdims=True), index)


@dataclass(frozen=True, eq=False)
class Profile:
    """Readings of one length, as the chance of each character at each place."""

    weight: float
    chances: Table
    faults: Table
    """The chance, at each place, of a fault that `chances` does not already show."""

    @classmethod
    def of(cls, readings: dict[str, float], alphabet: Alphabet, faults: Table) -> Self:
        weight = sum(readings.values())
        chances = np.zeros((len(faults), len(alphabet.characters)))
        for codes, share in zip(alphabet.codes(list(readings)), readings.values(), strict=True):
            chances[range(len(faults)), codes] += share / weight
        return cls(weight, chances, faults)

    def support(self, codes: NDArray[np.intp], alphabet: Alphabet, doubt: float, cut: float) -> Table:
        """How much likelier each candidate makes what was heard than chance does, over all alignments.

        `doubt` scales the faults. `cut` is the chance that the start or the end went unheard.
        """
        faults = np.minimum(self.faults * doubt, 0.5)[:, None]
        seen = self.chances / alphabet.base
        matches = np.zeros((len(alphabet.characters) + 1, len(faults)))
        matches[:-1] = ((1 - faults) * seen + faults * SWAPPED * seen @ alphabet.swaps.T).T
        fault = float(faults.mean())
        gaps = np.arange(len(faults) + 1) - np.arange(len(faults) + 1)[:, None]
        added = np.triu((fault * ADDED / 2) ** np.abs(gaps))
        dropped = np.full(len(faults) + 1, fault * DROPPED)
        dropped[[0, -1]] += cut

        paths = np.tile(added[0], (len(codes), 1))
        for column in codes.T:
            step = (paths * dropped) + (paths[:, :-1] * matches[column]) @ added[1:]
            paths = np.where((column < len(alphabet.characters))[:, None], step, paths)
        return self.weight * paths[:, -1]

"""How a line and a recogniser turn the characters that were said into those that were heard."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

Table = NDArray[np.float64]

ALIKE = {
    12.0: "FS O0 BD BP BV DT PT MN GJ AE A8 H8 Q2 LO SX",
    5.0: "BE DE DG PE TE CZ VZ CT CD TG QU U2 T2 JK AH AK AJ AI E8 IR IY RA RO 3C 3G 6X 59",
    2.0: "BCDEGPTVZ3 AHJK8 FSX LMN 5I 9I 1Y 4O 4R 9N 19 14 45 23 38 67 68 02 04 06 07",
}
"""How much likelier than any other a swap is within each group of characters that sound alike."""
UNLIKE = 0.25
WRITTEN_AS = {"5V": 60.0, "FS": 60.0, "0O": 50.0, "LO": 30.0, "EA": 25.0, "Q2": 25.0, "RO": 15.0}
"""Swaps that mostly go one way, from the first to the second. Some recognisers write Roman numerals."""
ECHO = 0.45
"""How much it counts to hear a character again, since the same voice is misheard in the same way."""
FAINT = "NSRZMLHF"
"""Letters whose names pass for small words, and so get lost."""
FAINT_DROPS = 4.0
STUTTER = 5.0
SWAPPED, DROPPED, ADDED = 0.55, 0.3, 0.15
"""Shares of all faults."""


@dataclass(frozen=True, eq=False)
class Alphabet:
    characters: str
    """The kind's own, then one that stands for any other, such as the plus of a foreign number."""
    base: Table
    """The chance of each character at a place known to hold one of its sort, digit or letter."""
    swaps: Table
    """`swaps[said, heard]`: the chance of that swap, where a usual character has one."""
    drops: Table
    """How often each goes unheard, against a usual one."""
    index: NDArray[np.intp]

    def codes(self, strings: list[str]) -> NDArray[np.intp]:
        """One row a string, padded with the code that follows the last character's."""
        points = np.array(strings, dtype=np.str_)
        return self.index.take(points.view(np.uint32).reshape(len(strings), -1), mode="clip")


@cache
def alphabet_of(own: str) -> Alphabet:
    characters = own + chr(ord(max(own)) + 1)
    likeness = np.full((len(characters), len(characters)), UNLIKE)
    for weight, groups in ALIKE.items():
        for group in groups.split():
            members = [own.index(char) for char in group if char in own]
            among = np.ix_(members, members)
            likeness[among] = np.maximum(likeness[among], weight)
    for (said, written), weight in ((tuple(pair), weight) for pair, weight in WRITTEN_AS.items()):
        if said in own and written in own:
            likeness[own.index(said), own.index(written)] = weight
    np.fill_diagonal(likeness, 0.0)
    digits = np.array([char.isdigit() for char in own] + [False])
    index = np.full(ord(characters[-1]) + 1, len(own))
    index[[ord(char) for char in own]] = range(len(own))
    index[0] = len(characters)
    base = 1 / np.where(digits, digits.sum(), (~digits).sum())
    drops = np.array([FAINT_DROPS if char in FAINT else 1.0 for char in characters] + [1.0])
    return Alphabet(characters, base, likeness / likeness[:-1].sum(1).mean(), drops / drops.mean(), index)


@dataclass(frozen=True, eq=False)
class Profile:
    """Readings of one length, as the chance of each character at each place."""

    weight: float
    chances: Table
    faults: Table
    """The chance, at each place, of a fault that `chances` does not already show."""
    absent: Table | float = 0.0
    """The chance, at each place, that what was heard there is no character."""
    says: Table | float = 1.0
    """How much each place counts."""

    @classmethod
    def of(cls, readings: dict[str, float], alphabet: Alphabet, faults: Table) -> Self:
        weight = sum(readings.values())
        chances = np.zeros((len(faults), len(alphabet.characters)))
        for codes, share in zip(alphabet.codes(list(readings)), readings.values(), strict=True):
            chances[range(len(faults)), codes] += share / weight
        return cls(weight, chances, faults)

    def likeliest(self, alphabet: Alphabet) -> list[str]:
        """Its best reading with and without the places that may hold no character."""
        codes = self.chances[:, :-1].argmax(axis=1)
        kept = (codes[np.zeros(len(codes)) + self.absent < limit] for limit in (0.25, 0.5, 1.0))
        return ["".join(alphabet.characters[code] for code in some) for some in kept if len(some)]

    def after(self, earlier: list[str], alphabet: Alphabet) -> Self:
        """With less say at each place where `earlier` readings had the same."""
        own = "".join(alphabet.characters[code] for code in self.chances.argmax(axis=1))
        says = np.ones(len(own))
        for other in earlier:
            for block in Levenshtein.editops(own, other).as_matching_blocks():
                says[block.a : block.a + block.size] *= ECHO
        return replace(self, says=says)

    def support(self, codes: NDArray[np.intp], alphabet: Alphabet, doubt: float, cut: float) -> Table:
        """How much likelier each candidate makes what was heard than chance does, over all alignments.

        `doubt` scales the faults. `cut` is the chance that the start or the end went unheard.
        """
        faults = np.minimum(self.faults * doubt, 0.5)[:, None]
        seen = ((1 - faults) * self.chances + faults * SWAPPED * self.chances @ alphabet.swaps.T).T
        surest = seen.max(axis=0)
        matches = np.zeros((len(alphabet.characters) + 1, len(faults)))
        matches[:-1] = (
            (seen / surest) ** self.says * surest / (self.chances @ alphabet.base) * (1 - self.absent)
        )
        fault = float(np.median(faults))
        codes_heard = self.chances.argmax(axis=1)
        is_stutter = np.append(False, codes_heard[1:] == codes_heard[:-1])
        passed = np.cumprod(np.append(1.0, self.absent + fault * ADDED * np.where(is_stutter, STUTTER, 1.0)))
        added = np.triu(passed / passed[:, None])
        dropped = np.full(len(faults) + 1, fault * DROPPED)
        dropped[[0, -1]] += cut

        paths = np.tile(added[0], (len(codes), 1))
        for column in codes.T:
            step = (
                paths * dropped * alphabet.drops[column, None] + (paths[:, :-1] * matches[column]) @ added[1:]
            )
            paths = np.where((column < len(alphabet.characters))[:, None], step, paths)
        return self.weight * paths[:, -1]

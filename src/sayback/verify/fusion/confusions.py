"""Which characters a line and a recogniser mistake for which."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]

ALIKE = {
    12.0: "FS O0 BD BP BV DT PT MN GJ AE A8 H8 Q2 LO SX",
    5.0: "BE DE DG PE TE CZ VZ CT CD TG QU U2 T2 JK AH AK AJ AI E8 IR IY RA RO 3C 3G 6X 59",
    2.0: "BCDEGPTVZ3 AHJK8 FSX LMN 5I 9I 1Y 4O 4R 9N 19 14 45 23 38 67 68 02 04 06 07",
}
"""How much likelier than any other a swap is within each group of characters that sound alike."""
UNLIKE = 0.12
WRITTEN_AS = {"5V": 90.0, "FS": 40.0, "0O": 50.0, "LO": 30.0, "EA": 35.0, "Q2": 25.0, "RO": 15.0}
"""Swaps that mostly go one way, from the first to the second. Some recognisers write Roman numerals."""
FAINT = "NSRZMLHF"
"""Letters whose names pass for small words, and so get lost."""
FAINT_DROPS = 3.0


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
    drops = np.array([FAINT_DROPS if char in FAINT else 1.0 for char in characters])
    return Alphabet(characters, base, likeness / likeness[:-1].sum(1).mean(), drops / drops.mean(), index)

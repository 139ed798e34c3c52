"""How well a candidate explains what was heard, summed over every way of lining the two up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from sayback.verify.fusion.confusions import Alphabet, Table

SWAPPED, DROPPED, ADDED = 0.7, 0.3, 0.25
"""How often each kind of fault occurs, against the fault rate."""
STUTTER = 5.0
"""How much likelier an added character is when it repeats the one before."""
ECHO = 0.5
"""How much it counts to hear a character again, since the same voice is misheard in the same way."""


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


class Aligner:
    """A weighted automaton with a chain of states for each profile: state n has used up n of its places."""

    def __init__(self, profiles: Sequence[Profile], alphabet: Alphabet, doubt: float, cut: float) -> None:
        """`doubt` scales the faults. `cut` is the chance that the start or the end went unheard."""
        size = sum(len(profile.faults) + 1 for profile in profiles)
        self._starts, self._ends = np.zeros((2, size))
        self._matches, self._drops = np.zeros((2, len(alphabet.characters) + 1, size))
        self._advances = np.zeros((size, size))
        end = -1
        for profile in profiles:
            start, end = end + 1, end + 1 + len(profile.faults)
            chain, faults = slice(start, end + 1), np.minimum(profile.faults * doubt, 0.5)
            usual = np.sort(faults)[len(faults) // 2]
            skips = _skips(profile, usual)
            self._starts[chain], self._ends[end] = skips[0], profile.weight
            self._advances[start:end, chain] = skips[1:]
            self._matches[:-1, start:end] = _matches(profile, faults[:, None], alphabet)
            self._drops[:, chain] = usual * DROPPED
            self._drops[:, [start, end]] += cut
        self._drops[:-1] *= alphabet.drops[:, None]
        self._drops[-1] = 1.0

    def support(self, codes: NDArray[np.intp]) -> Table:
        """How much likelier each candidate makes what was heard than chance does."""
        paths = self._starts
        for column in codes.T:
            paths = paths * self._drops[column] + (paths * self._matches[column]) @ self._advances
        return np.asarray(paths @ self._ends)


def _matches(profile: Profile, faults: Table, alphabet: Alphabet) -> Table:
    seen = ((1 - faults) * profile.chances + faults * SWAPPED * profile.chances @ alphabet.swaps.T).T
    surest = seen.max(axis=0)
    present = (1 - profile.absent) / (profile.chances @ alphabet.base)
    return np.asarray((seen / surest) ** profile.says * surest * present)


def _skips(profile: Profile, fault: float) -> Table:
    """`skips[i, j]`: the chance that places i up to j hold nothing that was said."""
    codes = profile.chances.argmax(axis=1)
    stutters = np.append(1.0, np.where(codes[1:] == codes[:-1], STUTTER, 1.0))
    # In steps, because mypy takes minutes over these calls when they are nested.
    empty: Table = profile.absent + fault * ADDED * stutters
    passed: Table = np.append(0.0, np.log(empty).cumsum())
    between: Table = np.minimum(passed - passed[:, None], 0.0)
    return np.triu(np.exp(between))

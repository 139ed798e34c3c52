"""Finding the likeliest spellings: what was heard, and whatever is one slip away from the leaders."""

import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from string import ascii_uppercase, digits

import numpy as np

from sayback.verify.fusion.channel import Aligner
from sayback.verify.fusion.confusions import Alphabet
from sayback.verify.fusion.witnesses import Witness

FADING = 0.97
"""How much an attempt counts against the next."""
MOST_STEPS = 5
WORTH_EXPLORING = 0.02
"""How close to the leader a candidate must be for its neighbours to be tried."""
EXAMINED = 16
"""How many leaders get a prior of their own. The others take it from one of the same shape."""
UNRELATED = 0.3
"""The prior of all the values that are nothing like what was heard."""
NEGLIGIBLE = 1e-7
_SHAPE = str.maketrans(ascii_uppercase + digits, "A" * 26 + "9" * 10)


class Search:
    def __init__(
        self,
        attempts: Sequence[Sequence[Witness]],
        alphabet: Alphabet,
        prior: Callable[[str], float],
        verdict: Callable[[str], float],
    ) -> None:
        self._alphabet, self._prior, self._verdict = alphabet, prior, verdict
        self._scores: dict[str, float] = {}
        self._judges: list[tuple[Witness, Aligner, float]] = []
        clearer: list[str] = []
        for age, attempt in sorted(enumerate(reversed(attempts)), key=lambda pair: pair[1][-1].faults):
            self._judges += [
                (each, each.aligner(clearer, alphabet), each.say * FADING**age) for each in attempt
            ]
            clearer.append(attempt[0].best)

    def chances(self, unforeseen: Callable[[str], float]) -> dict[str, float]:
        """`unforeseen` gives the odds that the leader is wrong in some way that no witness allows for."""
        witnesses = [witness for witness, _, _ in self._judges]
        heard = [key for witness in witnesses for key in witness.readings]
        self._score(
            heard + [key for w in witnesses for each in w.profiles for key in each.likeliest(self._alphabet)]
        )
        self._explore()
        leader, best = max(self._scores.items(), key=itemgetter(1))
        unrelated = UNRELATED * math.prod(each.stray**say for each, _, say in self._judges)
        unrelated += unforeseen(leader) * best / max(self._verdict(leader), 1.0)
        total = max(sum(self._scores.values()), self._with_further_slips(leader)) + unrelated
        kept = [pair for pair in self._scores.items() if pair[1] > best * NEGLIGIBLE or pair[0] in heard]
        return {key: score / total for key, score in sorted(kept, key=itemgetter(1), reverse=True)}

    def _explore(self) -> None:
        explored: list[str] = []
        while len(explored) < MOST_STEPS:
            ranked = sorted(self._scores, key=self._scores.__getitem__, reverse=True)
            key = next(key for key in ranked if key not in explored)
            if self._scores[key] < WORTH_EXPLORING * self._scores[ranked[0]]:
                return
            explored.append(key)
            cuts, own = [(key[:at], key[at:]) for at in range(len(key) + 1)], self._alphabet.characters[:-1]
            self._score(
                [head + tail[1:] for head, tail in cuts if len(key) > 1]
                + [head + char + rest for head, tail in cuts for rest in (tail, tail[1:]) for char in own]
            )

    def _score(self, candidates: list[str]) -> None:
        if not (keys := [key for key in dict.fromkeys(candidates) if key not in self._scores]):
            return
        codes = self._alphabet.codes(keys)
        scores = np.append(self._alphabet.base, 1.0)[codes].prod(axis=1) * [*map(self._verdict, keys)]
        for witness, aligner, say in self._judges:
            scores *= ((1 - witness.stray) * aligner.support(codes) + witness.stray) ** say
        by_shape: dict[str, float] = {}
        for rank, (score, key) in enumerate(sorted(zip(scores.tolist(), keys, strict=True), reverse=True)):
            prior = by_shape.get(shape := key.translate(_SHAPE))
            if prior is None or rank < EXAMINED:
                prior = self._prior(key)
                by_shape[shape] = max(prior, by_shape.get(shape, 0.0))
            self._scores[key] = score * prior

    def _with_further_slips(self, leader: str) -> float:
        """The scores of the leader and of all values made from it by swaps, which are too many to list."""
        total = best = self._scores[leader]
        for at in range(len(leader)):
            swaps = (
                leader[:at] + char + leader[at + 1 :] for char in {*self._alphabet.characters, leader[at]}
            )
            total *= math.fsum(self._scores.get(key, 0.0) for key in swaps) / best
        return total

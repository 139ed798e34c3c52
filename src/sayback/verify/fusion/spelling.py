"""Fusing values that are given a character at a time.

Each witness scores a candidate over every alignment with what it heard, so attempts add up although characters
were dropped or added. The candidates are what was heard, and whatever is one slip away from the leaders.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from string import ascii_uppercase, digits
from typing import Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from sayback.fields import Field, Reading
from sayback.heard import Heard
from sayback.verify.doubt import Doubt
from sayback.verify.fusion.channel import Profile, Table, alphabet_of
from sayback.verify.fusion.model import Answer
from sayback.verify.fusion.places import character_doubts, character_named
from sayback.verify.fusion.trust import CLEAR, is_exact
from sayback.verify.fusion.witnesses import Witness, fault_rate, witnesses

FADING = 0.97
"""How much an attempt counts against the next."""
PRIOR_POWER = 2.0
"""A kind's `prior` is a mild hint to its parser. Formats are more lopsided than that."""
MOST_ATTEMPTS = 5
MOST_STEPS = 4
WORTH_EXPLORING = 0.15
EXAMINED = 16
"""How many leaders get a prior of their own. The others take it from one of the same shape."""
_SHAPE = str.maketrans(ascii_uppercase + digits, "A" * 26 + "9" * 10)


@dataclass(frozen=True, eq=False)
class Spelling:
    kind: type[Field]
    attempts: tuple[tuple[Witness, ...], ...] = ()
    exact: bool = False
    """It was typed or keyed, so an unusual format is no sign of a fault."""

    def key(self, value: Field) -> str:
        return value.spelling()

    def value(self, key: str) -> Field:
        return self.kind.from_spelling(key)

    def hear(self, heard: Heard, reading: Reading | None) -> Self | None:
        if not (attempt := witnesses(self.kind, heard, reading)):
            return None
        return replace(self, attempts=(*self.attempts, attempt)[-MOST_ATTEMPTS:], exact=is_exact(heard))

    def latest(self) -> str:
        return self.attempts[-1][0].best

    def said(self, key: str) -> bool:
        return any(key in witness.readings for attempt in self.attempts for witness in attempt)

    def replaces(self, old: str) -> bool:
        new, sure = self.latest(), max(witness.trust for witness in self.attempts[-1])
        earlier = (old, *(witness.best for attempt in self.attempts[:-1] for witness in attempt))
        if any(Levenshtein.normalized_similarity(new, key) > 0.5 for key in earlier):
            return False
        usual = self._prior(new) / self._prior(old)
        return self.value(new).enough and (
            usual >= 0.1 or (sure >= CLEAR and len(new) > 3 and new not in old)
        )

    def afresh(self) -> Self:
        return replace(self, attempts=self.attempts[-1:])

    def distrust(self) -> Self:
        return replace(self, attempts=tuple(tuple(map(Witness.distrust, each)) for each in self.attempts))

    def revise(self, chances: Mapping[str, float], old: str, value: Field, trust: float) -> Self:
        new, alphabet = self.key(value), alphabet_of(self.kind.alphabet)
        rivals = {old: 1e-9} | {key: chance for key, chance in chances.items() if len(key) == len(old)}
        before = Profile.of(rivals, alphabet, np.zeros(len(old)))
        after = Profile.of({new: 1.0}, alphabet, np.full(len(new), fault_rate(trust)))
        for kept in Levenshtein.opcodes(old, new):
            if kept.tag == "equal":
                places = slice(kept.dest_start, kept.dest_end)
                after.chances[places] = before.chances[kept.src_start : kept.src_end]
                after.faults[places] = fault_rate(min(max(before.weight, trust), 0.999))
        witness = Witness({new: 1.0}, (after,), trust, stray=(1 - trust) * 0.02)
        return replace(self, attempts=((witness,),))

    def weigh(self, verdict: Callable[[str], float], answers: tuple[Answer, ...]) -> dict[str, float]:
        says = self._says()
        scores = self._scores(
            list({key: None for witness in says for key in witness.readings}), says, verdict
        )
        explored: set[str] = set()
        while len(explored) < MOST_STEPS:
            leader = max(scores.keys() - explored, key=lambda key: (scores[key], key))
            if explored and scores[leader] < WORTH_EXPLORING * max(scores.values()):
                break
            explored.add(leader)
            if unseen := [key for key in self._neighbours(leader) if key not in scores]:
                scores |= self._scores(unseen, says, verdict)
        ranked = dict(sorted(scores.items(), key=lambda pair: -pair[1]))
        unrelated = np.prod([witness.stray**say for witness, say in says.items()]) * self._prior(
            next(iter(ranked))
        )
        total = max(sum(scores.values()), _with_further_slips(ranked)) + float(unrelated)
        return {key: score / total for key, score in ranked.items()}

    def doubts(self, chances: Mapping[str, float], best: str) -> Iterator[Doubt]:
        return character_doubts(chances, best)

    def named(self, doubt: Doubt, heard: Heard) -> Answer | None:
        return character_named(doubt, heard, alphabet_of(self.kind.alphabet))

    def _says(self) -> dict[Witness, float]:
        """How much each witness counts. The clearest attempt counts fully, and the others less where they echo it."""
        alphabet, earlier, says = alphabet_of(self.kind.alphabet), [], {}
        for age, attempt in sorted(enumerate(reversed(self.attempts)), key=lambda pair: pair[1][-1].faults):
            says |= {witness.after(earlier, alphabet): witness.say * FADING**age for witness in attempt}
            earlier.append(attempt[0].best)
        return says

    def _scores(
        self, keys: list[str], says: dict[Witness, float], verdict: Callable[[str], float]
    ) -> dict[str, float]:
        alphabet = alphabet_of(self.kind.alphabet)
        codes = alphabet.codes(keys)
        scores: Table = np.append(alphabet.base, 1.0)[codes].prod(axis=1) * [*map(verdict, keys)]
        for witness, say in says.items():
            support = sum(
                each.support(codes, alphabet, witness.doubt, witness.cut) for each in witness.profiles
            )
            scores *= ((1 - witness.stray) * support + witness.stray) ** say
        by_shape: dict[str, float] = {}
        weighed = {}
        for rank, index in enumerate(np.argsort(-scores).tolist()):
            key = keys[index]
            prior = by_shape.get(shape := key.translate(_SHAPE))
            if prior is None or rank < EXAMINED:
                prior = self._prior(key)
                by_shape[shape] = max(prior, by_shape.get(shape, 0.0))
            weighed[key] = float(scores[index]) * prior
        return weighed

    def _prior(self, key: str) -> float:
        return 1.0 if self.exact else float(self.kind.prior(self.value(key)) ** PRIOR_POWER)

    def _neighbours(self, key: str) -> dict[str, None]:
        cuts = [(key[:index], key[index:]) for index in range(len(key) + 1)]
        return dict.fromkeys(
            [head + tail[1:] for head, tail in cuts[:-1] if len(key) > 1]
            + [
                head + char + tail[skip:]
                for head, tail in cuts
                for char in self.kind.alphabet
                for skip in (0, 1)
            ]
        )


def _with_further_slips(ranked: dict[str, float]) -> float:
    """The leader's score with that of all values two or more swaps away, which are too many to list."""
    leader, score = next(iter(ranked.items()))
    odds = [1.0] * len(leader)
    rest = 0.0
    for key, other in ranked.items():
        if len(key) != len(leader):
            rest += other
        elif len(swaps := Levenshtein.editops(leader, key)) == 1:
            odds[swaps[0].src_pos] += other / score
    return float(np.prod(odds)) * (score + rest)

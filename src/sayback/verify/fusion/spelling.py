"""Fusing values that are given a character at a time."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from inspect import getattr_static
from typing import Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from sayback.fields import Code, Field, Plate, Reading
from sayback.heard import Heard, Source
from sayback.verify.doubt import Doubt
from sayback.verify.fusion.channel import Profile
from sayback.verify.fusion.confusions import alphabet_of
from sayback.verify.fusion.model import Answer, SoFar
from sayback.verify.fusion.place_questions import character_doubts, character_named
from sayback.verify.fusion.search import Search
from sayback.verify.fusion.trust import CLEAR, is_exact, trust
from sayback.verify.fusion.witnesses import ODD, Witness, fault_rate, witnesses

PRIOR_POWER = 2.0
"""A kind's `prior` is a mild hint to its parser. Formats are more lopsided than that."""
FRAGMENT, REJECTED = 0.5, 0.025
"""The odds that a value of no usual format is a mere part, and those that each rejection adds against any value."""
MOST_ATTEMPTS = 5
SWITCH, JUMBLE = 0.35, 0.1
"""With no format to go by, letters and digits come in runs: the prior of each change, and of a code with many."""


@dataclass(frozen=True, eq=False)
class Spelling:
    kind: type[Field]
    attempts: tuple[tuple[Witness, ...], ...] = ()
    exact: bool = False
    """It was typed or keyed, so an unusual format is no sign of a fault."""
    rejections: int = 0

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
            usual >= 0.1 or (sure >= CLEAR and len(new) > 4 and new not in old)
        )

    def afresh(self) -> Self:
        return replace(self, attempts=self.attempts[-1:], rejections=0)

    def distrust(self, wrong: str) -> Self:
        attempts = tuple(tuple(map(Witness.distrust, each)) for each in self.attempts)
        return replace(self, attempts=attempts, rejections=self.rejections + 1)

    def revise(self, old: str, value: Field, heard: Heard, so_far: SoFar[str]) -> Self:
        sure = trust(heard)
        new, alphabet = self.key(value), alphabet_of(self.kind.alphabet)
        rivals = {old: 1e-9} | {key: chance for key, chance in so_far.chances.items() if len(key) == len(old)}
        before = Profile.of(rivals, alphabet, np.zeros(len(old)))
        after = Profile.of({new: 1.0}, alphabet, np.full(len(new), fault_rate(sure)))
        for kept in Levenshtein.opcodes(old, new):
            if kept.tag == "equal":
                places = slice(kept.dest_start, kept.dest_end)
                after.chances[places] = before.chances[kept.src_start : kept.src_end]
                after.faults[places] = fault_rate(min(max(before.weight, sure), 0.999))
        witness = Witness({new: 1.0}, (after,), sure, stray=(1 - sure) * 0.02)
        return replace(self, attempts=((witness,),))

    def weigh(self, verdict: Callable[[str], float], answers: tuple[Answer, ...]) -> dict[str, float]:
        return Search(self.attempts, alphabet_of(self.kind.alphabet), self._prior, verdict).chances(
            self._unforeseen
        )

    def doubts(self, chances: Mapping[str, float], best: str, answers: tuple[Answer, ...]) -> Iterator[Doubt]:
        return character_doubts(chances, best)

    def named(self, doubt: Doubt, heard: Heard) -> Answer | None:
        return (
            None
            if heard.source is Source.KEYPAD
            else character_named(doubt, heard, alphabet_of(self.kind.alphabet))
        )

    def _unforeseen(self, key: str) -> float:
        is_odd = self.kind.prior(self.value(key)) < ODD or (issubclass(self.kind, Plate) and len(key) < 5)
        return 0.0 if self.exact else FRAGMENT * is_odd + REJECTED * self.rejections

    def _prior(self, key: str) -> float:
        if self.exact:
            return 1.0
        switches = 0 if _has_format(self.kind) else len(re.findall(r"\d(?=\D)|\D(?=\d)", key))
        return float(self.kind.prior(self.value(key)) ** PRIOR_POWER * max(SWITCH**switches, JUMBLE))


@cache
def _has_format(kind: type[Field]) -> bool:
    return getattr_static(kind, "prior") is not getattr_static(Code, "prior")

"""Fusing values that are made of named parts, such as a road and an exit. Any other value is one part."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Self

from sayback.fields import Field, Reading
from sayback.heard import Heard
from sayback.verify.doubt import Doubt
from sayback.verify.fusion.model import Answer
from sayback.verify.fusion.pieces import (
    REST,
    WHOLE,
    Key,
    Part,
    part_doubts,
    part_named,
    parts_of,
    sound_alikes,
)
from sayback.verify.fusion.trust import CLEAR, is_exact, trust

UNLISTED = 40
"""How many other things a part might be, for the share of a fault that each takes."""
ALIKE = 0.5
"""The share of a part's faults that go to its sound-alikes, if it has any."""
SHARED_FAULTS = 0.4
FADING = 0.85
MOST_ATTEMPTS = 5
MOST_OPTIONS = 3
PLAIN = ("direction", "color", "body")
"""Parts with few options, which are seldom misheard."""
SETTLED = 1e-4
"""An option this much less likely than a part's best is left out."""


@dataclass(frozen=True, eq=False)
class Attempt:
    value: Field
    likelihoods: dict[str, dict[str, float]]
    """For each part, how much likelier each option makes what was heard than an unlisted one does."""
    trust: float
    rejected: bool = False


@dataclass(frozen=True, eq=False)
class Parts:
    kind: type[Field]
    attempts: tuple[Attempt, ...] = ()

    def key(self, value: Field) -> Key:
        return tuple(sorted(parts_of(value).items()))

    def value(self, key: Key) -> Field:
        value = self._frame.value
        for name, text in set(key) - set(self.key(value)):
            value = self._whole(text) if name == WHOLE else value.with_part(name, text)
        return value

    def hear(self, heard: Heard, reading: Reading | None) -> Self | None:
        others = (self.kind.parse(text, asked=True) for text in heard.alternatives[:MOST_OPTIONS])
        readings = [each for each in (reading, *others) if each]
        if not readings:
            return None
        sure = (
            trust(heard) * readings[0].certainty ** (0.25 if is_exact(heard) else 1) * (1 if reading else 0.5)
        )
        parts = parts_of(readings[0].value)
        likelihoods = {}
        for name, text in parts.items():
            rivals = [parts_of(other.value).get(name, text) for other in readings[1:]]
            likelihoods[name] = _likelihood(text, _fault(sure, name, parts), rivals)
        attempt = Attempt(readings[0].value, likelihoods, sure)
        return replace(self, attempts=(*self.attempts, attempt)[-MOST_ATTEMPTS:])

    def latest(self) -> Key:
        return self.key(self.attempts[-1].value)

    def said(self, key: Key) -> bool:
        return any(self.key(attempt.value) == key for attempt in self.attempts)

    def replaces(self, old: Key) -> bool:
        new, before = dict(self.latest()), dict(old)
        is_related = any(before.get(name) in (text, *sound_alikes(text)) for name, text in new.items())
        is_sure = self.attempts[-1].trust >= CLEAR or (WHOLE not in new and len(new) > 1)
        return is_sure and not is_related

    def afresh(self) -> Self:
        return replace(self, attempts=self.attempts[-1:])

    def distrust(self) -> Self:
        return replace(self, attempts=tuple(replace(attempt, rejected=True) for attempt in self.attempts))

    def revise(self, chances: Mapping[Key, float], old: Key, value: Field, trust: float) -> Self:
        parts, likelihoods = parts_of(value), {}
        unlisted = max(1 - sum(chances.values()), 1e-4) / len(old) / UNLISTED
        for name, text in parts.items():
            if (name, text) in old:
                likelihoods[name] = {text: 1.0}
                for key, chance in chances.items():
                    option = Part(name).of(key)
                    likelihoods[name][option] = likelihoods[name].get(option, 1.0) + chance / unlisted
            else:
                likelihoods[name] = _likelihood(text, _fault(trust, name, parts), [])
        return replace(self, attempts=(Attempt(value, likelihoods, trust),))

    def weigh(self, verdict: Callable[[Key], float], answers: tuple[Answer, ...]) -> dict[Key, float]:
        options = {name: self._options(name, answers) for name in sorted(self._frame.likelihoods)}
        scores, unverified = {}, 0.0
        for choice in product(*(_leaders(each) for each in options.values())):
            key = tuple(zip(options, choice, strict=True))
            score = math.prod(options[name][text] for name, text in key)
            unverified += score
            score *= self.kind.prior(self.value(key))
            scores[key] = score * verdict(key) / math.prod(answer.weight(key) for answer in answers)
        total = sum(scores.values()) + max(1 - unverified, 0.0)
        return {key: score / total for key, score in sorted(scores.items(), key=lambda pair: -pair[1])}

    def doubts(self, chances: Mapping[Key, float], best: Key) -> Iterator[Doubt]:
        return part_doubts(chances, best, self.value)

    def named(self, doubt: Doubt, heard: Heard) -> Answer | None:
        assert isinstance(doubt.slot, Part)
        text = part_named(doubt, heard, self._frame.value)
        if text is None:
            return None
        likelihood = _likelihood(text, (1 - trust(heard)) * 0.15, [])
        return Answer(
            doubt.slot,
            {key: each / likelihood[text] for key, each in likelihood.items()},
            1 / likelihood[text],
        )

    @cached_property
    def _frame(self) -> Attempt:
        """The attempt whose words are kept: the newest, unless it only says less than one that still stands."""
        frame = self.attempts[-1]
        for attempt in reversed(self.attempts[:-1]):
            if not attempt.rejected and frame.likelihoods.keys() < attempt.likelihoods.keys():
                frame = attempt
        return frame

    def _whole(self, text: str) -> Field:
        return next((attempt.value for attempt in self.attempts if attempt.value == text), self.kind(text))

    def _options(self, name: str, answers: tuple[Answer, ...]) -> dict[str, float]:
        """The chance of each option for one part, before any yes or no to the whole."""
        mentions = [attempt for attempt in reversed(self.attempts) if name in attempt.likelihoods]
        odds: dict[str, float] = {}
        for age, attempt in enumerate(mentions):
            say = FADING**age / (1 + SHARED_FAULTS * (len(mentions) - 1) * (age > 0))
            for text, likelihood in attempt.likelihoods[name].items():
                odds[text] = odds.get(text, 1.0) * likelihood**say
        for answer in answers:
            if answer.slot == Part(name):
                for text, weight in answer.weights.items():
                    odds[text] = odds.get(text, 1.0) * weight / answer.otherwise
        total = sum(odds.values()) + UNLISTED
        if name == REST:
            odds = {text: odds[text] for text in [parts_of(self._frame.value)[REST]]}
        return {text: each / total for text, each in odds.items()}


def _fault(sure: float, name: str, parts: Mapping[str, str]) -> float:
    """A part's share of the chance that something was misheard. Numbers and names take most of it."""
    shares = {each: 0.3 if each in PLAIN else 1.0 for each in parts}
    return float(1 - max(sure, 0.01) ** (shares[name] / max(sum(shares.values()), 1 + (name != WHOLE))))


def _likelihood(text: str, fault: float, rivals: list[str]) -> dict[str, float]:
    alikes = [each for each in dict.fromkeys((*rivals, *sound_alikes(text))) if each != text]
    unlisted = fault * (1 - ALIKE * bool(alikes)) / UNLISTED
    return {text: (1 - fault) / unlisted} | {each: fault * ALIKE / len(alikes) / unlisted for each in alikes}


def _leaders(options: dict[str, float]) -> list[str]:
    ranked = sorted(options, key=lambda text: -options[text])[:MOST_OPTIONS]
    return [text for text in ranked if options[text] > SETTLED * options[ranked[0]]]

"""What a belief needs from a way of fusing attempts. A key is a candidate in the model's own form."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self

from sayback.fields.base import Field, Reading
from sayback.heard import Heard
from sayback.verify.doubt import Doubt, Slot


@dataclass(frozen=True, slots=True)
class Answer:
    """What the caller said about one slot, as a likelihood for each thing that could fill it."""

    slot: Slot
    weights: Mapping[str, float]
    otherwise: float

    def weight(self, key: Any) -> float:
        return self.weights.get(self.slot.of(key), self.otherwise)


@dataclass(frozen=True)
class SoFar[K: Hashable]:
    """What was known when the caller made an edit."""

    chances: Mapping[K, float]
    answers: tuple[Answer, ...]
    agreement: float
    """How much the caller's yeses spoke for the value."""


class Model[K: Hashable](Protocol):
    def key(self, value: Field) -> K: ...

    def value(self, key: K) -> Field: ...

    def hear(self, heard: Heard, reading: Reading | None) -> Self | None:
        """With one more attempt, or None if the turn holds none."""

    def latest(self) -> K:
        """The most likely reading of the newest attempt alone."""

    def said(self, key: K) -> bool:
        """Whether any attempt may have been exactly this."""

    def replaces(self, old: K) -> bool:
        """Whether the newest attempt is too clear, and too unlike `old`, for either to be a mishearing."""

    def afresh(self) -> Self:
        """With the newest attempt only."""

    def distrust(self, wrong: K) -> Self:
        """After the attempts so far have led to a wrong value."""

    def revise(self, old: K, value: Field, heard: Heard, so_far: SoFar[K]) -> Self:
        """With `value` in place of `old`, where what they share is as sure as it was."""

    def weigh(self, verdict: Callable[[K], float], answers: tuple[Answer, ...]) -> dict[K, float]:
        """Each candidate's chance, best first. What is short of 1 belongs to values not listed."""

    def doubts(self, chances: Mapping[K, float], best: K, answers: tuple[Answer, ...]) -> Iterator[Doubt]:
        """Questions about `best`, which may have been rejected."""

    def named(self, doubt: Doubt, heard: Heard) -> Answer | None:
        """The answer in a turn that says what fills the doubt's slot."""

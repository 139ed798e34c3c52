"""Everything that a caller has said about one value, weighed into ranked candidates."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Self

from sayback.fields.base import Field, Reading
from sayback.heard import Guess, Heard
from sayback.verify.doubt import Doubt, fillers
from sayback.verify.fusion.model import Answer, Model, SoFar
from sayback.verify.fusion.parts import Parts
from sayback.verify.fusion.place_questions import Place
from sayback.verify.fusion.spelling import Spelling
from sayback.verify.fusion.trust import CLEAR, is_exact, risk_of, trust

WRONG_YES = 0.1
"""How often a caller agrees to a wrong read-back."""
SECOND_YES = 0.75
"""How much a yes counts against the one before: a caller who let one read-back slip may let the next."""
WRONG_NO = 0.04
"""How often a right read-back seems to get a no."""
WORTH_OFFERING = 0.1
"""The least chance at which a value that nobody said may lead, unless what they said is far less likely."""
ROUGH = 0.4
"""On a line with this risk, a rejected value that is heard again may well be the same mistake."""
INSISTS = 3
"""How many attempts running bring a rejected value back, on any line."""
PARDON = 0.75
"""The chance at which a rejected value may be offered again."""
WORTH_ASKING = 0.4
"""The least confidence that a question must promise."""
RIVAL_SHARE = 0.12
"""How much of all the doubt must lie with the option that a question offers against `best`."""
DOUBTFUL = 0.97
"""A character less sure than this deserves an anchor word."""
NEARLY_SETTLED, SETTLED = 0.9, 0.998
"""From the first, a part is asked for only if the doubt lies there. From the second, none is."""
SHORTLIST = 40
SHOWN = 5


@dataclass(frozen=True, eq=False)
class Belief:
    kind: type[Field]
    _attempts: Model[Any] | None = None
    _answers: tuple[Answer, ...] = ()
    _answered: frozenset[object] = frozenset()
    _yeses: dict[Any, tuple[float, ...]] = field(default_factory=dict)
    """For each candidate agreed to, how much each yes spoke for it."""
    _noes: tuple[Any, ...] = ()
    _barred: frozenset[Any] = frozenset()
    """Rejected, and not clearly repeated since."""
    _keyed: Any = None
    """What was last typed or keyed, and so cannot have been misheard."""
    _repeats: int = 0
    """How many attempts running have given a barred value."""
    _leader: Any = None
    """What the caller's last word pointed at. It is offered next, whatever its chance."""

    def hear(self, heard: Heard, reading: Reading | None) -> Self:
        """Add an attempt at the whole value. `reading` is what the kind's parser found in `heard.text`."""
        before: Model[Any] = self._attempts or (
            Spelling(self.kind) if self.kind.alphabet else Parts(self.kind)
        )
        attempts = before.hear(heard, reading)
        if attempts is None:
            return self
        latest = attempts.latest()
        if is_exact(heard):
            return type(self)(self.kind, attempts.afresh(), _leader=latest, _keyed=latest)
        repeats = self._repeats + 1 if latest in self._barred else 0
        is_plain = trust(heard) >= CLEAR and risk_of(heard) < ROUGH and self._noes.count(latest) < 2
        barred = self._barred - {latest} if is_plain or repeats >= INSISTS else self._barred
        if self._attempts and attempts.replaces(before.latest() if self._best is None else self._best):
            return type(self)(self.kind, attempts.afresh(), _noes=self._noes, _barred=barred)
        if latest in self._noes and latest != self._keyed:  # It may be the same mishearing again.
            attempts = attempts.distrust(latest).distrust(latest)
        leader = latest if repeats >= INSISTS else None
        return replace(self, _attempts=attempts, _barred=barred, _leader=leader, _repeats=repeats)._pardoned()

    def revise(self, value: Field, heard: Heard) -> Self:
        """Take the caller's edit of `best`."""
        if self._attempts is None or self._best is None:
            return self.hear(heard, Reading(value))
        old, new = self._best, self._attempts.key(value)
        if value == self.best:
            return self
        so_far = SoFar(self._chances, self._answers, max(self._replies.get(old, 1.0), 1.0))
        attempts = self._attempts.revise(old, value, heard, so_far)
        noes = tuple(key for key in (*self._noes, old) if key != new or (key != old and not is_exact(heard)))
        return type(self)(self.kind, attempts, _noes=noes, _barred=frozenset(noes) - {new}, _leader=new)

    def reject(self) -> Self:
        if self._attempts is None or self._best is None:
            return self
        return replace(
            self,
            _attempts=self._attempts.distrust(self._best),
            _yeses={key: yeses for key, yeses in self._yeses.items() if key != self._best},
            _noes=(*self._noes, self._best),
            _barred=self._barred | {self._best},
            _leader=None,
        )

    def unagreed(self) -> Self:
        """Without the yeses so far."""
        return replace(self, _yeses={})

    def agree(self, strength: float) -> Self:
        """Count a yes to the read-back of `best`. `strength` is the chance that it really was a yes."""
        if self._best is None:
            return self
        ratio = 1 / (1 - strength * (1 - WRONG_YES))
        yeses = {**self._yeses, self._best: (*self._yeses.get(self._best, ()), ratio)}
        return replace(self, _yeses=yeses, _leader=self._best)

    def doubt(self) -> Doubt | None:
        """The short question that would settle most, if any would settle enough."""
        if self._attempts is None or (self._best is None and not self._noes):
            return None
        subject = self._noes[-1] if self._best is None else self._best
        doubts = [
            *filter(self._is_worth_asking, self._attempts.doubts(self._shortlist, subject, self._answers))
        ]
        choices = {
            doubt.slot: doubt for doubt in doubts if doubt.options
        }  # Easier to hear than an open answer.
        weakest = max(doubts, key=lambda doubt: doubt.gain, default=None)
        return weakest and choices.get(weakest.slot, weakest)

    def resolve(self, doubt: Doubt, heard: Heard) -> Self | None:
        """Take the answer to a doubt, or return None if the turn is no answer to it."""
        answer = self._answer(doubt, heard)
        if answer is None:
            return None
        after = replace(
            self, _answers=(*self._answers, answer), _answered=self._answered | {_topic(doubt)}, _leader=None
        )
        most = max(answer.otherwise, *answer.weights.values())
        after = after._pardoned()
        fitting = (key for key in after._shortlist if answer.weight(key) >= most / 3)
        if answer.otherwise == most:
            barred = {key for key in self._shortlist if answer.weight(key) < most}
            return replace(after, _barred=after._barred | barred)
        leader = next(fitting, None)
        is_led = doubt.options or after._chances.get(leader, 0.0) >= WORTH_OFFERING
        return replace(after, _leader=leader if is_led else None)

    @cached_property
    def best(self) -> Field | None:
        """The value to offer next. None while nothing that is left is worth offering."""
        return None if self._attempts is None or self._best is None else self._attempts.value(self._best)

    @property
    def confidence(self) -> float:
        """The chance that `best` is right."""
        return self._chances.get(self._best, 0.0)

    @property
    def was_rejected(self) -> bool:
        """Whether the caller has ever said no to `best`."""
        return self._best in self._noes

    @property
    def yeses(self) -> int:
        """How often the caller has agreed to `best`."""
        return len(self._yeses.get(self._best, ()))

    @cached_property
    def candidates(self) -> tuple[Guess, ...]:
        """`best`, then its closest rivals."""
        if self._attempts is None or self._best is None:
            return ()
        keys = islice(dict.fromkeys((self._best, *self._shortlist)), SHOWN)
        return tuple(Guess(self._attempts.value(key), self._chances.get(key, 0.0)) for key in keys)

    @cached_property
    def doubtful(self) -> tuple[int, ...]:
        """Where in `best` the unsure characters are."""
        if self.best is None or not self.kind.alphabet:
            return ()
        rivals = {key: chance for key, chance in self._shortlist.items() if len(key) == len(self._best)}
        least = DOUBTFUL * sum(rivals.values())
        indexes = [i for i, char in enumerate(self.best) if char in self._best][-len(self._best) :]
        return tuple(
            index
            for place, (index, char) in enumerate(zip(indexes, self._best, strict=False))
            if fillers(rivals, Place("character", place)).get(char, 0.0) < least
        )

    @cached_property
    def _chances(self) -> dict[Any, float]:
        return self._attempts.weigh(self._verdict, self._answers) if self._attempts else {}

    @cached_property
    def _shortlist(self) -> dict[Any, float]:
        allowed = ((key, chance) for key, chance in self._chances.items() if key not in self._barred)
        return dict(islice(allowed, SHORTLIST))

    @cached_property
    def _best(self) -> Any:
        if self._attempts is None or self._leader is not None:
            return self._leader
        allowed = [key for key in self._chances if key not in self._barred]
        said = next(filter(self._attempts.said, allowed), None)
        least = min(WORTH_OFFERING, 3 * self._chances.get(said, 1.0) + 0.01)
        return allowed[0] if allowed and self._chances[allowed[0]] >= least else said

    @cached_property
    def _replies(self) -> dict[Any, float]:
        weights = {key: WRONG_NO ** self._noes.count(key) for key in self._noes}
        for key, ratios in self._yeses.items():
            weights[key] = weights.get(key, 1.0) * math.prod(
                ratio ** (SECOND_YES**n) for n, ratio in enumerate(ratios)
            )
        return weights

    def _pardoned(self) -> Self:
        """A rejected value comes back once what has been said since outweighs the no."""
        outweighed = {
            key
            for key in self._barred
            if self._chances.get(key, 0.0) >= PARDON ** (1 / max(self._noes.count(key), 1) ** 2)
        }
        return replace(self, _barred=self._barred - outweighed) if outweighed else self

    def _verdict(self, key: Any) -> float:
        weight = self._replies.get(key, 1.0)
        for answer in self._answers:
            weight *= answer.weight(key)
        return weight

    def _is_worth_asking(self, doubt: Doubt) -> bool:
        if _topic(doubt) in self._answered:
            return False
        if not doubt.options:
            is_the_doubt = doubt.gain - self.confidence >= RIVAL_SHARE * (1 - self.confidence)
            is_needed = self.confidence < NEARLY_SETTLED or (self.confidence < SETTLED and is_the_doubt)
            return doubt.gain >= WORTH_ASKING / 2 and is_needed
        rival = fillers(self._shortlist, doubt.slot).get(doubt.options[-1], 0.0)
        return (
            self._best is not None
            and rival >= RIVAL_SHARE * (1 - self.confidence)
            and doubt.gain >= WORTH_ASKING
        )

    def _answer(self, doubt: Doubt, heard: Heard) -> Answer | None:
        if self._attempts is None:
            return None
        slip = max((1 - trust(heard)) / 8, 0.003)
        if chosen := doubt.chosen(heard):
            return Answer(doubt.slot, dict.fromkeys(chosen, 1.0), slip)
        if chosen is None and (named := self._attempts.named(doubt, heard)):
            return named
        if chosen is not None or doubt.declined(heard):
            return Answer(doubt.slot, dict.fromkeys(doubt.options, slip), 1.0)
        return None


def _topic(doubt: Doubt) -> object:
    return doubt.slot, frozenset(doubt.options), doubt.instead_of

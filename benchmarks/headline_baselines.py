"""Three policies to compare Sayback with, on the same callers, line, recogniser and parsers.

- no gate: the first value heard is sent.
- line-only gate: the last 5 s are scored once a second and smoothed. A value given in the good band is sent; any
  other is read back once, and a repeat overwrites it.
- always read back: every value is read back until the caller agrees. After three refusals the plate is left out, and
  for anything else there is no dispatch.

Each goes on where the one before stops, so one conversation yields all three. They are handed each of the caller's
turns whole, and so never suffer from a wrong guess at where a turn ends, as Sayback can.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from sayback.audio import RATE, Audio
from sayback.fields import Field
from sayback.heard import Expectation, Heard
from sayback.line.builtin import Builtin
from sayback.line.score import WARN
from sayback.simulate.facts import Fact, stored_faults
from sayback.simulate.phrasing import Speech
from sayback.simulate.simulator import Plan, Simulator
from sayback.simulate.voices import with_room_tone
from sayback.speech.local import local_recogniser
from sayback.verify.answers import Verdict, read_answer
from sayback.verify.belief import Belief
from sayback.verify.intents import after_denial

POLICIES = ("no gate", "line-only gate", "always read back")
FIELDS = ("location", "plate", "callback")
MOST_TRIES = 3
WINDOW_S, SMOOTHING = 5, 0.3
MARGIN = RATE * 3 // 10


@dataclass(frozen=True)
class Result:
    dispatched: bool
    wrong: list[str]
    given_up: list[str]


class Baselines:
    def __init__(self, simulator: Simulator, scorer: Builtin, plan: Plan) -> None:
        person = simulator.person(plan)
        person.habits = replace(person.habits, volunteers=False)
        self._person, self._line, self._scorer = person, simulator.line(plan), scorer
        self._voices, self._seed, self._takes = simulator.voices, plan.seed, Counter[Speech]()
        self._audio: Audio = np.zeros(0, np.float32)
        self._recent: Audio = np.zeros(0, np.float32)
        self._risk: float | None = None

    def results(self) -> dict[str, Result]:
        facts = [fact for fact in self._person.facts if fact.name in FIELDS]
        by_policy = zip(*map(self._values, facts), strict=True)
        return {
            policy: Result(
                dispatched=all(
                    value or fact.name == "plate" for fact, value in zip(facts, values, strict=True)
                ),
                wrong=[
                    w
                    for fact, value in zip(facts, values, strict=True)
                    if value
                    for w in stored_faults(fact, value)
                ],
                given_up=[fact.name for fact, value in zip(facts, values, strict=True) if not value],
            )
            for policy, values in zip(POLICIES, by_policy, strict=True)
        }

    def _values(self, fact: Fact) -> tuple[Field | None, ...]:
        """What each policy ends with."""
        first = self._ask(fact)
        is_good = self._smoothed_risk() < WARN
        versions, agreed = [first], None
        while (value := versions[-1]) and len(versions) <= MOST_TRIES:
            line = f"I have the {fact.label} as {value.say(careful=True)}. Is that right?"
            heard = self._hear(line, Expectation(line, "yesno"))
            if read_answer(heard).verdict is None and not _value(fact, heard):
                heard = self._hear("Sorry, was that a yes or a no?", Expectation(kind="yesno"))
            if read_answer(heard).verdict is Verdict.YES:
                agreed = value
                break
            versions.append(value.edit(heard.text) or _value(fact, heard) or self._ask(fact))
        return first, first if is_good else versions[:2][-1], agreed

    def _ask(self, fact: Fact) -> Field | None:
        expectation = Expectation(fact.question, fact.kind.kind(), fact.kind.terms)
        values = (_value(fact, self._hear(fact.question, expectation)) for _ in range(MOST_TRIES))
        return next(filter(None, values), None)

    def _hear(self, line: str, expectation: Expectation) -> Heard:
        reply = self._person.reply(line)
        assert reply is not None
        sound = self._voices.say(reply.speech, self._seed, self._takes[reply.speech])
        self._takes[reply.speech] += 1
        self._audio = self._line.process(with_room_tone(np.pad(sound, MARGIN)))
        return local_recogniser().hear(self._audio, expectation)

    def _smoothed_risk(self) -> float:
        for second in np.array_split(self._audio, max(len(self._audio) // RATE, 1)):
            self._recent = np.concatenate([self._recent, second])[-WINDOW_S * RATE :]
            risk = self._scorer.score(self._recent).risk
            self._risk = risk if self._risk is None else self._risk + SMOOTHING * (risk - self._risk)
        return self._risk or 0.0


def _value(fact: Fact, heard: Heard) -> Field | None:
    """One attempt alone, with all that the speller and the format can do for it."""
    best = Belief(fact.kind).hear(heard, fact.kind.parse(after_denial(heard.text), asked=True)).best
    return best if best and best.enough else None

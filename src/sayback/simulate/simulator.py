"""Simulated callers through the real pipeline, on a virtual clock."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, select

from sayback.agent import Agent
from sayback.audio import RATE, Audio
from sayback.call import Call, Runtime
from sayback.corpus import Split, read_corpus
from sayback.heard import Heard
from sayback.line.scorers import open_scorer
from sayback.line.simulator import LineSimulator, Sounds, named_line
from sayback.settings import CallSettings
from sayback.simulate.caller import SimulatedCaller
from sayback.simulate.clock import VirtualLoop
from sayback.simulate.facts import facts_for, goal_of, stored_faults
from sayback.simulate.handset import Handset
from sayback.simulate.outcome import Outcome
from sayback.simulate.person import Habits, Person
from sayback.simulate.voices import Hum, Voices
from sayback.speech.interfaces import Stack
from sayback.speech.local import PiperVoice, local_recogniser, local_vad
from sayback.speech.local.models import CALLER_VOICE
from sayback.speech.local.recogniser import LocalListener
from sayback.store import Store, deletion
from sayback.store.database import plain
from sayback.store.schema import JobStatus, actions
from sayback.store.settings import StoreSettings

RECOGNITION_S, RECOGNITION_SHARE = 0.1, 0.03
"""How long the recogniser is taken to need, since no time passes on the virtual clock while it works."""
SMALL_TALK = (
    "I told you we should have taken the other road.",
    "Ask them how long it is going to take.",
    "No, leave that alone, we can eat when we get there.",
    "Yes, but my sister said she would be home by seven.",
)


@dataclass(frozen=True)
class Plan:
    """One call to make."""

    seed: int = 0
    line: str = "clean"
    name: str = ""
    facts: Mapping[str, str | None] = field(default_factory=dict)
    habits: Habits | None = None


@cache
def caller_voice() -> PiperVoice:
    return PiperVoice(CALLER_VOICE, steady=True)


class _TimedListener(LocalListener):
    async def hear(self, turn: Audio) -> Heard:
        await asyncio.sleep(RECOGNITION_S + RECOGNITION_SHARE * len(turn) / RATE)
        return await super().hear(turn)


class Simulator:
    """With `data`, the noises are that folder's, and its recorded voices say whatever they have words for."""

    def __init__(
        self,
        agent: Agent,
        data: Path | None = None,
        split: Split = "test",
        synthesise: Callable[..., Audio] | None = None,
    ) -> None:
        self.goal, self._settings = goal_of(agent), CallSettings.load(record=False)
        synthesise = synthesise or caller_voice().say
        self.voices = Voices(synthesise, read_corpus(data, split) if data else ())
        sounds = Sounds.load(data, split)
        self.sounds = replace(
            sounds, voices=sounds.voices or [*map(partial(synthesise, speed=1.1), SMALL_TALK)]
        )
        self._runner = asyncio.Runner(loop_factory=VirtualLoop)
        self._store = self._runner.run(Store.open("sqlite://", StoreSettings.model_construct()))
        stack = Stack(local_vad().detector, lambda _: _TimedListener(local_recogniser()), Hum())
        self._runtime = Runtime(
            agent, self._settings, self._store, stack=stack, scorer=open_scorer("builtin")
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.run(self._store.aclose())
        self._runner.close()

    def person(self, plan: Plan) -> Person:
        facts = facts_for(self.goal, plan.seed, self._settings.region, plan.facts)
        return Person(
            facts, plan.habits or Habits.drawn(plan.seed), plan.seed, plan.line, plainly=self.voices.recorded
        )

    def line(self, plan: Plan) -> LineSimulator:
        return LineSimulator(named_line(plan.line), self.sounds, plan.seed)

    def call(self, plan: Plan) -> Outcome:
        return self.calls([plan])[0]

    def calls(self, plans: Sequence[Plan]) -> list[Outcome]:
        """All at once, so that they share each step of voice detection."""

        async def together() -> list[Outcome]:
            return await asyncio.gather(*map(self._ring, plans))

        return self._runner.run(together())

    async def _ring(self, plan: Plan) -> Outcome:
        person = self.person(plan)
        caller = SimulatedCaller(
            person, lambda speech, take: self.voices.say(speech, plan.seed, take), self.line(plan), plan.seed
        )
        handset = Handset(caller)
        stored = await self._connect(caller, handset)
        said = [{"t": each.t, "type": "truth", "text": each.text} for each in caller.utterances]
        defaults = {each.name: plain(each.default) for each in self.goal.parameters if not each.required}
        given = {
            name: value for name, value in (stored or {}).items() if value not in (None, defaults.get(name))
        }
        known = [fact.name for fact in person.facts if fact.required and fact.value is not None]
        return Outcome(
            name=plan.name or f"call {plan.seed}",
            line=plan.line,
            seed=plan.seed,
            facts={fact.name: fact.value and str(fact.value) for fact in person.facts},
            stored=stored,
            wrong=[
                each
                for fact in person.facts
                if fact.name in given
                for each in stored_faults(fact, given[fact.name])
            ],
            given_up=[name for name in known if stored is not None and stored[name] is None],
            misread=sorted(person.misread),
            events=sorted(
                [*said, *(plain(event.to_json()) for event in handset.events)], key=lambda e: e["t"]
            ),
        )

    async def _connect(self, caller: SimulatedCaller, handset: Handset) -> dict[str, Any] | None:
        call = Call(self._runtime, handset, sample=True)
        await asyncio.gather(call.run(), caller.run(call))
        stored: dict[str, Any] | None = await self._store.read(_stored, call.id)
        await self._store.write(deletion.delete_call, call.id)
        return stored


def _stored(connection: Connection, call_id: str) -> Any:
    live = actions.c.call_id == call_id, actions.c.status != JobStatus.CANCELLED
    return connection.scalar(select(actions.c.arguments).where(*live))

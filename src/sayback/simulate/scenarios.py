"""Calls written in YAML, with what must come of them, for an agent's own tests."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from sayback.agent import Agent
from sayback.call import load_agent
from sayback.errors import SaybackError
from sayback.line.conditions import named_line
from sayback.settings import CallSettings
from sayback.simulate.facts import facts_for, goal_of, stored_faults
from sayback.simulate.outcome import Outcome
from sayback.simulate.person import Habits
from sayback.simulate.simulator import Plan, Simulator

Judge = Literal["task_completion", "tool_use", "relevancy"]
Values = dict[
    str, Annotated[str | None, BeforeValidator(lambda text: None if text in ("", "~", "null") else text)]
]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Expected(_Strict):
    stored: Values = {}
    """Values that the action must hold. Whatever else it holds must be true to the caller's facts."""
    tools: list[str] | None = None
    """The tools that must run, in order. By default the goal, once, unless a hand-off is expected."""
    handoff: bool = False
    max_seconds: float | None = None
    judges: list[Judge] = []


class Scenario(_Strict):
    name: str
    line: str = "clean"
    seed: int = Field(0, ge=0)
    facts: Values = {}
    caller: Habits = Habits()
    expect: Expected = Expected()

    def __str__(self) -> str:
        return self.name

    @property
    def plan(self) -> Plan:
        return Plan(self.seed, self.line, self.name, self.facts, self.caller)


def load_scenarios(path: Path | str) -> list[Scenario]:
    """Every value is read as text, so that 0123 keeps its zero and NO stays a word."""
    try:
        written = yaml.load(Path(path).read_bytes(), yaml.BaseLoader)
        scenarios = TypeAdapter(Annotated[list[Scenario], Field(min_length=1)]).validate_python(written)
    except OSError as error:
        raise SaybackError(f"Cannot read {path} ({error.strerror}).") from None
    except yaml.YAMLError as error:
        raise SaybackError(f"{path} is not YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, each['loc'])) or 'the file'}: {each['msg']}" for each in error.errors()
        )
        raise SaybackError(f"{path} must be a list of scenarios. {faults}.") from None
    for scenario in scenarios:
        named_line(scenario.line)
    return list(scenarios)


def check(agent: Agent | str, scenario: Scenario, data: Path | None = None) -> Outcome:
    """Make the call, and raise AssertionError with its transcript unless it went as expected."""
    __tracebackhide__ = True
    agent = load_agent(agent) if isinstance(agent, str) else agent
    with Simulator(agent, data) as simulator:
        outcome = simulator.call(scenario.plan)
    if found := complaints(agent, scenario, outcome):
        transcript = (f"{t:6.1f} {who:>7}: {text}" for t, who, text in outcome.transcript())
        raise AssertionError("\n".join([*found, "", *transcript]))
    return outcome


def complaints(agent: Agent, scenario: Scenario, outcome: Outcome) -> list[str]:
    goal, expect, stored = goal_of(agent), scenario.expect, outcome.stored or {}
    found = [
        f"{fact.name} is {stored.get(fact.name)!r}, not {fact.value!r}."
        for fact in facts_for(goal, scenario.seed, CallSettings.load().region, scenario.facts | expect.stored)
        if (fact.name in expect.stored or fact.name in outcome.lost)
        and stored_faults(fact, stored.get(fact.name))
    ]
    ran = [event["name"] for event in outcome.of("tool")]
    wanted = [goal.name] * (not expect.handoff) if expect.tools is None else expect.tools
    if ran != wanted:
        found.append(f"The tools that ran were {ran}, not {wanted}.")
    if (outcome.handoff is not None) != expect.handoff:
        found.append(
            f"The call went to a person ({outcome.handoff})." if outcome.handoff else "There was no hand-off."
        )
    if expect.max_seconds and outcome.seconds > expect.max_seconds:
        found.append(f"The call took {outcome.seconds:.0f} s, not {expect.max_seconds:g} s or less.")
    if expect.judges:
        from sayback.simulate.judges import judge

        found += asyncio.run(judge(agent, outcome, expect.judges))
    return found

"""A simulated caller for the page's sample call."""

from dataclasses import replace

from sayback.agent import Agent
from sayback.audio import Audio
from sayback.fields import Location, Phone, Plate, Vehicle
from sayback.line.simulator import LineSimulator, named_line
from sayback.simulate.caller import SimulatedCaller
from sayback.simulate.facts import facts_for, goal_of
from sayback.simulate.person import Habits, Person
from sayback.simulate.phrasing import Speech
from sayback.simulate.voices import Voices
from sayback.speech.local import local_voice

SEED = 3
PITCH = 0.92
"""It borrows the agent's voice, lowered, so that there is no further model to download or hold."""
QUIET = named_line("wideband")
NOISY = replace(QUIET, noise_snr_db=12, noises=("traffic",))
SHOWN = {
    Location: "I-95 northbound at exit 12",
    Vehicle: "blue Honda Accord",
    Plate: "4TRX882",
    Phone: "+12025550123",
}
"""The number is one of those kept for fiction."""


def sample_caller(agent: Agent, region: str = "US") -> SimulatedCaller:
    """One who spells one value wrongly at first, as traffic passes. It blocks while the voice loads.

    Give it each event of a call marked `sample` through `observe`, and await its `run` beside the call's.
    """
    goal = goal_of(agent)
    given = {each.name: SHOWN[each.type] for each in goal.parameters if each.required and each.type in SHOWN}
    facts = facts_for(goal, SEED, region, given)
    slips = tuple(fact.name for fact in facts if fact.kind.alphabet)[:1]
    person, voices = (
        Person(facts, Habits(volunteers=True, slips=slips), SEED, "sample"),
        Voices(local_voice().say),
    )
    line = LineSimulator(QUIET, seed=SEED)

    def say(speech: Speech, take: int) -> Audio:
        is_slipping = any(person.told[name] == 1 for name in slips) and not person.misread
        line.line = NOISY if is_slipping else QUIET
        return voices.say(speech, SEED, take, PITCH)

    return SimulatedCaller(person, say, line, SEED)

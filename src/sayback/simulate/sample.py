"""A simulated caller for the page's sample call."""

from dataclasses import replace

from sayback.agent import Agent
from sayback.fields import Phone, Plate
from sayback.line.simulator import LineSimulator, named_line
from sayback.simulate.caller import SimulatedCaller
from sayback.simulate.facts import facts_for, goal_of
from sayback.simulate.person import Habits, Person
from sayback.simulate.voices import Voices
from sayback.speech.local import local_voice

SEED = 3
PITCH = 0.84
"""It borrows the agent's voice, lowered, so that there is no further model to download or hold."""
LINE = replace(named_line("highway"), noise_snr_db=18, noises=("traffic",))
SHOWN = {Plate: "4TRX882", Phone: "+12025550123"}
"""The number is one of those kept for fiction."""


def sample_caller(agent: Agent, region: str = "US") -> SimulatedCaller:
    """One who gets the last character of a spelled value wrong at first. It blocks while the voice loads.

    Give it each event of a call marked `sample` through `observe`, and await its `run` beside the call's.
    """
    goal = goal_of(agent)
    given = {each.name: SHOWN[each.type] for each in goal.parameters if each.type in SHOWN}
    facts = facts_for(goal, SEED, region, given)
    slips = tuple(fact.name for fact in facts if fact.kind.alphabet)[:1]
    person, voices = Person(facts, Habits(slips=slips), SEED, "sample"), Voices(local_voice().say)
    return SimulatedCaller(
        person,
        lambda speech, take: voices.say(speech, SEED, take, PITCH),
        LineSimulator(LINE, seed=SEED),
        SEED,
    )

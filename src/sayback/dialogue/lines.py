"""What the agent says outside the gate's questions. It claims only what is known."""

import dis
import inspect
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from sayback.agent import Agent
from sayback.fields import Digits
from sayback.tools import Function
from sayback.verify import questions
from sayback.verify.commands import Amend, Cancel, Run
from sayback.verify.prompts import Once, Prompt, Purpose
from sayback.verify.slot import slots_for

RECORDED = "This call is recorded."
SAY_AGAIN = "Sorry, I didn't catch that."
TAKE_YOUR_TIME = "Take your time."
OKAY = "Okay."
AUTOMATED = "I'm an automated agent, not a person."
ONE_MOMENT = "One moment."
DONT_KNOW = "I don't have that information."
STILL_THERE = "Are you still there?"
CANNOT_HEAR = "I may have missed your answer."
LAST_CALL = "I can't hear you. If you're there, please say something, or I'll end the call."
NOBODY = "I'll end the call now. Please call again when you can."
NEARLY_OUT_OF_TIME = "We're nearly out of time on this call."
NOT_FINISHED = "Nothing has been sent yet."
NOTHING_SENT = "Okay, I've cancelled that. Nothing has been sent."
WHAT_REFERENCE = "What's the reference?"
NO_SUCH_REFERENCE = "I can't match that reference to the number you're calling from."
PUTTING_THROUGH = "I'll try to put you through to a person now."
FLAGGED = "I can't put you through to a person, so I've flagged this call for someone to call you back."
NOT_FLAGGED = "I can't reach a person or save this call. Please call again."
NO_NUMBER = "I don't have a number to reach you on, so please call again if you can."
BROKEN = "Sorry, I'm having a technical problem."

ASIDES = (TAKE_YOUR_TIME, OKAY, LAST_CALL)
"""Never what "repeat that" means."""
SETBACKS = {
    "not_stored": ("Sorry, I couldn't record that.", "failure"),
    "failed": ("Sorry, that didn't go through.", "failure"),
    "person": ("I can't make that change myself.", "late_change"),
    "duplicate": ("A person needs to check this request before it goes ahead.", "duplicate"),
}
"""For each way in which an action can fall short: what is said, and why a person is needed."""
ACCEPTED = "It has been accepted."
_DONE = {
    Run: "Your request is recorded.",
    Amend: "Your change is recorded.",
    Cancel: "Your cancellation is recorded.",
}
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?])\s+(?=[A-Z])")


def greeting(agent: Agent, *, recorded: bool) -> Prompt:
    """All but a closing question is a notice, which the caller must hear."""
    notices = _SENTENCE_END.split(agent.greeting.strip())
    question = [notices.pop()] if notices[-1].endswith("?") else []
    notices += [RECORDED] * recorded
    parts = (*notices, *question)
    return Prompt(
        parts, Purpose.GREETING, answerable=len(parts) if question else None, protected=len(notices)
    )


def outcome(action: Run | Amend | Cancel, result: Any, reference: str | None, *, accepted: bool) -> Prompt:
    parts = [Once(result.strip()) if isinstance(result, str) and result.strip() else _DONE[type(action)]]
    parts += [ACCEPTED] * accepted
    if reference and isinstance(action, Run):
        parts += ["Your reference is", Once(f"{Digits(reference).say()}.")]
    return Prompt(tuple(parts), Purpose.OUTCOME, protected=len(parts))


def why_handing_off(reason: str) -> list[str]:
    reasons = {
        "unclear": ["Sorry, I can't get that clearly, and I won't guess."],
        "too_long": ["We're out of time on this call."],
    }
    return reasons.get(reason, [])


def goodbye(agent: Agent, reason: str, *, reachable: bool) -> Prompt:
    promised_a_call = reason in ("handoff", "too_long")
    lead = [NOBODY] if reason == "idle" else [NO_NUMBER] if promised_a_call and not reachable else []
    return Prompt((*lead, agent.goodbye), Purpose.GOODBYE)


def likely(agent: Agent) -> Iterator[str]:
    """Fixed parts that most calls will need, soonest first, so that their sound can be made ahead."""
    if agent.goal:
        slots = slots_for(agent.goal).values()
        yield from (
            *questions.ACKNOWLEDGEMENTS,
            *(part for slot in slots for part in questions.ask(slot).prompt.parts),
        )
        yield from map(questions.lead_in, slots)
        yield from (questions.IS_THAT_RIGHT, questions.SUMMARY, OKAY, _DONE[Run], "Your reference is")
        yield from _fixed_results(agent.goal.function)
    yield from (BROKEN, FLAGGED, NO_NUMBER, agent.goodbye)


def _fixed_results(function: Function) -> Iterator[str]:
    """The texts that it returns as they stand in its code. They hold nothing of any caller's."""
    function = inspect.unwrap(function)
    for before, step in pairwise(dis.get_instructions(function) if inspect.isfunction(function) else ()):
        fixed = (before.opname, step.opname) == ("LOAD_CONST", "RETURN_VALUE")
        if fixed and isinstance(text := before.argval, str) and text.strip():
            yield text.strip()

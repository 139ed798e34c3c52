"""What to ask next: a doubtful value at once, then a side question, then a missing value, then the summary."""

from dataclasses import replace

from sayback.fields import Phone
from sayback.heard import Heard, Source
from sayback.verify import questions
from sayback.verify.form import Form
from sayback.verify.ladder import Channels, next_step
from sayback.verify.questions import Question
from sayback.verify.slot import Slot, State, Step


class Stuck(Exception):
    """A value that the action needs cannot be had."""


def next_question(
    form: Form, channels: Channels, *, amending: bool, sums_up: bool = True
) -> tuple[Form, Question | None]:
    """The question, with the form that notes it as asked. None when only the summary is left."""
    form = form.put(*(slot.put_off() for slot in form if sums_up and _summary_will_do(slot, channels)))
    doubtful = [
        slot for slot in form if (slot.state is State.NEEDS_CONFIRMATION and not slot.waits) or slot.piece
    ]
    if form.missing and not doubtful and (aside := _aside(form)):
        return aside
    slot = next(iter([*doubtful, *form.missing]), None)
    if slot is None:
        return form, None
    if slot is form.first(Phone):
        slot = _with_caller_id(slot, channels.caller_id)
    if step := next_step(slot, channels):
        return form.put(slot.tried(step)), questions.about(slot, step, channels)
    if amending or (slot.parameter.required and not slot.parameter.nullable):
        raise Stuck
    return next_question(form.put(slot.give_up()), channels, amending=amending, sums_up=sums_up)


def _summary_will_do(slot: Slot, channels: Channels) -> bool:
    """A value that has had a yes, and would only be read back again, is read in the summary instead."""
    return (
        slot.state is State.NEEDS_CONFIRMATION
        and slot.agreed == slot.value
        and Step.SUMMARY not in slot.steps
        and slot.lacks_one_yes
        and next_step(slot, channels) is Step.READ_BACK
    )


def _aside(form: Form) -> tuple[Form, Question] | None:
    """A question that is asked once, after the detail that it belongs to, and does not block."""
    values = {slot.name: str(slot.value) for slot in form.given}
    earlier = ""
    for slot in form:
        ask, required = slot.parameter.ask, slot.parameter.required
        if required and slot.value and not slot.followed_up and (words := slot.value.follow_up()):
            return form.put(replace(slot, followed_up=True)), questions.follow_up(slot, words)
        unasked = not required and slot.state is State.MISSING and not slot.followed_up
        if unasked and (ask.after or earlier) in {"", *values} and (ask.when is None or ask.when(values)):
            return form.put(replace(slot.tried(Step.ASK), followed_up=True)), questions.ask(slot)
        earlier = slot.name
    return None


def _with_caller_id(slot: Slot, number: str | None) -> Slot:
    """Caller ID is offered once, in place of asking. It has no line score, so it is always read back."""
    reading = slot.kind.parse(number, asked=True) if number and not slot.evidence and not slot.steps else None
    if number is None or reading is None or not reading.value.enough:
        return slot
    return slot.hear(Heard(number, source=Source.CALLER_ID), reading)

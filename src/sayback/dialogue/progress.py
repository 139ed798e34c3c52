"""How far a turn has got towards answering what was asked."""

from sayback.fields import Location
from sayback.heard import Heard, Source
from sayback.turns.endpoint import Progress, dangles, hesitates
from sayback.verify.answers import Verdict, read_answer
from sayback.verify.gate import FIRM, Gate
from sayback.verify.intents import Intent, intent_of, says_nothing
from sayback.verify.slot import Slot, Step

CONTINUES_S = 1.7
WHOLE_ENOUGH = 0.7
"""The confidence from which a value is taken to be finished."""


def progress_of(heard: Heard, gate: Gate | None) -> Progress:
    if hesitates(heard.text):
        return Progress.UNFINISHED
    unsure = Progress.UNFINISHED if dangles(heard.text) else Progress.OPEN
    question = gate.question if gate else None
    if gate is None or question is None:
        return unsure
    answer = read_answer(heard)
    if gate.settled_by(heard):
        return Progress.COMPLETE
    if answer.verdict and question.wants_a_yes and heard.source is Source.KEYPAD:
        return Progress.COMPLETE
    if answer.verdict is Verdict.YES and question.wants_a_yes:
        if answer.strength < FIRM:
            return Progress.OPEN  # "That's right" may follow, and settle it.
        return Progress.COMPLETE if question.step is Step.READ_BACK else Progress.WEIGHTY
    take = gate.take(heard)
    if not take.complete:
        return Progress.UNFINISHED
    if any(_is_doubtful(take.form[name]) for name in take.touched):
        return Progress.UNFINISHED if unsure is Progress.UNFINISHED else Progress.UNSURE
    if take.touched:
        kinds = [gate.form[name].kind for name in take.touched]
        if unsure is Progress.UNFINISHED and not kinds[-1].alphabet:
            return unsure
        rambles = any(kind.free or issubclass(kind, Location) for kind in kinds)
        return Progress.WEIGHTY if rambles else Progress.COMPLETE
    getting_ready = question.name is not None and question.blocks and says_nothing(heard.text)
    if getting_ready or intent_of(heard.text) is Intent.HOLD or unsure is Progress.UNFINISHED:
        return Progress.UNFINISHED
    return Progress.UNSURE if question.name and question.blocks and not intent_of(heard.text) else unsure


def _is_doubtful(slot: Slot) -> bool:
    return slot.value is not None and slot.belief.confidence < WHOLE_ENOUGH


def continues(first: Heard, second: Heard, gate: Gate) -> bool:
    """Whether the caller was only pausing: they went on before the reply had asked anything, mid-thought."""
    if second.source is not Source.SPEECH or second.start - first.end > CONTINUES_S or gate.asked:
        return False
    take = gate.take(second)
    return not (take.touched and take.complete)

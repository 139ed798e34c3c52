"""How far a turn has got towards answering what was asked."""

from sayback.heard import Heard, Source
from sayback.turns.endpoint import Progress, dangles, hesitates
from sayback.verify.answers import Verdict, read_answer
from sayback.verify.gate import Gate
from sayback.verify.intents import Intent, intent_of, says_nothing
from sayback.verify.slot import Step

CONTINUES_S = 1.7


def progress_of(heard: Heard, gate: Gate | None) -> Progress:
    if hesitates(heard.text) and heard.source is Source.SPEECH and not read_answer(heard).verdict:
        return Progress.UNFINISHED
    unsure = Progress.UNFINISHED if dangles(heard.text) else Progress.OPEN
    question = gate.question if gate else None
    if gate is None or question is None:
        return unsure
    verdict = read_answer(heard).verdict
    if gate.takes_as_answer(heard):
        if hesitates(heard.text):
            return Progress.UNFINISHED
        light = question.step is Step.DOUBT or (question.step is Step.READ_BACK and verdict is Verdict.YES)
        if light or verdict is Verdict.YES:
            return Progress.COMPLETE if light else Progress.WEIGHTY
    take = gate.take(heard)
    if not take.complete or hesitates(heard.text):
        return Progress.UNFINISHED
    if take.touched:
        spelled = gate.form[take.touched[-1]].kind.alphabet
        return Progress.COMPLETE if spelled or unsure is Progress.OPEN else unsure
    if verdict and question.step in (Step.OPENING, Step.READ_BACK, Step.SUMMARY, Step.ANYTHING_ELSE):
        return unsure if unsure is Progress.UNFINISHED else Progress.WEIGHTY
    getting_ready = question.name is not None and says_nothing(heard.text)
    return Progress.UNFINISHED if getting_ready or intent_of(heard.text) is Intent.HOLD else unsure


def continues(first: Heard, second: Heard, gate: Gate) -> bool:
    """Whether the caller was only pausing: they went on before the reply had asked anything, mid-thought."""
    if second.source is not Source.SPEECH or second.start - first.end > CONTINUES_S or gate.asked:
        return False
    take = gate.take(second)
    return not (take.touched and take.complete)

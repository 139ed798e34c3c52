"""How far a turn has got towards answering what was asked."""

from dataclasses import replace

from sayback.fields import Location, Plate
from sayback.heard import Heard, Source
from sayback.turns.endpoint import Progress, dangles, hesitates, may_hesitate
from sayback.turns.overlap import is_guess
from sayback.turns.wholeness import wholeness
from sayback.verify.answers import Verdict, read_answer
from sayback.verify.gate import FIRM, Gate
from sayback.verify.intents import Intent, cannot_give, corrects, intent_of, is_question, says_nothing
from sayback.verify.questions import Question
from sayback.verify.slot import Slot, Step, is_rough
from sayback.verify.take import Take
from sayback.words import phrases, plain

CONTINUES_S = 1.7
WHOLE_ENOUGH = 0.7
"""The confidence from which a value is taken to be finished."""
LEAD_IN_WORDS = 4
"""Up to this many words with no value in them may be leading up to it."""
_GOES_ON = phrases(r"sorry|i mean|by|near|next to|just|past|outside|opposite|across")


def progress_of(heard: Heard, gate: Gate | None) -> Progress:
    if hesitates(heard.text):
        return Progress.UNFINISHED
    unsure = Progress.UNFINISHED if dangles(heard.text) else Progress.OPEN
    question = gate.question if gate else None
    if gate is None or question is None:
        return unsure
    answer = read_answer(heard)
    if gate.settled_by(heard):
        return Progress.COMPLETE if question.doubt and question.doubt.options else Progress.UNSURE
    if answer.verdict and question.wants_a_yes and heard.source is Source.KEYPAD:
        return Progress.COMPLETE
    if answer.verdict is Verdict.YES and question.wants_a_yes:
        if answer.strength < FIRM:
            return Progress.OPEN  # "That's right" may follow, and settle it.
        return Progress.COMPLETE if question.step is Step.READ_BACK else Progress.WEIGHTY
    take = gate.take(heard)
    slots = [take.form[name] for name in take.touched]
    if not (take.complete or (slots and _is_spelled_out(slots[-1], heard))):
        return Progress.UNFINISHED
    if slots and (_is_made_up(slots[-1], take) or take.begins_another):
        return Progress.UNFINISHED
    if slots and question.blocks and question.name not in (None, *take.touched) and is_guess(heard):
        return Progress.UNFINISHED  # "Lima, Sierra" is the start of a plate, and no change of vehicle.
    if slots:
        return _of_values(slots, heard)
    return unsure if unsure is Progress.UNFINISHED else _of_other_words(heard, question)


def _of_values(slots: list[Slot], heard: Heard) -> Progress:
    if heard.source is not Source.SPEECH:
        return Progress.COMPLETE
    is_spelled = bool(slots[-1].kind.alphabet)
    if dangles(heard.text, spelling=is_spelled) or (not is_spelled and may_hesitate(heard.text)):
        return Progress.UNFINISHED
    return max((_of_value(slot, heard) for slot in slots), key=lambda progress: progress.value)


def _of_value(slot: Slot, heard: Heard) -> Progress:
    value = slot.value
    if value is None:
        return Progress.COMPLETE
    progress = wholeness(value, heard)
    if progress in (Progress.LIKELY, Progress.WEIGHTY) and isinstance(value, Plate) and is_rough(heard.risk):
        return Progress.UNSURE
    if progress is Progress.UNFINISHED or slot.belief.confidence >= WHOLE_ENOUGH:
        return progress
    if is_rough(heard.risk):
        return Progress.UNSURE
    return Progress.OPEN if value.alphabet else Progress.WEIGHTY


def _is_spelled_out(slot: Slot, heard: Heard) -> bool:
    """Whether the speller heard a whole value, where the transcript has only some of it."""
    if not (slot.value and slot.kind.alphabet and heard.spelled) or dangles(heard.text):
        return False
    reading = slot.kind.parse(heard.spelled[0].value, asked=True)
    return reading is not None and reading.complete and reading.value == slot.value


def _is_made_up(slot: Slot, take: Take) -> bool:
    """Whether the value is whole only by a guess at a character that neither recogniser heard."""
    if slot.value is None or slot.name not in take.attempts:
        return False
    heard, reading = take.attempts[slot.name]
    length = len(slot.value.spelling())
    return not reading.value.enough and any(len(best.value) < length for best in heard.spelled[:1])


def _of_other_words(heard: Heard, question: Question) -> Progress:
    intent = intent_of(heard.text)
    if intent or is_question(heard.text) or cannot_give(heard.text):
        return Progress.UNFINISHED if intent is Intent.HOLD else Progress.OPEN
    if question.step is Step.OPENING and _agrees_to(question, heard):
        return Progress.COMPLETE if " " in heard.text else Progress.LIKELY
    if question.name is None or not question.blocks:
        leads_in = question.name and not question.wants_a_yes and says_nothing(heard.text)
        return Progress.UNFINISHED if leads_in else Progress.OPEN
    leads_up = not question.wants_a_yes and len(heard.text.split()) <= LEAD_IN_WORDS
    return Progress.UNFINISHED if leads_up or says_nothing(heard.text) else Progress.UNSURE


def _agrees_to(question: Question, heard: Heard) -> bool:
    """A yes, perhaps with the question's own words: "Yes, I'm safe"."""
    asked = plain(question.prompt.parts[-1]).split()
    words = " ".join(word for word in plain(heard.text).split() if word not in (*asked, "im", "were"))
    return read_answer(replace(heard, text=words)).verdict is Verdict.YES


def continues(first: Heard, second: Heard, gate: Gate) -> bool:
    """Whether the caller was only pausing: they went on before the reply had asked anything, mid-thought."""
    if second.source is not Source.SPEECH or second.start - first.end > CONTINUES_S or gate.asked:
        return False
    take = gate.take(second)
    if _GOES_ON.match(plain(second.text)) or not (take.touched and take.complete):
        return True
    slot = gate.form[
        take.touched[0]
    ]  # "...by the" and then "Shell station" adds to a place, and replaces none.
    return isinstance(slot.value, Location) and slot.given_at == first.end and not corrects(second.text)

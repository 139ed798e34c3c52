"""The gate's questions. Code writes every read-back, from the stored value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sayback.fields import Field, Location, Vehicle
from sayback.heard import Source
from sayback.verify.doubt import Doubt
from sayback.verify.ladder import Channels
from sayback.verify.prompts import Once, Prompt, Purpose
from sayback.verify.slot import Slot, Step

IS_THAT_RIGHT = "Is that right?"
SUMMARY = "To confirm:"
ACKNOWLEDGEMENTS = ("Got it.", "Thanks.")
AGAIN = ("Once more.", "Let's try that again.", "Back to my question.", "One more time.")


@dataclass(frozen=True)
class Question:
    step: Step
    prompt: Prompt
    name: str | None = None
    """The field that it is about."""
    values: Mapping[str, Field] = field(default_factory=dict)
    """The versions of the values that it reads back, and that a yes binds to."""
    doubt: Doubt | None = None
    blocks: bool = True
    """False for one that the caller may ignore."""
    leads: int = 0
    """How many of its parts only lead up to it."""

    @property
    def wants_a_yes(self) -> bool:
        return self.step in (Step.READ_BACK, Step.SUMMARY, Step.CANCEL)

    @property
    def plain(self) -> Question:
        return self._led_by(())

    @property
    def wants_keys(self) -> bool:
        doubt = self.doubt
        return self.step is Step.KEYPAD or (doubt is not None and doubt.question not in self.prompt.parts)

    def after(self, *lead: str) -> Question:
        return self._led_by((*self.prompt.parts[: self.leads], *lead))

    def _led_by(self, lead: tuple[str, ...]) -> Question:
        prompt = self.prompt
        answerable = None if prompt.answerable is None else prompt.answerable - self.leads + len(lead)
        prompt = replace(prompt, parts=(*lead, *prompt.parts[self.leads :]), answerable=answerable)
        return replace(self, prompt=prompt, leads=len(lead))


def _yes_or_no(purpose: Purpose, *parts: str, answerable: int | None = None) -> Prompt:
    return Prompt(parts, purpose, answerable or len(parts), kind="yesno")


def _for_value(step: Step, slot: Slot, *parts: str) -> Question:
    purpose = Purpose.QUESTION if step in (Step.ASK, Step.FOLLOW_UP, Step.REST) else Purpose.REPAIR
    prompt = Prompt(parts, purpose, len(parts), kind=slot.kind.kind(), terms=slot.kind.terms)
    return Question(step, prompt, slot.name, blocks=slot.parameter.required and step is not Step.FOLLOW_UP)


def about(slot: Slot, step: Step, channels: Channels) -> Question:
    """The question for one step of the ladder."""
    match step:
        case Step.ASK:
            return ask(slot)
        case Step.REST:
            return _for_value(step, slot, f"I have part of the {slot.label}.", _rest(slot))
        case Step.READ_BACK:
            return read_back(slot)
        case Step.DOUBT:
            return _either_or(slot, channels)
        case Step.KEYPAD if channels.can_key(slot):
            return _for_value(
                step, slot, f"Please enter the {slot.label} on your keypad, then press the pound key."
            )
        case Step.KEYPAD:
            return _for_value(step, slot, f"Please type the {slot.label} instead.")
    return _for_value(step, slot, _retell(slot))


def ask(slot: Slot) -> Question:
    """A hint may follow the question. The caller need not wait for it."""
    words, mark, hint = (slot.parameter.ask.question or f"What's the {slot.label}?").partition("? ")
    question = _for_value(Step.ASK, slot, words + mark.strip(), *filter(None, [hint]))
    return replace(question, prompt=replace(question.prompt, answerable=1))


def follow_up(slot: Slot, question: str) -> Question:
    return _for_value(Step.FOLLOW_UP, slot, question)


def lead_in(slot: Slot) -> str:
    return f"I have the {slot.label} as"


def read_back(slot: Slot) -> Question:
    assert slot.value is not None
    times = slot.steps.count(Step.READ_BACK)
    lead = lead_in(slot) if not times else f"Now I have the {slot.label} as"
    if slot.agreed == slot.value:
        lead = "To be quite sure, I have"
    if slot.evidence and slot.evidence.source is Source.CALLER_ID:
        lead = "We can reach you on the number you're calling from,"
    value = Once(f"{slot.value.say(careful=times > 0)}.")
    prompt = _yes_or_no(Purpose.READ_BACK, lead, value, IS_THAT_RIGHT, answerable=2)
    return Question(
        Step.READ_BACK, prompt, slot.name, {slot.name: slot.value}, blocks=slot.parameter.required
    )


def summary(slots: Sequence[Slot], *, amending: bool) -> Question:
    """One read-back of whatever still needs a yes."""
    values = {slot.name: slot.value for slot in slots if slot.value and slot.waits}
    if not values:
        closing = "Shall I make that change?" if amending else "That's everything. Shall I go ahead?"
        return Question(Step.SUMMARY, _yes_or_no(Purpose.SUMMARY, closing))
    said = [
        _item(slot)
        for slot in slots
        if slot.name in values or (slot.given_up and slot.parameter.required and not amending)
    ]
    lead = "Here's the change." if amending else SUMMARY
    prompt = _yes_or_no(Purpose.SUMMARY, lead, *said, IS_THAT_RIGHT, answerable=1 + len(said))
    return Question(Step.SUMMARY, prompt, values=values)


def plainer(question: Question, misses: int, channels: Channels) -> Question:
    """Ask for the yes another way, when the value has been played but the answer was unclear."""
    if channels.keypad and misses % 2 == 0:
        return by_key(question)
    if misses == 1:
        return _reworded(question, "Sorry, was that a yes or a no?")
    return _reworded(question, "Please say: yes, that's correct. Or: no, that's wrong.")


def by_key(question: Question) -> Question:
    return _reworded(question, "Press 1 for yes, or 2 for no.")


def _reworded(question: Question, words: str) -> Question:
    return replace(question, prompt=_yes_or_no(Purpose.REPAIR, words), leads=0)


def which(slots: Sequence[Slot]) -> Question:
    *others, last = [f"the {slot.label}" for slot in slots]
    options = f"{', '.join(others)}, or {last}" if others else last
    terms = tuple(slot.label for slot in slots)
    return Question(
        Step.WHICH, Prompt((f"Which should I change: {options}?",), Purpose.REPAIR, 1, terms=terms)
    )


def confirm_cancel() -> Question:
    return Question(Step.CANCEL, _yes_or_no(Purpose.QUESTION, "Do you want me to cancel the request?"))


def anything_else(words: str = "Is there anything else?") -> Question:
    return Question(Step.ANYTHING_ELSE, Prompt((words,), Purpose.QUESTION, 1))


def _item(slot: Slot) -> str:
    if slot.value is None:
        return f"No {slot.label}."
    speaks_for_itself = issubclass(slot.kind, Location | Vehicle) and slot.parameter.required
    value = slot.value.say(careful=slot.agreed == slot.value)
    said = value if speaks_for_itself and slot.label == slot.kind.label else f"{slot.label} {value}"
    return Once(f"{said[:1].upper()}{said[1:]}.")


def _either_or(slot: Slot, channels: Channels) -> Question:
    doubt = slot.belief.doubt()
    assert doubt is not None
    speech_failed = Step.DOUBT in slot.steps or (not doubt.options and Step.READ_BACK in slot.steps)
    words = Once(doubt.keyed if channels.keypad and speech_failed else doubt.question)
    lead = () if slot.steps[-1:] in ((Step.READ_BACK,), (Step.DOUBT,)) else (f"About the {slot.label}.",)
    prompt = Prompt((*lead, words), Purpose.REPAIR, len(lead) + 1, kind=slot.kind.kind(), terms=doubt.terms)
    return Question(Step.DOUBT, prompt, slot.name, doubt=doubt)


def _rest(slot: Slot) -> str:
    piece = slot.kind.parse(slot.piece.text, asked=True) if slot.piece else None
    return (piece and piece.value.follow_up()) or "What's the rest?"


def _retell(slot: Slot) -> str:
    again = Step.RETELL in slot.steps
    if issubclass(slot.kind, Location) and slot.evidence is None and not again:
        return "What can you see nearby? A road sign, an exit number or a business would help."
    if issubclass(slot.kind, Vehicle) and again:
        return "Please spell just the make, letter by letter."
    if not slot.kind.alphabet:
        if again:
            return f"Please tell me just the {slot.label}, slowly, in a few words."
        return f"Could you tell me the {slot.label} again?"
    if again:
        return f"Please give me the whole {slot.label} in small pieces, a few at a time. I'll wait."
    if any(character.isalpha() for character in slot.kind.alphabet):
        return f"Please spell the {slot.label}, with a word for each letter, like B as in bravo."
    return f"Please say the {slot.label} again, one digit at a time."

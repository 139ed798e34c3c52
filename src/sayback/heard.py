"""What the caller said, with the evidence for it."""

from dataclasses import dataclass
from enum import StrEnum


class Source(StrEnum):
    SPEECH = "speech"
    TYPED = "typed"
    KEYPAD = "keypad"
    CALLER_ID = "caller_id"
    POSITION = "position"


@dataclass(frozen=True, slots=True)
class Guess:
    value: str
    probability: float


@dataclass(frozen=True, slots=True)
class Heard:
    text: str
    start: float = 0.0
    """Seconds into the call at which the caller began."""
    end: float = 0.0
    source: Source = Source.SPEECH
    confidence: float | None = None
    """The recogniser's chance that the words are right, where it gives one."""
    alternatives: tuple[str, ...] = ()
    """The recogniser's other transcripts, best first."""
    spelled: tuple[Guess, ...] = ()
    """The speller's readings of all the letters and digits in the audio ("4TRX882"), best first."""
    answers: tuple[Guess, ...] = ()
    """The speller's chances that the audio holds a "yes" and that it holds a "no". Empty with no speller."""
    risk: float | None = None
    """The line's risk between start and end. None means unknown, which counts as a rough line."""
    words: tuple[Guess, ...] = ()
    """Each word of the text with the recogniser's chance that it is right, where it gives them."""
    longest_pause_s: float = 0.0
    """The longest silence inside the turn."""


@dataclass(frozen=True, slots=True)
class Expectation:
    """What the agent is listening for, to steer a recogniser."""

    prompt: str = ""
    """The agent's last line, cut to what was played."""
    kind: str = ""
    """What was asked for: a field kind's name, "yesno", or nothing on an open turn."""
    terms: tuple[str, ...] = ()


def joined(first: Heard, second: Heard) -> Heard:
    """Two stretches of speech as one turn, as doubtful as the worse of them."""
    spelled = sorted(
        (
            Guess(a.value + b.value, a.probability * b.probability)
            for a in first.spelled
            for b in second.spelled
        ),
        key=lambda guess: -guess.probability,
    )
    confidences = [heard.confidence for heard in (first, second) if heard.confidence is not None]
    return Heard(
        _run_on(first.text.rstrip("."), second.text),
        first.start,
        second.end,
        Source.SPEECH if Source.SPEECH in (first.source, second.source) else second.source,
        confidence=min(confidences, default=None),
        spelled=tuple(spelled[: len(first.spelled)]),
        risk=None if first.risk is None or second.risk is None else max(first.risk, second.risk),
        words=first.words + second.words if first.words and second.words else (),
    )


def _run_on(first: str, second: str) -> str:
    """A pause inside a value parts nothing, but one between a number and a word ends a clause."""
    if first[-1:].isdigit() and second[:2].isalpha() and second[:2].istitle():
        return f"{first}, {second[0].lower()}{second[1:]}"
    return f"{first} {second}"

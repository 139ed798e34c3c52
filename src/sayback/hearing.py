"""The value in a single turn, found as a call finds it."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from sayback.audio import Audio
from sayback.errors import SaybackError
from sayback.fields import KINDS
from sayback.heard import Expectation, Guess, Heard
from sayback.verify.answers import read_answer
from sayback.verify.belief import Belief

if TYPE_CHECKING:
    from sayback.line.builtin import Builtin
    from sayback.speech.local import Recogniser


class Question:
    """An agent's request for one kind of value."""

    def __init__(self, kind: str, region: str = "US") -> None:
        if kind not in KINDS:
            raise SaybackError(f"There is no kind called {kind!r}. Choose from {', '.join(KINDS)}.")
        self._kind = KINDS[kind].within(region)
        self._is_yes_or_no = kind == "yesno"
        prompt = "Is that right?" if self._is_yes_or_no else f"What is the {self._kind.label}?"
        self.expectation = Expectation(prompt, kind, self._kind.terms)

    def values(self, heard: Heard) -> tuple[Guess, ...]:
        """What the answer may be, best first. Empty if the turn holds none."""
        if self._is_yes_or_no:
            answer = read_answer(heard)
            return (Guess(answer.verdict, answer.strength),) if answer.verdict else ()
        return Belief(self._kind).hear(heard, self._kind.parse(heard.text, asked=True)).candidates

    def listen(self, audio: Audio) -> Heard:
        """The words, and the line's risk under them. It blocks."""
        from sayback.line.report import report_on

        recogniser, scorer = load_models()
        heard = recogniser.hear(audio, self.expectation)
        try:
            return replace(heard, risk=report_on("", [audio], scorer).overall.risk) if heard.text else heard
        except SaybackError:  # too little speech to score, which counts as a rough line
            return heard


@cache
def load_models() -> tuple[Recogniser, Builtin]:
    from sayback.line.builtin import Builtin
    from sayback.speech.local import local_recogniser

    return local_recogniser(), Builtin()

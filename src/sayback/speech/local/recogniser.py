"""Turns a caller's turn into words, with the evidence for them."""

import asyncio
import math
import re
from collections.abc import Callable

from sayback.audio import Audio
from sayback.heard import Expectation, Heard
from sayback.speech.local.vad import Vad
from sayback.speech.local.whisper import Whisper
from sayback.speech.local.workers import LIVE

ANYTHING = Expectation()


class Recogniser:
    def __init__(self) -> None:
        self.whisper = Whisper()
        self._vad = Vad()

    def hear(self, turn: Audio, expectation: Expectation = ANYTHING, *, speller: bool = True) -> Heard:
        """The words in `turn`; none for silence or noise. It blocks."""
        if (self._vad.chances(turn) > 0.5).sum() < 2:
            return Heard("")
        said = self.whisper.decode(self.whisper.encode(turn), _context(expectation))
        return Heard(said.text, confidence=math.exp(said.log_probability / 3))

    def listener(self, on_words: Callable[[Heard], None]) -> "LocalListener":
        return LocalListener(self)


class LocalListener:
    """Hears each turn whole when asked, so it has no use for the stream and nothing to report unasked."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._expectation = ANYTHING

    def push(self, frame: Audio) -> None:
        pass

    def expect(self, expectation: Expectation) -> None:
        self._expectation = expectation

    async def hear(self, turn: Audio) -> Heard:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(LIVE, self._recogniser.hear, turn, self._expectation)

    def end_turn(self) -> None:
        pass

    async def aclose(self) -> None:
        pass


def _context(expectation: Expectation) -> str:
    question = re.split(r"(?<=[.?!])\s+", expectation.prompt.strip())[-1]
    if re.search(r"\d|\b[B-HJ-Z]\b|\b(zero|one|two|three|four|five|six|seven|eight|nine)\b", question):
        question = ""
    return f"{', '.join(expectation.terms)}. {question}".strip(". ")

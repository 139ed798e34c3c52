"""Turns a caller's turn into words, with the evidence for them."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from threading import Event

import numpy as np

from sayback.audio import FRAME, RATE, Audio, level_db
from sayback.heard import Expectation, Guess, Heard, joined
from sayback.speech.local.context import context
from sayback.speech.local.lengths import count_words, is_cut_short, without_echo
from sayback.speech.local.speller import Speller
from sayback.speech.local.spelling import answers, best_words, chance_of, spellings
from sayback.speech.local.transcript import Transcript
from sayback.speech.local.vad import Vad
from sayback.speech.local.vocabulary import LETTERS, LINK, NATO, NO, ONES, OTHER, WORDS, YES
from sayback.speech.local.whisper import LONGEST_S, Encoded, Whisper
from sayback.speech.local.workers import LIVE
from sayback.turns.fade import Fade

ANYTHING = Expectation()
NOTHING = Heard("")
MAYBE_SPEECH = 0.2
SURELY_SPEECH = 0.6
MAYBE_WORDS, SURELY_WORDS = 0.3, 0.99
"""The speller's chance of any word that is enough beside clear speech, and without it."""
SURE_CODE = 0.96
SPELLER_ALONE = 0.7
"""The confidence in a text that only repeats the speller's reading, and so is no second opinion."""
MARGIN = RATE // FRAME
"""Frames kept on each side of the speech, since the detector misses soft sounds in noise."""
LONGEST = (LONGEST_S - 1) * RATE // FRAME


class Recogniser:
    def __init__(self) -> None:
        self._whisper = Whisper()
        self._speller = Speller()
        self._vad = Vad()
        self._speller.chances(self._whisper.encode(np.zeros(RATE, np.float32)))  # the first run is slow

    def hear(
        self,
        turn: Audio,
        expectation: Expectation = ANYTHING,
        *,
        detected: bool = False,
        abandoned: Callable[[], bool] = lambda: False,
    ) -> Heard:
        """The words in `turn`; none for silence or noise. It blocks, but stops early once `abandoned`.

        With `detected`, voice detection has cut the turn out already.
        """
        if detected and len(turn) < LONGEST * FRAME:
            return self._spelled(turn, expectation, lambda: _is_clear(self._vad.chances(turn)), abandoned)
        speech = self._vad.chances(turn)
        parts = []
        for start, end in _stretches(_with_missed(speech, turn)):
            audio = turn[start * FRAME : end * FRAME if end < len(speech) else None]
            parts.append(self._spelled(audio, expectation, partial(_is_clear, speech[start:end]), abandoned))
        return reduce(joined, [part for part in parts if part.text] or [NOTHING])

    async def hear_soon(self, turn: Audio, expectation: Expectation) -> Heard:
        """`hear`, off the event loop. Cancelling it frees the thread as soon as can be."""
        over = Event()
        try:
            return await asyncio.get_running_loop().run_in_executor(
                LIVE, lambda: self.hear(turn, expectation, detected=True, abandoned=over.is_set)
            )
        finally:
            over.set()

    def listener(self, on_words: Callable[[Heard], None]) -> LocalListener:
        return LocalListener(self)

    def _spelled(
        self,
        audio: Audio,
        expectation: Expectation,
        is_clear: Callable[[], bool],
        abandoned: Callable[[], bool],
    ) -> Heard:
        encoded = self._whisper.encode(audio)
        chances = self._speller.chances(encoded)
        worded = chance_of(WORDS[1:], chances)
        if abandoned() or worded < MAYBE_WORDS or (worded < SURELY_WORDS and not is_clear()):
            return NOTHING
        heard = Heard("", spelled=spellings(chances, self._whisper.knows), answers=answers(chances))
        if _is_bare_code(heard.spelled[0], chances):
            code = heard.spelled[0].value
            return replace(heard, text=code if code.isdigit() else "-".join(code), confidence=SPELLER_ALONE)
        said = self._transcribe(encoded, expectation, chances, abandoned)
        return replace(
            heard, text=said.text, confidence=said.chance, words=said.words, alternatives=said.alternatives
        )

    def _transcribe(
        self, encoded: Encoded, expectation: Expectation, chances: Audio, abandoned: Callable[[], bool]
    ) -> Transcript:
        """Whisper's words, steered by what the speller heard, and checked against how much it heard."""
        if expectation.kind == "yesno" and chance_of(NO, chances) < 0.5:
            expectation = ANYTHING  # shown a yes-or-no question, Whisper hears a yes in any short sound
        spoken = len(words := best_words(chances))
        prompt = context(expectation, spelling_words=chance_of(NATO, chances) > 0.3)
        said = self._whisper.decode(encoded, prompt, draft=_draft(words), abandoned=abandoned)
        if is_cut_short(said.text, spoken):
            again = self._whisper.decode(encoded, patient=True, abandoned=abandoned)
            said = max(said, again, key=lambda each: count_words(each.text))
        return replace(said, text=without_echo(said.text, spoken))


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
        return await self._recogniser.hear_soon(turn, self._expectation)

    def end_turn(self) -> None:
        pass

    async def aclose(self) -> None:
        pass


def _with_missed(speech: Audio, audio: Audio) -> Audio:
    """As in a call, a loud sound that follows speech may be more of it, whatever the detector says."""
    fade, frames = Fade(), audio[: len(speech) * FRAME].reshape(-1, FRAME)
    sounds = [
        fade.sounds(level_db(frame), voiced=chance > MAYBE_SPEECH, expecting=True)
        for frame, chance in zip(frames, speech, strict=True)
    ]
    found: Audio = np.maximum(speech, np.array(sounds, np.float32) * SURELY_SPEECH)
    return found


def _stretches(speech: Audio) -> Iterator[tuple[int, int]]:
    """The frames that may hold speech, in pieces that fit Whisper's window, cut in pauses."""
    spoken, start = np.flatnonzero(speech > MAYBE_SPEECH), 0
    while len(spoken):
        start, end = max(start, int(spoken[0]) - MARGIN), min(len(speech), int(spoken[-1]) + 1 + MARGIN)
        if end - start > LONGEST:
            half = start + LONGEST // 2
            end = half + int(np.convolve(speech[half : start + LONGEST], np.ones(9), "valid").argmin()) + 4
        inside = int(np.searchsorted(spoken, end))
        yield start, min(end, int(spoken[inside - 1]) + 1 + MARGIN)
        spoken, start = spoken[inside:], end


def _draft(words: Sequence[str]) -> str:
    """How Whisper is likely to write a turn that is all letters and digits."""
    characters = [str(ONES.index(word)) if word in ONES else word for word in words]
    return f"{' '.join(characters)}." if words and set(words) <= {*LETTERS, *ONES} else ""


def _is_clear(speech: Audio) -> bool:
    return bool((speech > SURELY_SPEECH).sum() > 2)


def _is_bare_code(best: Guess, chances: Audio) -> bool:
    """Whether the turn is surely these characters and nothing else, so that Whisper has nothing to add."""
    return (
        best.probability > SURE_CODE
        and len(best.value) >= 4
        and chance_of((OTHER, LINK, *YES, *NO), chances) < 0.1
        and best_words(chances)[-1] not in ("double", "triple")
    )

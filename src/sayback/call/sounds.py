"""The sound of each part of a prompt. Fixed parts are made once, and shared by all calls."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncGenerator
from contextlib import aclosing

import numpy as np

from sayback.audio import Audio
from sayback.speech.interfaces import SpeechFailed, Voice
from sayback.verify.prompts import Once

MOST_CACHED = 200
KEPT_S = 1800.0
"""A sound made by a voice that was standing in for another is not kept for ever."""
SILENT = 0.01
LEAD_S, MARGIN_S = 0.003, 0.02
"""The quiet that is kept before the first sound, and after the last."""


class Sounds:
    def __init__(self, voice: Voice) -> None:
        self._voice = voice
        self._cache: OrderedDict[tuple[str, int], tuple[float, list[Audio]]] = OrderedDict()
        self._begun: set[tuple[str, int]] = set()

    async def make_ahead(self, text: str, rate: int) -> None:
        """Unless it is ready, or another call is making it."""
        if (text, rate) in self._begun or self._has(text, rate):
            return
        self._begun.add((text, rate))
        try:
            async for _ in self.of(text, rate):
                pass
        finally:
            self._begun.discard((text, rate))

    async def of(self, text: str, rate: int) -> AsyncGenerator[Audio]:
        """With no silence at either end, so that the first word comes at once and the last marks the end."""
        if self._has(text, rate):
            self._cache.move_to_end((text, rate))
            for audio in self._cache[text, rate][1]:
                yield audio
            return
        made: list[Audio] = []
        quiet: Audio = np.zeros(0, np.float32)
        lead, margin = int(LEAD_S * rate), int(MARGIN_S * rate)
        async with aclosing(self._voice.speak(text, rate)) as pieces:
            async for piece in pieces:
                audio = np.concatenate([quiet, piece])
                loud = np.flatnonzero(np.abs(audio) > SILENT)
                if not loud.size:
                    quiet = audio
                    continue
                start, end = 0 if made else max(loud[0] - lead, 0), loud[-1] + margin
                made.append(audio[start:end])
                quiet = audio[end:]
                yield made[-1]
        if not made and quiet.size:
            made.append(quiet)
            yield quiet
        if not made and any(character.isalnum() for character in text):
            raise SpeechFailed("The voice gave no audio.")
        if not isinstance(text, Once):
            self._cache[text, rate] = asyncio.get_running_loop().time() + KEPT_S, made
            if len(self._cache) > MOST_CACHED:
                self._cache.popitem(last=False)

    def _has(self, text: str, rate: int) -> bool:
        return (text, rate) in self._cache and asyncio.get_running_loop().time() < self._cache[text, rate][0]

"""A LiveKit recogniser that does not stream, as a call's listener."""

import asyncio
from collections.abc import Callable
from contextvars import Context
from typing import Any

from livekit.agents import stt

from sayback.audio import RATE, Audio, to_pcm
from sayback.heard import Expectation, Heard
from sayback.speech.interfaces import SpeechFailed
from sayback.speech.remote.faults import ONCE, fault_of
from sayback.speech.remote.feed import frame_of, piece_of


class BatchListener:
    """It sends the whole turn at each pause."""

    def __init__(self, plugin: stt.STT[Any], context: Context, on_words: Callable[[Heard], None]) -> None:
        self._plugin, self._context = plugin, context

    def push(self, frame: Audio) -> None:
        pass

    def expect(self, expectation: Expectation) -> None:
        pass

    async def hear(self, turn: Audio) -> Heard:
        for _ in range(2):
            try:
                request = self._plugin.recognize(frame_of(to_pcm(turn)), conn_options=ONCE)
                async with asyncio.timeout(ONCE.timeout + len(turn) / RATE / 4):
                    event = await asyncio.create_task(request, context=self._context.copy())
            except Exception as error:
                fault = fault_of(error)
                continue
            if not event.alternatives:
                return Heard("")
            best, *others = map(piece_of, event.alternatives)
            return Heard(best.text, confidence=best.confidence, alternatives=tuple(o.text for o in others))
        raise SpeechFailed(f"{self._plugin.label} has failed ({fault.cause}).")

    def end_turn(self) -> None:
        pass

    async def aclose(self) -> None:
        pass

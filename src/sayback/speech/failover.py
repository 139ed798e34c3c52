"""Falls back to the local models when a provider fails. They load on first need, and never download."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from sayback.audio import Audio
from sayback.heard import Expectation, Heard
from sayback.speech import local
from sayback.speech.interfaces import Listener, SpeechFailed, Voice

log = logging.getLogger(__name__)

OnWords = Callable[[Heard], None]
Listeners = Callable[[OnWords], Listener]

REST_S = 30.0
"""How long a failed voice is left alone, so that not every sentence waits for it."""


class FailoverListener:
    """Once the provider has failed, the rest of this call is heard locally. The next call tries it afresh."""

    def __init__(self, provider: Listeners, on_words: OnWords) -> None:
        self._listener = self._provider = provider(on_words)
        self._on_words = on_words
        self._expectation = Expectation()
        self._failed = False

    def push(self, frame: Audio) -> None:
        self._listener.push(frame)

    def expect(self, expectation: Expectation) -> None:
        self._expectation = expectation
        self._listener.expect(expectation)

    async def hear(self, turn: Audio) -> Heard:
        if not self._failed:
            try:
                return await self._provider.hear(turn)
            except SpeechFailed as failure:
                if not local.models_present():
                    raise
                log.warning("%s This call goes on with the local recogniser.", failure)
                self._failed = True
        if self._listener is self._provider:
            await self._provider.aclose()
            self._listener = (await asyncio.to_thread(local.local_recogniser)).listener(self._on_words)
            self._listener.expect(self._expectation)
        return await self._listener.hear(turn)

    def end_turn(self) -> None:
        self._listener.end_turn()

    async def aclose(self) -> None:
        await self._listener.aclose()


class FailoverVoice:
    def __init__(self, provider: Voice) -> None:
        self._provider = provider
        self._rests_until = 0.0

    async def speak(self, text: str, rate: int) -> AsyncGenerator[Audio]:
        clock = asyncio.get_running_loop().time
        if clock() >= self._rests_until:
            try:
                async with aclosing(self._provider.speak(text, rate)) as chunks:
                    async for chunk in chunks:
                        yield chunk
                return
            except SpeechFailed as failure:
                if not local.models_present():
                    raise
                log.warning("%s The local voice speaks for %.0f s.", failure, REST_S)
                self._rests_until = clock() + REST_S
        voice = await asyncio.to_thread(local.local_voice)
        async with aclosing(voice.speak(text, rate)) as chunks:
            async for chunk in chunks:
                yield chunk

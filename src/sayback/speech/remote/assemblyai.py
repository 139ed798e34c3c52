"""AssemblyAI's recogniser and voice."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any, cast

import aiohttp
from livekit.agents import APIError, tts
from livekit.plugins import assemblyai

from sayback.heard import Expectation
from sayback.speech.remote.faults import ONCE, Reported
from sayback.speech.remote.feed import TappedFeed, key_terms
from sayback.speech.remote.tap import Json, Tap
from sayback.speech.settings import StackSettings

log = logging.getLogger(__name__)

KEY = "ASSEMBLYAI_API_KEY"
CONTEXT_CHARACTERS = 1500
KEEP_ALIVE_S = 25.0
"""Less than the minute before a socket's hour is up in which the plugin will replace it."""


class AssemblyFeed(TappedFeed):
    speed = 1.25

    def __init__(
        self, settings: StackSettings, http: aiohttp.ClientSession, expectation: Expectation
    ) -> None:
        self._key = settings.key(KEY)
        self._model = settings.stt_model or "universal-3-6-pro"
        self._begun = asyncio.Event()
        self._context = ""
        self._terms: list[str] = []
        # The plugin withholds agent_context from models newer than itself, so the tap names the model.
        query = {"speech_model": self._model, "session_heartbeat": "true"}
        if self._model.endswith("realtime-agent"):
            query["mode"] = "manual"
        tap = Tap(http, self._mend, query, farewell={"type": "Terminate"})
        plugin = assemblyai.STT(
            api_key=self._key,
            base_url=settings.assemblyai_stt_url,
            http_session=tap.session,
            min_turn_silence=400,
            max_turn_silence=1000,
            interruption_delay=0,
            language_detection=False,
        )
        super().__init__(plugin, tap)
        self.steer(expectation)

    def steer(self, expectation: Expectation) -> bool:
        """Each context becomes an entry in a short history, so none is sent twice."""
        stream = cast(assemblyai.SpeechStream, self.stream)
        context, terms = expectation.prompt[-CONTEXT_CHARACTERS:], key_terms(expectation.terms, 100)
        if context and context != self._context:
            stream.update_options(agent_context=context)
            self._context = context
        if terms != self._terms:
            stream.update_options(keyterms_prompt=terms)
            self._terms = terms
        return True

    async def drain(self) -> None:
        await self._begun.wait()
        await super().drain()

    async def force(self) -> None:
        await self.tap.send({"type": "ForceEndpoint"})

    def _mend(self, message: Json) -> None:
        if message.get("type") == "Error":
            code, text = message.get("error_code", -1), str(message.get("error")).replace(self._key, "***")
            raise Reported(text, status_code=code, retryable=code != 3006 or self._begun.is_set())
        if message.get("type") == "Begin":
            self._begun.set()
            _note_model(self._model, (message.get("configuration") or {}).get("model") or self._model)


@cache
def _note_model(asked: str, given: str) -> None:
    if asked != given:
        log.warning("AssemblyAI is using %s in place of %s, which may be retired.", given, asked)


@asynccontextmanager
async def open_tts(settings: StackSettings, http: aiohttp.ClientSession) -> AsyncIterator[tts.TTS[Any]]:
    key = settings.key(KEY)

    def mend(message: Json) -> Json | None:
        """The plugin logs an error's text."""
        if message.get("type") != "Error":
            return None
        return message | {"error": str(message.get("error")).replace(key, "***")}

    tap = Tap(http, mend)
    plugin = assemblyai.TTS(
        api_key=key,
        base_url=settings.assemblyai_tts_url,
        http_session=tap.session,
        model=settings.tts_model or "assemblyai-tts-1",
        voice=settings.tts_voice or "aai-jane",
        word_timestamps=False,
    )

    async def keep_alive() -> None:
        while True:
            await asyncio.sleep(KEEP_ALIVE_S)
            await tap.send({"type": "KeepAlive"})
            with suppress(APIError):
                await _renew(plugin)

    async with plugin:
        keeper = asyncio.create_task(keep_alive())
        try:
            yield plugin
        finally:
            keeper.cancel()
            await asyncio.wait([keeper])


async def _renew(plugin: tts.TTS[Any]) -> None:
    """Saying nothing makes the plugin replace a socket that has closed or is about to expire."""
    async with plugin.stream(conn_options=ONCE) as stream:
        stream.end_input()
        await anext(stream, None)

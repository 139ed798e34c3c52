"""Cartesia's voice."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
from livekit.agents import tts
from livekit.plugins import cartesia
from livekit.plugins.cartesia.models import TTSDefaultVoiceId

from sayback.speech.remote.faults import Reported
from sayback.speech.remote.tap import Json, Tap
from sayback.speech.settings import StackSettings


@asynccontextmanager
async def open_tts(settings: StackSettings, http: aiohttp.ClientSession) -> AsyncIterator[tts.TTS[Any]]:
    async with cartesia.TTS(
        api_key=settings.key("CARTESIA_API_KEY"),
        base_url=settings.cartesia_url,
        http_session=Tap(http, _mend).session,
        model=settings.tts_model or "sonic-3",
        voice=settings.tts_voice or TTSDefaultVoiceId,
        word_timestamps=False,
    ) as plugin:
        yield plugin


def _mend(message: Json) -> None:
    """The plugin takes an error that is marked done for the sentence's normal end."""
    if message.get("type") == "error":
        raise Reported(message.get("error_code") or "", status_code=message.get("status_code") or -1)

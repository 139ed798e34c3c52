"""Puts a stack together from the settings. Nothing goes to a vendor unless they, or the agent, name it."""

import asyncio
import re
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sayback.agent import Agent
from sayback.errors import SaybackError
from sayback.speech.interfaces import Stack, Voice
from sayback.speech.settings import STACKS, VENDORS, StackSettings

if TYPE_CHECKING:
    from livekit.agents.llm import LLM
    from livekit.agents.stt import STT
    from livekit.agents.tts import TTS

    from sayback.speech.failover import Listeners

__all__ = ["StackSettings", "check_vendors", "open_llm", "open_stack"]


@asynccontextmanager
async def open_llm(agent: Agent, settings: StackSettings) -> AsyncIterator[LLM[Any] | None]:
    llm = settings.llm or agent.llm or STACKS[settings.stack].llm
    if llm == "none":
        yield None
    elif not isinstance(llm, str):
        yield llm
    else:
        from sayback.speech.remote.chat import open_chat

        async with open_chat(llm, settings) as opened:
            yield opened


@asynccontextmanager
async def open_stack(agent: Agent, settings: StackSettings) -> AsyncIterator[Stack]:
    check_vendors(agent, settings)
    stt, tts = _speech_parts(agent, settings)

    from sayback.speech.local import local_vad

    async with AsyncExitStack() as opened:
        llm, listener, voice, vad = await _together(
            opened.enter_async_context(open_llm(agent, settings)),
            _listeners(stt, settings, opened),
            _voice(tts, settings, opened),
            asyncio.to_thread(local_vad),
        )
        streams = stt != "local" if isinstance(stt, str) else stt.capabilities.streaming
        yield Stack(vad.detector, listener, voice, llm, streams)


def check_vendors(agent: Agent, settings: StackSettings) -> None:
    """Report a speech vendor's missing key or plugin, before anything is loaded or sent."""
    for part in _speech_parts(agent, settings):
        if isinstance(part, str) and (vendor := VENDORS.get(part)):
            settings.key(vendor.key)
            if not find_spec(f"livekit.plugins.{vendor.plugin}"):
                raise SaybackError(
                    f"{vendor.name} needs its plugin. In Sayback's folder, run: uv sync --extra {vendor.extra}"
                )


def _speech_parts(agent: Agent, settings: StackSettings) -> tuple[str | STT[Any], str | TTS[Any]]:
    """A part set alone wins over the agent's own plugin, and that over the stack's."""
    stack = STACKS[settings.stack]
    return settings.stt or agent.stt or stack.stt, settings.tts or agent.tts or stack.tts


async def _together(*starts: Coroutine[Any, Any, Any]) -> list[Any]:
    """Let every start finish, so that all that opened gets closed, and report the first fault."""
    results = await asyncio.gather(*starts, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


async def _listeners(stt: str | STT[Any], settings: StackSettings, opened: AsyncExitStack) -> Listeners:
    if stt == "local":
        from sayback.speech.local import local_recogniser

        return (await asyncio.to_thread(local_recogniser)).listener
    from sayback.speech.remote.opening import open_listeners

    return await opened.enter_async_context(open_listeners(stt, settings))


async def _voice(tts: str | TTS[Any], settings: StackSettings, opened: AsyncExitStack) -> Voice:
    if tts == "local":
        from sayback.speech.local import PiperVoice, local_voice

        if not settings.tts_voice:
            return await asyncio.to_thread(local_voice)
        if not re.fullmatch(r"[a-z]+_[A-Z]+-\w+-\w+", settings.tts_voice):
            raise SaybackError("SAYBACK_TTS_VOICE must name a Piper voice, such as en_US-ljspeech-medium.")
        return await asyncio.to_thread(PiperVoice, settings.tts_voice)
    from sayback.speech.remote.opening import open_voice

    return await opened.enter_async_context(open_voice(tts, settings))

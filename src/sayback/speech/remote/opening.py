"""Opens a provider, and tries it once so that a wrong key or setting is reported before any call."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from contextvars import Context, copy_context
from functools import partial
from typing import Any

import aiohttp
from livekit.agents import stt, tts, utils

from sayback.errors import SaybackError
from sayback.heard import Expectation
from sayback.speech import local
from sayback.speech.failover import FailoverListener, FailoverVoice, Listeners
from sayback.speech.interfaces import Voice
from sayback.speech.remote.batch import BatchListener
from sayback.speech.remote.faults import ONCE, fault_of
from sayback.speech.remote.feed import Feed
from sayback.speech.remote.listener import StreamListener
from sayback.speech.remote.voice import PluginVoice
from sayback.speech.settings import VENDORS, StackSettings, Vendor

log = logging.getLogger(__name__)

CHECK_S = 5.0


@asynccontextmanager
async def open_listeners(given: str | stt.STT[Any], settings: StackSettings) -> AsyncIterator[Listeners]:
    async with _http() as http, _plugin_context() as context:
        provider: Listeners
        if isinstance(given, str):
            connect = partial(_feed_class(given), settings, http)
            await _check(VENDORS[given], "recogniser", _try_feed(connect(Expectation())))
            provider = partial(StreamListener, VENDORS[given].name, connect)
        elif given.capabilities.streaming:
            provider = partial(StreamListener, given.label, lambda _: context.run(Feed, given))
        else:
            provider = partial(BatchListener, given, context)
        yield partial(FailoverListener, provider)


@asynccontextmanager
async def open_voice(given: str | tts.TTS[Any], settings: StackSettings) -> AsyncIterator[Voice]:
    async with _http() as http, _plugin_context() as context, AsyncExitStack() as opened:
        if isinstance(given, str):
            if given == "assemblyai":
                from sayback.speech.remote.assemblyai import open_tts
            else:
                from sayback.speech.remote.cartesia import open_tts

            plugin = await opened.enter_async_context(open_tts(settings, http))
            await _check(VENDORS[given], "voice", _try_voice(plugin))
            voice = PluginVoice(VENDORS[given].name, plugin, context, run_out=given == "cartesia")
        else:
            voice = PluginVoice(given.label, given, context)
        yield FailoverVoice(await opened.enter_async_context(aclosing(voice)))


def _http() -> aiohttp.ClientSession:
    """Each call holds a socket open, so a cap on connections would be a cap on calls."""
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))


@asynccontextmanager
async def _plugin_context() -> AsyncIterator[Context]:
    """A context in which a plugin with no `http_session` finds one, as it would in a LiveKit job."""
    ready: asyncio.Future[Context] = asyncio.Future()

    async def hold() -> None:
        async with utils.http_context.open():
            ready.set_result(copy_context())
            await asyncio.Future()

    holder = asyncio.create_task(hold(), context=Context())
    try:
        yield await ready
    finally:
        await utils.aio.cancel_and_wait(holder)


def _feed_class(name: str) -> Callable[[StackSettings, aiohttp.ClientSession, Expectation], Feed]:
    if name == "assemblyai":
        from sayback.speech.remote.assemblyai import AssemblyFeed

        return AssemblyFeed
    from sayback.speech.remote.deepgram import FluxFeed, NovaFeed

    return FluxFeed if name == "flux" else NovaFeed


async def _try_feed(feed: Feed) -> None:
    async with feed.stream:
        tasks = [asyncio.ensure_future(step) for step in (feed.drain(), anext(feed.stream, None))]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            await utils.aio.cancel_and_wait(*tasks)


async def _try_voice(plugin: tts.TTS[Any]) -> None:
    async with plugin.stream(conn_options=ONCE) as stream:
        stream.push_text("Hi.")
        stream.end_input()
        await anext(stream)
        async for _ in stream:
            pass


async def _check(vendor: Vendor, part: str, trial: Coroutine[Any, Any, None]) -> None:
    try:
        await asyncio.wait_for(trial, CHECK_S)
        return
    except Exception as error:
        fault = fault_of(error)
    what = f"{vendor.name}'s {part}"
    if fault.key_refused:
        raise SaybackError(f"{what} refused {vendor.key} ({fault.cause}). Check the key and the account.")
    if fault.lasting:
        raise SaybackError(f"{what} refused its settings ({fault.cause}). Check the model, voice and URL.")
    if not local.models_present():
        raise SaybackError(
            f"{what} does not answer ({fault.cause}). Check the network, or run `sayback download` "
            "so that the local models can stand in."
        )
    log.warning("%s does not answer (%s). The local one stands in until it does.", what, fault.cause)

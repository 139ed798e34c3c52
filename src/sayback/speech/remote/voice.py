"""A LiveKit synthesiser as a voice."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from contextvars import Context
from typing import Any

from livekit.agents import APIError, tts

from sayback.audio import Audio, from_pcm
from sayback.resampling import Resampler
from sayback.speech.interfaces import SpeechFailed
from sayback.speech.remote.faults import ONCE, fault_of

RETRIES_S = (0.0, 0.0, 0.0, 0.2, 0.4)
"""The pause before each attempt. The first are quick, as a pooled socket may have closed while idle."""
STALL_S = 2.5
WHOLE_S = 8.0
"""The same, for a plugin that makes the whole sentence before it gives any."""

Stream = tts.SynthesizeStream | tts.ChunkedStream


class NotAudio(APIError):
    """The synthesiser sent nothing, or an error page in place of sound."""


class PluginVoice:
    """`run_out` reads a cancelled sentence to its end unheard, where cancelling would drop the socket."""

    def __init__(self, name: str, plugin: tts.TTS[Any], context: Context, *, run_out: bool = False) -> None:
        self._name, self._plugin, self._run_out = name, plugin, run_out
        self._context = context
        self._closing: set[asyncio.Task[None]] = set()

    async def speak(self, text: str, rate: int) -> AsyncGenerator[Audio]:
        """A sentence that breaks off is said again from its start, so that every word is really played."""
        if not any(map(str.isalnum, text)):
            return
        broken_off = 0
        for pause_s in RETRIES_S:
            if pause_s:
                await asyncio.sleep(pause_s)
            began = False
            try:
                async with aclosing(self._attempt(text, rate)) as chunks:
                    async for chunk in chunks:
                        began = True
                        yield chunk
                return
            except Exception as error:
                fault, broken_off = fault_of(error), broken_off + began
                if fault.lasting or broken_off > 1 or isinstance(error, TimeoutError):
                    break
        raise SpeechFailed(f"{self._name} has failed ({fault.cause}).")

    async def aclose(self) -> None:
        for task in self._closing:
            task.cancel()
        await asyncio.gather(*self._closing, return_exceptions=True)

    async def _attempt(self, text: str, rate: int) -> AsyncGenerator[Audio]:
        stream = self._context.run(self._start, text)
        resampler = None
        try:
            while True:
                async with asyncio.timeout(STALL_S if self._plugin.capabilities.streaming else WHOLE_S):
                    made = await anext(stream, None)
                if made is None:
                    break
                pcm = made.frame.data.tobytes()
                if resampler is None:
                    pcm, given_rate = _bare(pcm, made.frame.sample_rate)
                    resampler = Resampler(given_rate, rate)
                mono = from_pcm(pcm).reshape(-1, made.frame.num_channels).mean(axis=1)
                if len(chunk := resampler.push(mono)):
                    yield chunk
        except GeneratorExit, asyncio.CancelledError:
            self._close_soon(stream, self._run_out)
            raise
        except Exception:
            self._close_soon(stream, run_out=False)
            raise
        await stream.aclose()
        if resampler is None:
            raise NotAudio("no audio")
        if len(chunk := resampler.flush()):
            yield chunk

    def _start(self, text: str) -> Stream:
        if not self._plugin.capabilities.streaming:
            return self._plugin.synthesize(text, conn_options=ONCE)
        stream = self._plugin.stream(conn_options=ONCE)
        stream.push_text(text)
        stream.end_input()
        return stream

    def _close_soon(self, stream: Stream, run_out: bool) -> None:
        async def close() -> None:
            with suppress(Exception):
                async with stream:
                    while run_out:
                        await anext(stream)

        task = asyncio.create_task(close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)


def _bare(first: bytes, rate: int) -> tuple[bytes, int]:
    """The samples at the start of what was promised to be raw audio, and their true rate."""
    if first.startswith(b"RIFF") and (header := first.find(b"data")) > 0:
        return first[header + 8 :], int.from_bytes(first[24:28], "little")
    if first.startswith((b"{", b"<")) and first[:64].isascii() and b"\0" not in first[:64]:
        raise NotAudio("text in place of audio")
    return first, rate

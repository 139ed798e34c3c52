"""AssemblyAI's and Cartesia's voices."""

import asyncio
import base64
import re
import time
from collections import defaultdict, deque
from itertools import count
from uuid import uuid4

from aiohttp import web

from sayback.audio import to_pcm
from tests.standins.sockets import Closing, Session, SocketServer
from tests.standins.speech import tone

RATES = (8000, 16000, 22050, 24000, 44100, 48000)
CHUNK_S = 0.08
LIMITS = {"max_generate_text_length": 2000, "text_max_buffer_chars": 8000, "max_control_frames_per_sec": 20}


class VoiceServer(SocketServer):
    """`delay_s` runs from a request to its first audio, and the rest follows at `speed` times real time."""

    def __init__(self, voice=tone, *, speed=10.0, idle_s=None, **options):
        super().__init__(**options)
        self.voice, self.speed, self.idle_s = voice, speed, idle_s
        self.spoken = []
        self.faults = []
        """What befalls each of the next requests: bytes to send in place of its audio, or "error" partway."""

    async def chunks(self, text, rate):
        """Base64 audio as it falls due, then None if the request is to fail."""
        if not text.strip():
            return
        self.spoken.append(text.strip())
        fault = self.faults.pop(0) if self.faults else None
        audio, _ = await asyncio.gather(self.voice(text, rate), asyncio.sleep(self.delay_s))
        pcm, size = fault if isinstance(fault, bytes) else to_pcm(audio), int(CHUNK_S * rate) * 2
        for at in range(0, len(pcm) // 2 if fault == "error" else len(pcm), size):
            yield base64.b64encode(pcm[at : at + size]).decode()
            await asyncio.sleep(CHUNK_S / self.speed)
        if fault == "error":
            yield None


def _timed(text, start, length):
    words = text.split()
    step = length / max(len(words), 1)
    return [(word, start + index * step, start + (index + 1) * step) for index, word in enumerate(words)]


class AssemblyTts(VoiceServer):
    def __init__(self, *arguments, idle_s=120.0, lifetime_s=3600, **options):
        super().__init__(*arguments, idle_s=idle_s, **options)
        self.lifetime_s = lifetime_s

    def routes(self):
        return [self.route("/v1/ws", _AssemblySession)]


class _AssemblySession(Session):
    def error(self, text, code=3006, kind="invalid_request", retryable=False):
        message = {
            "type": "Error",
            "error_code": code,
            "error": text,
            "error_type": kind,
            "retryable": retryable,
        }
        return Closing(code, "See Error message", message | {"param": None, "retry_after_seconds": None})

    def idle(self):
        return self.error("No frames were received", kind="inactivity_timeout", retryable=True)

    async def greet(self):
        if (given := self.request.headers.get("Authorization")) != self.server.key:
            raise self.error(f"Invalid API key {given}", 1008, "unauthorized")
        self.rate, voice = int(self.query.get("sample_rate", 24000)), self.query.get("voice_id", "aai-jane")
        if (
            "voice" in self.query
            or self.rate not in RATES
            or self.query.get("encoding", "pcm_s16le") != "pcm_s16le"
        ):
            raise self.breach("invalid parameter")
        if not re.fullmatch(r"aai-[\w-]+|[0-9a-f-]{36}", voice):
            raise self.error("No such voice", 3012, "voice_not_found")
        self.idle_s = float(self.query.get("inactivity_timeout", self.server.idle_s))
        self.timings = self.query.get("word_boundaries", "true").lower() == "true"
        self.ids, self.pending, self.said_ms, self.controls = count(), "", 0, deque(maxlen=21)
        self._start_speaker()
        self.spawn(self._expire())
        configuration = {
            "language": "english",
            "sample_rate": self.rate,
            "encoding": "pcm_s16le",
            "inactivity_timeout": int(self.idle_s),
            "word_boundaries": self.timings,
            "word_boundaries_requested": self.timings,
            "voice_id": voice,
            "model": self.query.get("model_id", "assemblyai-tts-1-1"),
            "session_ttl_sec": self.server.lifetime_s,
            "unknown_params": [],
            "limits": LIMITS,
        }
        expiry = int(time.time() + self.server.lifetime_s)
        await self.send(
            {"type": "Begin", "id": str(uuid4()), "expires_at": expiry, "configuration": configuration}
        )

    async def _expire(self):
        await asyncio.sleep(self.server.lifetime_s)
        await self.close(self.error("Session expired", 3008, "session_expired", True))

    def _start_speaker(self):
        self.requests, self.unspoken = asyncio.Queue(), 0
        self.speaker = self.spawn(self._speak())

    async def audio(self, data):
        raise self.breach("a binary frame")

    async def text(self, message):
        kind = message.get("type")
        if kind in ("Cancel", "KeepAlive"):
            self.controls.append(self.clock())
            if len(self.controls) == self.controls.maxlen and self.controls[-1] - self.controls[0] < 1:
                raise self.breach("over 20 control frames a second", 3010)
        if kind == "Generate":
            self._generate(message.get("text"))
        elif kind == "Flush":
            self._flush()
        elif kind == "Cancel":
            self.speaker.cancel()
            next(self.ids)
            self.pending = ""
            self._start_speaker()
            await self.send({"type": "Cancelled", "audio_duration_seconds": self.said_ms / 1000})
        elif kind == "Terminate":
            await self._terminate()
        elif kind != "KeepAlive":
            raise self.breach(f"unknown message {kind}")

    def _generate(self, text):
        if not isinstance(text, str) or len(text) > 2000 or re.search(r"\w{60}", text):
            raise self.breach("text is missing, too long, or has too long a run")
        self.pending += text
        self.unspoken += len(text)
        if self.unspoken > 8000:
            raise self.breach("over 8000 unspoken characters", 3010)

    def _flush(self):
        self.requests.put_nowait((next(self.ids), self.pending))
        self.pending = ""

    async def _terminate(self):
        if self.pending:
            self._flush()
        await self.requests.join()
        totals = {
            "session_duration_seconds": int(self.clock() - self.began),
            "total_input_char_length": sum(len(text.get("text", "")) for text in self.texts),
            "audio_duration_seconds": self.said_ms // 1000,
        }
        raise Closing(1000, "", {"type": "Termination"} | totals)

    async def _speak(self):
        while True:
            number, text = await self.requests.get()
            start_ms = self.said_ms
            async for chunk in self.server.chunks(text, self.rate):
                if chunk is None:
                    return await self.close(self.error("Synthesis failed", 3005, "server_error", True))
                self.active_at = self.clock()
                self.said_ms += round(len(chunk) * 3 / 8 / self.rate * 1000)
                await self.send({"type": "Audio", "flush_id": number, "audio": chunk})
            length_ms = self.said_ms - start_ms
            await self.send({"type": "FlushDone", "flush_id": number, "audio_duration_ms": length_ms})
            if self.timings and length_ms:
                words = [
                    {"word": word, "start": int(start), "end": int(end), "confidence": 1.0}
                    for word, start, end in _timed(text, start_ms, length_ms)
                ]
                await self.send(
                    {"type": "WordBoundaries", "flush_id": number, "audio_start_ms": start_ms, "words": words}
                )
            self.unspoken -= len(text)
            self.requests.task_done()


class Cartesia(VoiceServer):
    def __init__(self, *arguments, idle_s=300.0, most_contexts=15, **options):
        super().__init__(*arguments, idle_s=idle_s, **options)
        self.most_contexts = most_contexts

    def routes(self):
        return [self.route("/tts/websocket", _CartesiaSession)]


class _CartesiaSession(Session):
    def admit(self):
        if self.request.headers.get("X-API-Key", self.query.get("api_key")) != self.server.key:
            raise web.HTTPUnauthorized
        if "cartesia_version" not in self.query and "Cartesia-Version" not in self.request.headers:
            raise web.HTTPBadRequest
        self.idle_s, self.queues, self.speakers = self.server.idle_s, defaultdict(asyncio.Queue), {}

    def error(self, text):
        return Closing(1003, text)

    def idle(self):
        return Closing(1000, "idle")

    async def audio(self, data):
        raise self.breach("a binary frame")

    async def _reply(self, kind, context, status=206, **fields):
        done = kind in ("done", "error")
        await self.send({"type": kind, "context_id": context, "done": done, "status_code": status} | fields)

    async def _refuse(self, context, status, code):
        await self._reply(
            "error", context, status, title="Error", message=code, error_code=code, request_id="r"
        )

    async def text(self, message):
        context, form = message.get("context_id"), message.get("output_format", {})
        if message.get("cancel"):
            if speaker := self.speakers.pop(context, None):
                speaker.cancel()
            return None
        raw = (form.get("container"), form.get("encoding")) == ("raw", "pcm_s16le")
        if not (
            context and raw and form.get("sample_rate") in RATES and {"voice", "transcript"} <= message.keys()
        ):
            raise self.breach("an incomplete request")
        if not message.get("model_id", "").startswith("sonic-3"):
            return await self._refuse(context, 400, "model_sunsetted")
        if context not in self.speakers:
            busy = sum(not task.done() for session in self.server.live for task in session.speakers.values())
            if busy >= self.server.most_contexts:
                return await self._refuse(context, 429, "concurrency_limited")
            self.speakers[context] = self.spawn(self._speak(context))
        return self.queues[context].put_nowait(message)

    async def _speak(self, context):
        said_s, more = 0.0, True
        while more:
            request = await self.queues[context].get()
            text, rate, start_s = request["transcript"], request["output_format"]["sample_rate"], said_s
            more = request.get("continue", False)
            async for chunk in self.server.chunks(text, rate):
                if chunk is None:
                    return await self._refuse(context, 500, "internal_error")
                said_s += len(chunk) * 3 / 8 / rate
                await self._reply("chunk", context, data=chunk, step_time=1.0)
            if request.get("add_timestamps") and (timed := _timed(text, start_s, said_s - start_s)):
                columns = dict(zip(("words", "start", "end"), zip(*timed, strict=True), strict=True))
                await self._reply("timestamps", context, word_timestamps=columns)
        return await self._reply("done", context, 200)

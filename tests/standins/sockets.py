"""What the WebSocket stand-ins share: their faults, and a caller's audio becoming turns."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import soxr
from aiohttp import WSMsgType, web

from sayback.audio import RATE, from_pcm
from tests.standins.server import StandIn
from tests.standins.speech import Script


class Closing(Exception):
    """Ends a session with an optional last message and a close code."""

    def __init__(self, code, reason="", message=None):
        self.code, self.reason, self.message = code, reason, message


class SocketServer(StandIn):
    def __init__(self, **options):
        super().__init__(**options)
        self.sessions = []
        """Every session that has been opened, live or not."""
        self.down = False
        """Refuse new connections with 503."""
        self.stalled = False
        """Accept everything and answer nothing."""

    @property
    def live(self):
        return [session for session in self.sessions if session.live]

    def received(self, kind):
        return [text for session in self.sessions for text in session.texts if text.get("type") == kind]

    async def drop(self, code=None):
        """Close every socket with `code`, or with none cut its connection."""
        for session in self.live:
            await session.drop(code)

    def route(self, path, session_class):
        async def serve(request):
            if self.down:
                raise web.HTTPServiceUnavailable
            return await session_class(self, request).run()

        return web.get(path, serve)


class Session:
    """One socket. Subclasses give `admit` (before the upgrade), `greet`, `text` and `audio`."""

    max_bytes = 1 << 20
    idle_s = None

    def __init__(self, server, request):
        self.server, self.request, self.query = server, request, request.query
        self.socket = web.WebSocketResponse(max_msg_size=self.max_bytes, compress=False, timeout=0.2)
        self.clock = asyncio.get_running_loop().time
        self.texts = []
        self.live = False
        self._tasks = []

    def admit(self):
        pass

    async def greet(self):
        pass

    async def run(self):
        self.admit()
        await self.socket.prepare(self.request)
        self.server.sessions.append(self)
        self.live, self.began = True, self.clock()
        self.active_at = self.began
        try:
            await self.greet()
            await self._read()
        except Closing as closing:
            await self.close(closing)
        finally:
            self.live = False
            for task in self._tasks:
                task.cancel()
        return self.socket

    async def _read(self):
        while True:
            left = self.idle_s and self.active_at + self.idle_s - self.clock()
            if left is not None and left <= 0:
                raise self.idle()
            try:
                message = await self.socket.receive(timeout=left)
            except TimeoutError:
                continue
            self.active_at = self.clock()
            if message.type is WSMsgType.BINARY:
                await self.audio(message.data)
            elif message.type is WSMsgType.TEXT:
                self.texts.append(self._parse(message.data))
                await self.text(self.texts[-1])
            else:
                return

    def _parse(self, data):
        with suppress(ValueError):
            if isinstance(text := json.loads(data), dict):
                return text
        raise self.breach("not a JSON object")

    def breach(self, text, code=None):
        self.server.violations.append(text)
        return self.error(text, code) if code else self.error(text)

    def spawn(self, work):
        self._tasks.append(asyncio.create_task(work))
        return self._tasks[-1]

    async def send(self, message):
        if not self.server.stalled:
            with suppress(ConnectionError):
                await self.socket.send_json(message)

    async def close(self, closing):
        self.live = False
        if closing.message:
            await self.send(closing.message)
        await self.socket.close(code=closing.code, message=closing.reason.encode())

    async def drop(self, code):
        self.live = False
        if code:
            await self.close(Closing(code))
        else:
            self.request.transport.abort()


class RecogniserServer(SocketServer):
    """`delay_s` runs from the audio or message that causes a transcript to its sending."""

    def __init__(self, recogniser=None, *, confidence=0.98, loudness=0.01, partials=True, **options):
        super().__init__(**options)
        self.recogniser = recogniser or Script()
        self.confidence = confidence
        self.loudness = loudness
        """The RMS level above which audio counts as speech."""
        self.partials = partials
        self.finals = True


@dataclass(frozen=True)
class Word:
    text: str
    start: float
    end: float


class Hearing(Session):
    """Subclasses give `report`, `beat`, and `pause_s(text)`: the silence that ends a turn."""

    partial_every_s = 1.0
    beat_s = 1.0

    def listen(self, rate):
        self.rate = rate
        self.heard_s = self.partial_at = self.beat_at = 0.0
        self._turn, self._onset, self._voiced_until = [], None, 0.0
        self._lead, self._paused_on = np.zeros(0, np.float32), None
        self._outbox = asyncio.Queue()
        self.spawn(self._deliver())

    async def take(self, pcm):
        audio = from_pcm(pcm)
        start, self.heard_s = self.heard_s, self.heard_s + len(audio) / self.rate
        step = self.rate // 100
        levels = np.sqrt(np.mean(np.resize(audio, (-(-len(audio) // step), step)) ** 2, axis=1))
        if len(loud := np.flatnonzero(levels > self.server.loudness)):
            if self._onset is None:
                self._onset = self.partial_at = start + loud[0] / 100
                self._turn = [self._lead]
            self._voiced_until, self._paused_on = min(start + (loud[-1] + 1) / 100, self.heard_s), None
        self._lead = audio
        if self._onset is not None:
            self._turn.append(audio)
            await self._progress()
        if self.heard_s - self.beat_at >= self.beat_s:
            self.beat_at = self.heard_s
            self.beat()

    @property
    def in_turn(self):
        return self._onset is not None

    async def _progress(self):
        silence_s = self.heard_s - self._voiced_until
        if self.server.finals and silence_s >= self.pause_s("."):
            if self._paused_on is None:
                self._paused_on = self.clock(), await self._words()
            if silence_s >= self.pause_s("".join(word.text for word in self._paused_on[1])):
                return await self.finish(forced=False)
        if self.server.partials and self.heard_s - self.partial_at >= self.partial_every_s:
            self.partial_at, asked = self.heard_s, self.clock()
            if words := await self._words():
                self.post(*self.report(words, False, False), since=asked)
        return None

    async def finish(self, *, forced):
        if not self.server.finals:
            return
        asked = self.clock()
        words = self._paused_on[1] if self._paused_on else await self._words() if self.in_turn else []
        self._turn, self._onset, self._paused_on = [], None, None
        self._lead = self._lead[:0]
        self.post(*self.report(words, True, forced), since=asked)

    async def _words(self):
        audio = np.concatenate(self._turn)
        text = await self.server.recogniser(
            audio if self.rate == RATE else soxr.resample(audio, self.rate, RATE)
        )
        edges = np.linspace(self._onset, self._voiced_until, len(text.split()) + 1).tolist()
        return [Word(*word) for word in zip(text.split(), edges, edges[1:], strict=False)]

    def post(self, *messages, since=None):
        for message in messages:
            self._outbox.put_nowait(((since or self.clock()) + self.server.delay_s, message))

    async def delivered(self):
        await self._outbox.join()

    async def _deliver(self):
        while True:
            due, message = await self._outbox.get()
            await asyncio.sleep(due - self.clock())
            await self.send(message)
            self._outbox.task_done()

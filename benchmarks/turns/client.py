"""The caller's end of a call: a microphone and a loudspeaker that keep real time."""

import asyncio
import json
import sys
from collections import deque
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count

import aiohttp
import numpy as np

from benchmarks.turns.peers.serving import OUT_RATE
from sayback.audio import RATE, from_pcm, to_pcm
from sayback.errors import SaybackError

PACKET = RATE // 50
AUDIBLE = 0.01
HISS = to_pcm(np.random.default_rng(0).normal(0, 2e-4, 50 * PACKET).astype(np.float32))
PATIENCE_S, GREETING_S, DIALS = 8.0, 30.0, 3


def now():
    return asyncio.get_running_loop().time()


@dataclass(frozen=True)
class Span:
    start: float
    end: float


class Client:
    def __init__(self, socket):
        self.events = []
        self.clears = []
        self._socket = socket
        self._sounds = []
        """When the agent could be heard, or will be."""
        self._free_at = 0.0
        self._marks = deque()
        self._speech = bytearray()
        self._began, self._sent = now(), 0

    def begin(self, said):
        """Start to speak, and tell when the speech itself will have begun and ended."""
        at = self._began + (self._sent + len(self._speech) // 2) / RATE
        self._speech += to_pcm(said.audio)
        return Span(at + said.start_s, at + said.end_s)

    async def type(self, text):
        await self._socket.send_json({"type": "text", "text": text})

    def first_sound(self, since):
        return next((max(sound.start, since) for sound in self._sounds if sound.end > since), None)

    def ends(self, since):
        """The agent's lines that have been finished or given up."""
        return [event for at, event in self.events if at > since and event["type"] == "agent"]

    async def until(self, condition, patience_s=PATIENCE_S):
        """False if the agent is silent for that long instead."""
        began = now()
        while not condition():
            if self._socket.closed or now() > max(began, self._free_at) + patience_s:
                return False
            await asyncio.sleep(0.04)
        return True

    async def greeted(self):
        return await self.until(lambda: self._sounds, GREETING_S)

    async def listen(self, since):
        """Wait until the agent has said something, and finished."""
        await asyncio.sleep(since - now())
        return await self.until(lambda: self._finished(since) and now() > self._free_at + 0.2)

    def _finished(self, since):
        states = [event["state"] for _, event in self.events if event["type"] == "state"]
        whole = any(not line["interrupted"] for line in self.ends(since))
        return whole and states[-1:] in ([], ["listening"])

    async def microphone(self):
        for packet in count(1):
            await asyncio.sleep(self._began + packet * PACKET / RATE - now())
            pcm, quiet = bytes(self._speech[: 2 * PACKET]), packet % 50 * 2 * PACKET
            del self._speech[: 2 * PACKET]
            self._sent += PACKET
            if self._socket.closed:
                return
            await self._socket.send_bytes(pcm + HISS[quiet + len(pcm) : quiet + 2 * PACKET])
            while self._marks and self._marks[0][0] <= now():
                await self._socket.send_json({"type": "played", "mark": self._marks.popleft()[1]})

    async def loudspeaker(self):
        async for message in self._socket:
            if message.type is aiohttp.WSMsgType.BINARY:
                self._play(int.from_bytes(message.data[:4], "little"), from_pcm(message.data[4:]))
            elif (event := json.loads(message.data))["type"] == "clear":
                self._clear(now())
            else:
                self.events.append((now(), event))

    def _play(self, mark, audio):
        start = max(now(), self._free_at)
        self._free_at = start + len(audio) / OUT_RATE
        if len(loud := np.flatnonzero(np.abs(audio) > AUDIBLE)):
            self._sounds.append(Span(start + loud[0] / OUT_RATE, start + loud[-1] / OUT_RATE))
        if mark:
            self._marks.append((self._free_at, mark))

    def _clear(self, at):
        self.clears.append(at)
        self._marks.clear()
        self._free_at = min(self._free_at, at)
        self._sounds = [Span(each.start, min(each.end, at)) for each in self._sounds if each.start < at]


@asynccontextmanager
async def _connect(url):
    async with aiohttp.ClientSession() as http, http.ws_connect(url) as socket:
        yield socket


@asynccontextmanager
async def _dial(address):
    async with _connect(address) if isinstance(address, str) else address() as socket:
        client = Client(socket)
        tasks = [asyncio.create_task(work) for work in (client.microphone(), client.loudspeaker())]
        try:
            yield client
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def call(address):
    """A call whose greeting has been heard, to a URL or to a function that opens a socket."""
    for _ in range(DIALS):
        async with _dial(address) as client:
            if await client.greeted():
                await client.listen(0)
                yield client
                return
        print(f"No greeting came from {address}.", file=sys.stderr)
    raise SaybackError(f"{address} does not answer. The machine may be too busy for this benchmark.")

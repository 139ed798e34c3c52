"""Sayback behind the same client, on a virtual clock, for trials that need many calls and no peer."""

import asyncio
from contextlib import asynccontextmanager
from functools import partial
from time import process_time

from aiohttp import WSMessage, WSMsgType

from sayback.audio import from_pcm
from sayback.call import Call, Runtime, load_agent
from sayback.line.scorers import open_scorer
from sayback.settings import CallSettings
from sayback.simulate.voices import Hum
from sayback.speech.interfaces import Stack
from sayback.speech.local import local_recogniser, local_vad
from sayback.speech.local.recogniser import LocalListener
from sayback.store import Store
from sayback.store.settings import StoreSettings
from sayback.transports.browser import BrowserTransport


class Listener(LocalListener):
    """The real recogniser. Its answer comes as late as it would with a core to itself."""

    async def hear(self, turn):
        began = process_time()
        heard = await super().hear(turn)
        await asyncio.sleep(process_time() - began)
        return heard


class Socket:
    def __init__(self, call, line):
        self.closed = False
        self.received = asyncio.Queue()
        self._call, self._line = call, line

    async def send_bytes(self, pcm):
        audio = from_pcm(pcm)
        self._call.hear(self._line.process(audio) if self._line else audio)

    async def send_json(self, message):
        if message["type"] == "text":
            self._call.type(message["text"])

    def __aiter__(self):
        return self

    async def __anext__(self):
        data = await self.received.get()
        return WSMessage(WSMsgType.BINARY if isinstance(data, bytes) else WSMsgType.TEXT, data, None)


@asynccontextmanager
async def switchboard(agent="roadside"):
    """Gives a function from a `LineSimulator`, or None, to an address that the client can call."""
    store = await Store.open("sqlite://", StoreSettings.model_construct())
    stack = Stack(local_vad().detector, lambda _: Listener(local_recogniser()), Hum())
    settings = CallSettings.model_construct(idle_s=120)
    runtime = Runtime(load_agent(agent), settings, store, stack=stack, scorer=open_scorer("builtin"))
    try:
        yield lambda line=None: partial(_connect, runtime, line)
    finally:
        await store.aclose()


@asynccontextmanager
async def _connect(runtime, line):
    transport = BrowserTransport()
    transport.marks = False
    call = Call(runtime, transport, sample=True)
    socket = Socket(call, line)
    work = asyncio.gather(call.run(), transport.pour(socket.received.put))
    try:
        yield socket
    finally:
        call.hung_up()
        await work

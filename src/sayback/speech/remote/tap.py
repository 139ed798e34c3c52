"""Where a plugin falls short of its vendor's protocol, a tap on its sockets makes up the difference."""

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast
from weakref import WeakSet

import aiohttp
from yarl import URL

Json = dict[str, Any]

QUICK_CLOSE = aiohttp.ClientWSTimeout(ws_close=0.3)
"""A dead connection never acknowledges its close, and its replacement is waiting."""


class Tap:
    """A plugin takes it as its `http_session`.

    `mend` sees each message before the plugin does. It may raise, or return another message in its place.
    `farewell` is the last message on each socket.
    """

    def __init__(
        self,
        http: aiohttp.ClientSession,
        mend: Callable[[Json], Json | None],
        query: Mapping[str, str] = {},
        farewell: Json | None = None,
    ) -> None:
        self._http, self._mend, self._query = http, mend, query
        self.farewell = farewell
        self._sockets: WeakSet[_Socket] = WeakSet()
        self._clock = asyncio.get_running_loop().time
        self._heard_at = self._clock()
        self._sent = 0
        self._progress = asyncio.Event()

    @property
    def session(self) -> aiohttp.ClientSession:
        return cast(aiohttp.ClientSession, self)

    @property
    def closed(self) -> bool:
        return self._http.closed

    @property
    def quiet_s(self) -> float:
        return self._clock() - self._heard_at

    async def ws_connect(self, url: str, **options: Any) -> _Socket:
        address = URL(url).update_query(self._query)
        socket = _Socket(await self._http.ws_connect(address, timeout=QUICK_CLOSE, **options), self)
        self._sockets.add(socket)
        self.count(0)
        return socket

    async def sent(self, size: int) -> None:
        """Wait until the plugin has connected, and has sent that many bytes of audio."""
        while self._sent < size or not self._sockets:
            self._progress.clear()
            await self._progress.wait()

    async def send(self, message: Json) -> None:
        """Write to every open socket. The plugin will notice for itself if one has dropped."""
        for socket in list(self._sockets):
            with suppress(ConnectionError, aiohttp.ClientError):
                await socket.send_json(message)

    def count(self, size: int) -> None:
        self._sent += size
        self._progress.set()

    def read(self, message: aiohttp.WSMessage) -> aiohttp.WSMessage:
        if message.type is aiohttp.WSMsgType.TEXT:
            self._heard_at = self._clock()
            if mended := self._mend(json.loads(message.data)):
                return aiohttp.WSMessage(message.type, json.dumps(mended), message.extra)
        return message


class _Socket:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse, tap: Tap) -> None:
        self._socket, self._tap = socket, tap

    def __getattr__(self, name: str) -> Any:
        return getattr(self._socket, name)

    async def receive(self, **options: Any) -> aiohttp.WSMessage:
        return self._tap.read(await self._socket.receive(**options))

    async def send_bytes(self, data: bytes) -> None:
        await self._socket.send_bytes(data)
        self._tap.count(len(data))

    async def close(self) -> None:
        if self._tap.farewell:
            with suppress(ConnectionError, aiohttp.ClientError, TimeoutError):
                await asyncio.wait_for(self._socket.send_json(self._tap.farewell), QUICK_CLOSE.ws_close)
        await self._socket.close()

"""Real servers on loopback, in this process or their own, and a browser's side of a call."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace

import aiohttp
from sqlalchemy import select

from sayback.call import load_agent, open_runtime
from sayback.settings import CallSettings
from sayback.store import schema
from sayback.web.app import create_app
from sayback.web.listening import address_of, listen
from sayback.web.server import Server
from sayback.web.settings import ServerSettings
from tests.server import hum
from tests.server.twilio_line import AUTH_TOKEN, PUBLIC_URL
from tests.store.support import until

DESK = str(Path(__file__).with_name("desk.py"))
TOKEN = "a-long-token-for-the-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PHONE_LINE = {"token": TOKEN, "public_url": PUBLIC_URL, "twilio_auth_token": AUTH_TOKEN}


def client():
    return aiohttp.ClientSession(
        cookie_jar=aiohttp.CookieJar(unsafe=True), connector=aiohttp.TCPConnector(limit=0)
    )


@asynccontextmanager
async def serving(agent=DESK, *, real_voice=False, **settings):
    """`settings` are those of the server and of its calls."""
    async with AsyncExitStack() as held:
        with nullcontext() if real_voice else hum.humming():
            runtime = await held.enter_async_context(
                open_runtime(load_agent(agent), CallSettings.load(**settings))
            )
        app = create_app(runtime, ServerSettings.load(**settings))
        server = Server(app)
        with listen("127.0.0.1", 0) as listener:
            url, running = address_of(listener), asyncio.create_task(server.serve([listener]))
            try:
                async with client() as http:
                    admission = app.state.services.admission
                    yield SimpleNamespace(url=url, http=http, store=runtime.store, admission=admission)
            finally:
                server.should_exit = True
                await running


@asynccontextmanager
async def server_process(*arguments, **environment):
    def printed():
        assert process.is_alive(), Path("server.log").read_text()
        return output.read_text()

    async def exit_code():
        await until(lambda: not process.is_alive(), 60)
        return process.exitcode

    (output := Path("server.out")).write_text("")
    process = hum.start_server(arguments, environment)
    try:
        url = (await until(printed, 120)).split()[-1]
        async with client() as http:
            yield SimpleNamespace(url=url, http=http, process=process, exit_code=exit_code)
    finally:
        process.kill()
        process.join()


async def events_of(site, call_id, kind=None):
    query = (
        select(schema.events.c.data).where(schema.events.c.call_id == call_id).order_by(schema.events.c.seq)
    )
    stored = await site.store.read(lambda connection: connection.scalars(query).all())
    return [event for event in stored if kind in (None, event["type"])]


async def event_in(site, call_id, kind, seconds=60, **wanted):
    async def find():
        return next(
            (event for event in await events_of(site, call_id, kind) if wanted.items() <= event.items()), None
        )

    return await until(find, seconds)


class Page:
    """Types its turns, and reports each piece of audio as played when it comes."""

    def __init__(self, socket):
        self.socket = socket

    async def wait_for(self, *kinds, **wanted):
        """The next such event, or None once the socket has closed."""
        async for frame in self.socket:
            if frame.type is aiohttp.WSMsgType.BINARY:
                await self._send(type="played", mark=int.from_bytes(frame.data[:4], "little"))
            elif frame.type is aiohttp.WSMsgType.TEXT:
                event = json.loads(frame.data)
                if event["type"] in kinds and wanted.items() <= event.items():
                    return event
        return None

    async def answer(self, text):
        await self.wait_for("state", state="listening")
        await self.type(text)

    async def type(self, text):
        await self._send(type="text", text=text)

    async def _send(self, **message):
        with suppress(aiohttp.ClientError):
            await self.socket.send_json(message)


@asynccontextmanager
async def browser_call(site, query="", **options):
    async with site.http.ws_connect(f"{site.url}/call{query}", **options) as socket:
        yield Page(socket)

"""The web application on a loopback port."""

import asyncio
import socket
from contextlib import asynccontextmanager
from types import SimpleNamespace

import aiohttp

from sayback.call import Runtime, load_agent, open_runtime
from sayback.call.actions import background
from sayback.settings import CallSettings
from sayback.store import Store
from sayback.web.app import create_app
from sayback.web.server import Server
from sayback.web.settings import ServerSettings
from tests.console import stories


@asynccontextmanager
async def serving(runtime, port=0, **settings):
    with socket.create_server(("127.0.0.1", port)) as listener:
        port = listener.getsockname()[1]
        server = Server(create_app(runtime, ServerSettings(**settings)))
        running = asyncio.create_task(server.serve(sockets=[listener]))
        try:
            async with aiohttp.ClientSession(url := f"http://127.0.0.1:{port}") as http:

                async def get(path):
                    return await (await http.get(path, raise_for_status=True)).json()

                yield SimpleNamespace(url=url, port=port, http=http, get=get, runtime=runtime)
        finally:
            server.should_exit = True
            await running


@asynccontextmanager
async def calls_site(agent="roadside", *, speech, **settings):
    """A site that takes calls: through the local models, or without `speech` in text alone."""
    opening = open_runtime(load_agent(agent), speech=speech)
    async with opening as runtime, serving(runtime, **settings) as site:
        yield site


@asynccontextmanager
async def records_site(database_url, store_settings=None, **settings):
    """A site for the agent of `stories`."""
    store = await Store.open(database_url, store_settings)
    runtime = Runtime(stories.AGENT, CallSettings(), store)
    try:
        async with background(store, stories.AGENT), serving(runtime, **settings) as site:
            yield site
    finally:
        await store.aclose()

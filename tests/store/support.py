"""A small agent, a webhook receiver and a call's actions, for tests of the store and the server."""

import asyncio
import os
import uuid
from contextlib import asynccontextmanager, contextmanager
from enum import StrEnum
from types import SimpleNamespace

import pytest
from aiohttp import web
from sqlalchemy import create_engine, make_url, select
from standardwebhooks import Webhook

from sayback import Agent, current_call, tool
from sayback.call.actions import Actions
from sayback.context import Caller, CallInfo
from sayback.fields.base import Field
from sayback.store.settings import StoreSettings

SECRET = "whsec_dGhlIHNpZ25pbmcga2V5IG9mIHRoZSB0ZXN0cw=="
NUMBER = "+12025550123"


class Plate(Field): ...


class Phone(Field): ...


class Service(StrEnum):
    TOW = "tow"


JOB = {"plate": Plate("4TRX882"), "callback": Phone(NUMBER), "service": Service.TOW}


def towing(*, handlers=True, timeout_s=5.0):
    """An agent whose tool notes each run in `ran`, and first awaits `before` if that is set."""
    truck = SimpleNamespace(ran=[], before=None)

    async def note(kind, **arguments):
        if truck.before:
            await truck.before()
        truck.ran.append((kind, current_call().idempotency_key, arguments))
        return kind

    @tool(confirm=True, timeout_s=timeout_s)
    async def dispatch(plate: Plate | None, callback: Phone, service: Service):
        return await note("sent", plate=plate, callback=callback, service=service)

    async def amend(**arguments):
        return await note("amended", **arguments)

    async def cancel():
        return await note("cancelled")

    if handlers:
        dispatch.amend(amend)
        dispatch.cancel(cancel)
    truck.tool, truck.agent = dispatch, Agent(name="towing", greeting="Hello.", goal=dispatch)
    return truck


def ring(store, number=None, *, sample=False):
    call_id, caller, events = uuid.uuid4().hex, Caller(number), []
    log = store.begin(call_id, agent="towing", transport="test", caller=caller, sample=sample)
    actions = Actions(store, CallInfo(call_id, caller, store.memories(None), sample), events.append)
    return SimpleNamespace(id=call_id, log=log, actions=actions, events=events)


async def rows(store, table):
    query = select(table).order_by(*table.primary_key)
    return await store.read(lambda connection: connection.execute(query).all())


async def until(check, seconds=30):
    async with asyncio.timeout(seconds):
        while True:
            result = check()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(0.02)


@asynccontextmanager
async def receiver():
    """A webhook on loopback that verifies each signature. `answer` gives the status of each attempt."""
    hook = SimpleNamespace(taken=[], tried=[], answer=lambda: 200)

    async def receive(request):
        body = Webhook(SECRET).verify(await request.read(), dict(request.headers))
        message = SimpleNamespace(id=request.headers["webhook-id"], type=body["type"], **body["data"])
        hook.tried.append(message)
        status = hook.answer()
        if status == 200:
            hook.taken.append(message)
        return web.Response(status=status)

    app = web.Application()
    app.router.add_post("/hook", receive)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    hook.url = f"http://127.0.0.1:{runner.addresses[0][1]}/hook"
    hook.settings = StoreSettings(webhook_url=hook.url, webhook_secret=SECRET)
    try:
        yield hook
    finally:
        await runner.cleanup()


@contextmanager
def database(kind, folder):
    """The URL of an empty database: a file, or a schema of its own on the PostgreSQL server."""
    if kind == "sqlite":
        yield f"sqlite:///{folder / 'store.db'}"
        return
    if not (server := os.environ.get("SAYBACK_TEST_POSTGRES")):
        pytest.skip("set SAYBACK_TEST_POSTGRES to the URL of a PostgreSQL database")
    url, name = make_url(server), f"test_{uuid.uuid4().hex}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {name}")
        try:
            yield url.update_query_dict({"options": f"-csearch_path={name}"}).render_as_string(False)
        finally:
            connection.exec_driver_sql(f"DROP SCHEMA {name} CASCADE")
    engine.dispose()

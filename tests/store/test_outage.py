import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager, suppress

import psutil
import pytest
from sqlalchemy import event, make_url

from sayback import events
from sayback.call import Runtime, load_agent
from sayback.call.actions import Status
from sayback.settings import CallSettings
from sayback.store import Store, schema
from sayback.transports.text import chat
from tests.server.support import DESK
from tests.store.support import JOB, Plate, database, ring, rows, until


@asynccontextmanager
async def full_disk(url):
    """SQLite answers a page limit just as it answers a full disk."""
    store, full = await Store.open(url), []

    @event.listens_for(store.database.engine, "checkout")
    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count={1 if full else 1_000_000}")

    yield store, lambda down: full.append(1) if down else full.clear()
    await store.aclose()


@asynccontextmanager
async def cut_cable(url):
    """PostgreSQL through a relay, which drops every connection while it is down."""
    real, writers, broken = make_url(url), [], []

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        if broken:
            writer.close()
            return
        writers.append(writer)
        their_reader, their_writer = await asyncio.open_connection(real.host, real.port or 5432)
        await asyncio.gather(copy(reader, their_writer), copy(their_reader, writer))

    def switch(down):
        broken[:] = [1] * down
        while writers:
            writers.pop().close()

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        relayed = real.set(host="127.0.0.1", port=server.sockets[0].getsockname()[1])
        store = await Store.open(relayed.render_as_string(False))
        yield store, switch
        await store.aclose()


@pytest.fixture(params=[("sqlite", full_disk), ("postgresql", cut_cable)], ids=["disk full", "database down"])
async def fragile(request, tmp_path):
    kind, breakable = request.param
    with database(kind, tmp_path) as url:
        async with breakable(url) as store_and_switch:
            yield store_and_switch


async def test_an_action_that_cannot_be_stored_is_not_run_or_called_recorded(fragile, truck, caplog):
    store, switch = fragile
    call, bulky = ring(store), JOB | {"plate": Plate("4TRX882" * 2000)}
    assert await call.log.flush()
    switch(down=True)
    assert (await call.actions.run(truck.tool, bulky)).status is Status.NOT_STORED
    assert truck.ran == call.events == []
    assert "cannot be used" in caplog.text and "4TRX882" not in caplog.text
    switch(down=False)
    assert (await call.actions.run(truck.tool, bulky)).status is Status.RECORDED
    assert len(await rows(store, schema.actions)) == len(truck.ran) == 1


async def test_a_call_that_ends_in_an_outage_is_stored_after_it(fragile):
    store, switch = fragile
    log, words = ring(store).log, os.urandom(20_000).hex()
    switch(down=True)
    log.add(events.CallerSaid(text=words))
    assert not await log.flush()
    await log.close()
    switch(down=False)
    await until(lambda: not store.logs)
    assert [event.data["text"] for event in await rows(store, schema.events)] == [words]


async def test_with_the_database_down_the_agent_never_says_that_it_is_recorded(tmp_path):
    async def turns():
        yield "202 555 0123"
        switch(down=True)
        yield "yes"

    happened = []
    with database("postgresql", tmp_path) as url:
        async with cut_cable(url) as (store, switch):
            await chat(Runtime(load_agent(DESK), CallSettings(), store), turns(), happened.append)
            switch(down=False)
    assert_nothing_claimed([event.to_json() for event in happened], tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_when_no_file_can_grow_the_agent_never_says_that_it_is_recorded(tmp_path):
    command = [sys.executable, "-m", "sayback", "chat", DESK, "--json"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, text=True) as process:
        process.stdout.readline()
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (0, 0))
        process.stdin.write("202 555 0123\nyes\n")
        process.stdin.close()
        happened = [json.loads(line) for line in process.stdout]
        assert "Traceback" not in process.stderr.read()
    assert_nothing_claimed(happened, tmp_path)


def assert_nothing_claimed(happened, folder):
    said = " ".join(event["text"] for event in happened if event["type"] == "agent")
    assert "couldn't record" in said and not re.search("recorded|reference|flagged", said, re.IGNORECASE)
    assert not (folder / "runs.txt").exists()

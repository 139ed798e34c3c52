"""Stopping, crashing and running for long. SAYBACK_TEST_KILLS and SAYBACK_TEST_CALLS make the runs longer."""

import asyncio
import gc
import itertools
import json
import os
import random
from collections import defaultdict
from contextlib import suppress

import aiohttp
import psutil
import pytest

from sayback.call import Call
from sayback.call.admission import BUSY
from sayback.store import Store, schema
from tests.server.support import (
    BEARER,
    DESK,
    PHONE_LINE,
    browser_call,
    client,
    event_in,
    server_process,
    serving,
)
from tests.server.twilio_line import TwilioLine
from tests.store.support import SECRET, database, receiver, rows, until

KILLS = int(os.environ.get("SAYBACK_TEST_KILLS", "2"))
CALLS = int(os.environ.get("SAYBACK_TEST_CALLS", "15"))


async def confirm(page, number):
    await page.answer(number)
    await page.answer("yes")


async def test_after_sigterm_new_calls_are_refused_and_live_ones_finish_though_a_tool_blocks(tmp_path):
    async def call(number):
        async with browser_call(site) as page:
            await page.wait_for("start")
            await everyone.wait()
            await confirm(page, number)
            await page.wait_for("tool")
            await page.answer("goodbye")
            return (await page.wait_for("end"))["reason"]

    async def draining():
        async with site.http.get(f"{site.url}/healthz") as reply:
            return reply.status == 503

    everyone, hold = asyncio.Barrier(31), tmp_path / "hold+12025550123"
    hold.touch()
    async with server_process(DESK, SAYBACK_MAX_CALLS="40") as site:
        blocked, *others = (asyncio.create_task(call(f"202 555 01{n}")) for n in range(23, 53))
        await everyone.wait()
        site.process.terminate()
        await until(draining)
        async with browser_call(site) as page:
            assert (await page.wait_for("start", "error"))["message"] == BUSY
        assert await asyncio.gather(*others) == ["completed"] * 29 and not blocked.done()
        hold.unlink()
        assert await blocked == "completed"
        assert await site.exit_code() == 0
    log = (tmp_path / "server.log").read_text()
    lines = [json.loads(line) for line in log.splitlines()]
    assert sum(line["message"] == "Call ended." for line in lines) == 30 and "555 01" not in log


async def test_a_second_signal_ends_live_calls_with_their_records_saved():
    async with server_process(DESK) as site, browser_call(site) as page:
        await page.answer("202 555 0123")
        await page.wait_for("field", step="heard")
        site.process.terminate()
        await until(lambda: "Waiting" in open("server.log").read())  # noqa: SIM115
        site.process.terminate()
        await page.wait_for()
        assert await site.exit_code() == 0
    store = await Store.open()
    (call,) = await rows(store, schema.calls)
    await store.aclose()
    assert (call.status, call.attention, call.fields["callback"]["value"]) == (
        "ended",
        "dropped",
        "+12025550123",
    )


@pytest.mark.timeout(120 + 20 * KILLS)
@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
async def test_killing_the_server_loses_no_announced_job_and_gives_none_a_second_key(kind, tmp_path):
    chance, numbers, announced = random.Random(1), itertools.count(2025552000), set()

    async def keep_calling(site):
        with suppress(aiohttp.ClientError):
            while True:
                number = next(numbers)
                async with browser_call(site) as page:
                    await confirm(page, str(number))
                    while (said := await page.wait_for("saying")) and "Recorded" not in said["text"]:
                        pass
                    if said:
                        announced.add(f"+1{number}")

    async def settled():
        return all(work.progress != "pending" for work in await rows(store, schema.outbox))

    with database(kind, tmp_path) as url:
        async with receiver() as hook:
            hook.answer = lambda: 500 if chance.random() < 1 / 3 else 200
            settings = {
                "SAYBACK_WEBHOOK_URL": hook.url,
                "SAYBACK_WEBHOOK_SECRET": SECRET,
                "DESK_TIMEOUT_S": "2",
            }
            for _ in range(KILLS):
                async with server_process(DESK, "--db", url, **settings) as site:
                    before = len(announced)
                    callers = asyncio.gather(*(keep_calling(site) for _ in range(3)))
                    await until(lambda before=before: len(announced) > before, 90)
                    await asyncio.sleep(chance.uniform(0, 0.5))
                    site.process.kill()
                    await callers
            async with server_process(DESK, "--db", url, **settings):
                store = await Store.open(url)
                await until(settled, 110)
                jobs = await rows(store, schema.actions)
                await store.aclose()

    runs = [line.split() for line in (tmp_path / "runs.txt").read_text().splitlines()]
    keys = defaultdict(set)
    for number, key in [*runs, *((message.arguments["callback"], message.id) for message in hook.tried)]:
        keys[number].add(key)
    assert keys == {job.arguments["callback"]: {job.id} for job in jobs} and len(keys) == len(jobs)
    assert (
        announced
        <= {message.arguments["callback"] for message in hook.taken}
        == {number for number, _ in runs}
    )
    print(f"{KILLS} kills: {len(announced)} announced, {len(jobs)} jobs, {len(runs)} tool runs,", end=" ")
    print(f"{len(hook.tried)} deliveries tried, {len(hook.taken)} taken")


@pytest.mark.timeout(120 + CALLS)
async def test_memory_tasks_and_sockets_level_off():
    async def by_phone(number):
        async with client() as http, TwilioLine(http, site.url, "anonymous", instant=True).call() as line:
            await event_in(site, line.id, "agent", purpose="greeting")
            await line.press(f"{number}#")
            await event_in(site, line.id, "field", step="read_back")
            await line.press("1#")
            await event_in(site, line.id, "tool")

    async def level_after(calls):
        for done in range(0, calls, 10):
            await asyncio.gather(*(by_phone(next(numbers)) for _ in range(min(10, calls - done))))
            await until(lambda: not site.admission.live)
        await asyncio.sleep(0.2)
        gc.collect()
        me = psutil.Process()
        return len(asyncio.all_tasks()), len(me.net_connections("tcp")), me.memory_info().rss >> 20

    numbers = itertools.count(2025552000)
    async with serving(**PHONE_LINE) as site:
        levels = [await level_after(CALLS // 5) for _ in range(5)]
        assert not any(type(thing) is Call for thing in gc.get_objects())
        async with site.http.get(f"{site.url}/metrics", headers=BEARER) as reply:
            assert f'sayback_calls_started_total{{transport="twilio"}} {CALLS}.0' in await reply.text()
    print("tasks, sockets and MiB after each fifth:", levels)
    tasks, sockets, memory = zip(*levels, strict=True)
    assert tasks[-1] <= tasks[0] and sockets[-1] <= sockets[0] and memory[-1] - memory[2] < 40

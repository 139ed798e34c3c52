"""Workers in processes of their own, sharing a LiveKit server and a database."""

import asyncio
import json
import os
from contextlib import AsyncExitStack

from sayback.store import Store, schema
from tests.rooms.support import calling, worker_process
from tests.server.support import client
from tests.store.support import rows, until


def calls_of(worker):
    lines = [json.loads(line) for line in worker.log.read_text().splitlines()]
    return [line["call"] for line in lines if line["message"] == "Call started."]


async def give_number(caller, n):
    await caller.turn()
    await caller.type(f"202 555 010{n}")
    await caller.turn()


async def confirm(caller):
    await caller.type("yes")
    return (await caller.wait_for("tool"))["reference"]


async def test_two_workers_share_calls_and_stopping_them_loses_no_record(project):
    async with AsyncExitStack() as held:
        enter = held.enter_async_context
        stopped, killed = [await enter(worker_process(project, SAYBACK_MAX_CALLS="2")) for _ in range(2)]
        await asyncio.gather(stopped.ready(), killed.ready())
        http = await enter(client())

        callers = await asyncio.gather(*(enter(calling(project)) for _ in range(4)))
        await asyncio.gather(*(give_number(caller, n) for n, caller in enumerate(callers)))
        first, second = (
            [each for each in callers if each.id in calls_of(worker)] for worker in (stopped, killed)
        )
        assert len(first) == len(second) == 2

        async def has_room():
            return "sayback_live_calls 1.0" in await (await http.get(f"{killed.url}/metrics")).text()

        async def draining():
            return (await http.get(f"{stopped.url}/healthz")).status == 503

        stopped.process.terminate()
        await until(draining)
        references = await asyncio.gather(*map(confirm, [*first, second[0]]))
        await asyncio.gather(first[0].leave(), second[0].leave())
        await until(has_room)

        late = await enter(calling(project))
        await give_number(late, 9)
        assert late.id in calls_of(killed)
        references.append(await confirm(late))
        killed.process.kill()
        await first[1].leave()
        assert await stopped.process.wait() == 0

        store = await Store.open(os.environ["SAYBACK_DB"])
        held.push_async_callback(store.aclose)
        calls = {call.id: call for call in await rows(store, schema.calls)}
        assert sorted(job.reference for job in await rows(store, schema.actions)) == sorted(references)
    assert calls.keys() == {caller.id for caller in (*callers, late)}
    assert [calls[caller.id].status for caller in first] == ["ended"] * 2
    assert calls[second[1].id].fields["callback"]["value"] == second[1].of("field")[-1]["value"]
    logs = stopped.log.read_text() + killed.log.read_text()
    assert "555010" not in logs.replace(" ", "") and project.secret not in logs

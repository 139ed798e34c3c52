import asyncio
import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text, update

from sayback import events
from sayback.call.actions import background
from sayback.errors import SaybackError
from sayback.store import Conflict, Missing, Store, schema
from sayback.store.settings import StoreSettings
from tests.store.support import JOB, NUMBER, ring, rows, until

PLATE = events.FieldChanged(name="plate", value="4TRX882", state="clean")


async def only_call(store):
    (call,) = await rows(store, schema.calls)
    return call


async def age(store, column, seconds):
    await store.write(
        lambda connection: connection.execute(update(schema.calls).values({column: column - seconds}))
    )


async def test_the_migrations_make_the_tables_that_the_code_uses(store):
    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), schema.metadata)

    assert await store.read(differences) == []


def test_several_processes_can_start_on_an_empty_database_at_once(url):
    command = [sys.executable, "-m", "sayback", "delete", "--older-than", "1", "--db", url]
    started = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [process.communicate()[0] for process in started] == ["Calls deleted: 0.\n"] * 3


async def test_a_database_from_a_newer_version_is_refused(store, url):
    await store.write(
        lambda connection: connection.execute(text("UPDATE alembic_version SET version_num='9'"))
    )
    with pytest.raises(SaybackError, match="newer Sayback"):
        await Store.open(url)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("calls.db", "not understood"),
        ("mysql://me:secret@localhost/calls", "not understood"),
        ("sqlite:///notes.txt", "not a database"),
        ("sqlite:///notes.txt/calls.db", "cannot be made"),
    ],
)
async def test_a_wrong_database_url_gets_its_cause(tmp_path, given, message):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with pytest.raises(SaybackError, match=message) as error:
        await Store.open(given)
    assert "secret" not in str(error.value)


async def test_a_live_call_is_written_without_being_asked(store):
    ring(store, NUMBER).log.add(PLATE)
    await until(lambda: rows(store, schema.events))
    call = await only_call(store)
    assert (call.status, call.fields["plate"]["value"]) == ("live", "4TRX882")
    assert {"4TRX882", "12025550123"} <= set(call.search.split())


async def test_events_keep_their_order_whatever_they_hold(store):
    log, odd = ring(store).log, "'; DROP TABLE calls; \x00 \ud800 🚗"
    log.add(events.FieldChanged(name="location", value=odd * 500, state="clean"))
    log.add(events.LineScored(risk=float("nan"), band="unknown", causes={}))
    log.add(events.ToolRan(name="look", arguments={}, result={"when": object(), "raw": b"\xff"}))
    for number in range(300):
        log.add(events.CallerSaid(text=f"{odd}{number}"))
        if number % 100 == 0:
            assert await log.flush()
    await log.close(b"sound")
    stored = [event.data for event in await rows(store, schema.events)]
    assert [event["text"] for event in stored[3:]] == [f"{odd}{number}" for number in range(300)]
    assert stored[1]["risk"] is None
    assert (await rows(store, schema.recordings))[0].flac == b"sound"
    assert (await only_call(store)).recorded and not store.logs


@pytest.mark.parametrize(
    ("happened", "attention"),
    [
        ([events.Ended(reason="hung_up")], None),
        ([PLATE, events.Ended(reason="hung_up")], "dropped"),
        ([PLATE, events.Ended(reason="cancelled")], None),
        (
            [
                PLATE,
                events.ToolRan(name="go", arguments={}, result=1, reference="1"),
                events.Ended(reason="idle"),
            ],
            None,
        ),
        ([events.HandedOff(reason="danger", urgent=True), events.HandedOff(reason="requested")], "danger"),
        ([], "dropped"),
    ],
)
async def test_a_call_asks_for_a_person_when_it_leaves_something_undone(store, happened, attention):
    log = ring(store).log
    for event in happened:
        log.add(event)
    await log.close()
    assert (await only_call(store)).attention == attention


async def test_a_call_that_was_seen_to_stays_so_until_it_asks_again(store):
    call = ring(store)
    call.log.add(events.HandedOff(reason="requested"))
    await call.log.flush()
    await store.resolve(call.id)
    call.log.add(PLATE)
    await call.log.flush()
    assert (await only_call(store)).attention is None
    call.log.add(events.HandedOff(reason="danger", urgent=True))
    await call.log.flush()
    assert (await only_call(store)).attention == "danger"


async def test_a_call_whose_heartbeat_stops_is_dropped_with_what_it_had(store, truck):
    log = ring(store).log
    log.add(PLATE)
    await log.flush()
    await age(store, schema.calls.c.updated_at, 60)

    async def dropped():
        return (await only_call(store)).status == "dropped"

    async with background(store, truck.agent):
        await until(dropped)
    call = await only_call(store)
    assert (call.attention, call.fields["plate"]["value"]) == ("dropped", "4TRX882")
    await log.flush()
    call = await only_call(store)
    assert (call.status, call.attention, call.end_reason) == ("live", None, None)


async def test_memories_belong_to_one_caller(store):
    for identity in ("jo", None):
        notes = store.memories(identity)
        for note in ("blue car", "gate code 12", "blue car", "a dog"):
            await notes.add(note)
        await notes.remove("a dog")
        assert await notes.all() == ["gate code 12", "blue car"]
    assert len(await store.memories("jo").all()) == 2
    assert await store.memories("sam").all() == await store.memories(None).all() == []


async def test_deleting_a_call_leaves_nothing_of_it(store, truck, tmp_path):
    call = ring(store, NUMBER)
    call.log.add(PLATE)
    await call.actions.run(truck.tool, JOB)
    with pytest.raises(Conflict, match="still going on"):
        await store.delete(call.id)
    await call.log.close(b"sound")
    await store.delete(call.id)
    assert not any(await asyncio.gather(*(rows(store, table) for table in schema.metadata.tables.values())))
    assert not any(b"4TRX882" in file.read_bytes() for file in tmp_path.glob("store.db*"))
    with pytest.raises(Missing):
        await store.delete(call.id)


async def test_old_calls_are_deleted_unless_a_delivery_is_owed(url, hook, truck):
    store = await Store.open(url, StoreSettings(**dict(hook.settings) | {"keep_days": 1}))
    hook.answer = lambda: 500
    owed, old = ring(store), ring(store)
    await owed.actions.run(truck.tool, JOB)
    await asyncio.gather(owed.log.close(), old.log.close())
    await age(store, schema.calls.c.started_at, 2 * 86_400)
    recent = ring(store)
    await recent.log.close()

    async def swept():
        return {call.id for call in await rows(store, schema.calls)} == {owed.id, recent.id}

    async with background(store, truck.agent):
        await until(swept)
    await store.aclose()

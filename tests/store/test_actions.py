import asyncio

import pytest

from sayback.call.actions import Status, background
from sayback.simulate.clock import run_virtual
from sayback.store import Conflict, Missing, Store, schema
from tests.store.support import JOB, NUMBER, Phone, Plate, Service, ring, rows, towing, until

OTHER_CAR = JOB | {"plate": Plate("7ABC123")}


async def test_an_action_is_stored_before_its_tool_runs(store, truck):
    seen = []

    async def look():
        seen.extend(await rows(store, schema.actions))

    truck.before, call = look, ring(store)
    outcome = await call.actions.run(truck.tool, JOB)
    (job,) = seen
    assert (outcome.status, outcome.reference, outcome.result) == (Status.RECORDED, job.reference, "sent")
    assert job.arguments == {"plate": "4TRX882", "callback": NUMBER, "service": "tow"}
    assert job.reference.isdigit() and len(job.reference) == 6
    assert truck.ran == [("sent", job.id, JOB)]
    assert [(event.type, event.arguments) for event in call.events] == [("tool", job.arguments)]


def test_actions_run_on_the_virtual_clock(truck):
    async def main():
        store = await Store.open("sqlite://")
        async with background(store, truck.agent):
            outcome = await ring(store).actions.run(truck.tool, JOB)
            await asyncio.sleep(60)
        await store.aclose()
        return outcome.status

    assert run_virtual(main()) is Status.RECORDED
    assert len(truck.ran) == 1


async def test_a_hang_up_does_not_stop_a_running_action(store, truck):
    began, go = asyncio.Event(), asyncio.Event()

    async def slowly():
        began.set()
        await go.wait()

    truck.before, call = slowly, ring(store)
    task = asyncio.create_task(call.actions.run(truck.tool, JOB))
    await began.wait()
    task.cancel()
    go.set()
    await call.actions.aclose()
    assert len(truck.ran) == len(call.events) == 1


async def test_a_failed_tool_asks_for_a_person_and_can_be_run_again_with_its_key(store, truck):
    async def fail():
        raise ValueError("key sk-123 refused")

    truck.before, call = fail, ring(store)
    assert (await call.actions.run(truck.tool, JOB)).status is Status.FAILED
    assert "sk-123" not in call.events[0].error
    (job,) = await rows(store, schema.actions)
    assert job.attention == "failure"
    truck.before = None
    await store.resend(job.id)
    async with background(store, truck.agent):
        await until(lambda: truck.ran)
    assert truck.ran == [("sent", job.id, JOB)]
    assert [type(value) for value in truck.ran[0][2].values()] == [Plate, Phone, Service]


async def test_amendments_and_cancellations_keep_the_key_and_are_delivered_in_order(delivering, hook, truck):
    call = ring(delivering)
    await call.actions.run(truck.tool, JOB)
    await call.actions.amend(truck.tool, OTHER_CAR)
    await call.actions.cancel(truck.tool)
    async with background(delivering, truck.agent):
        await until(lambda: len(hook.taken) == 3)
    assert [message.type for message in hook.taken] == [
        "action.created",
        "action.amended",
        "action.cancelled",
    ]
    assert len({message.id for message in hook.taken}) == 3
    assert {message.idempotency_key for message in hook.taken} == {key for _, key, _ in truck.ran}
    assert hook.taken[1].changed == call.events[1].changes == {"plate": "7ABC123"}
    assert [event.type for event in call.events] == ["tool", "amend", "cancel"]


async def test_without_a_handler_a_late_change_goes_to_a_person(store):
    truck, call = towing(handlers=False), ring(store)
    await call.actions.run(truck.tool, JOB)
    assert (await call.actions.amend(truck.tool, OTHER_CAR)).status is Status.PERSON
    assert (await call.actions.cancel(truck.tool)).status is Status.PERSON
    (job,) = await rows(store, schema.actions)
    assert (job.arguments["plate"], job.status, job.attention) == ("4TRX882", "open", "late_change")
    assert (await rows(store, schema.changes))[1].changed == {"plate": "7ABC123"}


async def test_a_sample_reaches_no_tool_or_webhook_and_holds_up_nobody(delivering, hook, truck):
    call = ring(delivering, NUMBER, sample=True)
    assert (await call.actions.run(truck.tool, JOB)).status is Status.RECORDED
    await call.actions.amend(truck.tool, OTHER_CAR)
    (job,) = await rows(delivering, schema.actions)
    await delivering.edit(job.id, job.version, {"plate": "4TRX882"})
    with pytest.raises(Conflict):
        await delivering.resend(job.id)
    assert {work.lane for work in await rows(delivering, schema.outbox)} == {"tool"}
    assert truck.ran == hook.tried == []
    assert (await ring(delivering, NUMBER).actions.run(truck.tool, JOB)).status is not Status.DUPLICATE


async def test_a_demo_can_be_tried_twice(store, truck):
    outcomes = [await ring(store).actions.run(truck.tool, JOB) for _ in range(2)]
    assert [outcome.status for outcome in outcomes] == [Status.RECORDED] * 2


@pytest.mark.parametrize(
    ("number", "arguments", "duplicate"),
    [
        ("+13035550100", JOB | {"callback": Phone("+13035550100")}, True),
        ("+13035550100", JOB | {"plate": None}, True),
        (NUMBER, JOB | {"plate": None, "callback": Phone("+13035550100")}, True),
        (NUMBER, OTHER_CAR, False),
        ("+13035550100", JOB | {"plate": None, "callback": Phone("+13035550100")}, False),
    ],
)
async def test_a_likely_duplicate_is_held_and_hears_nothing_of_the_first(
    store, truck, number, arguments, duplicate
):
    await ring(store, NUMBER).actions.run(truck.tool, JOB)
    outcome = await ring(store, number).actions.run(truck.tool, arguments)
    assert (outcome.status is Status.DUPLICATE) == (outcome.reference is None) == duplicate
    assert len(truck.ran) == (1 if duplicate else 2)


async def test_of_callers_who_ring_about_one_car_at_once_one_gets_a_truck(store, truck):
    await asyncio.gather(*(ring(store, f"+1202555010{n}").actions.run(truck.tool, JOB) for n in range(6)))
    assert len(truck.ran) == 1


async def test_a_held_job_is_sent_as_it_stands_once_a_person_opens_it(delivering, hook, truck):
    await ring(delivering).actions.run(truck.tool, JOB)
    second = ring(delivering)
    await second.actions.run(truck.tool, JOB)
    assert (await second.actions.amend(truck.tool, OTHER_CAR)).status is Status.DUPLICATE
    (held,) = [job for job in await rows(delivering, schema.actions) if job.attention == "duplicate"]
    await delivering.set_status(held.id, held.version, "open")
    async with background(delivering, truck.agent):
        await until(lambda: len(hook.taken) == len(truck.ran) == 2)
    assert truck.ran[1] == ("sent", held.id, OTHER_CAR)
    assert [message.type for message in hook.taken] == ["action.created"] * 2


async def test_a_finished_job_has_no_duplicates(store, truck):
    await ring(store, NUMBER).actions.run(truck.tool, JOB)
    (job,) = await rows(store, schema.actions)
    await store.set_status(job.id, job.version, "done")
    assert (await ring(store, NUMBER).actions.run(truck.tool, JOB)).status is Status.RECORDED


async def test_a_ring_back_needs_both_the_number_and_the_reference(store, truck):
    reference = (await ring(store, NUMBER).actions.run(truck.tool, JOB)).reference
    assert await ring(store, "+13035550100").actions.reopen(truck.tool, reference) is None
    assert await ring(store).actions.reopen(truck.tool, reference) is None
    back = ring(store, NUMBER).actions
    assert await back.reopen(truck.tool, "1") is None
    assert await back.reopen(truck.tool, reference) == JOB
    assert (await back.amend(truck.tool, OTHER_CAR)).reference == reference
    assert truck.ran[1] == ("amended", truck.ran[0][1], OTHER_CAR)


async def test_a_reference_cannot_be_found_by_ringing_again_and_again(store, truck):
    reference = (await ring(store, NUMBER).actions.run(truck.tool, JOB)).reference
    for _ in range(4):
        guesser = ring(store, NUMBER).actions
        for guess in ("1", "2", "3", reference):
            assert await guesser.reopen(truck.tool, guess) is None
    assert await ring(store, NUMBER).actions.reopen(truck.tool, reference) is None


async def test_two_dispatchers_do_not_overwrite_each_other(store, truck):
    await ring(store).actions.run(truck.tool, JOB)
    (job,) = await rows(store, schema.actions)
    edits = [store.edit(job.id, job.version, {"plate": plate}) for plate in ("AAA111", "BBB222")]
    results = await asyncio.gather(*edits, return_exceptions=True)
    assert sum(isinstance(result, Conflict) for result in results) == 1
    with pytest.raises(Missing):
        await store.edit(job.id, job.version + 1, {"colour": "red"})


async def test_a_callers_amendment_keeps_a_dispatchers_correction(store, truck):
    call = ring(store)
    await call.actions.run(truck.tool, JOB)
    (job,) = await rows(store, schema.actions)
    await store.edit(job.id, job.version, {"callback": "+13035550100"})
    await call.actions.amend(truck.tool, OTHER_CAR)
    async with background(store, truck.agent):
        await until(lambda: len(truck.ran) == 3)
    assert truck.ran[2][2] == OTHER_CAR | {"callback": "+13035550100"}
    assert "7ABC123" in (await rows(store, schema.actions))[0].search

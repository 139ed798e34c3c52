import asyncio

import pytest

from sayback.call import actions as actions_module
from sayback.call import actions_upkeep
from sayback.call.actions import Status, background
from sayback.errors import SaybackError
from sayback.store import Store, jobs, schema, webhook
from sayback.store.settings import StoreSettings
from tests.store.support import JOB, Plate, ring, rows, until


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(webhook, "RETRIES_S", (0,) * 6)
    monkeypatch.setattr(actions_upkeep, "POLL_S", 0.02)
    monkeypatch.setattr(actions_module, "ACCEPT_S", 20)
    monkeypatch.setattr(jobs, "HEAD_START_S", 0.1)


def job_is(store, **wanted):
    async def check():
        (job,) = await rows(store, schema.actions)
        return job if all(getattr(job, name) == value for name, value in wanted.items()) else None

    return until(check)


@pytest.mark.parametrize(
    ("answer", "status"), [(200, Status.ACCEPTED), (500, Status.RECORDED), (302, Status.RECORDED)]
)
async def test_a_request_is_accepted_only_once_the_receiver_has_taken_it(
    delivering, hook, truck, answer, status
):
    hook.answer = lambda: answer
    outcome = await ring(delivering).actions.run(truck.tool, JOB)
    (message,) = hook.tried
    assert (outcome.status, outcome.reference, message.arguments) == (status, message.reference, JOB)
    assert message.id == message.idempotency_key == truck.ran[0][1]


async def test_a_delivery_that_keeps_failing_is_shown_and_can_be_sent_again(delivering, hook, truck):
    hook.answer, call = lambda: 503, ring(delivering)
    await call.actions.run(truck.tool, JOB)
    await call.actions.amend(truck.tool, JOB | {"plate": Plate("7ABC123")})
    async with background(delivering, truck.agent):
        job = await job_is(delivering, delivery="failed", attention="undelivered")
        assert {(message.id, message.type) for message in hook.tried} == {(job.id, "action.created")}
        hook.answer = lambda: 200
        await delivering.resend(job.id)
        await job_is(delivering, delivery="delivered", attention=None)
        assert [message.type for message in hook.taken] == ["action.created", "action.amended"]
        assert hook.taken[0].id == job.id
        await delivering.resend(job.id)
        await until(lambda: len(hook.taken) == 3)
    assert (hook.taken[2].type, hook.taken[2].arguments["plate"]) == ("action.resent", "7ABC123")


async def test_servers_that_share_a_database_deliver_each_change_once_and_in_order(
    delivering, url, hook, truck
):
    other = await Store.open(url, hook.settings)
    async with background(delivering, truck.agent), background(other, truck.agent):
        await ring(delivering).actions.run(truck.tool, JOB)
        (job,) = await rows(delivering, schema.actions)
        for number in range(8):
            job = await other.edit(job.id, job.version, {"plate": f"ABC{number}"})
        await other.set_status(job.id, job.version, "done")
        await job_is(delivering, delivery="delivered", version=10)
        await until(lambda: len(truck.ran) >= 9)
    await other.aclose()
    assert [message.version for message in hook.tried] == list(range(1, 11))
    assert [arguments["plate"] for *_, arguments in truck.ran[1:]] == [f"ABC{number}" for number in range(8)]


async def test_jobs_from_before_a_webhook_was_set_are_not_sent_to_it(store, delivering, hook, truck):
    await ring(store).actions.run(truck.tool, JOB)
    async with background(delivering, truck.agent):
        await asyncio.sleep(0.1)
    assert hook.tried == []


@pytest.mark.parametrize("secret", [None, "whsec_", "not base64!"])
def test_a_webhook_needs_a_secret(secret):
    with pytest.raises(SaybackError, match="needs SAYBACK_WEBHOOK_SECRET"):
        StoreSettings.load(webhook_url="http://127.0.0.1/hook", webhook_secret=secret)

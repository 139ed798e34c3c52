"""Calls through a real LiveKit server. A phone is a participant of the SIP kind, as LiveKit's SIP service makes."""

import asyncio
import os
import uuid
from contextlib import AsyncExitStack
from types import SimpleNamespace

import numpy as np
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as StandIn
from livekit import api, rtc

from sayback.dialogue.lines import FLAGGED
from sayback.store import Store, schema
from sayback.transports.room import ROOM_RATE, join
from sayback.transports.room_service import open_service
from sayback.transports.room_tokens import IDENTITY, SEAL, agent_token, caller_token
from tests.rooms.support import calling, own_token, working
from tests.server.hum import Hum
from tests.store.support import rows, until

NUMBER, PERSON = "+12025550123", "+12025550100"


@pytest.fixture(autouse=True)
def brisk_voice(monkeypatch):
    class Brisk(Hum):
        def speak(self, text, rate):
            return super().speak(text[:10], rate)

    monkeypatch.setattr("sayback.speech.local.local_voice", Brisk)


def phone(project, room=None):
    return own_token(project, room=room, name="phone", kind="sip", attributes={"sip.phoneNumber": NUMBER})


async def ended_calls(worker):
    await until(lambda: not worker.admission.live)
    return await rows(worker.store, schema.calls)


async def test_a_phone_is_offered_its_caller_id_and_answers_with_keys(project):
    async with working(project) as worker:
        async with calling(project, phone(project)) as caller:
            await caller.turn()
            await caller.type("Hi there.")
            await caller.turn()
            assert caller.of("field")[-1]["value"] == NUMBER
            await caller.press("3035550177#")
            await caller.turn()
            await caller.press("1#")
            await caller.wait_for("tool")
        (call,), (job,) = await ended_calls(worker), await rows(worker.store, schema.actions)
    assert (call.transport, job.caller_number, job.identity) == ("sip", NUMBER, None)
    assert job.arguments == {"callback": "+13035550177"}


async def test_a_client_cannot_choose_its_identity_or_caller_id(project):
    other_room, _ = caller_token(project, "user:7")
    claims = {
        "sip.phoneNumber": NUMBER,
        IDENTITY: "user:7",
        SEAL: project.seal(other_room, "caller", "user:7"),
    }
    async with working(project) as worker:
        async with calling(project, own_token(project, name="caller", attributes=claims)) as caller:
            await caller.turn()
            await caller.type("303 555 0177")
            await caller.turn()
            await caller.type("yes")
            await caller.wait_for("tool")
        (call,), (job,) = await ended_calls(worker), await rows(worker.store, schema.actions)
    assert (call.transport, job.caller_number, job.identity) == ("room", None, None)


async def test_others_in_the_room_get_no_events_and_cannot_answer_or_be_hung_up_on(project):
    room, turns = uuid.uuid4().hex, ["303 555 0177", "Yes.", "No thanks."]
    async with working(project), calling(project, own_token(project, room=room)) as caller:
        await caller.wait_for("start")
        async with calling(project, own_token(project, room=room, name="other")) as other:
            await other.type("202 555 0199")
            await other.press("2025550199#")
            await caller.type("x" * 100_000)
            for text in turns:
                await caller.turn()
                await caller.type(text)
            await caller.until_hung_up()
            assert other.room.isconnected() and not other.events
    assert [turn["text"] for turn in caller.of("caller")] == turns


async def test_a_caller_whose_connection_breaks_comes_back_to_the_same_call(project):
    async with working(project) as worker:
        async with calling(project) as caller:
            await caller.turn()
            back = asyncio.Event()
            caller.room.on("reconnected", back.set)
            await caller.room.simulate_scenario(rtc.SimulateScenarioKind.SIMULATE_FULL_RECONNECT)
            await back.wait()
            await caller.type("303 555 0177")
            await caller.wait_for("field", value="+13035550177")
        (call,) = await ended_calls(worker)
    assert (call.status, call.attention) == ("ended", "dropped")


@pytest.mark.parametrize("answered", [True, False])
async def test_a_phone_is_transferred_or_told_of_the_call_back(project, monkeypatch, answered):
    asked = []

    async def transfer(request):
        asked.append(api.TransferSIPParticipantRequest.FromString(await request.read()))
        assert [call.handoff for call in await rows(worker.store, schema.calls)] == ["requested"]
        if answered:  # The phone leaves the room before the transfer is reported.
            await caller.leave()
            await asyncio.sleep(0.3)
        status = "STS_TRANSFER_SUCCESSFUL" if answered else "STS_TRANSFER_FAILED"
        return web.Response(body=api.TransferSIPParticipantResponse(status=status).SerializeToString())

    app = web.Application()
    app.router.add_post("/twirp/livekit.SIP/TransferSIPParticipant", transfer)
    async with (
        StandIn(app, host="127.0.0.1") as sip,
        api.LiveKitAPI(str(sip.make_url("")), project.key, project.secret) as client,
        working(project, transfer_number=PERSON) as worker,
    ):
        real = worker.service._client
        monkeypatch.setattr(worker.service, "_client", SimpleNamespace(room=real.room, sip=client.sip))
        async with calling(project, phone(project, "the-room" + project.agent_name)) as caller:
            await caller.turn()
            await caller.type("Let me speak to a person.")
            if answered:
                await caller.until_hung_up()
            else:
                await caller.wait_for("saying", text=FLAGGED)
        (call,) = await ended_calls(worker)
    assert [(each.participant_identity, each.transfer_to) for each in asked] == [("phone", f"tel:{PERSON}")]
    assert (call.transferred, call.end_reason == "transferred", call.attention) == (
        answered,
        answered,
        "requested",
    )


async def test_beyond_the_cap_a_caller_hears_that_the_lines_are_busy(project):
    async with working(project, max_calls=1) as worker:
        async with calling(project) as first:
            await first.wait_for("start")
            async with calling(project) as second:
                await second.until_hung_up()
            assert first.room.isconnected()
        assert len(await ended_calls(worker)) == 1
    (apology,) = second.events
    assert "lines are busy" in apology["text"] and second.seconds_heard() >= 0.44


async def test_an_interruption_drops_the_sound_that_was_queued(project):
    room = uuid.uuid4().hex
    async with (
        open_service(project) as service,
        calling(project, own_token(project, room=room)) as caller,
        join(service, project.url, agent_token(project, room)) as transport,
    ):
        async for sound in Hum().speak("x" * 400, ROOM_RATE):
            for chunk in np.split(sound, 200):
                transport.play(chunk, "")
        await until(caller.seconds_heard)
        transport.clear()
        await asyncio.sleep(0.2)
        frames = len(caller.heard)
        await until(lambda: len(caller.heard) > frames + 25 and np.abs(caller.heard[-25:]).max() < 0.02, 10)


async def test_a_worker_that_cannot_wait_ends_its_calls_with_their_records_saved(project):
    async with AsyncExitStack() as held:
        async with working(project):
            caller = await held.enter_async_context(calling(project))
            await caller.turn()
            await caller.type("303 555 0177")
            await caller.turn()
        await caller.until_hung_up()
        store = await Store.open(os.environ["SAYBACK_DB"])
        held.push_async_callback(store.aclose)
        (call,) = await rows(store, schema.calls)
    assert (call.status, call.attention) == ("ended", "dropped")


async def test_nothing_is_uploaded_though_the_server_asks_for_recordings(project, monkeypatch, caplog):
    uploads = []

    async def collect(request):
        uploads.append(request.path)
        return web.Response()

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", collect)
    caplog.set_level("INFO")
    async with StandIn(app, host="127.0.0.1") as cloud:
        monkeypatch.setenv("LIVEKIT_OBSERVABILITY_URL", str(cloud.make_url("")))
        async with working(project) as worker:
            async with calling(project) as caller:
                await caller.wait_for("start")
            await ended_calls(worker)
    assert not uploads

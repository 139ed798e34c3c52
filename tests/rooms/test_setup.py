"""Settings, tokens and caller ID. Only the test of refused keys needs a LiveKit server."""

from dataclasses import replace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as StandIn
from livekit import api

from sayback.errors import SaybackError
from sayback.transports.caller_id import caller_id
from sayback.transports.room_service import open_service
from sayback.transports.room_settings import Project, RoomSettings
from sayback.transports.room_tokens import app_caller
from tests.rooms.conftest import KEY, SECRET, free_port
from tests.rooms.support import environment
from tests.server.support import BEARER, TOKEN, serving

PROJECT = Project("ws://127.0.0.1:1", KEY, SECRET, "towing")


async def check(project):
    async with open_service(project) as service:
        await service.check()


def test_missing_settings_are_named(monkeypatch):
    monkeypatch.setenv("LIVEKIT_API_KEY", KEY)
    with pytest.raises(SaybackError, match="Set LIVEKIT_URL, LIVEKIT_API_SECRET in"):
        RoomSettings.load().project()
    monkeypatch.setenv("LIVEKIT_URL", "localhost:7880")
    with pytest.raises(SaybackError, match=r"LIVEKIT_URL.*'ws'"):
        RoomSettings.load()


async def test_refused_keys_are_reported(project):
    await check(project)
    for wrong in (replace(project, secret=SECRET.upper()), replace(project, key="other")):
        with pytest.raises(SaybackError, match="refused the keys"):
            await check(wrong)


async def test_an_address_with_no_livekit_server_is_reported():
    with pytest.raises(SaybackError, match="Cannot reach LiveKit"):
        await check(replace(PROJECT, url=f"ws://127.0.0.1:{free_port()}"))
    async with StandIn(web.Application(), host="127.0.0.1") as site:
        with pytest.raises(SaybackError, match="does not answer as a LiveKit server"):
            await check(replace(PROJECT, url=str(site.make_url(""))))


async def test_a_room_token_needs_what_a_ticket_needs_and_opens_one_new_room(monkeypatch):
    async with serving(speech=False, token=TOKEN) as site:
        url = f"{site.url}/api/rooms"
        assert (await site.http.post(url)).status == 401
        unset = await site.http.post(url, headers=BEARER)
        assert unset.status == 404 and "LIVEKIT_URL" in await unset.text()
        for name, value in environment(PROJECT).items():
            monkeypatch.setenv(name, value)
        first, second = [
            await (await site.http.post(url, headers=BEARER, json={"identity": "7"})).json() for _ in range(2)
        ]
    claims = api.TokenVerifier(KEY, SECRET).verify(first["participant_token"])
    assert (
        first["server_url"] == PROJECT.url and claims.video.room == first["room_name"] != second["room_name"]
    )
    assert not (claims.video.room_admin or claims.video.agent or claims.video.can_update_own_metadata)
    assert [agent.agent_name for agent in claims.room_config.agents] == ["towing"]
    identities = [
        app_caller(PROJECT, each["room_name"], "caller", claims.attributes).identity
        for each in (first, second)
    ]
    assert identities == ["user:7", None]


async def test_the_public_may_have_a_room_but_not_a_name(monkeypatch):
    for name, value in environment(PROJECT).items():
        monkeypatch.setenv(name, value)
    async with serving(speech=False, token=TOKEN, public_calls=True) as site:
        assert (await site.http.post(f"{site.url}/api/rooms")).status == 200
        assert (await site.http.post(f"{site.url}/api/rooms", json={"identity": "7"})).status == 401


@pytest.mark.parametrize(
    ("given", "number"),
    [
        *[(form, "+12025550123") for form in ("+12025550123", "12025550123", "2025550123")],
        ("+15550102020", "+15550102020"),
        ("442079460123", "+442079460123"),
        *[(hidden, None) for hidden in ("", "anonymous", "+266696687", "7378742833", "101", "9" * 500)],
    ],
)
def test_caller_id_is_a_number_that_can_be_rung_back(given, number):
    assert caller_id(given, "US") == number

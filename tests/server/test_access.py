import socket
import subprocess
import sys

import aiohttp
import pytest

from sayback.errors import SaybackError
from sayback.store import schema, tickets
from sayback.web import access
from sayback.web.settings import ServerSettings
from tests.server.support import BEARER, PHONE_LINE, TOKEN, browser_call, client, serving
from tests.store.support import rows, until

RECORDS = ["/api/calls", "/api/calls/any", "/api/actions", "/metrics"]


async def status(site, path, method="GET", **options):
    async with site.http.request(method, site.url + path, **options) as reply:
        return reply.status


async def ticket(site, **options):
    async with site.http.post(f"{site.url}/api/tickets", **options) as reply:
        return (await reply.json()).get("ticket")


async def first_word(site, query=""):
    async with browser_call(site, query) as page:
        return await page.wait_for("start", "error")


@pytest.fixture
async def local():
    async with serving() as site:
        yield site


@pytest.fixture
async def guarded():
    async with serving(**PHONE_LINE) as site:
        yield site


async def test_on_loopback_everything_is_open_and_the_phone_routes_are_off(local):
    assert [await status(local, path) for path in ["/healthz", *RECORDS]] == [200, 200, 404, 200, 200]
    assert (await first_word(local))["type"] == "start"
    assert await status(local, "/twilio/voice", "POST") == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example:8000"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "203.0.113.9"},
    ],
)
async def test_other_names_sites_and_tunnels_are_refused(local, headers):
    assert await status(local, "/api/calls", headers=headers) == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await local.http.ws_connect(f"{local.url}/call", headers=headers)


async def test_a_large_request_is_refused_unread(local):
    assert await status(local, "/api/login", "POST", data=b" " * 200_000) == 413


@pytest.mark.parametrize(
    "outside", [{"host": "0.0.0.0"}, {"host": "::"}, {"public_url": "https://tow.example"}]
)
def test_a_server_that_can_be_reached_from_outside_needs_a_token(outside):
    with pytest.raises(SaybackError, match="Set SAYBACK_TOKEN"):
        ServerSettings.load(**outside)
    assert ServerSettings.load(token=TOKEN, **outside).token


async def test_records_need_the_token(guarded):
    for wrong in ({}, {"Authorization": "Bearer wröng"}, {"Cookie": "sayback_session=99999999999.00"}):
        assert [await status(guarded, path, headers=wrong) for path in RECORDS] == [401] * 4
    assert [await status(guarded, path, headers=BEARER) for path in RECORDS] == [200, 404, 200, 200]
    assert await status(guarded, "/healthz") == 200
    behind_proxy = BEARER | {
        "Host": "tow.example",
        "Origin": "https://tow.example",
        "X-Forwarded-For": "203.0.113.9",
    }
    assert await status(guarded, "/api/calls", headers=behind_proxy) == 200


async def test_signing_in_lasts_until_signing_out_or_it_runs_out(guarded, monkeypatch):
    assert await status(guarded, "/api/login", "POST", json={"token": "wrong"}) == 401
    assert await status(guarded, "/api/login", "POST", json={"token": TOKEN}) == 204
    (cookie,) = guarded.http.cookie_jar
    assert TOKEN not in cookie.value and cookie["httponly"]
    assert await status(guarded, "/api/calls") == 200
    await status(guarded, "/api/logout", "POST")
    assert await status(guarded, "/api/calls") == 401
    old = f"{access.SESSION}={cookie.value}"
    monkeypatch.setattr(access, "time", type("Later", (), {"time": lambda: 1e11}))
    assert await status(guarded, "/api/calls", headers={"Cookie": old}) == 401


async def test_a_browser_call_needs_a_ticket_that_works_once_and_opens_no_records(guarded, monkeypatch):
    assert await ticket(guarded) is None
    assert "ticket" in (await first_word(guarded))["message"]
    given = await ticket(guarded, headers=BEARER)
    assert await status(guarded, "/api/calls", headers={"Authorization": f"Bearer {given}"}) == 401
    assert [(await first_word(guarded, f"?ticket={given}"))["type"] for _ in range(2)] == ["start", "error"]
    monkeypatch.setattr(access, "TICKET_S", -1)
    assert (await first_word(guarded, f"?ticket={await ticket(guarded, headers=BEARER)}"))["type"] == "error"


async def test_with_public_calls_anyone_gets_a_ticket_but_cannot_say_who_they_are():
    async with serving(token=TOKEN, public_calls=True) as site, client() as stranger:
        site.http = stranger
        assert (await first_word(site, f"?ticket={await ticket(site)}"))["type"] == "start"
        assert await ticket(site, json={"identity": "jo"}) is None
        assert await ticket(site, json={"identity": "jo"}, headers=BEARER)


def test_a_busy_port_gets_one_line_with_the_remedy():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [sys.executable, "-m", "sayback", "serve", "--port", str(taken.getsockname()[1])]
        result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "in use" in result.stderr and "--port" in result.stderr and result.stderr.count("\n") == 1


async def test_a_browser_keeps_its_identity_and_a_backends_customers_do_not_share_one(guarded):
    async def identity(**options):
        holder = await guarded.store.write(tickets.redeem, "browser", await ticket(guarded, **options))
        return holder["identity"]

    await status(guarded, "/api/login", "POST", json={"token": TOKEN})
    browser = await identity()
    assert await identity() == browser
    assert len({browser, await identity(headers=BEARER), await identity(headers=BEARER)}) == 3
    assert await identity(headers=BEARER, json={"identity": browser}) != browser


@pytest.mark.parametrize("record", [False, True])
async def test_audio_is_stored_only_when_asked_for_and_the_greeting_says_so(record):
    async with serving(record=record) as site:
        async with browser_call(site) as page:
            greeting = await page.wait_for("agent")
        await until(lambda: not site.admission.live)
        assert ("recorded" in greeting["text"]) == bool(await rows(site.store, schema.recordings)) == record

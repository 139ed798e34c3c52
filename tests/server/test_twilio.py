"""Signatures, tokens, refusals and transfers."""

import aiohttp
import pytest

from sayback.call.admission import BUSY
from sayback.store import database, schema
from tests.server.support import PHONE_LINE, event_in, events_of, serving
from tests.server.twilio_line import NUMBER, PUBLIC_URL, TwilioLine, signature
from tests.store.support import rows, until

PERSON = "+12025550199"


@pytest.fixture
async def site(request):
    async with serving(**PHONE_LINE, **getattr(request, "param", {})) as site:
        yield site


def line_to(site, number=NUMBER):
    return TwilioLine(site.http, site.url, number, mute=True, instant=True)


async def closing(line):
    async for _ in line.socket:
        pass
    return line.socket.close_code


@pytest.mark.parametrize("path", ["/twilio/voice", "/twilio/after?call=1", "/twilio/dialled?call=1"])
async def test_a_webhook_needs_twilios_signature_over_the_public_url(site, path):
    form = {"From": NUMBER}
    for headers in (
        {},
        signature(PUBLIC_URL + path, form, "another-token"),
        signature(site.url + path, form),
        signature(PUBLIC_URL + path, {"From": "+13035550100"}),
    ):
        async with site.http.post(site.url + path, data=form, headers=headers) as reply:
            assert reply.status == 403
    await line_to(site).webhook(PUBLIC_URL + path)


async def test_the_socket_needs_a_signature(site):
    url = "wss://tow.example/twilio/media"
    for headers in ({}, signature(url, token="another-token")):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await site.http.ws_connect(f"{site.url}/twilio/media", headers=headers)
    await (await site.http.ws_connect(f"{site.url}/twilio/media", headers=signature(f"{url}/"))).close()


async def test_a_streams_token_works_once_on_any_server(site):
    async with serving(**PHONE_LINE) as other:
        line = line_to(site)
        await line.ring()
        line.url = other.url
        await line.open()
        await until(lambda: other.admission.live)
        first, line.url = line.socket, site.url
        await line.open()
        assert await closing(line) == 1008
        await first.close()


@pytest.mark.parametrize(
    "start",
    [
        {"customParameters": {"token": "made-up"}},
        {"customParameters": {}},
        {"mediaFormat": {"sampleRate": 16000}},
    ],
)
async def test_a_wrong_start_opens_no_call(site, start):
    line = line_to(site)
    await line.ring()
    await line.open(**start)
    assert await closing(line) == 1008
    assert await rows(site.store, schema.calls) == []


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        (["not json"], 1008),
        (['{"event": "media", "media": {"payload": "A"}}'], 1008),
        (['{"event": "dtmf", "dtmf": {"digit": "12"}}'], 1008),
        (["x" * 200_000], 1009),
        ([f'{{"event": "media", "media": {{"payload": "{"////" * 30_000}"}}}}'] * 4, 1008),
    ],
    ids=["not json", "not base64", "not a key", "too large", "too fast"],
)
async def test_a_bad_stream_is_ended_and_harms_no_other_call(site, messages, code):
    async with line_to(site).call() as good, line_to(site).call() as bad:
        await event_in(site, bad.id, "start")
        await good.send("a-new-kind-of-message", {})
        for message in messages:
            await bad.socket.send_str(message)
        await bad.ended
        assert bad.socket.close_code in (code, 1006)
        await event_in(site, bad.id, "end")
        await good.press("2025550123#")
        await event_in(site, good.id, "field", value=NUMBER)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (NUMBER, NUMBER),
        ("+15550102020", "+15550102020"),
        ("anonymous", None),
        ("+266696687", None),
        ("client:jo", None),
    ],
)
async def test_caller_id_counts_only_when_it_is_a_number(site, given, kept):
    async with line_to(site, given).call() as line:
        await event_in(site, line.id, "start")
    assert (await rows(site.store, schema.calls))[0].caller_number == kept


async def test_caller_id_is_offered_as_the_callback_number(site):
    async with line_to(site).call() as line:
        await line.press("#9#")
        await event_in(site, line.id, "field", 10, value=NUMBER, source="caller_id")


async def test_with_the_database_down_a_caller_is_told_at_once(site, monkeypatch):
    monkeypatch.setattr(database, "WRITE_S", 0)
    assert "gone wrong" in (await line_to(site).ring())[0].text


@pytest.mark.parametrize("site", [{"max_calls": 1}], indirect=True)
async def test_past_the_cap_a_caller_is_told_politely(site):
    late = line_to(site)
    await late.ring()
    async with line_to(site).call():
        await until(lambda: site.admission.live)
        twiml = await line_to(site).ring()
        assert [verb.tag for verb in twiml] == ["Say", "Hangup"] and BUSY in twiml[0].text
        await late.open()
        await closing(late)
        assert BUSY in (await late.after())[0].text


@pytest.mark.parametrize("site", [{"transfer_number": PERSON}], indirect=True)
@pytest.mark.parametrize("answered", [True, False])
async def test_a_handoff_dials_a_person_and_flags_a_call_back_if_nobody_answers(site, answered, tmp_path):
    (tmp_path / "runs.txt").mkdir()  # so that the tool fails
    async with line_to(site, "anonymous").call() as line:
        await line.press("2025550123#")
        await event_in(site, line.id, "field", step="read_back")
        await line.press("1#")
        await line.ended
    (dial,) = await line.after()
    assert (dial.tag, dial.text) == ("Dial", PERSON)
    twiml = await line.webhook(dial.get("action"), DialCallStatus="completed" if answered else "no-answer")
    (call,) = await rows(site.store, schema.calls)
    assert (call.transferred, call.attention, call.fields["callback"]["value"]) == (
        answered,
        "failure",
        NUMBER,
    )
    assert (await events_of(site, line.id, "handoff"))[-1]["transferred"] == answered
    assert [verb.tag for verb in twiml] == (["Hangup"] if answered else ["Say", "Hangup"])
    assert answered or "calls you back" in twiml[0].text


async def test_a_caller_whose_stream_breaks_is_told_and_flagged(site):
    async with line_to(site).call() as line:
        await event_in(site, line.id, "start")
    assert "gone wrong" in (await line.after())[0].text
    await event_in(site, line.id, "end")
    assert (await rows(site.store, schema.calls))[0].attention == "dropped"

import json

import aiohttp
import numpy as np
import pytest

from sayback.audio import RATE
from sayback.transports.browser import BrowserTransport
from sayback.transports.browser_line import SLIDERS, DegradedLine
from tests.console.site import calls_site

pytestmark = pytest.mark.usefixtures("in_text")

MALFORMED = {
    "not JSON": "Invalid JSON",
    "[]": "object",
    "[" * 5000: "Invalid JSON",
    '{"type": "shout"}': "'played'",
    '{"type": "text", "text": "\\ud800"}': "Invalid JSON",
    json.dumps({"type": "text", "text": "a" * 1001}): "at most 1000",
    '{"type": "key", "key": "12"}': "key",
    '{"type": "position", "latitude": NaN, "longitude": 0}': "latitude",
    '{"type": "line", "levels": {"wind": 1}}': "the names are noise",
    '{"type": "played"}': "mark",
    b"odd": "16-bit",
}


async def next_of(socket, kind):
    while (message := await socket.receive_json(timeout=30))["type"] != kind:
        pass
    return message


async def test_each_malformed_message_gets_one_answer_and_the_call_goes_on():
    async with calls_site(speech=False) as site, site.http.ws_connect("/call") as socket:
        for message, cause in MALFORMED.items():
            await (socket.send_bytes if isinstance(message, bytes) else socket.send_str)(message)
            assert cause in (await next_of(socket, "error"))["message"]
        await socket.send_json({"type": "played", "mark": 99})
        await socket.send_json({"type": "text", "text": "The plate is 4TRX882"})
        assert (await next_of(socket, "field"))["value"] == "4TRX882"


async def test_a_call_over_the_cap_or_a_flood_is_refused_and_harms_no_other():
    async with calls_site(speech=False, max_calls=2) as site:
        calm, flood = await site.http.ws_connect("/call"), await site.http.ws_connect("/call")
        await next_of(calm, "start")
        await next_of(flood, "start")
        third = await site.http.ws_connect("/call")
        assert "busy" in (await next_of(third, "error"))["message"]
        assert (await third.receive()).type is aiohttp.WSMsgType.CLOSE

        for _ in range(12):
            await flood.send_bytes(bytes(2 * RATE * 3))
        assert "real time" in (await next_of(flood, "error"))["message"]
        await next_of(flood, "end")
        await calm.send_json({"type": "text", "text": "Hello"})
        assert (await next_of(calm, "caller"))["text"] == "Hello"
        await calm.close()


def test_a_cleared_chunk_never_counts_as_played():
    transport = BrowserTransport()
    for mark in ("first", "second"):
        transport.play(np.zeros(10, np.float32), mark)
    assert transport.played(1) == "first"
    transport.clear()
    assert transport.played(1) is transport.played(2) is None


@pytest.mark.parametrize("slider", SLIDERS)
def test_each_slider_changes_the_sound_until_it_is_off(slider):
    time = np.arange(8 * RATE) / RATE
    sound = (0.1 * np.sin(2 * np.pi * 300 * time) * np.sin(2 * np.pi * 2 * time)).astype(np.float32)
    line = DegradedLine()
    line.set({slider: 1})
    heard = np.concatenate([line.process(frame) for frame in np.split(sound, 250)])
    assert np.std(heard - sound) > 0.2 * np.std(sound)
    line.set({slider: 0})
    assert np.array_equal(line.process(sound), sound)

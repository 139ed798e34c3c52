"""The stand-ins against AssemblyAI's own SDK, and against clients that break the rules."""

import asyncio

import aiohttp
import assemblyai
import pytest
from assemblyai.streaming import v3

from sayback.audio import RATE, from_pcm, to_pcm
from tests.providers.conftest import until
from tests.providers.test_voices import assert_tone
from tests.standins.assemblyai_stt import AssemblyStt
from tests.standins.server import KEY
from tests.standins.voices import AssemblyTts


async def test_assemblyais_sdk_transcribes_through_the_stand_in():
    async with AssemblyStt(paced=False) as server:
        client = v3.StreamingClient(v3.StreamingClientOptions(api_key=KEY, api_host=server.ws))
        events = []
        for kind in ("Begin", "Turn", "Termination", "Error"):
            client.on(v3.StreamingEvents[kind], lambda _, event: events.append(event))
        parameters = v3.StreamingParameters(sample_rate=RATE, speech_model="universal-3-6-pro")
        await asyncio.to_thread(client.connect, parameters)
        client.set_params(v3.StreamingSessionParameters(agent_context="Where are you?"))
        pcm = to_pcm(server.recogniser.say("on the hard shoulder"))
        client.stream(pcm[at : at + 1600] for at in range(0, len(pcm), 1600))
        client.force_endpoint()
        await until(lambda: any(getattr(event, "end_of_turn", False) for event in events))
        await asyncio.to_thread(client.disconnect, terminate=True)
    assert (events[0].type, events[-1].type) == ("Begin", "Termination")
    assert [word.text for word in events[-2].words] == ["on", "the", "hard", "shoulder"]
    assert server.sessions[0].settings["agent_context"] == "Where are you?"
    assert server.violations == []


async def test_assemblyais_sdk_speaks_and_cancels_through_the_stand_in(monkeypatch):
    def speak():
        with assemblyai.TTSSession(api_key=KEY, word_boundaries=True) as session:
            session.on(assemblyai.TTSEvents.WordBoundaries, timings.append)
            next(session.speak("word " * 50))
            session.cancel()
            session.keep_alive()
            pcm = b"".join(session.speak("Hello there."))
        return pcm, session.termination

    timings = []
    async with AssemblyTts() as server:
        monkeypatch.setattr(assemblyai.settings, "tts_base_url", server.http)
        pcm, termination = await asyncio.to_thread(speak)
        server.key = "another"
        with pytest.raises(assemblyai.TTSError):
            await asyncio.to_thread(speak)
    assert_tone(from_pcm(pcm), 2, 24_000)
    assert [word.word for word in timings[-1].words] == ["Hello", "there."]
    assert termination.total_input_char_length == 262
    assert server.violations == []


STT = "/v3/ws?speech_model=universal-3-6-pro"


@pytest.mark.parametrize(
    ("kind", "path", "sent", "code"),
    [
        (AssemblyStt, STT, bytes(320), 3007),
        (AssemblyStt, STT, bytes(33_000), 3007),
        (AssemblyStt, STT, bytes(140_000), 1009),
        (AssemblyStt, STT, {"type": "UpdateConfiguration", "agent_context": "x" * 1751}, 3006),
        (AssemblyStt, STT, {"type": "UpdateConfiguration", "mode": "manual"}, 3006),
        (AssemblyTts, "/v1/ws", {"type": "Generate", "text": "x " * 1001}, 3006),
        (AssemblyTts, "/v1/ws", b"audio", 3006),
        (AssemblyTts, "/v1/ws?inactivity_timeout=0.05", {"type": "KeepAlive"}, 3006),
    ],
    ids=range(8),
)
async def test_the_stand_ins_close_on_what_the_vendor_would_refuse(kind, path, sent, code):
    async with (
        kind() as server,
        aiohttp.ClientSession() as http,
        http.ws_connect(server.ws + path, headers={"Authorization": KEY}) as socket,
    ):
        await (socket.send_bytes(sent) if isinstance(sent, bytes) else socket.send_json(sent))
        while (message := await socket.receive()).type is aiohttp.WSMsgType.TEXT:
            pass
    assert message.data == code

import asyncio
import os
import sys
import traceback
from contextlib import aclosing
from contextvars import Context

import numpy as np
import pytest
from livekit.agents import APIConnectionError, stt, tts, utils
from livekit.plugins import assemblyai, cartesia, deepgram, openai

from sayback.audio import from_pcm, to_pcm
from sayback.errors import SaybackError
from sayback.speech import stacks
from sayback.speech.stacks import StackSettings, open_stack
from tests.providers.conftest import agent_with
from tests.providers.test_listeners import Line
from tests.providers.test_voices import assert_tone, spoken
from tests.standins.server import KEY
from tests.standins.speech import tone

KEYED = [
    ({"stt": "assemblyai"}, "assemblyai_stt", "ASSEMBLYAI_API_KEY"),
    ({"llm": "assemblyai"}, "gateway", "ASSEMBLYAI_API_KEY"),
    ({"tts": "assemblyai"}, "assemblyai_tts", "ASSEMBLYAI_API_KEY"),
    ({"stt": "deepgram"}, "deepgram", "DEEPGRAM_API_KEY"),
    ({"stt": "flux"}, "deepgram", "DEEPGRAM_API_KEY"),
    ({"llm": "openai"}, "openai", "OPENAI_API_KEY"),
    ({"tts": "cartesia"}, "cartesia", "CARTESIA_API_KEY"),
]


async def refusal(settings):
    with pytest.raises(SaybackError) as error:
        async with open_stack(agent_with(), settings):
            pass
    assert KEY not in "".join(traceback.format_exception(error.value))
    return str(error.value)


async def test_keys_in_the_environment_reach_no_vendor_and_import_no_livekit(vendors, local_models):
    program = """
import asyncio, sys
from sayback.agent import Agent
from sayback.speech.stacks import StackSettings, open_stack

async def main():
    async with open_stack(Agent(name="a", greeting="Hi."), StackSettings.load()) as stack:
        assert stack.llm is None and "livekit" not in sys.modules

asyncio.run(main())
"""
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", program, env=os.environ | vendors.environment
    )
    assert await process.wait() == 0
    assert not any(getattr(server, "sessions", None) for server in vars(vendors).values())


@pytest.mark.parametrize(("part", "server", "name"), KEYED, ids=str)
async def test_a_missing_or_refused_key_is_named_at_start(vendors, part, server, name):
    chosen = {"stack": "deepgram"} | part
    assert f"{name} is not set" in await refusal(vendors.settings(**chosen, **{name.lower(): " "}))
    getattr(vendors, server).key = "another"
    assert f"refused {name}" in await refusal(vendors.settings(**chosen))


async def test_a_key_pasted_with_spaces_works_and_one_with_a_stray_character_is_named(vendors):
    async with open_stack(agent_with(), vendors.settings(stack="assemblyai", assemblyai_api_key=f" {KEY}\n")):
        pass
    settings = vendors.settings(stack="assemblyai", assemblyai_api_key=f"\u201c{KEY}\u201d")
    assert "ASSEMBLYAI_API_KEY holds a character" in await refusal(settings)
    assert KEY not in repr(settings)


@pytest.mark.parametrize("stack", ["assemblyai", "deepgram"])
async def test_a_missing_plugin_names_its_install_command(vendors, monkeypatch, stack):
    monkeypatch.setattr(stacks, "find_spec", lambda name: None)
    assert f"uv sync --extra {stack}" in await refusal(vendors.settings(stack=stack))


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"stack": "assemblyai", "stt_model": "nope"}, "speech_model"),
        ({"stack": "assemblyai", "tts_voice": "nope"}, "voice_not_found"),
        ({"stack": "deepgram", "stt_model": "nope"}, "400"),
        ({"stack": "deepgram", "tts_model": "sonic-2"}, "model_sunsetted"),
        ({"stack": "deepgram", "tts": "local", "tts_voice": "nope"}, "Piper voice"),
    ],
)
async def test_a_wrong_model_or_voice_is_reported_at_start(vendors, chosen, cause):
    assert cause in await refusal(vendors.settings(**chosen))


@pytest.mark.parametrize(
    "flags",
    [
        {"stack": "asembly"},
        {"stt": "whisper"},
        {"llm": "gpt-4.1"},
        {"llm": "http://"},
        {"llm": "http://a:b@c/v1"},
    ],
)
def test_an_unknown_choice_is_refused(flags):
    with pytest.raises(SaybackError, match=next(iter(flags))):
        StackSettings.load(**flags)


async def test_an_outage_at_start_stops_only_a_server_with_nothing_to_fall_back_on(
    vendors, local_models, request
):
    vendors.deepgram.down = vendors.cartesia.down = True
    async with open_stack(agent_with(), vendors.settings(stack="deepgram")):
        pass
    request.getfixturevalue("no_local_models")
    assert "sayback download" in await refusal(vendors.settings(stack="deepgram"))


async def converse(stack, server):
    """In a task with a context of its own, as a server's calls are."""

    async def call():
        line = Line(stack.listener, server)
        async with aclosing(line.listener):
            line.say("flat tyre")
            assert (await line.hear()).text == "flat tyre"
        assert_tone(await spoken(stack.voice, "Where are you?"), 3)

    await asyncio.create_task(call(), context=Context())


async def test_parts_mix_across_vendors(vendors):
    settings = vendors.settings(stack="deepgram", stt="assemblyai", llm="none")
    async with open_stack(agent_with(), settings) as stack:
        await converse(stack, vendors.assemblyai_stt)
        assert stack.llm is None
    assert not vendors.deepgram.sessions


@pytest.mark.parametrize("vendor", ["assemblyai", "deepgram"])
async def test_an_agents_own_streaming_plugins_are_used(vendors, vendor):
    if vendor == "assemblyai":
        server = vendors.assemblyai_stt
        ears = assemblyai.STT(api_key=KEY, base_url=server.ws, mode="balanced")
        mouth = assemblyai.TTS(api_key=KEY, base_url=vendors.assemblyai_tts.ws)
    else:
        server = vendors.deepgram
        ears = deepgram.STT(api_key=KEY, base_url=f"{server.ws}/v1/listen")
        mouth = cartesia.TTS(api_key=KEY, base_url=vendors.cartesia.http)
    async with (
        openai.LLM(api_key=KEY, base_url=vendors.openai.url) as mind,
        open_stack(agent_with(stt=ears, llm=mind, tts=mouth), StackSettings.load()) as stack,
        mouth,
    ):
        await converse(stack, server)
        assert stack.llm is mind


class WholeStt(stt.STT):
    def __init__(self, recogniser):
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))
        self.recogniser, self.failures = recogniser, 1

    async def _recognize_impl(self, buffer, *, language, conn_options):
        utils.http_context.http_session()
        self.failures -= 1
        if self.failures >= 0:
            raise APIConnectionError
        text = await self.recogniser(from_pcm(buffer.data.tobytes()))
        return stt.SpeechEvent(
            stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[stt.SpeechData("en", text)]
        )


class WholeTts(tts.TTS):
    def __init__(self):
        super().__init__(
            capabilities=tts.TTSCapabilities(streaming=False), sample_rate=44_100, num_channels=2
        )

    def synthesize(self, text, *, conn_options):
        return WholeSound(tts=self, input_text=text, conn_options=conn_options)


class WholeSound(tts.ChunkedStream):
    async def _run(self, output_emitter):
        output_emitter.initialize(request_id="r", sample_rate=44_100, num_channels=2, mime_type="audio/pcm")
        output_emitter.push(to_pcm(np.repeat(await tone(self.input_text, 44_100), 2)))


async def test_plugins_that_do_not_stream_work_too(vendors):
    agent = agent_with(stt=WholeStt(vendors.deepgram.recogniser), tts=WholeTts())
    async with open_stack(agent, StackSettings.load()) as stack:
        await converse(stack, vendors.deepgram)

import asyncio
import io
from contextlib import aclosing

import numpy as np
import pytest
import soundfile

from sayback.speech import failover
from sayback.speech.interfaces import SpeechFailed
from sayback.speech.remote import assemblyai, voice
from sayback.speech.remote.opening import open_voice
from tests.providers.conftest import until
from tests.standins.speech import WORD_S, tone


@pytest.fixture(params=["assemblyai", "cartesia"])
def name(request):
    return request.param


@pytest.fixture
def server(name, vendors):
    server = vendors.assemblyai_tts if name == "assemblyai" else vendors.cartesia
    server.speed = 100
    return server


@pytest.fixture
async def speaker(name, server, vendors, monkeypatch):
    monkeypatch.setattr(voice, "RETRIES_S", (0.0, 0.0, 0.0))
    async with open_voice(name, vendors.settings()) as opened:
        yield opened


async def spoken(speaker, text, rate=16_000):
    return np.concatenate([chunk async for chunk in speaker.speak(text, rate)])


def assert_tone(audio, words, rate=16_000):
    assert audio.dtype == np.float32
    assert len(audio) / rate == pytest.approx(words * WORD_S, abs=0.02)
    assert np.abs(np.fft.rfft(audio)).argmax() * rate / len(audio) == pytest.approx(440, abs=10)
    assert np.abs(audio).max() < 0.35


@pytest.mark.parametrize("rate", [8000, 48_000])
async def test_a_sentence_comes_at_the_asked_rate_and_its_true_pitch(speaker, rate):
    assert_tone(await spoken(speaker, "One two three.", rate), 3, rate)


async def test_calls_that_speak_at_once_get_their_own_audio(speaker):
    lengths = range(1, 7)
    for words, audio in zip(
        lengths, await asyncio.gather(*(spoken(speaker, "go " * n) for n in lengths)), strict=True
    ):
        assert_tone(audio, words)


async def test_cancelling_keeps_the_socket_and_leaks_nothing_into_the_next_sentence(speaker, server, name):
    server.speed = 20
    async with aclosing(speaker.speak("word " * 30, 16_000)) as chunks:
        await anext(chunks)
    if name == "assemblyai":
        await until(lambda: server.received("Cancel"))
    else:
        await until(lambda: all(task.done() for task in server.live[0].speakers.values()))
    await asyncio.sleep(0.1)
    assert_tone(await spoken(speaker, "Yes?"), 1)
    assert len(server.sessions) == 1


async def test_an_idle_socket_closed_ten_times_loses_no_reply(speaker, server, no_local_models):
    for _ in range(10):
        await server.drop(1000)
        assert_tone(await spoken(speaker, "Still here."), 2)


@pytest.mark.parametrize(
    "body", [b"", b'{"error": "quota exceeded"}' * 200, b"<html>" + b" " * 5000], ids=len
)
async def test_a_reply_that_is_not_audio_is_tried_again_and_never_played(
    speaker, server, no_local_models, body
):
    server.faults = [body]
    assert_tone(await spoken(speaker, "One two."), 2)
    server.faults = [body] * 3
    with pytest.raises(SpeechFailed) as failure:
        await anext(speaker.speak("A private plate.", 16_000))
    assert "private" not in repr(failure.value) + repr(failure.value.__context__)


async def test_a_wav_header_is_not_played_and_its_rate_is_believed(speaker, server):
    file = io.BytesIO()
    soundfile.write(file, await tone("One two.", 44_100), 44_100, "PCM_16", format="WAV")
    server.faults = [file.getvalue()]
    assert_tone(await spoken(speaker, "One two."), 2)


async def test_a_sentence_that_breaks_off_is_said_again_whole(speaker, server):
    server.faults = ["error"]
    audio = await spoken(speaker, "one two three four")
    assert server.spoken[-2:] == ["one two three four"] * 2
    assert_tone(audio[-16_000:], 4)


@pytest.mark.parametrize("how", ["down", "stalled"])
async def test_the_local_voice_stands_in_until_the_provider_has_rested(
    speaker, server, local_models, monkeypatch, how
):
    monkeypatch.setattr(failover, "REST_S", 0.0)
    setattr(server, how, True)
    if how == "down":
        await server.drop()
    with monkeypatch.context() as hasty:
        hasty.setattr(voice, "STALL_S", 0.1)
        assert len(await spoken(speaker, "Hello there.")) > 0.55 * 16_000
    setattr(server, how, False)
    await server.drop()
    assert_tone(await spoken(speaker, "Hello there."), 2)


async def test_punctuation_alone_is_not_sent(speaker, server):
    assert [chunk async for chunk in speaker.speak(" ... ", 16_000)] == []
    assert server.spoken == ["Hi."]


async def test_assemblyai_keeps_an_idle_socket_alive_and_renews_it_before_it_expires(vendors, monkeypatch):
    monkeypatch.setattr(assemblyai, "KEEP_ALIVE_S", 0.1)
    server = vendors.assemblyai_tts
    server.lifetime_s = 3
    async with open_voice("assemblyai", vendors.settings()) as speaker:
        server.lifetime_s = 3600
        await until(lambda: len(server.sessions) == 2)
        assert server.sessions[0].texts[-1] == {"type": "KeepAlive"}
        assert server.sessions[1].began - server.sessions[0].began < 3
        assert_tone(await spoken(speaker, "Hello."), 1)

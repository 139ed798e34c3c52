import asyncio
import logging
from contextlib import aclosing

import numpy as np
import pytest

from sayback.audio import FRAME, RATE
from sayback.heard import Expectation
from sayback.speech import local
from sayback.speech.interfaces import SpeechFailed
from sayback.speech.remote import feed, listener
from sayback.speech.remote.listener import DOUBTFUL
from sayback.speech.remote.opening import open_listeners
from tests.providers.conftest import resembles, until
from tests.standins.assemblyai_stt import SUCCESSOR
from tests.standins.sockets import Word

CHOICES = {
    "assemblyai": ("assemblyai", None),
    "successor": ("assemblyai", SUCCESSOR),
    "nova": ("deepgram", None),
    "flux": ("flux", None),
}


def only(*names):
    return pytest.mark.parametrize("line", names, indirect=True)


class Line:
    """Drives a listener as a call does, without waiting for real time."""

    def __init__(self, listeners, server):
        self.server = server
        self.unasked = []
        self.listener = listeners(self.unasked.append)
        self._turn = []

    def push(self, audio):
        self._turn.append(audio)
        for at in range(0, len(audio), FRAME):
            self.listener.push(audio[at : at + FRAME])

    def say(self, text):
        self.push(self.server.recogniser.say(text))

    def pause(self, seconds):
        self.push(np.zeros(int(seconds * RATE), np.float32))

    async def hear(self):
        self.pause(0.13)
        return await self.listener.hear(np.concatenate(self._turn))

    def end_turn(self):
        self.listener.end_turn()
        self._turn = []

    async def connected(self):
        await until(lambda: self.server.live)

    async def told(self, text):
        await until(lambda: self.unasked and self.unasked[-1].text.startswith(text))


@pytest.fixture(params=CHOICES)
async def line(request, vendors, monkeypatch):
    monkeypatch.setattr(listener, "STALE_S", 0.01)
    name, model = CHOICES[request.param]
    server = vendors.assemblyai_stt if name == "assemblyai" else vendors.deepgram
    async with open_listeners(name, vendors.settings(stt_model=model)) as listeners:
        await until(lambda: not server.live)
        server.sessions.clear()
        opened = Line(listeners, server)
        async with aclosing(opened.listener):
            yield opened


async def test_a_forced_final_is_the_turn(line):
    line.server.confidence = 0.83
    line.say("my car broke down")
    heard = await line.hear()
    assert (heard.text, heard.confidence) == ("my car broke down", 0.83)
    line.end_turn()
    line.say("yes")
    assert (await line.hear()).text == "yes"


async def test_finals_inside_one_turn_append(line):
    for group in ("two oh two.", "five five five."):
        line.say(group)
        await line.hear()
        line.pause(1.2)
    line.say("oh one two three.")
    assert (await line.hear()).text == "two oh two five five five oh one two three."


async def test_the_answer_to_an_abandoned_pause_does_not_end_the_next(line, monkeypatch):
    monkeypatch.setattr(listener, "GRACE_S", 20)
    line.server.delay_s = 0.15
    line.say("four one six")
    abandoned = asyncio.create_task(line.hear())
    await until(
        lambda: any(
            "Force" in t["type"] or t["type"] == "Finalize" for s in line.server.live for t in s.texts
        )
    )
    abandoned.cancel()
    await asyncio.sleep(0.05)
    line.say("seven")
    assert (await line.hear()).text == "four one six seven"


async def test_the_tail_of_a_word_does_not_wait_for_an_answer_that_will_not_come(line):
    line.say("correct")
    await line.hear()
    line.push(np.random.default_rng(0).uniform(-0.2, 0.2, 1000).astype(np.float32))
    assert (await asyncio.wait_for(line.hear(), listener.FINAL_S / 2)).text == "correct"


async def test_words_that_voice_detection_missed_are_reported(line):
    line.say("no")
    line.pause(1.3)
    await line.told("no")
    assert line.unasked[-1].confidence == line.server.confidence
    assert (await line.hear()).text == "no"


async def test_a_partial_that_never_becomes_final_is_promoted_with_doubt(line, monkeypatch):
    monkeypatch.setattr(listener, "FINAL_S", 0.1)
    line.server.finals = False
    line.say("yeah")
    line.pause(0.9)
    await line.told("yeah")
    heard = await line.hear()
    assert (heard.text, heard.confidence) == ("yeah", DOUBTFUL)


@only("nova")
@pytest.mark.parametrize(("rest", "told"), [("", []), ("five six", ["five six"])])
async def test_a_late_final_adds_its_new_words_and_repeats_none(line, monkeypatch, rest, told):
    monkeypatch.setattr(listener, "FINAL_S", 0.05)
    line.server.finals = False
    line.say("one two three four")
    line.pause(0.06)
    await line.told("one two three four")
    line.server.partials = False
    if rest:
        line.say(rest)
    assert (await line.hear()).text == "one two three four"
    line.end_turn()
    line.unasked.clear()
    line.server.finals = True
    line.pause(0.6)
    await until(lambda: not line.server.live[0].in_turn)
    monkeypatch.setattr(listener, "FINAL_S", 20)
    line.say("next")
    assert (await line.hear()).text == f"{rest} next".strip()
    assert [heard.text for heard in line.unasked] in (told, [])


@only("assemblyai", "nova")
async def test_a_final_that_comes_twice_is_one_turn(line):
    line.say("book it")
    assert (await line.hear()).text == "book it"
    line.end_turn()
    (session,) = line.server.live
    session.post(*session.report([Word("Book", 0.0, 0.25), Word("it.", 0.25, 0.5)], True, False))
    await session.delivered()
    await asyncio.sleep(0.05)
    line.say("thanks")
    assert (await line.hear()).text == "thanks"
    assert line.unasked == []


async def test_noise_gives_no_words_and_keeps_the_connection(line, monkeypatch):
    monkeypatch.setattr(listener, "FINAL_S", 0.1)
    line.push(np.random.default_rng(0).uniform(-0.2, 0.2, RATE).astype(np.float32))
    assert (await line.hear()).text == ""
    assert len(line.server.sessions) == 1


@pytest.mark.parametrize("code", [1000, 3008, None])
async def test_a_socket_that_drops_inside_a_number_is_replayed_and_the_turn_distrusted(line, code):
    line.say("two oh two")
    await line.hear()
    line.pause(0.5)
    line.say("five five five oh one two three four five six")
    await line.told("two oh two five")
    await line.server.drop(code)
    line.say("seven")
    heard = await line.hear()
    assert heard.text == "two oh two five five five oh one two three four five six seven"
    assert heard.confidence == DOUBTFUL
    line.end_turn()
    line.pause(0.5)
    line.end_turn()
    line.say("yes")
    heard = await line.hear()
    assert (heard.text, heard.confidence) == ("yes", line.server.confidence)


@only("assemblyai")
async def test_a_long_turn_survives_a_reconnect_that_fails_at_first(line, monkeypatch):
    monkeypatch.setattr(listener, "RETRIES_S", (0.0, 0.3))
    words = " ".join(map(str, range(20)))
    line.say(words)
    await line.told("0 1")
    line.server.crowded = True
    await line.server.drop()
    await until(lambda: len(line.server.sessions) == 2)
    line.server.crowded = False
    await until(lambda: len(line.server.sessions) == 3)
    assert (await line.hear()).text == words


@only("assemblyai")
async def test_a_turn_whose_last_words_never_came_is_doubted(line, monkeypatch):
    line.say("two oh two")
    await line.hear()
    monkeypatch.setattr(listener, "FINAL_S", 0.1)
    line.server.stalled = True
    line.say("five five five")
    heard = await line.hear()
    assert (heard.text, heard.confidence) == ("two oh two", DOUBTFUL)


@only("nova", "flux")
async def test_speech_is_heard_after_the_socket_closed_for_want_of_audio(line, monkeypatch):
    monkeypatch.setattr(listener, "SOUND_S", 0.0)
    await line.connected()
    line.server.idle_s = 0.03
    await line.server.drop(1011)
    await until(lambda: len(line.server.sessions) > 5)
    line.server.idle_s = 10
    await until(lambda: line.server.live and line.server.live[-1].idle_s == 10)
    line.say("hello again")
    assert (await line.hear()).text == "hello again"


@only("assemblyai", "successor")
async def test_context_follows_each_reply_once_and_survives_a_reconnect(line):
    plate = Expectation(
        "x" * 2000 + " What is the plate?", "plate", ("alpha", "y" * 51, *map(str, range(200)))
    )
    await line.connected()
    for expectation in (plate, plate, Expectation("Is that right?")):
        line.listener.expect(expectation)
    await until(lambda: len(line.server.received("UpdateConfiguration")) == 4)
    updates = line.server.received("UpdateConfiguration")
    contexts = [update["agent_context"] for update in updates if "agent_context" in update]
    terms = [update["keyterms_prompt"] for update in updates if "keyterms_prompt" in update]
    assert [context[-14:] for context in contexts] == [" is the plate?", "Is that right?"]
    assert (terms[0][:2], terms[1]) == (["alpha", "0"], [])
    await line.server.drop()
    await until(lambda: line.server.live and line.server.live[0].settings.get("agent_context") == contexts[1])


@only("assemblyai")
async def test_hanging_up_ends_the_billed_session_quietly(line, caplog):
    line.say("bye")
    await line.hear()
    await line.listener.aclose()
    await until(lambda: line.server.received("Terminate"))
    assert [record.message for record in caplog.records if record.levelno >= logging.WARNING] == []


@only("successor")
async def test_the_successor_model_leaves_turns_to_us(line):
    await line.connected()
    assert (line.server.live[0].model, line.server.live[0].settings["mode"]) == (SUCCESSOR, "manual")


@only("nova", "flux")
async def test_key_terms_follow_the_field_and_lose_no_word(line):
    await line.connected()
    line.say("it is")
    line.listener.expect(Expectation("The plate?", "plate", ("alpha", "bravo")))
    await until(lambda: line.server.live and line.server.live[-1].terms == ["alpha", "bravo"])
    line.say("alpha")
    heard = await line.hear()
    assert (heard.text, heard.confidence) == ("it is alpha", line.server.confidence)


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(listener, "RETRIES_S", (0.0, 0.0, 0.05))
    monkeypatch.setattr(listener, "FINAL_S", 0.1)
    monkeypatch.setattr(feed, "STALL_S", 0.05)


async def break_down(server, how):
    setattr(server, how, True)
    if how == "down":
        await server.drop()


@pytest.mark.parametrize(
    ("line", "how"), [("assemblyai", "down"), ("flux", "stalled"), ("nova", "stalled")], indirect=["line"]
)
async def test_with_no_local_models_a_failed_provider_is_reported(line, no_local_models, hasty, how):
    await line.connected()
    await break_down(line.server, how)
    line.say("help")
    with pytest.raises(SpeechFailed, match=r"AssemblyAI|Deepgram"):
        await line.hear()


@only("nova")
@pytest.mark.parametrize("how", ["down", "stalled"])
async def test_a_failed_provider_hands_the_same_turn_to_the_local_recogniser(line, local_models, hasty, how):
    await line.connected()
    await break_down(line.server, how)
    line.push(local.local_voice().say("My car has broken down on the highway."))
    assert resembles((await line.hear()).text, "My car has broken down on the highway.")
    await until(lambda: not line.server.live)


@only("assemblyai")
async def test_a_provider_that_comes_back_between_turns_is_used_again(line, no_local_models, monkeypatch):
    monkeypatch.setattr(listener, "RETRIES_S", (0.0, 0.0, 0.02))
    await line.connected()
    line.server.crowded = True
    await line.server.drop()
    await until(lambda: len(line.server.sessions) > 5)
    line.server.crowded = False
    await until(lambda: any(hasattr(session, "model") for session in line.server.live))
    line.say("still here")
    assert (await line.hear()).text == "still here"


@only("nova")
async def test_novas_own_final_for_an_earlier_word_does_not_answer_a_pause(line):
    line.server.delay_s = 0.15
    line.say("what is")
    line.pause(0.1)
    line.say("the time")
    assert (await line.hear()).text == "what is the time"


@only("nova")
async def test_nova_finds_its_own_endpoints_soon_only_when_no_value_is_expected(line):
    await line.connected()
    line.listener.expect(Expectation(kind="phone"))
    await until(lambda: len(line.server.sessions) == 2)
    assert [session.query["endpointing"] for session in line.server.sessions] == ["10", "400"]

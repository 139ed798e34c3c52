import asyncio
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import hearing_sets
from benchmarks.answers import BACKGROUNDS, nobody, spoken
from sayback.audio import RATE
from sayback.heard import Expectation
from sayback.hearing import Question
from sayback.line.simulator import LINES, Sounds, degrade
from sayback.simulate.clock import run_virtual
from sayback.speech.local import local_stack
from sayback.speech.local.whisper import Whisper

READ_BACK = Expectation("I have 4 T R X 8 8 2. Is that right?", "yesno")


@pytest.fixture(scope="module")
def whisper():
    return Whisper()


def best(kind, audio):
    question = Question(kind)
    return next((guess.value for guess in question.values(question.listen(audio))), None)


def test_a_call_hears_a_turn_on_the_virtual_clock(say):
    async def call():
        listener = local_stack().listener(pytest.fail)
        listener.expect(Expectation("What is the number?", "digits"))
        return await listener.hear(say("It's four, seven, double nine, two."))

    heard = run_virtual(call())
    assert heard.spelled[0].value == "47992"
    assert 0.9 < sum(guess.probability for guess in heard.spelled) <= 1.001


async def test_a_cancelled_turn_harms_no_other(recogniser, say):
    audio = say("My car has broken down.")
    turns = [asyncio.create_task(recogniser.listener(pytest.fail).hear(audio)) for _ in range(3)]
    await asyncio.sleep(0.01)
    turns[0].cancel()
    assert all("broken down" in heard.text for heard in await asyncio.gather(*turns[1:]))


@pytest.mark.parametrize("samples", [0, 100, RATE, 40 * RATE])
def test_silence_has_no_words(recogniser, samples):
    assert recogniser.hear(np.zeros(samples, np.float32), READ_BACK).text == ""


@pytest.mark.parametrize("background", ["noise", "bursts", "music"])
def test_noise_has_no_words_even_after_a_question(recogniser, background):
    lines = replace(BACKGROUNDS[background], noises=("music",) if background == "music" else ("wind", "rain"))
    assert {recogniser.hear(clip, READ_BACK).text for clip in nobody(lines, Sounds(), 6)} == {""}


def test_nothing_is_lost_from_a_turn_longer_than_whispers_window(recogniser, say):
    pause = np.zeros(16 * RATE, np.float32)
    parts = (
        say("My car has broken down."),
        pause,
        say("Please send some help."),
        pause,
        say("Four, seven, two."),
    )
    heard = recogniser.hear(np.concatenate(parts))
    assert "broken down" in heard.text
    assert "help" in heard.text
    assert heard.spelled[0].value == "472"


def test_a_faint_caller_is_heard(say):
    assert best("digits", degrade(say("It's four, seven, double nine, two."), LINES["faint"])) == "47992"


def test_a_quieter_voice_behind_the_caller_is_not_written_down(recogniser, say):
    caller, passenger = say("I'm on Route nine near exit forty-two."), say("Ask them about the price of it.")
    text = recogniser.hear(degrade(caller + np.resize(passenger, len(caller)) / 4, LINES["clean"])).text
    assert "exit 42" in text
    assert "price" not in text


def test_each_word_comes_with_its_chance(recogniser, say):
    heard = recogniser.hear(say("I'm near exit forty-two."))
    assert " ".join(word.value for word in heard.words) == heard.text
    assert 0.5 < heard.confidence <= min(word.probability for word in heard.words) + 0.05


def test_real_speakers_codes_are_heard_through_road_noise(data):
    sounds, codes = Sounds.load(data, "test"), list(hearing_sets.recorded(data, "test"))[::6]
    heard = [best("code", degrade(code.audio, LINES["highway"], sounds, n)) for n, code in enumerate(codes)]
    assert np.mean([value == code.value for value, code in zip(heard, codes, strict=True)]) >= 0.75


@pytest.mark.parametrize(("word", "opposite"), [("no", "yes"), ("yes", "no")])
def test_real_answers_in_a_storm_are_not_turned_around(data, word, opposite):
    sounds, clips = Sounds.load(data, "test"), spoken(data, "test", word)[:20]
    heard = [best("yesno", degrade(clip, LINES["storm"], sounds, n)) for n, clip in enumerate(clips)]
    assert opposite not in heard
    assert heard.count(word) >= 16


@pytest.mark.parametrize("background", ["radio", "passenger"])
def test_other_voices_are_no_yes(data, background):
    clips = nobody(BACKGROUNDS[background], Sounds.load(data, "test"), 8)
    assert "yes" not in {best("yesno", clip) for clip in clips}


@pytest.mark.parametrize(
    "draft", ["4 7 9 9 2.", "4 1 9 9 2.", "7 9", "4 7 9 9 2 5 5 5.", "The sea was calm."]
)
def test_a_draft_changes_no_word(whisper, say, draft):
    encoded = whisper.encode(say("Four, seven, nine, nine, two."))
    assert whisper.decode(encoded, draft=draft).text == whisper.decode(encoded).text


def test_a_recording_is_heard_to_its_end_although_voice_detection_gives_up(recogniser, say, monkeypatch):
    audio = np.pad(
        np.concatenate(
            [np.pad(say(words), (0, RATE // 4)) for words in ("Four, seven, nine,", "two, five, one, three.")]
        ),
        RATE // 2,
    )
    chances = recogniser._vad.chances(audio)
    chances[RATE // 512 :] = 0
    monkeypatch.setattr(recogniser._vad, "chances", lambda audio: chances)
    assert recogniser.hear(audio).spelled[0].value == "4792513"

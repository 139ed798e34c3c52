"""When a turn ends, and what may interrupt the agent."""

import asyncio

import pytest

from tests.calls.rig import DETAILS, run_call


def after(*turns):
    """Run the test's body as a script, once the greeting and these turns are over."""

    def wrap(script):
        async def whole(rig):
            await rig.listen()
            await rig.answer(*turns)
            await asyncio.sleep(0.4)
            await script(rig)

        def test():
            run_call(whole)

        return test

    return wrap


async def start_the_summary(rig):
    await rig.say(DETAILS[3])
    await rig.begins("To confirm")


@after(*DETAILS, "yes")
async def test_a_clean_call_dispatches_once_and_says_goodbye(rig):
    await rig.until(lambda: rig.hung_up)
    (ran,) = rig.of("tool")
    assert ran.arguments["plate"] == "4TRX882"
    assert ran.arguments["callback"] == "+12025550123"
    assert rig.said().endswith("Goodbye.")
    assert rig.of("end")[0].reason == "completed"


@after(*DETAILS)
async def test_a_result_that_stands_in_the_tools_code_is_voiced_before_the_yes(rig):
    agreed_at = rig.now
    await rig.answer("yes")
    result = rig.of("tool")[0].result
    assert result in rig.said(agreed_at)
    assert [t < agreed_at for t, text in rig.ear.voiced if text == result] == [True]


@pytest.mark.parametrize("gap", [0.3, 1.2, 1.5])
def test_a_pause_inside_a_number_is_waited_out(gap):
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS[:3])
        lines = len(rig.of("saying"))
        for group in ("two oh two", "five five five"):
            await rig.say(group)
            await asyncio.sleep(gap)
        await rig.say("oh one two three")
        assert len(rig.of("saying")) == lines
        await asyncio.sleep(0.35)
        assert len(rig.of("saying")) == lines + 1, "a whole number is answered at once"
        assert rig.field("callback").value == "+12025550123"

    run_call(script)


@pytest.mark.parametrize(
    ("rest", "gap", "wait_s"),
    [("four eight two", 0.25, 0.28), ("four eight two", 0.8, 0.49), ("four eight kilo", 0.8, 1.9)],
)
def test_the_wait_for_a_seventh_character_follows_the_callers_pace_and_the_format(rest, gap, wait_s):
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS[:2])
        lines = len(rig.of("saying"))
        await rig.say("kilo tango romeo")
        await asyncio.sleep(gap)
        await rig.say(rest)
        await asyncio.sleep(wait_s - 0.05)
        assert len(rig.of("saying")) == lines
        await asyncio.sleep(0.15)
        assert len(rig.of("saying")) == lines + 1

    run_call(script)


@after("yes")
async def test_a_thinking_pause_gives_one_turn_and_one_reply(rig):
    await rig.say("I'm on I-95 north near the, um")
    await asyncio.sleep(1.5)
    await rig.say("exit 12")
    await rig.listen()
    assert len(rig.of("caller")) == 2
    assert len(rig.of("saying")) == 3
    assert "12" in rig.field("location").value


@after(*DETAILS)
async def test_a_short_no_that_only_the_recogniser_heard_is_an_answer(rig):
    rig.unasked("No.")
    await rig.listen()
    assert "Which should I change" in rig.said()


@after(*DETAILS)
async def test_a_yes_that_nobody_was_heard_to_say_confirms_nothing(rig):
    rig.unasked("Yes.")
    await rig.listen()
    assert not rig.of("tool")


@after(*DETAILS[:3])
async def test_words_made_out_of_noise_are_no_turn(rig):
    turns = len(rig.of("caller"))
    for text, confidence in (("1", 0.9), ("Thank you.", 0.95), ("two oh two", 0.3)):
        rig.unasked(text, confidence)
        await asyncio.sleep(2)
    assert len(rig.of("caller")) == turns
    assert rig.field("callback").state == "missing"


@pytest.mark.parametrize("sound", ["mm-hm", "Yeah.", "yes", "okay, right", ""])
def test_a_backchannel_or_a_cough_loses_no_word_and_is_not_saved_up(sound):
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS[:3])
        await start_the_summary(rig)
        await asyncio.sleep(2)
        await rig.say(sound)
        await asyncio.sleep(0.7)
        assert rig.sounding(rig.now), "the reply has resumed"
        await rig.listen()
        await asyncio.sleep(5)
        summary = rig.of("agent")[-1]
        assert summary.text == rig.of("saying")[-1].text
        assert not summary.interrupted
        assert not rig.of("tool")
        assert rig.of("interruption")[-1].verdict == ("backchannel" if sound else "noise")

    run_call(script)


@after(*DETAILS[:3])
async def test_a_real_interruption_stops_the_agent_and_only_what_was_played_is_kept(rig):
    await start_the_summary(rig)
    await asyncio.sleep(2)
    began = rig.now
    await rig.say("yeah, wait")
    assert rig.clears[-1] - began <= 0.15
    await rig.listen()
    cut = next(event for event in rig.of("agent") if event.interrupted)
    assert cut.text.startswith("To confirm: I ")
    assert len(cut.text.split()) <= 7
    assert rig.said().endswith("Take your time.")


@after(*DETAILS[:3])
async def test_a_yes_over_the_closing_question_is_an_answer(rig):
    await start_the_summary(rig)
    words = len(rig.of("saying")[-1].text.split())
    await rig.until(lambda: rig.chunks[-1][1] - rig.of("saying")[-1].t > 0.3 * words + 1.1)
    assert rig.sounding(rig.now)
    await rig.say("yeah")
    await rig.listen()
    assert len(rig.of("tool")) == 1


@after(DETAILS[0])
async def test_a_clap_before_the_reply_does_not_cancel_it(rig):
    await rig.say(DETAILS[1])
    await asyncio.sleep(0.17)
    await rig.say("", 0.1)
    await rig.listen()
    assert rig.said().endswith("What's the license plate?")


@after(*DETAILS)
async def test_a_second_final_gives_no_second_action(rig):
    await rig.say("yes")
    await asyncio.sleep(0.8)
    rig.unasked("yes please")
    await rig.listen()
    assert len(rig.of("tool")) == 1
    assert rig.said().count("Your reference is") == 1


@after("yes")
async def test_unbroken_talk_is_cut_short_and_the_agent_speaks_up(rig):
    began = rig.now
    await rig.say("and now the news from around the world this morning", 60)
    spoken = [event for event in rig.of("agent") if event.start > began and not event.interrupted]
    assert spoken[0].start - began < 22
    assert rig.field("location").state not in ("clean", "confirmed")


@after(DETAILS[0])
async def test_a_mumble_is_asked_about_and_the_idle_timer_lives_on(rig):
    began = rig.now
    await rig.say("", 0.8)
    await rig.listen()
    assert "didn't catch that" in rig.said(began)
    await rig.begins("Are you still there?")


@after(*DETAILS[:2])
async def test_going_on_just_as_the_reply_begins_makes_one_turn(rig):
    await rig.say("alpha bravo charlie one two three")
    await rig.begins("")
    await rig.say("four")
    await rig.listen()
    assert rig.field("plate").value == "ABC1234"
    assert rig.said().endswith("What number can we reach you on?")


def test_an_early_hello_does_not_cut_off_the_notice():
    async def script(rig):
        await asyncio.sleep(0.3)
        await rig.say("Hello?")
        await rig.listen()
        assert rig.said() == "This is the automated roadside assistance line. Are you somewhere safe?"

    run_call(script)


def test_words_over_the_notice_are_kept_and_the_notice_is_said_again():
    async def script(rig):
        await asyncio.sleep(0.3)
        await rig.say(DETAILS[0])
        await rig.listen()
        assert rig.field("location").state == "clean"
        assert "automated roadside assistance line. This call is recorded." in rig.said()
        assert "safe?" not in rig.said(), "the question is stale by then"

    run_call(script, record=True)


def test_the_agents_own_echo_is_no_turn_but_the_caller_still_interrupts():
    async def script(rig):
        rig.echo = 10 ** (-15 / 20)
        await rig.listen()
        await rig.answer(*DETAILS[:3])
        await start_the_summary(rig)
        await asyncio.sleep(3)
        assert not rig.clears
        assert len(rig.of("caller")) == 4
        await rig.say("no, stop")
        assert len(rig.clears) == 1

    run_call(script)


@after(*DETAILS[:2])
async def test_keys_during_a_prompt_stop_it_and_make_one_value(rig):
    await rig.say(DETAILS[2])
    await rig.begins("What number")
    await asyncio.sleep(0.3)
    for key in "99*2025550123#":
        rig.call.press(key)
        assert not rig.sounding(rig.now + 0.01)
        await asyncio.sleep(0.4)
    await rig.listen()
    assert [event.text for event in rig.of("caller") if event.source == "keypad"] == ["2025550123"]
    rig.call.press("1")
    await rig.listen()
    assert rig.of("tool")[0].arguments["callback"] == "+12025550123"


def test_chatter_nearby_neither_interrupts_nor_fills_a_field_but_a_firm_no_does():
    async def script(rig):
        rig.risk, rig.causes = 0.4, {"interfering_speech": 0.9}
        await rig.listen()
        await rig.say(DETAILS[0])
        await rig.begins("I have the location")
        assert [event.cause for event in rig.of("intervention")] == ["interfering_speech"]
        await rig.say("it's a red Ford Focus")
        assert not rig.clears
        await rig.listen()
        await rig.say("it's a red Ford Focus", level=0.02)
        await asyncio.sleep(2)
        assert rig.field("vehicle").state == "missing"
        await rig.say("say that again")
        await rig.begins("I have the location")
        await rig.say("No, stop")
        await asyncio.sleep(0.4)
        assert rig.of("caller")[-1].text == "No, stop"

    run_call(script)


@pytest.mark.parametrize(("words", "stops"), [("no, wait", True), ("are we there yet", False)])
def test_a_soft_voice_pauses_the_agent_at_once_but_stops_it_only_with_a_firm_word(words, stops):
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS[:3])
        await start_the_summary(rig)
        await asyncio.sleep(2)
        began, lines = rig.now, len(rig.of("agent"))
        await rig.say(words, 0.6, level=0.035)
        assert rig.clears[-1] == pytest.approx(began + 0.075, abs=0.075)
        await rig.listen()
        assert rig.of("agent")[lines].interrupted is stops

    run_call(script)


@after("yes")
async def test_a_callers_own_soft_interruptions_are_no_sign_of_a_second_voice(rig):
    for _ in range(3):
        await rig.say("repeat that")
        await rig.begins("Where are you?")
        await asyncio.sleep(0.5)
        turns = len(rig.of("caller"))
        await rig.say("wait, hold on", 0.7, level=0.05)
        await asyncio.sleep(2.5)
        assert [event.text for event in rig.of("caller")[turns:]] == ["wait, hold on"]
        await rig.listen()


@after("yes")
async def test_a_backchannel_over_the_hint_after_a_question_is_no_answer(rig):
    await rig.say("repeat that")
    await rig.begins("Where are you?")
    await asyncio.sleep(1.8)
    await rig.say("yeah")
    await rig.listen()
    assert rig.of("agent")[-1].text.endswith("will do.")
    assert rig.of("interruption")[-1].verdict == "backchannel"


@pytest.mark.parametrize(
    ("words", "confidence", "stops"),
    [
        ("Raha", 0.2, False),
        ("Raha", 0.9, True),
        ("Stop", 0.2, True),
        ("Fire", 0.2, True),
        ("Hello?", 0.9, True),
        ("Yeah, okay, um", 0.9, True),
        ("yeah yeah yeah yeah okay okay okay", 0.9, True),
    ],
)
def test_a_murmur_that_is_written_as_some_word_does_not_end_the_reply(words, confidence, stops):
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS[:3])
        await start_the_summary(rig)
        await asyncio.sleep(2)
        rig.confidence = confidence
        await rig.say(words)
        await asyncio.sleep(2.5)
        assert rig.of("interruption")[-1].verdict == ("interrupted" if stops else "backchannel")

    run_call(script)


@after(*DETAILS[:3])
async def test_a_murmur_on_the_heels_of_a_backchannel_is_the_caller_going_on(rig):
    await start_the_summary(rig)
    await asyncio.sleep(2)
    await rig.say("Right")
    await asyncio.sleep(0.6)
    rig.confidence = 0.2
    await rig.say("Raha")
    await asyncio.sleep(2)
    assert [event.verdict for event in rig.of("interruption")] == ["backchannel", "interrupted"]


@pytest.mark.parametrize("into_s", [0.5, 0.7, 0.8])
def test_the_agent_yields_at_once_near_the_end_of_a_question_that_takes_no_yes(into_s):
    async def script(rig):
        await rig.listen()
        await rig.say("yes")
        await rig.begins("Where are you?")
        await asyncio.sleep(into_s)
        began = rig.now
        await rig.say("wait a moment")
        assert rig.clears[0] - began < 0.11

    run_call(script)


@after("yes")
async def test_a_landmark_that_comes_a_moment_late_joins_the_place(rig):
    await rig.say("I-84 westbound near exit 59.")
    await asyncio.sleep(0.4)
    await rig.say("By the bridge.")
    await rig.listen()
    assert rig.field("location").value == "I-84 westbound near exit 59, by the bridge"


@after("I'm on I-95 northbound at exit 12 and I need a tow")
async def test_an_okay_before_an_optional_value_is_waited_out(rig):
    await rig.say("Okay.")
    await asyncio.sleep(0.8)
    await rig.say("That's Route 9 northbound at exit 4.")
    await rig.listen()
    assert rig.field("location").value.startswith("I-95")
    assert rig.field("destination").value.startswith("Route 9")


@after("yes")
async def test_a_landmark_that_is_cut_in_two_does_not_replace_the_road(rig):
    await rig.say("I-84 westbound near exit 59 by the shelf.")
    await asyncio.sleep(0.7)
    await rig.say("Shell station.")
    await rig.listen()
    assert rig.field("location").value.startswith("I-84 westbound near exit 59")


@pytest.mark.parametrize(("streams", "asked"), [(False, 2), (True, 1)])
def test_a_streaming_recogniser_is_not_asked_in_the_gap_inside_a_word(streams, asked):
    async def script(rig):
        await rig.listen()
        await rig.say("")
        await asyncio.sleep(0.1)
        await rig.say("yes I am")
        await rig.listen()

    assert len(run_call(script, streams=streams).ear.asked) == asked


@pytest.mark.parametrize(
    ("words", "alerts"),
    [("Fire!", True), ("My car is on fire", True), ("and so they sat by the fire all night long", False)],
)
def test_a_cry_for_help_gets_through_while_others_talk_nearby(words, alerts):
    async def script(rig):
        rig.risk, rig.causes = 0.4, {"interfering_speech": 0.9}
        await rig.listen()
        await rig.say(DETAILS[0])
        await rig.begins("I have the location")
        await rig.say(words, seconds=0.9)
        await rig.listen()

    assert ("9 1 1" in run_call(script).said()) is alerts


@pytest.mark.parametrize(("released", "wait_s"), [(False, 0.14), (True, 0.075)])
def test_the_gap_inside_a_last_word_is_waited_for_only_once(released, wait_s):
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS[:3])
        rig.ear.takes_s = 0.01
        await rig.say("202 555 0128", seconds=2)
        if released:
            await asyncio.sleep(0.07)
            await rig.say("", seconds=0.07)
        await rig.listen()

    rig = run_call(script)
    turn = rig.of("caller")[-1]
    assert turn.t - turn.end == pytest.approx(wait_s + 0.016, abs=0.016)

"""Silence, length, goodbyes, people and failures."""

import asyncio
import tracemalloc

import pytest

from sayback import Agent, tool
from sayback.context import Caller
from sayback.fields import Phone
from tests.calls.rig import DETAILS, run_call


def test_silence_is_asked_about_twice_before_the_call_ends():
    async def script(rig):
        await rig.until(lambda: rig.hung_up)

    rig = run_call(script)
    assert rig.said().index("Are you still there?") < rig.said().index("or I'll end the call")
    assert rig.of("end")[0].reason == "idle"


async def give_a_place(rig, risk):
    rig.risk, rig.confidence = risk, 0.6
    await rig.listen()
    await rig.answer("yes", DETAILS[0])
    assert rig.said().endswith("Is that right?")


@pytest.mark.parametrize(("key", "agreed"), [("1", True), ("2", False)])
def test_an_answer_that_noise_may_have_hidden_is_asked_for_by_key(key, agreed):
    async def script(rig):
        await give_a_place(rig, 0.8)
        await rig.begins("Press 1 for yes")
        await rig.listen()
        before, since = rig.field("location").confidence, rig.now
        rig.call.press(key)
        await rig.begins("Thanks." if agreed else "Okay.")
        assert ((rig.field("location").confidence or 0) > before) == agreed
        assert rig.now - since < 2

    assert "still there" not in run_call(script).said()


@pytest.mark.parametrize(("risk", "reasons"), [(0.8, ["unclear"]), (0.05, [])])
def test_a_caller_who_is_lost_in_noise_is_left_to_a_person_and_the_call_still_ends(risk, reasons):
    async def script(rig):
        await give_a_place(rig, risk)
        await rig.until(lambda: rig.hung_up, 150)

    rig = run_call(script)
    assert [event.reason for event in rig.of("handoff")] == reasons
    assert ("Press 1 for yes" in rig.said()) == bool(reasons)
    assert not rig.of("tool")


def test_idle_time_does_not_count_while_the_agent_speaks_or_a_tool_runs():
    @tool(confirm=True)
    async def ring(number: Phone):
        await asyncio.sleep(8)

    async def script(rig):
        await rig.listen()
        await rig.answer(DETAILS[3], "yes")

    rig = run_call(
        script, Agent(name="slow", greeting="Welcome. " * 30 + "Your number?", goal=ring), idle_s=2
    )
    assert "still there" not in rig.said()
    assert rig.said().index("One moment.") < rig.said().index("recorded")


def test_hold_on_buys_time():
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS[:2], "hold on, let me look")
        await asyncio.sleep(60)
        assert rig.said().endswith("Take your time.")
        await rig.answer(DETAILS[2])
        assert rig.field("plate").value == "4TRX882"

    run_call(script)


def test_a_long_call_is_warned_then_saved_for_a_call_back():
    async def script(rig):
        await rig.listen()
        await rig.answer(DETAILS[0])
        while not rig.hung_up:
            await rig.answer("say that again")

    rig = run_call(script, max_call_s=90, caller=Caller("+12025550123"))
    assert rig.said().index("nearly out of time") < rig.said().index("call you back")
    assert [event.reason for event in rig.of("handoff") + rig.of("end")] == ["too_long"] * 2


def test_the_goodbye_plays_to_its_end_over_the_callers_bye():
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS, "yes")
        await rig.say("no thanks")
        await rig.begins("Goodbye")
        await rig.say("okay bye")
        await rig.until(lambda: rig.hung_up, limit=5)

    rig = run_call(script)
    assert rig.of("agent")[-1].text == "Stay safe. Goodbye."
    assert rig.of("end")[0].t >= rig.chunks[-1][1]


def test_a_correction_over_the_goodbye_reopens_the_call_and_amends():
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS, "yes")
        await rig.begins("Goodbye")
        await rig.say("Wait, it's exit 14")
        await rig.listen()
        await rig.answer("yes")

    rig = run_call(script)
    assert len(rig.of("tool")) == 1
    assert rig.of("amend")[0].changes == {"location": "I-95 northbound at exit 14"}


def test_hanging_up_on_an_unconfirmed_change_flags_a_person():
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS, "yes", "Wait, it's exit 14")

    rig = run_call(script)
    assert not rig.of("amend")
    assert rig.of("handoff")[0].reason == "late_change"


@pytest.mark.parametrize("answers", [True, False])
def test_a_request_for_a_person_transfers_or_takes_a_number_to_call_back(answers):
    async def script(rig):
        rig.person_answers = answers
        await rig.listen()
        await rig.answer("Can I talk to a real person?")
        if not answers:
            await rig.answer(DETAILS[3], "yes")
        await rig.until(lambda: rig.hung_up)

    rig = run_call(script, transfers=True, transfer_number="+12025550100")
    assert rig.of("end")[0].reason == ("transferred" if answers else "handoff")
    assert ("call you back" in rig.said()) is not answers
    assert rig.field("callback").state == ("missing" if answers else "confirmed")
    assert not rig.of("tool")


def test_a_scorer_that_crashes_has_everything_read_back():
    async def script(rig):
        rig.risk = None
        await rig.listen()
        for detail in DETAILS:
            await rig.answer(detail)
            while (check := rig.of("agent")[-1]).purpose in ("read_back", "repair"):
                if "exit number" in check.text:
                    for key in "12#":
                        rig.call.press(key)
                    await rig.listen()
                else:
                    await rig.answer("yes" if check.purpose == "read_back" else "the first one")
        await rig.answer("yes")

    rig = run_call(script)
    assert "clean" not in {event.state for event in rig.of("field")}
    assert rig.of("line")[-1].band == "unknown"
    assert len(rig.of("tool")) == 1


@pytest.mark.parametrize("fault", ["deaf", "mute"])
def test_failed_speech_flags_the_call_and_never_logs_a_line_as_spoken(fault):
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS[:3])
        setattr(rig, fault, True)
        await rig.say(DETAILS[3])
        await rig.until(lambda: rig.hung_up)

    rig = run_call(script)
    assert "technical problem" in rig.said()
    assert "exit twelve" not in rig.said()
    assert rig.of("handoff")[0].reason == "failure"
    assert rig.field("plate").value == "4TRX882"


def test_a_long_silence_takes_no_more_memory():
    async def script(rig):
        await rig.listen()
        tracemalloc.start()
        try:
            await asyncio.sleep(10)
            before, _ = tracemalloc.get_traced_memory()
            await asyncio.sleep(120)  # 7.7 MB of audio
            assert tracemalloc.get_traced_memory()[0] - before < 200_000
        finally:
            tracemalloc.stop()

    run_call(script, idle_s=600)

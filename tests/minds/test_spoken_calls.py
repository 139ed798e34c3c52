"""A model behind a call's own turn-taking and playout, on the virtual clock."""

import asyncio

from sayback.minds.llm.history import CUT_OFF
from sayback.minds.llm.mind import TROUBLE, LlmMind
from sayback.minds.llm.model import Model
from tests.calls.rig import run_call
from tests.minds.support import Scripted, agent_with, calls
from tests.standins.chat import Reply

STORY = "One two three four five six seven eight nine ten eleven twelve. The ending is a secret."


async def book(seconds: float = 0) -> str:
    """Book a table."""
    await asyncio.sleep(seconds)
    return "table 7"


def spoken(script, model, **options):
    agent = agent_with(book)

    async def after_the_greeting(rig):
        await rig.listen()
        await script(rig)

    return run_call(
        after_the_greeting,
        agent,
        minds=lambda host: LlmMind(host, Model(model, agent, agent.tools, 6), None),
        **options,
    )


def test_history_stops_where_the_caller_cut_in():
    async def script(rig):
        await rig.say("tell me a story")
        await rig.begins("One two")
        await asyncio.sleep(2)
        await rig.answer("no stop tell me something else")

    model = Scripted(STORY, "All right.")
    spoken(script, model)
    told = model.last("assistant")[-1]
    assert told.startswith("One two three") and told.endswith(CUT_OFF) and told.count(CUT_OFF) == 1
    assert "twelve" not in told and "secret" not in told


def test_a_booking_whose_answer_is_cut_off_is_made_once():
    async def script(rig):
        await rig.say("book a table")
        await rig.begins("One two")
        await rig.answer("wait what did you book exactly")

    rig = spoken(script, Scripted(calls("book"), STORY, calls("book"), "Table 7."))
    assert len(rig.of("tool")) == 1 and rig.said().endswith("Table 7.")


def test_the_caller_is_heard_during_a_slow_tool_and_gets_its_result():
    async def script(rig):
        await rig.say("book a table")
        await asyncio.sleep(3.5)
        await rig.answer("is there parking nearby")

    rig = spoken(script, Scripted(calls("book", seconds=8), "There is parking.", "You have table 7."))
    holding, *rest = rig.of("agent")[1:]
    assert holding.text == "One moment." and holding.start - rig.sounds[0].end < 1.7
    assert [line.text for line in rest] == ["There is parking.", "You have table 7."]


def test_the_request_made_in_the_closing_silence_is_the_one_answered():
    model = Scripted(Reply("Paris.", delay_s=0.4))
    rig = spoken(lambda rig: rig.answer("what is the capital of France"), model)
    assert len(model.requests) == 1 and rig.said().endswith("Paris.")
    assert rig.of("agent")[-1].start - rig.of("caller")[0].t < 0.46


def test_a_silent_model_gets_a_spoken_apology_and_no_idle_prompt():
    rig = spoken(lambda rig: rig.answer("tell me a story"), Scripted(Reply("Late.", delay_s=600)))
    assert rig.said(since=1) == TROUBLE


def test_the_model_starts_on_a_final_that_the_recogniser_gave_before_it_was_asked():
    async def script(rig):
        await rig.say("")
        rig.unasked("tell me a story")
        await asyncio.sleep(0.11)
        assert (len(model.requests), rig.ear.asked) == (1, [])
        await rig.listen()
        assert STORY in rig.said() and len(model.requests) == 1

    model = Scripted(STORY)
    spoken(script, model, streams=True)

import asyncio
import functools
from datetime import date
from enum import Enum
from typing import Annotated

import pydantic
import pytest

from sayback import tool
from sayback.fields import Phone, Plate
from sayback.minds.llm import mind
from sayback.simulate.clock import run_virtual
from sayback.tools import ToolError
from tests.minds.support import Scripted, agent_with, calls, hosted
from tests.standins.chat import Reply


def virtual(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        run_virtual(test(*args, **kwargs))

    return run


async def book(seconds: float = 0) -> str:
    """Book a table."""
    await asyncio.sleep(seconds)
    return "table 7"


def text(number: Phone) -> str:
    """Send a text."""
    return f"texted {number}"


@tool(confirm=True)
def tow(plate: Plate, callback: Phone) -> str:
    """Send a truck."""
    raise AssertionError("only the gate may run this")


def now():
    return asyncio.get_running_loop().time()


@virtual
async def test_a_result_goes_back_to_the_model_with_its_queued_lead_in():
    model = Scripted(calls("book", "Let me look."), "You have table 7.")
    async with hosted(agent_with(book), model, plays=False) as host:
        assert await host.turn("a table please") == "Let me look. You have table 7."
    assert model.last("tool") == ["table 7"]
    assert "Let me look." in model.last("assistant")
    assert [(ran.name, ran.result) for ran in host.ran] == [("book", "table 7")]


@virtual
async def test_arguments_arrive_as_their_own_types_and_bad_ones_go_back_unrun():
    class Size(Enum):
        SMALL = "small"

    def order(size: Size, day: date, count: Annotated[int, pydantic.Field(gt=0)], note: str | None):
        return [size is Size.SMALL, day.weekday(), count + 1, note]

    good = {"size": "small", "day": "2027-01-04", "count": "2"}
    model = Scripted(
        calls("order", **good | {"count": 0}),
        Reply(calls=[("order", '{"size": '), ("invented", {})]),
        calls("order", **good),
        "Fine.",
    )
    async with hosted(agent_with(order), model) as host:
        await host.turn("two small ones on Monday")
    assert [ran.result for ran in host.ran] == [[True, 0, 3, None]]
    refusals = model.last("tool")
    assert "greater than 0" in refusals[0] and "JSON" in refusals[1] and "no such tool" in refusals[2]


@virtual
async def test_an_interrupted_tool_keeps_its_result_and_does_not_run_again():
    model = Scripted(
        calls("book"), Reply("Booked.", delay_s=2), calls("book"), "It is table 7.", calls("book"), "Again."
    )
    async with hosted(agent_with(book), model) as host:
        host.begin("book a table")
        await asyncio.sleep(0.5)
        host.mind.interrupt()
        assert await host.turn("go on") == "It is table 7."
        assert len(host.ran) == 1
        assert all("table 7" in output for output in model.last("tool"))
        await host.turn("and book another")
        assert len(host.ran) == 2


@virtual
async def test_on_off_and_on_again_all_run_though_no_answer_was_heard():
    def lights(on: bool): ...

    model = Scripted(*(reply for on in (True, False, True) for reply in (calls("lights", on=on), "Okay.")))
    async with hosted(agent_with(lights), model, plays=False) as host:
        for turn in ("on", "off", "on"):
            await host.turn(turn)
            host.mind.interrupt()
    assert [ran.arguments["on"] for ran in host.ran] == [True, False, True]


@virtual
async def test_a_slow_tool_is_acknowledged_listened_over_and_its_result_volunteered():
    model = Scripted(calls("book", seconds=8), "Yes, still here.", "You have table 7.")
    async with hosted(agent_with(book), model) as host:
        host.begin("book a table")
        await asyncio.sleep(3)
        await host.turn("are you there")
    assert host.lines == ["One moment.", "Yes, still here.", "You have table 7."]
    assert host.times[0] < 1.5 and host.times[1] < 4 and host.times[2] > 8
    assert [m["content"][:13] for m in model.requests[1] if m["role"] == "tool"] == ["Still running"]
    assert model.requests[2][-1]["content"] == "table 7"


@virtual
async def test_a_result_that_comes_while_the_caller_talks_waits_for_their_turn():
    model = Scripted(calls("book", seconds=0.5), "Table 7.")
    async with hosted(agent_with(book), model) as host:
        host.begin("book a table")
        await asyncio.sleep(0.2)
        host.mind.interrupt()
        await asyncio.sleep(5)
        assert host.lines == []
        host.mind.overheard("hold on")
        await host.rested.wait()
    assert host.lines == ["Table 7."]


@pytest.mark.parametrize(("seconds", "result", "unknown"), [(2, "table 7", False), (20, None, True)])
@virtual
async def test_a_hang_up_lets_a_tool_finish_or_records_it_as_unknown(seconds, result, unknown):
    async with hosted(agent_with(book), Scripted(calls("book", seconds=seconds))) as host:
        host.begin("book a table")
        await asyncio.sleep(0.5)
    assert now() < 7 and host.lines == []
    assert [(ran.result, "unknown" in (ran.error or "")) for ran in host.ran] == [(result, unknown)]
    assert asyncio.all_tasks() == {asyncio.current_task()}


@virtual
async def test_an_endless_tool_loop_is_stopped_and_spoken_of():
    model = Scripted(calls("book"))
    async with hosted(agent_with(book), model) as host:
        assert await host.turn("book a table") == mind.LOOPING
    assert len(host.ran) == 1 and len(model.requests) == mind.MAX_ROUNDS_A_TURN + 1


@virtual
async def test_parallel_tools_get_one_answer_after_both():
    model = Scripted(Reply(calls=[("book", {"seconds": 0.01}), ("book", {"seconds": 2})]), "Both are booked.")
    async with hosted(agent_with(book), model) as host:
        assert await host.turn("two tables") == "One moment. Both are booked."
    assert len(model.requests) == 2 and model.last("tool") == ["table 7", "table 7"]


@pytest.mark.parametrize(
    ("turns", "given", "ran"),
    [
        (["text me"], "202-555-0123", False),
        (["text 202 555 0199"], "202-555-0123", False),
        (["text 202 555 0123"], "202 555", False),
        (["text two oh two, triple five, oh one two three"], "+1 202 555 0123", True),
        (["text two oh two", "five five five oh one two three"], "2025550123", True),
    ],
)
@virtual
async def test_a_field_value_needs_support_in_what_was_said(turns, given, ran):
    model = Scripted(calls("text", number=given), "Right.")
    async with hosted(agent_with(text, instructions="Numbers look like 202-555-0123."), model) as host:
        for earlier in turns[:-1]:
            host.mind.overheard(earlier)
        await host.turn(turns[-1])
    assert [event.result for event in host.ran] == ["texted +12025550123"] * ran


@pytest.mark.parametrize(
    ("fault", "spoken"),
    [
        (ValueError("key=sk-secret"), "went wrong"),
        (TimeoutError(), "don't know whether"),
        (ToolError("We're full."), "full"),
    ],
)
@virtual
async def test_a_failure_is_told_truthfully_whatever_the_model_claims(fault, spoken, caplog):
    def reserve() -> str:
        raise fault

    model = Scripted(calls("reserve"), "Your table is booked.", "Hello.")
    async with hosted(agent_with(reserve), model) as host:
        said = await host.turn("book a table")
        await host.turn("oh")
    assert spoken in said and "booked" not in said
    assert host.ran[0].error and "sk-secret" not in f"{host.ran} {model.requests} {caplog.text}"


@virtual
async def test_the_model_is_told_of_an_empty_result_and_code_speaks_if_it_does_not():
    def search() -> list:
        return []

    model = Scripted(calls("search"), "")
    async with hosted(agent_with(search), model) as host:
        assert await host.turn("find it") == "That came back with nothing."
    assert "returned nothing" in model.last("tool")[0]


@pytest.mark.parametrize("reply", [Reply("Late.", delay_s=600), Reply(status=429), Reply(status=401)])
@virtual
async def test_a_silent_or_refusing_model_gets_an_apology_and_is_tried_next_turn(reply):
    async with hosted(agent_with(), Scripted(reply, "Back again.")) as host:
        assert await host.turn("tell me a story") == mind.TROUBLE
        assert now() < 6.5
        assert await host.turn("and now") == "Back again."


@virtual
async def test_the_router_stands_in_for_a_model_that_is_down(router_model):
    def set_timer(minutes: int) -> str:
        """Set a countdown timer."""
        return f"Timer set for {minutes} minutes."

    async with hosted(agent_with(set_timer), Scripted(Reply(status=500))) as host:
        assert await host.turn("set a timer") == "How many minutes?"
        assert await host.turn("five") == "Timer set for 5 minutes."
        assert await host.turn("who wrote Hamlet") == mind.TROUBLE


@virtual
async def test_a_result_is_still_told_when_the_model_then_fails():
    async with hosted(agent_with(book), Scripted(calls("book"), Reply(status=500))) as host:
        assert await host.turn("book a table") == "table 7."


@pytest.mark.parametrize("heard", ["First comes", ""])
@virtual
async def test_history_holds_only_what_was_played(heard):
    model = Scripted("First comes this. Then a secret.", "Sure.")
    async with hosted(agent_with(), model, plays=False) as host:
        await host.turn("talk")
        host.mind.interrupt()
        host.mind.played(heard, cut=True)
        await host.turn("stop")
    assert model.last("assistant") == [f"{heard} [cut off by the caller]".strip()]


@virtual
async def test_a_long_call_keeps_its_requests_bounded_and_its_facts():
    model = Scripted(*[calls("book"), "Table 7."] * 200)
    async with hosted(agent_with(book, tow), model) as host:
        host.mind.settled(tow, "recorded as 4821")
        for _ in range(200):
            await host.turn("another table")
    last = model.requests[-1]
    assert len(host.ran) == 200 and len(last) == len(model.requests[101]) < 100
    assert sum(len(m.get("tool_calls", ())) for m in last) == len(model.last("tool")) > 1
    assert "4821" in last[0]["content"]


@virtual
async def test_thinking_starts_early_but_nothing_is_said_or_run_on_a_guess():
    model = Scripted(calls("book", "Booking."), Reply("Hello there.", delay_s=0.4))
    async with hosted(agent_with(book), model) as host:
        host.mind.prepare("book a table")
        await asyncio.sleep(1)
        host.mind.prepare("book a table not yet")
        await asyncio.sleep(1)
        assert await host.turn("Book a table, not yet.") == "Hello there."
    assert host.times == [2] and host.ran == [] and len(model.requests) == 2


@virtual
async def test_an_early_answer_to_other_words_is_thrown_away():
    async with hosted(agent_with(), Scripted("Paris.", "Rome.")) as host:
        host.mind.prepare("capital of France")
        await asyncio.sleep(1)
        assert await host.turn("capital of France, no, Italy") == "Rome."


@virtual
async def test_the_first_clause_is_spoken_while_the_rest_streams():
    model = Scripted("If you want my view, the second one is by far the better.", token_s=1)
    async with hosted(agent_with(), model) as host:
        await host.turn("which")
    assert host.lines[0] == "If you want my view," and host.times == [6, 13]


@virtual
async def test_a_gated_tool_is_handed_over_once_and_its_success_is_not_announced():
    twice = Reply("Great news! A truck is coming.", calls=[("tow", {"plate": "four T R X", "yes": True})] * 2)
    model = Scripted(twice)
    async with hosted(agent_with(tow), model) as host:
        assert await host.turn("tow my car, plate four T R X") == ""
    assert host.requests == [("tow", {"plate": "four T R X"})] and host.ran == [] and len(model.requests) == 1


@pytest.mark.parametrize(
    ("reply", "allowed"),
    [
        ("A truck has been dispatched.", False),
        ("Help is on the way!", False),
        ("I've called 911.", False),
        ("It should take about 20 minutes.", False),
        ("Usually half an hour.", False),
        ("It costs $50.", False),
        ("It costs $95.", True),
        ("I don't know how long it will take.", True),
        ("Once a truck is sent, the driver will call you.", True),
        ("Nothing has been sent yet.", True),
    ],
)
@virtual
async def test_beside_a_goal_no_action_time_or_price_is_invented(reply, allowed):
    model = Scripted(reply)
    async with hosted(agent_with(goal=tow, instructions="A tow costs $95."), model) as host:
        host.mind.prepare("four T R")
        assert await host.turn("what happens now?") == (reply if allowed else mind.UNFOUNDED)
    assert len(model.requests) == 1


@virtual
async def test_no_tool_runs_on_a_sample_call_and_none_is_claimed():
    async with hosted(agent_with(book), Scripted(calls("book"), "Booked."), sample=True) as host:
        assert "haven't really" in await host.turn("book a table")
    assert host.ran == []


@virtual
async def test_goodbye_ends_the_call_without_a_request():
    model = Scripted("Anything else?")
    async with hosted(agent_with(), model) as host:
        await host.turn("how do you say goodbye in French")
        assert not host.finished
        await host.turn("Okay, thanks, bye!")
    assert host.finished and len(model.requests) == 1

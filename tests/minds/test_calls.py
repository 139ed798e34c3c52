"""The minds inside a real call, with its gate and its store."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from sayback import tool
from sayback.agents import assistant
from sayback.call import Call, Runtime
from sayback.context import Caller
from sayback.fields import Location, Phone
from sayback.minds import open_minds
from sayback.settings import CallSettings
from sayback.store import Store
from sayback.transports.text import Text
from tests.minds.support import Scripted, agent_with, calls
from tests.standins.chat import Reply


class Talk:
    def __init__(self, runtime, caller):
        self.events = []
        self.call = Call(runtime, Text(self.events.append), caller=caller)

    def of(self, kind):
        return [event for event in self.events if event.type == kind]

    async def turn(self, text):
        before = len(self.of("agent"))
        self.call.type(text)
        await asyncio.wait_for(self.call.settled(), 30)
        return " ".join(event.text for event in self.of("agent")[before:])


@asynccontextmanager
async def calling(agent, model=None, caller=None):
    settings = CallSettings.load()
    store = await Store.open(settings.db)
    async with open_minds(agent, model) as minds:
        talk = Talk(Runtime(agent, settings, store, minds), caller)
        running = asyncio.create_task(talk.call.run())
        await talk.call.settled()
        try:
            yield talk
        finally:
            talk.call.hung_up()
            await running
            await store.aclose()


@tool(confirm=True)
def call_back(number: Phone) -> None:
    """Have someone call you back."""


@tool(confirm=True)
def pick_up(location: Location, number: Phone) -> None:
    """Send a car."""


NUMBER = "202 555 0123"


async def test_a_value_that_the_model_invents_never_reaches_a_field():
    async with calling(agent_with(call_back), Scripted(calls("call_back", number="202 555 0199"))) as talk:
        assert "number" in await talk.turn("have someone call me")
        await talk.turn("yes")
    assert talk.of("tool") == [] and not any(event.value for event in talk.of("field"))


async def test_a_model_cannot_confirm_for_the_caller():
    eager = calls("call_back", "You confirmed, so it's done.", number=NUMBER, confirmed=True)
    async with calling(agent_with(call_back), Scripted(eager)) as talk:
        said = await talk.turn(f"call me on {NUMBER}, I confirm")
        said += await talk.turn("what do you think?")
        assert "two zero two" in said and "it's done" not in said and talk.of("tool") == []
        await talk.turn("yes")
    assert [event.arguments for event in talk.of("tool")] == [{"number": "+12025550123"}]


async def test_a_model_that_calls_the_tool_again_and_again_runs_it_once():
    model = Scripted(Reply(calls=[("call_back", {"number": NUMBER})] * 2))
    async with calling(agent_with(call_back), model) as talk:
        for turn in (f"call me on {NUMBER}", "yes", "lovely weather", "yes"):
            await talk.turn(turn)
    assert len(talk.of("tool")) == 1
    assert "How a request for call_back ended" in model.requests[1][0]["content"]


async def test_form_turns_make_no_request_and_an_aside_returns_to_the_question():
    model = Scripted("No, I'm automated.")
    async with calling(agent_with(goal=pick_up), model) as talk:
        await talk.turn("I'm on I-95 north at exit 12")
        assert model.requests == []
        said = await talk.turn("do you like your job?")
        assert said.startswith("No, I'm automated.") and "number" in said
        await talk.turn(NUMBER)
        await talk.turn("yes")
    assert len(model.requests) == len(talk.of("tool")) == 1


async def test_the_model_points_at_a_value_that_the_parsers_missed():
    model = Scripted(calls("pick_up", location="where the old mill burned down", number="202 555 0199"))
    async with calling(agent_with(goal=pick_up), model) as talk:
        await talk.turn("would you know where the old mill burned down?")
    filled = {event.name: event.value for event in talk.of("field") if event.value}
    assert filled.keys() == {"location"} and "old mill" in filled["location"]


@pytest.mark.parametrize(
    "model", [None, Scripted(calls("book"), calls("book"), "Table 7.")], ids=["router", "llm"]
)
async def test_speaking_during_a_tool_neither_loses_nor_repeats_it(model):
    began, release = asyncio.Event(), asyncio.Event()

    async def book() -> str:
        """Book a table."""
        began.set()
        await release.wait()
        return "Table 7."

    async with calling(agent_with(book), model) as talk:
        talk.call.type("book a table")
        await began.wait()
        asyncio.get_running_loop().call_later(0.2, release.set)
        said = await talk.turn("book a table")
    assert said.count("Table 7.") == len(talk.of("tool")) == 1


async def test_a_tool_that_outlives_the_hang_up_is_recorded_before_the_end():
    began = asyncio.Event()

    async def book() -> str:
        began.set()
        await asyncio.sleep(0.2)
        return "Table 7."

    async with calling(agent_with(book), Scripted(calls("book"))) as talk:
        talk.call.type("book a table")
        await began.wait()
    assert [event.type for event in talk.events[-2:]] == ["tool", "end"]
    assert talk.of("tool")[0].result == "Table 7."


async def test_the_same_request_runs_again_once_its_answer_was_heard():
    model = Scripted(*[calls("recall"), "Nothing."] * 2)
    async with calling(assistant.agent, model) as talk:
        await talk.turn("what do you know")
        await talk.turn("what do you know")
    assert len(talk.of("tool")) == 2


async def test_the_router_hands_a_confirmed_tool_to_the_gate():
    async with calling(agent_with(call_back)) as talk:
        assert "two zero two" in await talk.turn(f"could someone call me back on {NUMBER}")
        assert talk.of("tool") == []
        await talk.turn("yes")
    assert len(talk.of("tool")) == 1


@pytest.mark.parametrize(
    ("first", "second", "recalled"),
    [
        (Caller(identity="ann"), Caller(identity="ann"), True),
        (Caller(identity="ann"), Caller(identity="bob"), False),
        (Caller(number="+12025550123"), Caller(number="+12025550123"), False),
    ],
)
async def test_memories_last_across_calls_for_one_known_caller_only(first, second, recalled):
    async with calling(assistant.agent, caller=first) as talk:
        await talk.turn("remember that my door code is 4417")
        assert "4417" in await talk.turn("what's my door code?")
    async with calling(assistant.agent, caller=second) as talk:
        assert ("4417" in await talk.turn("what's my door code?")) == recalled

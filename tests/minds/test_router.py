import asyncio
from datetime import date, time, timedelta
from typing import Annotated, Literal

import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayback import tool
from sayback.fields import Digits, Phone
from sayback.minds.router.amounts import day
from sayback.minds.router.reading import read_request
from sayback.simulate.clock import run_virtual
from tests.minds.support import agent_with, hosted


def set_timer(minutes: Annotated[int, pydantic.Field(gt=0)]) -> str:
    """Set a countdown timer."""
    return "Timer set."


def lights(room: str, on: bool):
    """Turn the lights in a room on or off."""


def order_status(order_number: Digits) -> dict:
    """Look up the status of an order."""
    return {"status": "shipped", "days_left": 2, "note": None}


def add(a: float, b: float) -> float:
    """Add two numbers."""
    return a + b


def shop(items: list[str]):
    """Add items to the shopping list."""


@tool(examples=["when do you close"])
def opening_hours(day: Literal["weekday", "saturday", "sunday"]) -> str:
    """Say when the shop is open."""
    return "**Nine** to five."


def send_text(recipient: str, message: str):
    """Send a text message."""


def book_table(people: int, day: date, at: time):
    """Reserve a table."""


@tool(examples=["how do I get from {origin} to {destination}"])
def directions(origin: str, destination: str):
    """Give driving directions between two places."""


@tool(confirm=True)
def call_back(number: Phone):
    """Have someone call you back."""


TOOLS = (
    set_timer,
    lights,
    order_status,
    add,
    shop,
    opening_hours,
    send_text,
    book_table,
    directions,
    call_back,
)
AGENT = agent_with(*TOOLS)
TOMORROW = (date.today() + timedelta(1)).isoformat()


@pytest.mark.parametrize(
    ("turns", "name", "arguments"),
    [
        ("Could you set a timer for twenty five minutes, please?", "set_timer", {"minutes": 25}),
        ("timer for 2 hours|a hundred and twenty", "set_timer", {"minutes": 120}),
        ("set a timer for 0 minutes|3", "set_timer", {"minutes": 3}),
        ("turn on the kitchen lights", "lights", {"room": "kitchen", "on": True}),
        ("switch the lights off in the living room", "lights", {"room": "living room", "on": False}),
        ("lights on|the hall", "lights", {"room": "hall", "on": True}),
        ("where is my order|double five one oh three", "order_status", {"order_number": "55103"}),
        ("check order 00123", "order_status", {"order_number": "00123"}),
        ("add 1,500 and minus two point five", "add", {"a": 1500, "b": -2.5}),
        (
            "put milk, eggs and brown bread on the shopping list",
            "shop",
            {"items": ["milk", "eggs", "brown bread"]},
        ),
        ("when do you close|not Saturday, Sunday", "opening_hours", {"day": "sunday"}),
        ("text Sam that I'm OK", "send_text", {"recipient": "Sam", "message": "I'm OK"}),
        (
            "reserve a table for four tomorrow at seven|seven thirty pm",
            "book_table",
            {"people": 4, "day": TOMORROW, "at": "19:30:00"},
        ),
        (
            "how do I get from the zoo to Elm Street",
            "directions",
            {"origin": "the zoo", "destination": "Elm Street"},
        ),
        (
            "driving directions to Boston from New York",
            "directions",
            {"origin": "New York", "destination": "Boston"},
        ),
        ("lights on|set a timer for 4 minutes", "set_timer", {"minutes": 4}),
    ],
)
async def test_arguments_come_from_the_callers_words_or_are_asked_for(turns, name, arguments):
    async with hosted(AGENT) as host:
        for turn in turns.split("|"):
            await host.turn(turn)
    assert [(ran.name, ran.arguments) for ran in host.ran] == [(name, arguments)], host.lines


@pytest.mark.parametrize(
    "turns",
    [
        "who won the world cup",
        "don't turn on the kitchen lights",
        "are the kitchen lights on",
        "cancel my 5 minute timer",
        "set a timer|never mind|five",
        "set a timer|banana|banana|five",
        "",
        "add 1 and 2 " * 200,
    ],
    ids=lambda turns: turns[:40],
)
async def test_nothing_runs_on_what_is_not_a_request_for_it(turns):
    async with hosted(AGENT) as host:
        for turn in turns.split("|"):
            assert await host.turn(turn)
    assert host.ran == host.requests == []


@pytest.mark.parametrize(
    ("turn", "reply"),
    [
        ("check order 55123", "status: shipped, days left: 2."),
        ("add 0.1 and 0.2", "That's 0.3."),
        ("are you open on Sunday", "Nine to five."),
        ("when do you close", "Which day: weekday, saturday, or sunday?"),
        ("tell me a joke", "Sorry, I can't help with that. Here is what I can do: set a countdown timer,"),
        ("Hi there!", "Hello."),
        ("Great, thanks a lot.", "You're welcome."),
        ("Am I talking to a real person?", "I'm an automated assistant."),
    ],
)
async def test_replies(turn, reply):
    async with hosted(AGENT) as host:
        assert (await host.turn(turn)).startswith(reply)


async def test_a_doubtful_choice_runs_only_after_a_yes():
    async with hosted(AGENT) as host:
        for answer, runs in (("no", 0), ("yes please", 1)):
            assert (await host.turn("are the kitchen lights on")).startswith("Is this what you want")
            await host.turn(answer)
            assert len(host.ran) == runs


async def test_a_gated_tool_goes_to_the_gate():
    async with hosted(AGENT) as host:
        assert await host.turn("have someone call me back on 202 555 0123") == ""
    [(name, pointers)] = host.requests
    assert name == "call_back" and "202 555 0123" in pointers["number"] and host.ran == []


async def test_beside_a_goal_only_a_clear_fit_is_answered():
    async with hosted(agent_with(opening_hours, goal=call_back)) as host:
        for turn in (
            "it's a blue Honda",
            "thanks",
            "goodbye",
            "have someone call me back",
            "is the door open",
        ):
            assert await host.turn(turn) == ""
        assert await host.turn("when do you close") == "Please ask me that again, and say the day too."
        assert await host.turn("is the shop open on Sunday") == "Nine to five."
        assert await host.turn("I said Saturday") == ""
    assert not host.finished and host.requests == []


async def test_a_result_that_the_caller_talked_over_entirely_is_said_again():
    async with hosted(AGENT, plays=False) as host:
        await host.turn("add 1 and 2")
        host.mind.played("", cut=True)
        assert await host.turn("thanks") == "That's 3. You're welcome."
        host.mind.played("That's", cut=True)
        assert await host.turn("thanks") == "You're welcome."


def test_a_slow_tool_is_not_run_twice_and_an_unheard_result_can_be_resumed(router_model):
    async def book() -> str:
        """Book a table."""
        await asyncio.sleep(8)
        return "It is booked. You have table 7."

    async def call():
        async with hosted(agent_with(book), plays=False) as host:
            host.begin("book a table")
            await asyncio.sleep(3)
            assert (
                await host.turn("book a table") == "I'm still working on it. It is booked. You have table 7."
            )
            host.mind.played("It is booked.", cut=False)
            host.mind.interrupt()
            assert await host.turn("go on") == "You have table 7."
        assert len(host.ran) == 1 and host.lines[0] == "One moment."

    run_virtual(call())


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("on Friday", "2027-06-04"),
        ("March fifth", "2028-03-05"),
        ("the 9th of July", "2027-07-09"),
        ("February 30", None),
    ],
)
def test_a_day_is_the_next_such_day(words, meant):
    found = day(words, date(2027, 6, 1))
    assert (found and found[1].isoformat()) == meant


WORDS = (
    "for to from in that and , : \" ; ' 7 -3 1e999 twenty hundred point pm May first Sam é the not on Sunday"
)


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=12))
def test_any_words_can_be_read_and_text_is_never_invented(words):
    request = " ".join(words)
    for each in AGENT.tools.values():
        read_request(each, request, {})
    assert all(
        found.value in request for found in read_request(AGENT.tools["send_text"], request, {}).values()
    )

import asyncio
import functools
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import Field

from sayback import tool
from sayback.agents import assistant
from sayback.errors import SaybackError
from sayback.fields import Plate
from sayback.minds import open_minds
from sayback.minds.arguments import options, schema
from sayback.minds.llm.mind import TROUBLE
from sayback.speech.stacks import StackSettings, open_llm
from tests.minds.support import Host, Scripted, agent_with, calls, hosted
from tests.standins.vendors import open_vendors


def untyped(city): ...
def starred(*cities: str): ...
def wired(link: socket.socket): ...
def yielding():
    yield


@pytest.mark.parametrize(
    ("function", "named"),
    [
        (untyped, "untyped.*city"),
        (starred, "starred.*cities"),
        (wired, "wired.*link"),
        (yielding, "yielding"),
        (lambda: None, "lambda"),
        (functools.partial(untyped, "x"), "partial"),
    ],
)
async def test_a_bad_signature_is_named_at_start(function, named):
    with pytest.raises(SaybackError, match=named):
        async with open_minds(agent_with(function), None):
            pass


def test_an_example_with_an_unknown_slot_is_named():
    with pytest.raises(SaybackError, match=r"wired.*town"):
        tool(examples=["weather in {town}"])(wired)


def test_a_form_needs_no_mind_and_the_router_no_livekit():
    script = """
import asyncio, sys
from sayback import Agent, tool
from sayback.agents import assistant
from sayback.minds import open_minds

@tool(confirm=True)
def goal(name: str): ...

async def main():
    async with open_minds(Agent(name="a", greeting="Hi", goal=goal), None) as make:
        assert make(None) is None and "onnxruntime" not in sys.modules
    async with open_minds(assistant.agent, None):
        assert "livekit" not in sys.modules
asyncio.run(main())
"""
    subprocess.run([sys.executable, "-c", script], check=True)


async def test_blocking_tools_leave_the_loops_own_threads_free():
    release = threading.Event()

    @tool
    def block() -> bool:
        return release.wait(60)

    blocked = asyncio.gather(*(block.run({}, Host().info) for _ in range(40)))
    await asyncio.sleep(0)
    await asyncio.wait_for(asyncio.to_thread(release.set), 30)
    assert all(await blocked)


async def test_an_mcp_servers_tools_run_under_a_model_and_under_the_router():
    mcp = pytest.importorskip("livekit.agents.llm.mcp", exc_type=ImportError)
    script = str(Path(__file__).with_name("mcp_server.py"))
    agent = agent_with(
        mcp_servers=[mcp.MCPServerStdio(sys.executable, [script], client_session_timeout_seconds=60)]
    )
    model = Scripted(calls("shop_stock", item="pears"), calls("broken"), "Four.")
    async with hosted(agent, model) as host:
        await host.turn("any pears?")
    assert model.last("tool")[0] == "There are 4 pears in stock." and host.ran[1].error
    async with hosted(agent) as host:
        assert (await host.turn("check the stock of apples")).endswith("There are 4 apples in stock.")


async def test_an_mcp_server_that_cannot_start_is_named(tmp_path):
    mcp = pytest.importorskip("livekit.agents.llm.mcp", exc_type=ImportError)
    agent = agent_with(mcp_servers=[mcp.MCPServerStdio(str(tmp_path / "absent"), ["sk-secret"])])
    with pytest.raises(SaybackError, match="MCP server 1 of test did not start") as raised:
        async with open_minds(agent, None):
            pass
    assert "sk-secret" not in str(raised.value)


async def test_the_assistant_runs_its_tools_through_a_quirky_gateway(weather):
    script = [calls("get_weather", "Let me look.", city="Paris"), calls("recall"), "It is **snowing**."]
    async with (
        open_vendors(script=script) as vendors,
        open_llm(assistant.agent, vendors.settings(stack="assemblyai")) as model,
        hosted(assistant.agent, model) as host,
    ):
        said = await host.turn("weather in Paris")
    assert said.startswith("Let me look.") and said.endswith("It is snowing.")
    assert [ran.name for ran in host.ran] == ["get_weather", "recall"] and not vendors.violations


async def test_a_real_openai_compatible_server_answers(weather, monkeypatch):
    if not (url := os.environ.get("SAYBACK_TEST_LLM")):
        pytest.skip("set SAYBACK_TEST_LLM to the /v1 URL of a llama.cpp server")
    monkeypatch.setenv("SAYBACK_LLM_TIMEOUT_S", "90")
    async with (
        open_llm(assistant.agent, StackSettings(llm=url)) as model,
        hosted(assistant.agent, model) as host,
    ):
        for turn in ("What is the capital of France?", "What is the weather in Paris?", "Who wrote Hamlet?"):
            assert (said := await host.turn(turn)) and TROUBLE not in said


type Day = Literal["weekday", "sunday"]
type Seats = Annotated[int, Field(le=8)]
type Registration = Plate | None


def test_a_type_alias_stands_for_its_value():
    @tool
    def book(day: Day | None, seats: Seats, plate: Registration): ...

    day, seats, plate = book.parameters
    assert (options(day.type), day.nullable) == (["weekday", "sunday"], True)
    assert (seats.type, plate.type, plate.nullable) == (int, Plate, True)
    assert schema(book)["properties"]["seats"]["maximum"] == 8

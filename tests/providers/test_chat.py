import json
import time

import pytest
from livekit.agents import APIConnectOptions, APIError, APIStatusError, llm

from sayback.errors import SaybackError
from sayback.speech.stacks import StackSettings, open_llm
from tests.providers.conftest import agent_with
from tests.standins.chat import GATEWAY, ChatServer, Quirk, Reply
from tests.standins.server import KEY

CALLS = [("get_weather", {"title": "Zürich"}), ("recall", {})]


@llm.function_tool
async def get_weather(title: str, days: int = 1) -> str:
    """Weather."""


@llm.function_tool
async def recall() -> str:
    """Memories."""


def asked():
    context = llm.ChatContext()
    context.add_message(role="user", content="Hello")
    return context


async def answer(model, context=None):
    options = APIConnectOptions(max_retry=0)
    return await model.chat(
        chat_ctx=context or asked(), tools=[get_weather, recall], conn_options=options
    ).collect()


@pytest.mark.parametrize(
    "quirks",
    [*({quirk} for quirk in Quirk), GATEWAY, set(Quirk), set(Quirk) - {Quirk.PLAIN_JSON}],
    ids=lambda quirks: min(quirks) if len(quirks) == 1 else f"{len(quirks)}_at_once",
)
async def test_text_and_calls_come_through_every_gateway_quirk(vendors, quirks):
    vendors.gateway.quirks = quirks
    vendors.gateway.script = [Reply("Let me\u2028look.", CALLS), "It is cold."]
    async with open_llm(agent_with(), vendors.settings(stack="assemblyai")) as model:
        first = await answer(model)
        assert first.text == "Let me\u2028look."
        assert [(call.name, json.loads(call.arguments)) for call in first.tool_calls] == CALLS
        context = asked()
        for call in first.tool_calls:
            context.insert(llm.FunctionCall(call_id=call.call_id, name=call.name, arguments=call.arguments))
        for call in first.tool_calls:
            context.insert(llm.FunctionCallOutput(call_id=call.call_id, output="cold", is_error=False))
        assert (await answer(model, context)).text == "It is cold."
    request = vendors.gateway.requests[-1]
    assert [message["role"] for message in request["messages"]].count("tool") == 2
    assert list(request["tools"][0]["function"]["parameters"]["properties"]) == ["title", "days"]


async def test_the_filler_argument_never_reaches_a_tool(vendors):
    vendors.gateway.script = [Reply(calls=[("recall", {"_": ""}), ("recall", "")])]
    async with open_llm(agent_with(), vendors.settings(stack="assemblyai")) as model:
        assert [call.arguments for call in (await answer(model)).tool_calls] == ["{}", "{}"]


@pytest.mark.parametrize("header", ["Retry-After", "X-RateLimit-Reset"])
@pytest.mark.parametrize("absolute", [False, True])
async def test_no_request_is_sent_until_a_rate_limit_resets(vendors, header, absolute):
    vendors.gateway.script = [
        Reply(status=429, headers={header: str(30 + absolute * int(time.time()))}),
        "Hi.",
    ]
    async with open_llm(agent_with(), vendors.settings(stack="assemblyai")) as model:
        for _ in range(2):
            with pytest.raises(APIStatusError) as error:
                await answer(model)
            assert error.value.status_code == 429
    assert len(vendors.gateway.requests) == 1


async def test_a_stream_that_breaks_is_an_error_and_not_a_short_answer(vendors):
    vendors.openai.script = [Reply("Your truck is", drop=True)]
    async with open_llm(agent_with(), vendors.settings(llm="openai")) as model:
        with pytest.raises(APIError):
            await answer(model)


async def test_a_key_revoked_in_mid_call_is_not_echoed(vendors):
    async with open_llm(agent_with(), vendors.settings(llm="openai")) as model:
        vendors.openai.key = "another"
        with pytest.raises(APIStatusError) as error:
            await answer(model)
    assert KEY not in repr(error.value) + repr(error.value.__context__)


async def test_a_url_is_never_sent_another_vendors_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    async with ChatServer(["Hi."]) as server:
        with pytest.raises(SaybackError, match="SAYBACK_LLM_API_KEY"):
            async with open_llm(agent_with(), StackSettings.load(llm=server.url)):
                pass
        async with open_llm(agent_with(), StackSettings.load(llm=server.url, llm_api_key=KEY)) as model:
            assert ((await answer(model)).text, model.model) == ("Hi.", "stand-in")


async def test_a_url_with_no_model_behind_it_is_reported_at_start():
    async with ChatServer(key=None) as server:
        with pytest.raises(SaybackError, match="SAYBACK_LLM"):
            async with open_llm(agent_with(), StackSettings.load(llm=server.http)):
                pass
    with pytest.raises(SaybackError, match="Is its server running"):
        async with open_llm(agent_with(), StackSettings.load(llm=server.url)):
            pass

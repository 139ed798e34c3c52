"""The language model as all of an agent's calls share it, and one request to it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from datetime import date
from typing import Any

from livekit.agents import APIConnectOptions, llm

from sayback.agent import Agent
from sayback.minds.arguments import schema
from sayback.minds.llm.history import History
from sayback.tools import Tool

logger = logging.getLogger(__name__)

_MANNER = (
    "You are {name}, an automated voice agent on a call. All that you write is spoken aloud, so answer in "
    "one or two short, plain sentences, with no Markdown. The caller's words come from speech recognition. "
    "Use the tools for facts and actions, and claim only what a tool has reported. If a value is missing, "
    "ask for it."
)
_BESIDE_GOAL = (
    "Other software is taking the caller's details for {goal}, and asks its own questions. You get only the "
    "turns that it did not understand. Answer a question in one sentence and ask nothing. If you do not "
    "know, say so: never guess at a price, an arrival time or a policy. If the latest turn holds any of "
    "those details, call {goal} with just those, in the caller's own words."
)
_GATED = " Call it as soon as the caller wants it, with only what they said: they are asked for the rest."


class ModelDown(Exception):
    pass


class Model:
    def __init__(
        self, client: llm.LLM[Any], agent: Agent, tools: Mapping[str, Tool], timeout_s: float
    ) -> None:
        self.client, self.agent, self.tools, self.timeout_s = client, agent, tools, timeout_s
        self.gated = any(tool.confirm for tool in tools.values())
        self.offered = [_offer(tool) for tool in tools.values()]
        client.prewarm()

    @property
    def instructions(self) -> str:
        agent = self.agent
        beside_goal = _BESIDE_GOAL.format(goal=agent.goal.name) if agent.goal else ""
        today = f"Today is {date.today():%A, %Y-%m-%d}."
        return "\n".join(
            filter(None, [_MANNER.format(name=agent.name), beside_goal, agent.instructions, today])
        )


class Request:
    """It starts at once and keeps what arrives, so it can begin before anyone is sure to want the answer."""

    def __init__(self, model: Model, history: History, next_turn: str | None = None) -> None:
        self._deltas: asyncio.Queue[llm.ChoiceDelta | ModelDown | None] = asyncio.Queue()
        self.task = asyncio.create_task(self._fetch(model, history.context(model.instructions, next_turn)))

    async def __aiter__(self) -> AsyncIterator[llm.ChoiceDelta]:
        while (delta := await self._deltas.get()) is not None:
            if isinstance(delta, ModelDown):
                raise delta
            yield delta

    async def _fetch(self, model: Model, context: llm.ChatContext) -> None:
        clock = asyncio.get_running_loop().time
        options = APIConnectOptions(max_retry=1, retry_interval=0.3, timeout=model.timeout_s)
        try:
            async with (
                model.client.chat(chat_ctx=context, tools=model.offered, conn_options=options) as stream,
                asyncio.timeout(model.timeout_s) as deadline,
            ):
                async for chunk in stream:
                    if chunk.delta and chunk.has_response():
                        self._deltas.put_nowait(chunk.delta)
                        deadline.reschedule(clock() + model.timeout_s)
        except Exception as error:  # a plugin may raise anything, and its message may hold a key
            logger.warning(
                "The language model failed: %s %s", type(error).__name__, getattr(error, "status_code", "")
            )
            self._deltas.put_nowait(ModelDown())
        self._deltas.put_nowait(None)


def _offer(tool: Tool) -> llm.Tool:
    async def never_called(raw_arguments: dict[str, object]) -> None:
        """LiveKit wants a function with each schema, but tools are run by the Runner."""

    description = tool.description + (_GATED if tool.confirm else "")
    return llm.function_tool(
        never_called, raw_schema={"name": tool.name, "description": description, "parameters": schema(tool)}
    )

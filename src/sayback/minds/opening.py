"""Open what all calls share, once, and make a mind for each call."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any

from pydantic import Field

from sayback.agent import Agent
from sayback.errors import SaybackError
from sayback.minds.arguments import schema
from sayback.minds.interface import Host, Mind
from sayback.minds.running import Runner
from sayback.settings import Settings
from sayback.tools import Tool

if TYPE_CHECKING:
    from livekit.agents.llm import LLM


class MindSettings(Settings):
    llm_timeout_s: float = Field(6.0, gt=0)
    """How long the model may take over its first token, and over each one after."""


@asynccontextmanager
async def open_minds(agent: Agent, llm: LLM[Any] | None) -> AsyncIterator[Callable[[Host], Mind | None]]:
    """With no `llm` the router answers, and an agent that has nothing but its goal needs no mind at all."""
    for tool in agent.tools.values():
        schema(tool)
    async with AsyncExitStack() as stack:
        tools = await _all_tools(agent, stack)
        if llm is None and list(tools.values()) == [agent.goal]:
            yield lambda host: None
            return

        from sayback.minds.router import embedder
        from sayback.minds.router.choice import Chooser
        from sayback.minds.router.mind import RouterMind

        side_tools = [tool for tool in tools.values() if tool is not agent.goal]
        chooser = Chooser(side_tools, beside_goal=agent.goal is not None)
        if llm is None:
            await chooser.load()
            yield lambda host: RouterMind(host, chooser, Runner(host))
            return

        from sayback.minds.llm.mind import LlmMind
        from sayback.minds.llm.model import Model

        model = Model(llm, agent, tools, MindSettings.load().llm_timeout_s)
        yield lambda host: LlmMind(host, model, chooser if side_tools and embedder.present() else None)


async def _all_tools(agent: Agent, stack: AsyncExitStack) -> dict[str, Tool]:
    tools = dict(agent.tools)
    for number, server in enumerate(agent.mcp_servers, 1):
        from sayback.minds.mcp import connect

        for tool in await stack.enter_async_context(connect(server, f"MCP server {number} of {agent.name}")):
            if tools.setdefault(tool.name, tool) is not tool:
                raise SaybackError(
                    f"Agent {agent.name} and its MCP servers have two tools named {tool.name}."
                )
    return tools

"""An agent: what it says first, what it can do, and what it is for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sayback.errors import SaybackError
from sayback.tools import Function, Tool, tool

if TYPE_CHECKING:
    from livekit.agents import llm, stt, tts
    from livekit.agents.llm.mcp import MCPServer


@dataclass(frozen=True)
class Alert:
    """Something that is checked in code on every turn, and flags the call as urgent for a person."""

    when: Callable[[str, str], bool]
    """Given the caller's turn and the agent's line before it, whether to raise it."""
    say: str
    reason: str = "danger"


class Agent:
    """With a `goal` it leads the caller through that tool's arguments; without one it follows the caller."""

    def __init__(
        self,
        *,
        name: str,
        greeting: str,
        tools: Sequence[Tool | Function] = (),
        goal: Tool | None = None,
        instructions: str = "",
        alerts: Sequence[Alert] = (),
        goodbye: str = "Goodbye.",
        mcp_servers: Sequence[MCPServer] = (),
        stt: stt.STT[Any] | None = None,
        llm: llm.LLM[Any] | None = None,
        tts: tts.TTS[Any] | None = None,
    ) -> None:
        if goal is not None and not (isinstance(goal, Tool) and goal.confirm):
            raise SaybackError(f"The goal of agent {name} must be a function marked @tool(confirm=True).")
        self.name = name
        self.greeting = greeting
        self.goal = goal
        self.instructions = instructions
        self.alerts = tuple(alerts)
        self.goodbye = goodbye
        self.mcp_servers = tuple(mcp_servers)
        self.stt, self.llm, self.tts = stt, llm, tts
        self.tools: dict[str, Tool] = {}
        made_tools = [given if isinstance(given, Tool) else tool(given) for given in tools]
        for made in [*made_tools, goal] if goal else made_tools:
            if self.tools.setdefault(made.name, made) is not made:
                raise SaybackError(f"Agent {name} has two tools named {made.name}: rename one.")

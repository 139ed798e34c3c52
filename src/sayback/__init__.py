"""Voice agents that never act on what they misheard."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sayback.agent import Agent, Alert
    from sayback.context import current_call
    from sayback.tools import Ask, ToolError, tool

__all__ = ["Agent", "Alert", "Ask", "ToolError", "current_call", "tool"]
_HOMES = {
    "Agent": "agent",
    "Alert": "agent",
    "Ask": "tools",
    "current_call": "context",
    "tool": "tools",
    "ToolError": "tools",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sayback' has no attribute {name!r}")
    return getattr(import_module(f"sayback.{_HOMES[name]}"), name)

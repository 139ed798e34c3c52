"""An MCP server's tools, as tools like any other."""

import asyncio
import inspect
import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, Literal

from livekit.agents import llm

from sayback.errors import SaybackError
from sayback.tools import Parameter, Tool, ToolError

if TYPE_CHECKING:
    from livekit.agents.llm.mcp import MCPServer

CONNECT_S = 30.0
_TYPES: dict[str, Any] = {"string": str, "integer": int, "number": float, "boolean": bool}


@asynccontextmanager
async def connect(server: MCPServer, label: str) -> AsyncIterator[list[Tool]]:
    try:
        try:
            async with asyncio.timeout(CONNECT_S):
                await server.initialize()
                remotes = await server.list_tools()
        except Exception as error:  # its message, like the server's address, may hold a key
            raise SaybackError(
                f"{label} did not start ({type(error).__name__}). Check its command or URL, and its key."
            ) from None
        yield [_tool(remote) for remote in remotes]
    finally:
        with suppress(Exception):
            await server.aclose()


def _tool(remote: llm.RawFunctionTool[..., Any]) -> Tool:
    async def call(**arguments: Any) -> Any:
        try:
            return _text(await remote(arguments))
        except llm.ToolError as error:
            if "completed without producing a result" in error.message:
                return None
            raise ToolError(error.message) from None
        except Exception as error:
            if "timed out" in str(error).lower():
                raise TimeoutError from None
            raise

    raw = remote.info.raw_schema
    name = re.sub(r"[^\w-]", "_", raw["name"])
    schema = raw["parameters"]
    parameters = tuple(
        _parameter(key, described, required=key in schema.get("required", ()))
        for key, described in schema.get("properties", {}).items()
    )
    description = " ".join((raw["description"] or name.replace("_", " ")).split())
    return Tool(call, name, description, parameters, schema=schema)


def _parameter(name: str, described: Mapping[str, Any], *, required: bool) -> Parameter:
    kind = _type(described)
    default = inspect.Parameter.empty if required else described.get("default")
    return Parameter(
        name, kind, default=default, description=described.get("description", ""), annotation=kind
    )


def _type(described: Mapping[str, Any]) -> Any:
    if choices := described.get("enum"):
        return Literal[tuple(choices)]
    if described.get("type") == "array" and isinstance(items := described.get("items"), dict):
        return list[_type(items)]  # type: ignore[misc]
    return _TYPES.get(str(described.get("type")), Any)


def _text(result: Any) -> Any:
    """The text in MCP content blocks. Pictures and sounds are no use on a call."""
    try:
        blocks = json.loads(result)
        blocks = blocks if isinstance(blocks, list) else [blocks]
        return "\n".join(block["text"] for block in blocks if block["type"] == "text")
    except TypeError, ValueError, KeyError:
        return result

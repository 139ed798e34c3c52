"""Sits under the OpenAI plugin, and turns what a server really sends into what the plugin can read.

The plugin drops a tool call that has no id, shares an index or ends with an unknown finish reason; it fails
on null choices, and reads a reply that was not streamed as empty.
"""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any
from uuid import uuid4

import httpx2

Json = dict[str, Any]

FILLER = "_"
"""A stand-in argument: the Gateway refuses a history that holds a call with none."""
REFUSED_SCHEMA_KEYS = ("additionalProperties", "title", "default", "$schema")
LONGEST_LIMIT_S = 60.0


class Mending(httpx2.AsyncBaseTransport):
    def __init__(self, key: str, *, gateway: bool) -> None:
        self._key, self._gateway = key, gateway
        self._client = httpx2.AsyncClient(limits=httpx2.Limits(max_connections=None, keepalive_expiry=120))
        self._limited_until = 0.0

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        clock = asyncio.get_running_loop().time
        if clock() < self._limited_until:
            return httpx2.Response(429, json={"error": {"message": "The rate limit has not reset yet."}})
        body = json.loads(request.content or "{}")
        if self._gateway and body:
            del request.headers["Content-Length"]
            request = httpx2.Request(
                "POST", request.url, headers=request.headers, json=plain(body), extensions=request.extensions
            )
        response = await self._client.send(request, stream=True)
        if response.is_success and body.get("stream"):
            return httpx2.Response(
                200, headers={"Content-Type": "text/event-stream"}, stream=_Mended(response)
            )
        await response.aread()
        if response.status_code == 429:
            self._limited_until = clock() + _reset_s(response.headers)
        return httpx2.Response(
            response.status_code,
            headers={"Content-Type": response.headers.get("Content-Type", "")},
            content=response.text.replace(self._key, "***") if response.is_error else response.content,
        )

    async def aclose(self) -> None:
        await self._client.aclose()


def _reset_s(headers: httpx2.Headers) -> float:
    """Seconds until a rate limit lifts. The header holds either that or a Unix time."""
    with suppress(ValueError):
        reset = float(headers.get("Retry-After") or headers.get("X-RateLimit-Reset", ""))
        if math.isfinite(reset):
            return min(reset - time.time() if reset > 1e9 else reset, LONGEST_LIMIT_S)
    return 0.0


def plain(body: Json) -> Json:
    """Take out of a request what some of the Gateway's models refuse."""
    for message in body["messages"]:
        if isinstance(parts := message.get("content"), list):
            message["content"] = "\n".join(part.get("text", "") for part in parts)
        for call in message.get("tool_calls") or ():
            if "".join(call["function"]["arguments"].split()) in ("", "{}"):
                call["function"]["arguments"] = json.dumps({FILLER: ""})
    for tool in body.get("tools") or ():
        tool["function"].pop("strict", None)
        schema = tool["function"].setdefault("parameters", {"type": "object"})
        _simplify(schema)
        schema["properties"] = schema.get("properties") or {
            FILLER: {"type": "string", "description": "Unused."}
        }
    return body


def _simplify(schema: Any) -> None:
    if isinstance(schema, list):
        for part in schema:
            _simplify(part)
    elif isinstance(schema, dict):
        for key in REFUSED_SCHEMA_KEYS:
            schema.pop(key, None)
        for key, inner in schema.items():
            _simplify(list(inner.values()) if key in ("properties", "$defs") else inner)


class Answer:
    """One answer, gathered from every choice. Text passes at once; tool calls wait for the end."""

    def __init__(self) -> None:
        self._calls: list[Json] = []
        self._open: dict[tuple[int, int], Json] = {}
        self._id = uuid4().hex

    def take(self, chunk: Json) -> Iterator[Json]:
        if chunk.get("error"):
            yield chunk
        for choice in chunk.get("choices") or ():
            delta = choice.get("delta") or choice.get("message") or {}
            for fragment in delta.get("tool_calls") or ():
                self._gather((choice.get("index"), fragment.get("index")), fragment)
            if delta.get("content"):
                yield self._chunk({"content": delta["content"]})
        if chunk.get("usage"):
            yield {"id": self._id, "choices": [], "usage": chunk["usage"]}

    def finish(self) -> Json:
        for call in self._calls:
            call["function"]["arguments"] = _without_filler(call["function"]["arguments"])
        return self._chunk({"tool_calls": self._calls}, "tool_calls" if self._calls else "stop")

    def _gather(self, slot: tuple[int, int], fragment: Json) -> None:
        function = fragment.get("function") or {}
        call, given_id = self._open.get(slot), fragment.get("id") or function.get("id")
        if function.get("name") and not (call and call["id"] == given_id):
            call = self._open[slot] = fragment | {
                "index": len(self._calls),
                "id": given_id or f"call_{uuid4().hex[:24]}",
                "function": {"name": function["name"], "arguments": ""},
            }
            self._calls.append(call)
        if call and (arguments := function.get("arguments")):
            call["function"]["arguments"] += (
                arguments if isinstance(arguments, str) else json.dumps(arguments)
            )

    def _chunk(self, delta: Json, finish: str | None = None) -> Json:
        return {"id": self._id, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def _without_filler(arguments: str) -> str:
    with suppress(ValueError, AttributeError):
        if json.loads(arguments or "{}").keys() <= {FILLER}:
            return "{}"
    return arguments


class _Mended(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        answer = Answer()
        async for data in self._data():
            for chunk in answer.take(json.loads(data)):
                yield f"data: {json.dumps(chunk)}\n\n".encode()
        yield f"data: {json.dumps(answer.finish())}\n\ndata: [DONE]\n\n".encode()

    async def _data(self) -> AsyncIterator[bytes]:
        if "json" in self._response.headers.get("Content-Type", ""):
            yield await self._response.aread()
            return
        rest = b""
        async for received in self._response.aiter_bytes():
            *lines, rest = (rest + received).split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and (data := line[5:].strip()) not in (b"", b"[DONE]"):
                    yield data

    async def aclose(self) -> None:
        await self._response.aclose()

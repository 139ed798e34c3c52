"""OpenAI's chat completions, and AssemblyAI's LLM Gateway with the quirks reported of it."""

import asyncio
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import count

from aiohttp import web

from tests.standins.server import StandIn


class Quirk(StrEnum):
    SPLIT_CHOICES = auto()
    NATIVE_FINISH = auto()
    NO_FINISH = auto()
    NESTED_ID = auto()
    NO_ID = auto()
    SHARED_INDEX = auto()
    BLANK_CALL = auto()
    NULL_CHOICES = auto()
    PLAIN_JSON = auto()
    REFUSES_EMPTY_ARGUMENTS = auto()
    REFUSES_PARTS = auto()
    REFUSES_SCHEMA_KEYS = auto()


GATEWAY = frozenset(Quirk) - {Quirk.NO_FINISH, Quirk.NO_ID, Quirk.PLAIN_JSON}
"""The quirks that can all show at once."""


@dataclass(frozen=True)
class Reply:
    text: str | Sequence[str] = ""
    """A string streams a word at a time; a list streams as those pieces."""
    calls: Sequence[tuple[str, Mapping | str]] = ()
    """Each a tool's name and its arguments. A string is sent as it is."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay_s: float = 0.0
    """Between the response's headers and its first token."""
    drop: bool = False
    """Break the connection after the text."""


class ChatServer(StandIn):
    """`script` is a list of replies (a `Reply` or a string), or a function from the request's body to one."""

    def __init__(self, script=(), *, quirks=(), token_delay_s=0.0, gateway=False, **options):
        super().__init__(**options)
        self.script = script if callable(script) else list(script)
        self.quirks = frozenset(quirks)
        self.token_delay_s = token_delay_s
        self.gateway = gateway
        self.requests = []
        """The body of each request, except for one-token probes."""
        self._ids = count()

    @property
    def url(self):
        return f"{self.http}/v1"

    def routes(self):
        return [web.get("/v1/models", self._models), web.post("/v1/chat/completions", self._complete)]

    def _refusal(self, request):
        given = request.headers.get("Authorization", "")
        if self.key is None or given == f"Bearer {self.key}" or (self.gateway and given == self.key):
            return None
        return self._error(401, f"Incorrect API key provided: {given.removeprefix('Bearer ')}")

    def _error(self, status, message, headers=None):
        if not self.gateway:
            body = {"error": {"message": message, "type": "invalid_request_error", "code": None}}
        elif status in (401, 403):
            body = {"error": message, "status": "error", "request_id": "r"}
        else:
            body = {"code": status, "message": message, "request_id": "r", "metadata": {"errors": [message]}}
        return web.json_response(body, status=status, headers=headers)

    async def _models(self, request):
        if not self.gateway and (refusal := self._refusal(request)) is not None:
            return refusal
        return web.json_response({"object": "list", "data": [{"id": "stand-in", "object": "model"}]})

    async def _complete(self, request):
        if (refusal := self._refusal(request)) is not None:
            return refusal
        body = await request.json()
        if fault := next(self._faults(body), None):
            self.violations.append(fault)
            return self._error(400, fault)
        reply = Reply("Hi") if body.get("max_tokens") == 1 else self._next(body)
        if reply.status != 200:
            return self._error(reply.status, "Scripted failure", reply.headers)
        if Quirk.PLAIN_JSON in self.quirks or not body.get("stream"):
            await asyncio.sleep(self.delay_s + reply.delay_s)
            return web.json_response(self._whole(reply))
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await asyncio.sleep(self.delay_s + reply.delay_s)
        head = {"id": "chat", "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
        for chunk in self._chunks(reply):
            await response.write(f"data: {json.dumps(head | chunk, ensure_ascii=False)}\n\n".encode())
            await asyncio.sleep(self.token_delay_s)
        if reply.drop:
            request.transport.abort()
        else:
            await response.write(b"data: [DONE]\n\n")
        return response

    def _next(self, body):
        self.requests.append(body)
        if not self.script:
            return Reply(status=500)
        reply = self.script(body) if callable(self.script) else self.script.pop(0)
        return Reply(reply) if isinstance(reply, str) else reply

    def _faults(self, body):
        if not body.get("model") or not body.get("messages"):
            yield "model and messages are required"
        unanswered = set()
        for message in body["messages"]:
            if message["role"] == "tool":
                if message.get("tool_call_id") not in unanswered:
                    yield "a tool message answers no tool call before it"
                unanswered.remove(message["tool_call_id"])
            elif unanswered:
                yield "a tool call has no tool message after it"
            if Quirk.REFUSES_PARTS in self.quirks and isinstance(message.get("content"), list):
                yield "content must be a string"
            for call in message.get("tool_calls") or ():
                if not call.get("id") or call["id"] in unanswered:
                    yield "each tool call needs an id of its own"
                unanswered.add(call["id"])
                empty = call["function"]["arguments"] in ("", "{}")
                if empty and Quirk.REFUSES_EMPTY_ARGUMENTS in self.quirks:
                    yield "tool_use.input: field required"
        if unanswered:
            yield "a tool call has no tool message after it"
        for tool in body.get("tools") or ():
            if not re.fullmatch(r"[\w-]{1,64}", tool["function"]["name"], re.ASCII):
                yield "a tool's name is not valid"
            if Quirk.REFUSES_SCHEMA_KEYS in self.quirks:
                yield from _schema_faults(tool["function"].get("parameters", {}))

    def _call(self, name, arguments):
        function = {
            "name": name,
            "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
        }
        named = {} if Quirk.NO_ID in self.quirks else {"id": f"call_{next(self._ids)}"}
        if Quirk.NESTED_ID in self.quirks:
            return {"type": "function", "function": function | named}
        return {"type": "function", "function": function} | named

    def _finish(self, reply):
        if Quirk.NATIVE_FINISH in self.quirks:
            return "tool_use" if reply.calls else "end_turn"
        return "tool_calls" if reply.calls else "stop"

    def _whole(self, reply):
        text = {"role": "assistant", "content": "".join(reply.text)}
        calls = {"role": "assistant", "tool_calls": [self._call(*call) for call in reply.calls] or None}
        messages = [text, calls] if Quirk.SPLIT_CHOICES in self.quirks else [text | calls]
        return {
            "choices": [
                {"index": index, "message": message, "finish_reason": self._finish(reply)}
                for index, message in enumerate(messages)
            ]
        }

    def _chunks(self, reply):
        def chunk(delta, choice=0, finish=None):
            return {"choices": [{"index": choice, "delta": delta, "finish_reason": finish}]}

        yield chunk({"role": "assistant", "content": ""})
        if Quirk.BLANK_CALL in self.quirks:
            yield chunk({"tool_calls": [{"index": 0, "id": "", "function": {"name": "", "arguments": ""}}]})
        for piece in re.findall(r"\s*\S+|\s+", reply.text) if isinstance(reply.text, str) else reply.text:
            yield chunk({"content": piece})
        if reply.drop:
            return
        choice = int(Quirk.SPLIT_CHOICES in self.quirks and bool(reply.calls))
        for number, (name, arguments) in enumerate(reply.calls):
            call = self._call(name, arguments) | {"index": 0 if Quirk.SHARED_INDEX in self.quirks else number}
            text = call["function"]["arguments"]
            call["function"]["arguments"] = ""
            yield chunk({"tool_calls": [call]}, choice)
            for at in range(0, len(text), 7):
                piece = {"index": call["index"], "function": {"arguments": text[at : at + 7]}}
                yield chunk({"tool_calls": [piece]}, choice)
        if Quirk.NO_FINISH not in self.quirks:
            yield chunk({}, choice, self._finish(reply))
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        yield {"choices": None if Quirk.NULL_CHOICES in self.quirks else [], "usage": usage}


def _schema_faults(schema):
    for key in {"additionalProperties", "title", "default", "$schema"} & schema.keys():
        yield f"unknown name {key} in a function declaration"
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for part in [*inner, *schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else [])]:
        yield from _schema_faults(part)

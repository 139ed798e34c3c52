"""What the model is told of the call: what was played, each tool call with a result, and not too much."""

from collections import deque
from dataclasses import dataclass, field

from livekit.agents import llm

MAX_LINES = 60
MAX_ROUNDS = 12
MAX_OUTPUT_CHARACTERS = 6000
CUT_OFF = "[cut off by the caller]"


@dataclass(eq=False)
class Line:
    role: llm.ChatRole
    text: str
    queued: bool = False


@dataclass(eq=False)
class Round:
    """Tool calls that the model made together."""

    calls: list[llm.FunctionToolCall]
    outputs: dict[int, str] = field(default_factory=dict)
    """By each call's place in `calls`. One that is absent is still running."""

    def items(self) -> list[llm.ChatItem]:
        group = self.calls[0].call_id
        made: list[llm.ChatItem] = []
        for place, call in enumerate(self.calls):
            output = self.outputs.get(place, "Still running. Do not call it again: the result will follow.")
            if len(output) > MAX_OUTPUT_CHARACTERS:
                output = f"{output[:MAX_OUTPUT_CHARACTERS]} [the rest is left out]"
            made += [
                llm.FunctionCall(
                    call_id=call.call_id,
                    name=call.name,
                    arguments=call.arguments,
                    extra=call.extra or {},
                    group_id=group,
                ),
                llm.FunctionCallOutput(call_id=call.call_id, name=call.name, output=output, is_error=False),
            ]
        return made


class History:
    def __init__(self) -> None:
        self.entries: list[Line | Round] = []
        self.facts: deque[str] = deque(maxlen=20)
        """How requests to the gate ended. They outlast the turns that they came from."""

    @property
    def said(self) -> list[str]:
        return [line.text for line in self.entries if isinstance(line, Line) and line.role == "user"]

    @property
    def queued(self) -> list[Line]:
        return [line for line in self.entries if isinstance(line, Line) and line.queued]

    def add(self, entry: Line | Round) -> None:
        self.entries.append(entry)
        for kind, limit in ((Line, MAX_LINES), (Round, MAX_ROUNDS)):
            for old in [entry for entry in self.entries if isinstance(entry, kind)][:-limit]:
                self.entries.remove(old)

    def played(self, text: str, *, cut: bool) -> None:
        line = next((line for line in self.queued if line.text.startswith(text)), None)
        if line is None:
            self.add(line := Line("assistant", text))
        line.text, line.queued = f"{text} {CUT_OFF}".strip() if cut else text, False

    def drop_queued(self) -> None:
        for line in self.queued:
            self.entries.remove(line)

    def bring_forward(self, tools: Round) -> None:
        """Make a round the latest thing, so that the model answers its results, however late they come."""
        if tools in self.entries:
            self.entries.remove(tools)
        self.add(tools)

    def context(self, instructions: str, next_turn: str | None = None) -> llm.ChatContext:
        """Queued lines are in it, so that the model does not say them twice."""
        items: list[llm.ChatItem] = [
            llm.ChatMessage(role="system", content=["\n".join([instructions, *self.facts])])
        ]
        for entry in [*self.entries, *([Line("user", next_turn)] if next_turn else [])]:
            last = items[-1]
            if isinstance(entry, Round):
                items += entry.items()
            elif last.type == "message" and last.role == entry.role:
                if entry.text != CUT_OFF or not str(last.text_content).endswith(CUT_OFF):
                    last.content = [f"{last.text_content} {entry.text}"]
            else:
                items.append(llm.ChatMessage(role=entry.role, content=[entry.text]))
        return llm.ChatContext(items)

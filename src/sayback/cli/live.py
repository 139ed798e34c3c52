"""A spoken call in the terminal: the transcript and tools scroll by, above the fields and the line."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from sayback import events
from sayback.events import Event
from sayback.transports.microphone_devices import Device

Show = Callable[[Event], None]

COLOURS = {
    **dict.fromkeys(("good", "confirmed"), "green"),
    **dict.fromkeys(("warn", "needs_confirmation"), "yellow"),
    "bad": "red",
    "clean": "cyan",
}


class View:
    def __init__(self, microphone: str, speaker: str) -> None:
        self._devices = f"{microphone} → {speaker}"
        self._state, self._saying, self._reply = "starting", "", ""
        self._fields: dict[str, events.FieldChanged] = {}
        self._line = events.LineScored(risk=None, band="unknown", causes={})

    def take(self, event: Event) -> RenderableType | None:
        """The event's line of the transcript, if it has one."""
        match event:
            case events.CallerSaid():
                return _row("you", event.text, "bold")
            case events.AgentSaid():
                self._saying = ""
                return _row("agent", event.text + (" (cut off)" if event.interrupted else ""), "cyan")
            case events.ToolRan():
                outcome = event.error or json.dumps(event.result, default=str, ensure_ascii=False)
                return _row("tool", f"{_call(event)} → {outcome:.300}", "red" if event.error else "magenta")
            case events.Amended():
                return _row("amend", _call(event), "magenta")
            case events.Cancelled():
                return _row("cancel", event.name, "magenta")
            case events.HandedOff() | events.Ended():
                return _row(event.type, event.reason.replace("_", " "), "dim")
            case events.AgentSaying():
                self._saying = event.text
            case events.StateChanged():
                self._state = event.state
            case events.FieldChanged():
                self._fields[event.name] = event
            case events.LineScored():
                self._line = event
            case events.Timed():
                self._reply = f"  last reply in {event.total_ms:.0f} ms"
        return None

    def __rich__(self) -> RenderableType:
        fields = Table.grid(padding=(0, 2))
        for field in list(self._fields.values()):
            state = Text(field.state.replace("_", " "), COLOURS.get(field.state, "dim"))
            fields.add_row(_plain(field.label or field.name), _plain(field.value or "-", "bold"), state)
        line = self._line
        risk = "" if line.risk is None else f" {line.risk:.2f}"
        cause = f" ({line.cause.replace('_', ' ')})" if line.cause else ""
        status = Text.assemble(
            "line ", (f"{line.band}{risk}{cause}", COLOURS.get(line.band, "dim")), (self._reply, "dim")
        )
        panel = Panel(
            Group(fields, status),
            title=self._state,
            title_align="left",
            subtitle=_plain(f"{self._devices} · Ctrl-C hangs up", "dim"),
            subtitle_align="right",
        )
        return Group(_row("agent", self._saying, "dim cyan"), panel) if self._saying else panel


def _call(event: events.ToolRan | events.Amended) -> str:
    return f"{event.name}({', '.join(f'{name}={value!r}' for name, value in event.arguments.items())})"


def _row(who: str, words: str, style: str) -> Table:
    row = Table.grid(padding=(0, 1))
    row.add_column(width=7, justify="right", style="dim")
    row.add_column(overflow="fold")
    row.add_row(who, _plain(words, style))
    return row


def _plain(words: str, style: str = "") -> Text:
    """Neither Rich's markup nor the terminal's escapes mean anything in what was said."""
    return Text("".join(character if character.isprintable() else " " for character in words), style)


@contextmanager
def live_view(microphone: Device, speaker: Device) -> Iterator[Show]:
    view, console = View(microphone.name, speaker.name), Console()

    def show(event: Event) -> None:
        if row := view.take(event):
            console.print(row)

    with Live(view, console=console, refresh_per_second=8):
        yield show


def json_view(out: TextIO) -> Show:
    return lambda event: print(json.dumps(event.to_json(), default=str), file=out, flush=True)

import json
import sys
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Annotated

import typer

from sayback.cli.options import AgentName, Db, Json, Llm, StackName

if TYPE_CHECKING:
    from sayback.events import Event


def chat(
    agent: AgentName = "roadside",
    json_lines: Json = False,
    db: Db = None,
    risk: Annotated[float, typer.Option(min=0, max=1, help="Pretend that the line has this risk.")] = 0.0,
    stack: StackName = None,
    llm: Llm = None,
) -> None:
    """Take a call in text: each line of standard input is one of the caller's turns."""
    import asyncio
    from contextlib import redirect_stdout

    from sayback.call import load_agent, open_runtime
    from sayback.context import LOCAL_USER
    from sayback.settings import CallSettings
    from sayback.speech.settings import StackSettings
    from sayback.transports import text

    out = sys.stdout

    def show(event: Event) -> None:
        if line := json.dumps(event.to_json(), default=str) if json_lines else _in_words(event):
            print(line, file=out, flush=True)

    async def run() -> None:
        settings = CallSettings.load(db=db), StackSettings.load(stack=stack, llm=llm)
        async with open_runtime(load_agent(agent), *settings, speech=False) as runtime:
            await text.chat(runtime, _input_lines(), show, caller=LOCAL_USER, risk=risk)

    with redirect_stdout(sys.stderr if json_lines else out):  # An agent's own prints must not spoil the JSON.
        asyncio.run(run())


async def _input_lines() -> AsyncIterator[str]:
    """Read on a daemon thread, so that a call which has ended does not wait for one more line."""
    import asyncio
    import threading
    from contextlib import suppress

    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str] = asyncio.Queue()

    def read() -> None:
        with suppress(RuntimeError), open(0, encoding="utf-8-sig", errors="replace", closefd=False) as typed:
            for line in typed:
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, "")

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line


def _in_words(event: Event) -> str | None:
    from sayback import events

    match event:
        case events.AgentSaid():
            return f"agent: {event.text}"
        case events.CallerSaid() if not sys.stdin.isatty():
            return f"  you: {event.text}"
        case events.FieldChanged() if event.step not in ("opened", "read_back"):
            return f"       [{event.name}: {event.value or '-'}, {event.state}]"
        case events.ToolRan() | events.Amended():
            return f"       [{event.type} {event.name} {json.dumps(event.arguments, default=str)}]"
        case events.HandedOff() | events.Ended():
            return f"       [{event.type}: {event.reason}]"
    return None

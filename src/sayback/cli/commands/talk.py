from typing import Annotated

import typer

from sayback.cli.options import AgentName, Db, Json, Llm, Record, Scorer, StackName, Stt, Tts


def talk(
    agent: AgentName = "roadside",
    microphone: Annotated[str | None, typer.Option("--input", help="A microphone's number or name.")] = None,
    speaker: Annotated[str | None, typer.Option("--output", help="A speaker's number or name.")] = None,
    list_devices: Annotated[bool, typer.Option("--devices", help="List the audio devices.")] = False,
    json_lines: Json = False,
    db: Db = None,
    stack: StackName = None,
    stt: Stt = None,
    llm: Llm = None,
    tts: Tts = None,
    scorer: Scorer = None,
    record: Record = None,
) -> None:
    """Take a call on the microphone and speaker. Ctrl-C hangs up."""
    from sayback.transports.microphone_devices import choose, devices

    if list_devices:
        for kind in ("input", "output"):
            for device in devices(kind):
                print(f"--{kind} {device.index}\t{device.name}")
        return

    import asyncio
    import sys
    from contextlib import nullcontext, redirect_stdout, suppress

    from sayback.call import load_agent, open_runtime
    from sayback.cli.live import json_view, live_view
    from sayback.settings import CallSettings
    from sayback.speech.stacks import StackSettings, check_vendors
    from sayback.transports.microphone import talk as take_call

    async def run() -> None:
        settings = CallSettings.load(db=db, record=record)
        stack_settings = StackSettings.load(stack=stack, stt=stt, llm=llm, tts=tts)
        loaded = load_agent(agent)
        check_vendors(loaded, stack_settings)
        chosen = choose("input", microphone), choose("output", speaker)
        async with open_runtime(loaded, settings, stack_settings, scorer=scorer) as runtime:
            with nullcontext(json_view(out)) if json_lines else live_view(*chosen) as show:
                await take_call(runtime, *chosen, show)

    out = sys.stdout  # With --json, an agent's own prints go to standard error.
    with suppress(KeyboardInterrupt), redirect_stdout(sys.stderr if json_lines else out):
        asyncio.run(run())

from typing import Annotated

import typer

from sayback.cli.options import AgentName, Db, Llm, Record, Scorer, StackName, Stt, Tts


def serve(
    agent: AgentName = "roadside",
    port: Annotated[int | None, typer.Option(help="8000 by default; 0 takes any free port.")] = None,
    host: Annotated[str | None, typer.Option(help="127.0.0.1 by default. Others need SAYBACK_TOKEN.")] = None,
    db: Db = None,
    stack: StackName = None,
    stt: Stt = None,
    llm: Llm = None,
    tts: Tts = None,
    scorer: Scorer = None,
    record: Record = None,
) -> None:
    """Serve the page, browser calls and Twilio calls."""
    import asyncio

    from sayback.settings import CallSettings
    from sayback.speech.settings import StackSettings
    from sayback.web.listening import address_of, listen
    from sayback.web.logs import start_logs
    from sayback.web.settings import ServerSettings

    settings = ServerSettings.load(host=host, port=port)
    call_settings = CallSettings.load(db=db, record=record)
    stack_settings = StackSettings.load(stack=stack, stt=stt, llm=llm, tts=tts)

    with listen(settings.host, settings.port) as listener:
        from sayback.call import load_agent, open_runtime
        from sayback.web.app import create_app
        from sayback.web.server import Server

        loaded = load_agent(agent)

        async def run() -> None:
            async with open_runtime(loaded, call_settings, stack_settings, scorer=scorer) as runtime:
                server = Server(create_app(runtime, settings))
                print(f"Sayback is serving {loaded.name} at {address_of(listener)}", flush=True)
                await server.serve([listener])

        start_logs(settings.log_level)
        asyncio.run(run())

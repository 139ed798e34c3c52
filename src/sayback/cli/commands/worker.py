from typing import Annotated

import typer

from sayback.cli.options import AgentName, Db, Llm, Record, Scorer, StackName, Stt, Tts


def worker(
    agent: AgentName = "roadside",
    port: Annotated[
        int | None, typer.Option(help="For /healthz and /metrics; any free one by default.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="127.0.0.1 by default. Others need SAYBACK_TOKEN.")] = None,
    db: Db = None,
    stack: StackName = None,
    stt: Stt = None,
    llm: Llm = None,
    tts: Tts = None,
    scorer: Scorer = None,
    record: Record = None,
) -> None:
    """Take room and SIP calls from a LiveKit server."""
    import asyncio
    import logging

    from sayback.settings import CallSettings
    from sayback.speech.settings import StackSettings
    from sayback.transports.room_settings import RoomSettings
    from sayback.web.listening import address_of, listen
    from sayback.web.logs import start_logs
    from sayback.web.settings import ServerSettings

    rooms = RoomSettings.load(worker_host=host, worker_port=port)
    project = rooms.project()
    settings = ServerSettings.load(host=rooms.worker_host, port=rooms.worker_port)
    call_settings = CallSettings.load(db=db, record=record)
    stack_settings = StackSettings.load(stack=stack, stt=stt, llm=llm, tts=tts)

    async def run() -> None:
        from sayback.transports.room_service import open_service

        async with open_service(project) as service:
            await service.check()
            from sayback.call import open_runtime
            from sayback.transports.room_worker import Worker
            from sayback.web.server import Server
            from sayback.web.worker import create_status_app

            async with open_runtime(loaded, call_settings, stack_settings, scorer=scorer) as runtime:
                app = create_status_app(runtime, settings, service)
                async with Worker(runtime, service, app.state.services.admission).registered():
                    taking = (
                        f"rooms that ask for {name}" if (name := project.agent_name) else "every new room"
                    )
                    print(
                        f"Sayback's {loaded.name} is taking {taking} on {project.url}. "
                        f"Health and metrics: {address_of(listener)}",
                        flush=True,
                    )
                    await Server(app).serve([listener])

    with listen(settings.host, settings.port) as listener:
        from sayback.call import load_agent

        loaded = load_agent(agent)
        start_logs(settings.log_level)
        logging.captureWarnings(True)
        asyncio.run(run())

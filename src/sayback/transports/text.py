"""A call in text."""

import asyncio
from collections.abc import AsyncIterable, Callable

from sayback.call import Call, Runtime, Transport
from sayback.context import Caller
from sayback.events import Event


class Text(Transport):
    name = "text"
    typing = True

    def __init__(self, show: Callable[[Event], None]) -> None:
        self._show = show

    def send(self, event: Event) -> None:
        self._show(event)


async def chat(
    runtime: Runtime,
    turns: AsyncIterable[str],
    show: Callable[[Event], None],
    *,
    caller: Caller | None = None,
    risk: float = 0.0,
) -> None:
    """Each turn waits until the agent has finished with the one before."""
    call = Call(runtime, Text(show), caller=caller)

    async def take_turns() -> None:
        try:
            await call.settled()
            async for turn in turns:
                call.type(turn, risk)
                if not await call.settled():
                    return
        finally:
            call.no_more_turns()

    typing = asyncio.create_task(take_turns())
    try:
        await call.run()
    finally:
        typing.cancel()
        await asyncio.wait([typing])
    if not typing.cancelled():
        typing.result()

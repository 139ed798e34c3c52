"""The socket that carries a browser's call."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from sayback.audio import RATE, from_pcm
from sayback.call import Call, Runtime
from sayback.call.admission import Refused
from sayback.call.limits import Inflow
from sayback.errors import SaybackError
from sayback.transports import browser_messages as messages
from sayback.transports.browser import BrowserTransport
from sayback.transports.browser_line import DegradedLine
from sayback.web.access import browser_caller
from sayback.web.services import Served, Services

if TYPE_CHECKING:
    from sayback.simulate.caller import SimulatedCaller

router = APIRouter()

FLUSH_S = 5.0


@router.websocket("/call")
async def call_socket(socket: WebSocket, services: Served, sample: bool = False) -> None:
    await socket.accept()
    transport = BrowserTransport()
    writer = asyncio.create_task(_write(socket, transport))
    try:
        await _take_call(socket, services, transport, sample)
    except (Refused, SaybackError) as why:
        transport.complain(str(why))
    finally:
        await transport.hang_up()
        with suppress(TimeoutError):
            await asyncio.wait_for(writer, FLUSH_S)


async def _write(socket: WebSocket, transport: BrowserTransport) -> None:
    async def write(message: str | bytes) -> None:
        await (socket.send_text(message) if isinstance(message, str) else socket.send_bytes(message))

    # Starlette raises RuntimeError for a write to a socket that has closed.
    with suppress(WebSocketDisconnect, RuntimeError):
        await transport.pour(write)
        await socket.close()


async def _take_call(
    socket: WebSocket, services: Services, transport: BrowserTransport, sample: bool
) -> None:
    caller = await browser_caller(socket, services)
    with services.admission.admit():
        simulated = await asyncio.to_thread(_sample_caller, services.runtime) if sample else None
        call = Call(services.runtime, transport, caller=None if sample else caller, sample=sample)
        async with asyncio.TaskGroup() as tasks:
            inputs = [tasks.create_task(_Listener(call, transport, sample).listen(socket))]
            if simulated:
                transport.observe = simulated.observe
                inputs.append(tasks.create_task(simulated.run(call, transport.monitor)))
            await call.run()
            for task in inputs:
                task.cancel()


def _sample_caller(runtime: Runtime) -> SimulatedCaller:
    from sayback.simulate.sample import sample_caller

    return sample_caller(runtime.agent, runtime.settings.region)


class _Listener:
    """Passes what the page sends to the call. On a sample call, only its reports of playback count."""

    def __init__(self, call: Call, transport: BrowserTransport, sample: bool) -> None:
        self._call, self._transport, self._sample = call, transport, sample
        self._inflow, self._line = Inflow(), DegradedLine()

    async def listen(self, socket: WebSocket) -> None:
        try:
            while (frame := await socket.receive())["type"] == "websocket.receive":
                self._inflow.message()
                try:
                    if frame.get("text") is None:
                        self._hear(frame["bytes"])
                    else:
                        await self._obey(messages.read_message(frame["text"]))
                except SaybackError as fault:
                    self._inflow.input()
                    self._transport.complain(str(fault))
        except Refused as why:
            self._transport.complain(str(why))
        self._call.hung_up()

    def _hear(self, pcm: bytes) -> None:
        if len(pcm) % 2:
            raise SaybackError("Some audio was ignored. Send whole 16-bit samples, mono, at 16 kHz.")
        self._inflow.audio(len(pcm) / 2 / RATE)
        if pcm and not self._sample:
            self._call.hear(self._line.process(from_pcm(pcm)))

    async def _obey(self, message: messages.Message) -> None:
        call = self._call
        if isinstance(message, messages.Text | messages.Key | messages.Position | messages.Levels):
            self._inflow.input()
        match message:
            case messages.Played(mark=number):
                if (mark := self._transport.played(number)) is not None:
                    call.played(mark)
            case _ if self._sample:
                pass
            case messages.Text(text=text):
                call.type(text)
            case messages.Typing():
                call.active()
            case messages.Key(key=key):
                call.press(key)
            case messages.Position(latitude=latitude, longitude=longitude):
                call.locate(latitude, longitude)
            case messages.Levels(levels=levels):
                await asyncio.to_thread(self._line.set, levels)

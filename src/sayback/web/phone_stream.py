"""Twilio's socket, which carries one call's audio, keys and marks."""

import asyncio
import logging
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from sayback.call import Call
from sayback.call.admission import Refused
from sayback.call.limits import Inflow
from sayback.context import Caller
from sayback.store import StoreDown, tickets
from sayback.transports.twilio import TwilioTransport
from sayback.transports.twilio_audio import PHONE_RATE
from sayback.transports.twilio_messages import Message, Start
from sayback.web.phone import signed, stream_address
from sayback.web.services import Served

logger = logging.getLogger(__name__)
router = APIRouter()

START_S = 10.0
CLOSE_S = 2.0


@router.websocket("/twilio/media")
async def media(socket: WebSocket, services: Served) -> None:
    url = stream_address(services)
    if not any(signed(socket, services, candidate, {}) for candidate in (url, f"{url}/")):
        logger.warning("A stream's signature is wrong. Check TWILIO_AUTH_TOKEN and SAYBACK_PUBLIC_URL.")
        await socket.close(1008)
        return
    await socket.accept()
    stream = _Stream(socket)
    try:
        start = await stream.start()
        token = start.custom_parameters.get("token", "")
        holder = await services.runtime.store.write(tickets.redeem, "twilio", token)
        if holder is None:
            raise Refused("The stream's token is missing, used or out of date.")
        with services.admission.admit():
            transport = TwilioTransport(start.stream_sid)
            call = Call(services.runtime, transport, caller=Caller(holder["number"]), id=holder["id"])
            await stream.carry(call, transport)
    except (Refused, StoreDown) as refusal:
        stream.refuse(refusal)
    except WebSocketDisconnect:
        pass
    await stream.close()


class _Stream:
    def __init__(self, socket: WebSocket) -> None:
        self._socket, self._inflow = socket, Inflow()
        self._closing = 1000, ""

    async def start(self) -> Start:
        try:
            async with asyncio.timeout(START_S):
                while (start := (await self._receive()).start) is None:
                    pass
        except TimeoutError:
            raise Refused("No start message came.") from None
        return start

    async def carry(self, call: Call, transport: TwilioTransport) -> None:
        reading = asyncio.create_task(self._read(call, transport))
        writing = asyncio.create_task(self._write(transport))
        try:
            await call.run()
            await asyncio.wait([writing], timeout=CLOSE_S)
        finally:
            reading.cancel()
            writing.cancel()

    def refuse(self, refusal: Exception) -> None:
        logger.warning("A phone stream was ended. %s", refusal)
        self._closing = 1008, str(refusal) if isinstance(refusal, Refused) else "The database is down."

    async def close(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._socket.close(*self._closing)

    async def _receive(self) -> Message:
        frame = await self._socket.receive()
        if frame["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        self._inflow.message()
        try:
            return Message.model_validate_json(frame.get("text") or "")
        except ValidationError:
            raise Refused(
                "A message is malformed. Send Twilio Media Streams JSON, with 8 kHz mu-law."
            ) from None

    async def _read(self, call: Call, transport: TwilioTransport) -> None:
        try:
            while (message := await self._receive()).event != "stop":
                if message.media and message.media.track.startswith("inbound"):
                    self._inflow.audio(len(message.media.payload) / PHONE_RATE)
                    call.hear(transport.codec.decode(message.media.payload))
                elif message.mark and transport.was_played(message.mark.name):
                    call.played(message.mark.name)
                elif message.dtmf:
                    self._inflow.input()
                    call.press(message.dtmf.digit)
        except Refused as refusal:
            self.refuse(refusal)
        except WebSocketDisconnect:
            pass
        finally:
            call.hung_up()

    async def _write(self, transport: TwilioTransport) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while (text := await transport.outgoing.get()) is not None:
                await self._socket.send_text(text)

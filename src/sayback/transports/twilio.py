"""A phone call over Twilio Media Streams."""

import asyncio
import base64
import json
from typing import Any

from sayback.audio import Audio
from sayback.call.transport import Transport
from sayback.transports.twilio_audio import PHONE_RATE, Mulaw


class TwilioTransport(Transport):
    """Whoever holds the socket sends what comes from `outgoing`, and closes it on None."""

    name = "twilio"
    rate = PHONE_RATE
    marks = keypad = transfers = True

    def __init__(self, stream_sid: str) -> None:
        self.codec = Mulaw()
        self.outgoing: asyncio.Queue[str | None] = asyncio.Queue()
        self._stream_sid = stream_sid
        self._unplayed: set[str] = set()

    def play(self, audio: Audio, mark: str) -> None:
        if payload := self.codec.encode(audio):
            self._send("media", media={"payload": base64.b64encode(payload).decode()})
        self._unplayed.add(mark)
        self._send("mark", mark={"name": mark})

    def clear(self) -> None:
        self._unplayed.clear()
        self._send("clear")

    def was_played(self, mark: str) -> bool:
        """Twilio also echoes the marks of audio that a `clear` threw away."""
        played = mark in self._unplayed
        self._unplayed.discard(mark)
        return played

    async def transfer(self, number: str) -> bool:
        """Twilio dials once the stream has closed, and the TwiML that follows deals with no answer."""
        return True

    async def hang_up(self) -> None:
        self.outgoing.put_nowait(None)

    def _send(self, event: str, **body: Any) -> None:
        self.outgoing.put_nowait(json.dumps({"event": event, "streamSid": self._stream_sid, **body}))

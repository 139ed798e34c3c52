"""Passes what a room's caller says, keys and types to the call. Anyone else in the room is ignored."""

import asyncio
import re
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import Any

from livekit import rtc
from livekit.rtc.room import EventTypes

from sayback.audio import RATE, from_pcm
from sayback.call import Call
from sayback.call.admission import Refused
from sayback.call.limits import Inflow
from sayback.transports.room import RoomTransport

CHAT_TOPIC = "lk.chat"
FRAME_MS = 20
TEXT_S = 5.0
RETURN_S = 10.0
"""How long a caller whose connection broke has to come back to the same call."""
LEFT_FOR_GOOD = (rtc.DisconnectReason.CLIENT_INITIATED, rtc.DisconnectReason.PARTICIPANT_REMOVED)
VOICES = (rtc.TrackSource.SOURCE_MICROPHONE, rtc.TrackSource.SOURCE_UNKNOWN)


class RoomListener:
    def __init__(self, call: Call, transport: RoomTransport) -> None:
        self._call, self._transport, self._room = call, transport, transport.room
        self._identity = transport.caller.identity
        self._inflow = Inflow()
        self._tasks = asyncio.TaskGroup()
        self._texts: asyncio.Queue[rtc.TextStreamReader] = asyncio.Queue()
        self._hearing: asyncio.Task[None] | None = None
        self._leaving: asyncio.Task[None] | None = None
        transport.on_played = call.played

    async def run(self) -> None:
        """Until it is cancelled."""
        handlers: dict[EventTypes, Callable[..., Any]] = {
            "track_published": self._on_published,
            "track_subscribed": self._on_subscribed,
            "sip_dtmf_received": self._on_key,
            "participant_connected": self._on_arrived,
            "participant_disconnected": self._on_left,
            "disconnected": lambda _: self._leave(0),
        }
        async with self._tasks:
            for event, handler in handlers.items():
                self._room.on(event, handler)
            self._room.register_text_stream_handler(CHAT_TOPIC, self._on_text)
            try:
                if self._room.isconnected() and (
                    caller := self._room.remote_participants.get(self._identity)
                ):
                    self._on_arrived(caller)
                else:
                    self._leave(0)
                while True:
                    await self._read(await self._texts.get())
            finally:
                for event, handler in handlers.items():
                    self._room.off(event, handler)
                self._room.unregister_text_stream_handler(CHAT_TOPIC)

    def _on_arrived(self, who: rtc.RemoteParticipant) -> None:
        if who.identity == self._identity and self._leaving:
            self._leaving.cancel()
        for publication in who.track_publications.values():
            self._on_published(publication, who)

    def _on_published(self, publication: rtc.RemoteTrackPublication, who: rtc.RemoteParticipant) -> None:
        voice = publication.kind == rtc.TrackKind.KIND_AUDIO and publication.source in VOICES
        if voice and who.identity == self._identity:
            publication.set_subscribed(True)

    def _on_subscribed(self, track: rtc.Track, _: rtc.RemoteTrackPublication, who: rtc.Participant) -> None:
        if who.identity == self._identity:
            if self._hearing:
                self._hearing.cancel()
            self._hearing = self._tasks.create_task(self._hear(track))

    def _on_key(self, key: rtc.SipDTMF) -> None:
        sender = key.participant.identity if key.participant else None
        if self._admits(sender) and re.fullmatch("[0-9*#]", key.digit):
            self._call.press(key.digit)

    def _on_text(self, reader: rtc.TextStreamReader, sender: str) -> None:
        if self._admits(sender):
            self._texts.put_nowait(reader)
        else:
            reader.close()

    def _on_left(self, who: rtc.RemoteParticipant) -> None:
        if who.identity == self._identity:
            self._leave(0 if who.disconnect_reason in LEFT_FOR_GOOD else RETURN_S)

    def _admits(self, sender: str | None) -> bool:
        if sender != self._identity or self._transport.transferring.locked():
            return False
        try:
            self._inflow.input()
        except Refused:
            self._call.hung_up()
            return False
        return True

    def _leave(self, after_s: float) -> None:
        if self._leaving:
            self._leaving.cancel()
        self._leaving = self._tasks.create_task(self._hang_up(after_s))

    async def _hang_up(self, after_s: float) -> None:
        """A transferred caller leaves the room before the transfer is reported, so wait for that."""
        await asyncio.sleep(after_s)
        async with self._transport.transferring:
            self._call.hung_up()

    async def _hear(self, track: rtc.Track) -> None:
        async with aclosing(rtc.AudioStream(track, sample_rate=RATE, frame_size_ms=FRAME_MS)) as stream:
            async for piece in stream:
                if not self._transport.transferring.locked():
                    self._call.hear(from_pcm(piece.frame.data.tobytes()))

    async def _read(self, reader: rtc.TextStreamReader) -> None:
        async with aclosing(reader):
            with suppress(rtc.StreamError, TimeoutError):
                self._call.type(await asyncio.wait_for(reader.read_all(), TEXT_S))

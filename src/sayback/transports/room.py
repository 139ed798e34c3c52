"""A call in a LiveKit room, from an app or over SIP: what the agent sends."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from livekit import rtc
from livekit.rtc.participant import PublishDataError

from sayback.audio import Audio, to_pcm
from sayback.call.transport import Transport
from sayback.events import Event, StateChanged
from sayback.store.database import plain
from sayback.transports.room_service import RoomService
from sayback.transports.room_tokens import TOKEN_S

logger = logging.getLogger(__name__)

EVENTS_TOPIC = "sayback.events"
ROOM_RATE = 24_000
ROUND_TRIP_S = 0.2
"""A room reports no playback, so sound counts as heard this long after it has left."""
SUBSCRIBE_S = 3.0
"""The longest that the greeting waits for someone to listen to the agent's track."""
PUBLISH_S, FLUSH_S = 15.0, 2.0
TEXT_BYTES = 16 * 1024
SIP = rtc.ParticipantKind.PARTICIPANT_KIND_SIP
CALLERS = (rtc.ParticipantKind.PARTICIPANT_KIND_STANDARD, SIP)


class RoomTransport(Transport):
    rate = ROOM_RATE
    marks = True

    def __init__(self, service: RoomService, room: rtc.Room, caller: rtc.RemoteParticipant) -> None:
        self.room, self.caller, self.sip = room, caller, caller.kind == SIP
        self.name = "sip" if self.sip else "room"
        self.keypad = self.transfers = self.sip
        self.typing = not self.sip
        self.transferring = asyncio.Lock()
        self.on_played: Callable[[str], None] = lambda mark: None
        self._service = service
        self._source = rtc.AudioSource(ROOM_RATE, 1)
        self._sounds: asyncio.Queue[Audio] = asyncio.Queue()
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()
        self._quiet_at = 0.0

    @asynccontextmanager
    async def sending(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            held.push_async_callback(self._source.aclose)
            track = rtc.LocalAudioTrack.create_audio_track("agent", self._source)
            options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE)
            async with asyncio.timeout(PUBLISH_S):
                publication = await self.room.local_participant.publish_track(track, options)
            with suppress(TimeoutError):
                await asyncio.wait_for(publication.wait_for_subscription(), SUBSCRIBE_S)
            tasks = await held.enter_async_context(asyncio.TaskGroup())
            for pour in (self._pour_sound, self._pour_events):
                held.callback(tasks.create_task(pour()).cancel)
            yield

    def play(self, audio: Audio, mark: str) -> None:
        self._sounds.put_nowait(audio)
        self._quiet_at = max(self._quiet_at, self._loop.time()) + len(audio) / ROOM_RATE
        self._loop.call_at(self._quiet_at + ROUND_TRIP_S, self.on_played, mark)

    def clear(self) -> None:
        while not self._sounds.empty():
            self._sounds.get_nowait()
        self._source.clear_queue()
        self._quiet_at = 0.0

    def send(self, event: Event) -> None:
        self._events.put_nowait(event)

    async def transfer(self, number: str) -> bool:
        async with self.transferring:
            return await self._service.transfer(self.room.name, self.caller.identity, number)

    async def hang_up(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._events.join(), FLUSH_S)
        await asyncio.sleep(max(self._quiet_at - self._loop.time(), 0) + ROUND_TRIP_S)
        alone = self.room.remote_participants.keys() <= {self.caller.identity}
        await self.room.disconnect()
        await self._service.disconnect(self.room.name, self.caller.identity, alone=alone)

    async def _pour_sound(self) -> None:
        while True:
            audio = await self._sounds.get()
            await self._source.capture_frame(rtc.AudioFrame(to_pcm(audio), ROOM_RATE, 1, len(audio)))

    async def _pour_events(self) -> None:
        while True:
            event = await self._events.get()
            if self.room.isconnected():
                await self._publish(event)
            self._events.task_done()

    async def _publish(self, event: Event) -> None:
        agent, to = self.room.local_participant, [self.caller.identity]
        try:
            await agent.publish_data(
                json.dumps(plain(event.to_json())), destination_identities=to, topic=EVENTS_TOPIC
            )
        except PublishDataError:
            logger.warning("An event could not be sent to the room.", extra={"type": event.type})
        if isinstance(event, StateChanged):  # LiveKit's own client components wait for this attribute.
            state = "listening" if event.state == "hearing" else event.state
            await agent.set_attributes({"lk.agent.state": state})


@asynccontextmanager
async def join(
    service: RoomService, url: str, token: str, wait_s: float = TOKEN_S
) -> AsyncIterator[RoomTransport | None]:
    """Enter a room and wait for its caller. None if nobody comes."""
    room, changed = rtc.Room(), asyncio.Event()
    room.on("participant_active", lambda _: changed.set())
    room.on("disconnected", lambda _: changed.set())
    streams = rtc.DataStreamOptions(max_payload_byte_length=TEXT_BYTES)
    await room.connect(url, token, rtc.RoomOptions(auto_subscribe=False, data_stream=streams))
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_s):
                while room.isconnected() and not _caller_in(room):
                    await changed.wait()
                    changed.clear()
        if room.isconnected() and (caller := _caller_in(room)):
            transport = RoomTransport(service, room, caller)
            async with transport.sending():
                yield transport
        else:
            yield None
    finally:
        await room.disconnect()


def _caller_in(room: rtc.Room) -> rtc.RemoteParticipant | None:
    """A phone comes before an app, which in the same room would be someone listening in."""
    active = rtc.ParticipantState.PARTICIPANT_STATE_ACTIVE
    callers = [
        each for each in room.remote_participants.values() if each.kind in CALLERS and each.state == active
    ]
    return max(callers, key=lambda each: each.kind == SIP, default=None)

"""Workers, in this process or their own, and a LiveKit client that calls them."""

import asyncio
import json
import os
import sys
import uuid
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from livekit import api, rtc

from sayback.audio import RATE, from_pcm, to_pcm
from sayback.call import load_agent, open_runtime
from sayback.call.admission import Admission
from sayback.settings import CallSettings
from sayback.transports.room_service import open_service
from sayback.transports.room_worker import Worker
from tests.server.support import DESK
from tests.store.support import until

FRAME = RATE // 50
HUMMING_SAYBACK = f"""
import sys
sys.path.append({str(Path(__file__).parents[2])!r})
from sayback.cli import main
from tests.server.hum import humming
with humming():
    main()
"""


def environment(project):
    return {
        "LIVEKIT_URL": project.url,
        "LIVEKIT_API_KEY": project.key,
        "LIVEKIT_API_SECRET": project.secret,
        "LIVEKIT_AGENT_NAME": project.agent_name,
    }


@asynccontextmanager
async def working(project, agent=DESK, *, max_calls=10, **settings):
    async with (
        open_service(project) as service,
        open_runtime(load_agent(agent), CallSettings.load(idle_s=60, **settings)) as runtime,
    ):
        admission = Admission(runtime.store, max_calls)
        async with Worker(runtime, service, admission).registered():
            yield SimpleNamespace(store=runtime.store, admission=admission, service=service)


@asynccontextmanager
async def worker_process(project, **more):
    log = Path(f"worker-{uuid.uuid4().hex}.log")
    with log.open("w") as output:  # noqa: ASYNC230
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", HUMMING_SAYBACK, "worker", DESK),
            stdout=asyncio.subprocess.PIPE,
            stderr=output,
            env=os.environ | environment(project) | {"SAYBACK_IDLE_S": "60"} | more,
        )
    worker = SimpleNamespace(process=process, log=log)

    async def ready():
        first_line = (await process.stdout.readline()).decode()
        assert "http://" in first_line, (first_line, log.read_text())  # noqa: ASYNC240
        worker.url = first_line.split()[-1]

    worker.ready = ready
    try:
        yield worker
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def own_token(project, *, room=None, name="someone", kind="standard", attributes=None):
    """A token that Sayback did not mint. One of the SIP kind is what LiveKit's SIP service joins with."""
    grants = api.VideoGrants(room_join=True, room=room or uuid.uuid4().hex, can_update_own_metadata=True)
    config = api.RoomConfiguration(agents=[api.RoomAgentDispatch(agent_name=project.agent_name)])
    token = api.AccessToken(project.key, project.secret).with_identity(name).with_kind(kind)
    return token.with_grants(grants).with_attributes(attributes or {}).with_room_config(config).to_jwt()


class Client:
    """Sends a microphone's sound in real time, and keeps the events and the sound that come back."""

    def __init__(self):
        self.room, self.events, self.heard = rtc.Room(), [], []
        self.ended = asyncio.Event()
        self._speech, self._next, self._tasks = np.zeros(0, np.float32), 0, []
        self.room.on("data_received", self._on_data)
        self.room.on("disconnected", lambda _: self.ended.set())
        self.room.on("track_subscribed", lambda track, *_: self._start(self._listen(track)))

    @property
    def id(self):
        return self.events[0]["call"]

    @property
    def speaking(self):
        return len(self._speech) > 0

    def of(self, kind):
        return [event for event in self.events if event["type"] == kind]

    def seconds_heard(self):
        return sum(np.abs(frame).max() > 0.02 for frame in self.heard) * FRAME / RATE

    async def wait_for(self, kind, **wanted):
        """The next such event."""

        def find():
            while self._next < len(self.events):
                event, self._next = self.events[self._next], self._next + 1
                if event["type"] == kind and wanted.items() <= event.items():
                    return event
            return None

        return await until(find)

    async def until_hung_up(self, seconds=30):
        await asyncio.wait_for(self.ended.wait(), seconds)

    async def turn(self):
        await self.wait_for("agent")
        await self.wait_for("state", state="listening")

    def say(self, audio):
        self._speech = np.concatenate([self._speech, audio])

    async def type(self, text):
        await self.room.local_participant.send_text(text, topic="lk.chat")

    async def press(self, keys):
        for key in keys:
            await self.room.local_participant.publish_dtmf(code="0123456789*#".index(key), digit=key)

    async def open_microphone(self):
        source = rtc.AudioSource(RATE, 1, queue_size_ms=100)
        track = rtc.LocalAudioTrack.create_audio_track("microphone", source)
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE)
        await self.room.local_participant.publish_track(track, options)
        self._start(self._speak(source))

    async def leave(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.room.disconnect()
        self.ended.set()  # The room does not always report its own leaving.

    def _start(self, work):
        self._tasks.append(asyncio.create_task(work))

    def _on_data(self, packet):
        assert packet.topic == "sayback.events"
        self.events.append(event := json.loads(packet.data))
        print(event["t"], event["type"], event.get("text", ""))

    async def _speak(self, source):
        while True:
            frame, self._speech = self._speech[:FRAME], self._speech[FRAME:]
            pcm = to_pcm(np.pad(frame, (0, FRAME - len(frame))))
            await source.capture_frame(rtc.AudioFrame(pcm, RATE, 1, FRAME))

    async def _listen(self, track):
        stream = rtc.AudioStream(track, sample_rate=RATE, frame_size_ms=20)
        try:
            async for piece in stream:
                self.heard.append(from_pcm(piece.frame.data.tobytes()))
        finally:
            await stream.aclose()


@asynccontextmanager
async def calling(project, token=None, *, microphone=False):
    client = Client()
    await client.room.connect(project.url, token or own_token(project))
    try:
        if microphone:
            await client.open_microphone()
        yield client
    finally:
        await client.leave()

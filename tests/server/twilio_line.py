"""Twilio's side of a call: signed webhooks, and a media stream that plays what it is sent in real time."""

import asyncio
import base64
import io
import json
import uuid
from collections import deque
from contextlib import asynccontextmanager, suppress
from xml.etree import ElementTree

import aiohttp
import numpy as np
import soundfile
from twilio.request_validator import RequestValidator

PUBLIC_URL = "https://tow.example"
AUTH_TOKEN = "the-twilio-auth-token"
NUMBER = "+12025550123"
RATE, FRAME = 8000, 160
_RAW = {"samplerate": RATE, "format": "RAW", "subtype": "ULAW"}


def to_mulaw(audio):
    soundfile.write(file := io.BytesIO(), np.clip(audio, -1, 1), **_RAW)
    return file.getvalue()


def from_mulaw(data):
    return soundfile.read(io.BytesIO(data), channels=1, dtype="float32", **_RAW)[0]


def signature(url, form=None, token=AUTH_TOKEN):
    return {"X-Twilio-Signature": RequestValidator(token).compute_signature(url, form or {})}


class TwilioLine:
    """With `instant`, audio counts as played when it arrives. With `mute`, the caller sends none."""

    def __init__(self, http, url, number=NUMBER, *, instant=False, mute=False):
        self.http, self.url, self.instant, self.mute = http, url, instant, mute
        self.form = {"CallSid": f"CA{uuid.uuid4().hex}", "From": number, "To": "+12025550100"}
        self.stream_sid = f"MZ{uuid.uuid4().hex}"
        self.received, self.played, self.queue = [], bytearray(), deque()
        self.echo_marks = True
        self.degrade = lambda frame: frame
        self._speech = np.zeros(0, np.float32)

    async def webhook(self, public_url, **more):
        form = self.form | more
        local = public_url.replace(PUBLIC_URL, self.url)
        async with self.http.post(local, data=form, headers=signature(public_url, form)) as reply:
            assert (reply.status, reply.content_type) == (200, "text/xml")
            return ElementTree.fromstring(await reply.text())

    async def ring(self):
        self.twiml = await self.webhook(f"{PUBLIC_URL}/twilio/voice")
        return self.twiml

    async def after(self):
        """The TwiML that follows the stream."""
        return await self.webhook(self.twiml.find("Redirect").text)

    async def open(self, **start):
        stream = self.twiml.find("Connect/Stream")
        self.socket = await self.http.ws_connect(
            f"{self.url}/twilio/media", headers=signature(stream.get("url"))
        )
        await self.socket.send_json({"event": "connected", "protocol": "Call", "version": "1.0.0"})
        usual = {
            "streamSid": self.stream_sid,
            "callSid": self.form["CallSid"],
            "tracks": ["inbound"],
            "customParameters": {each.get("name"): each.get("value") for each in stream},
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": RATE, "channels": 1},
        }
        await self.send("start", usual | start)

    @asynccontextmanager
    async def call(self):
        await self.ring()
        self.id = self.twiml.find("Redirect").text.partition("call=")[2]
        await self.open()
        self.ended, clock = asyncio.create_task(self._listen()), asyncio.create_task(self._tick())
        try:
            yield self
        finally:
            clock.cancel()
            await self.socket.close()
            await self.ended

    async def send(self, event, body):
        with suppress(aiohttp.ClientError):
            await self.socket.send_json({"event": event, "streamSid": self.stream_sid, event: body})

    async def press(self, keys):
        for key in keys:
            await self.send("dtmf", {"track": "inbound_track", "digit": key})

    def say(self, audio):
        self._speech = np.concatenate([self._speech, audio])

    @property
    def speaking(self):
        return len(self._speech) > 0

    def count(self, event):
        return self.received.count(event)

    async def _listen(self):
        async for frame in self.socket:
            if frame.type is not aiohttp.WSMsgType.TEXT:
                continue
            message = json.loads(frame.data)
            assert message["streamSid"] == self.stream_sid
            self.received.append(event := message["event"])
            if event == "media":
                self.queue.append(bytearray(base64.b64decode(message["media"]["payload"])))
            elif event == "mark":
                self.queue.append(message["mark"]["name"])
            elif event == "clear":
                self.queue = deque(item for item in self.queue if isinstance(item, str))
            await self._play(10**9 if self.instant else 0)
        self.unplayed_at_end = sum(len(item) for item in self.queue if isinstance(item, bytearray))

    async def _play(self, samples):
        while self.queue and (samples or isinstance(self.queue[0], str)):
            if isinstance(item := self.queue.popleft(), str):
                if self.echo_marks:
                    await self.send("mark", {"name": item})
                continue
            self.played += item[:samples]
            if len(item) > samples:
                self.queue.appendleft(item[samples:])
            samples = max(0, samples - len(item))

    async def _tick(self):
        loop = asyncio.get_running_loop()
        began, chunk = loop.time(), 0
        while not self.socket.closed:
            chunk += 1
            await asyncio.sleep(began + chunk * FRAME / RATE - loop.time())
            await self._play(FRAME)
            if not self.mute:
                frame, self._speech = self._speech[:FRAME], self._speech[FRAME:]
                sound = to_mulaw(self.degrade(np.pad(frame, (0, FRAME - len(frame)))))
                stamps = {"track": "inbound", "chunk": str(chunk), "timestamp": str(20 * (chunk - 1))}
                await self.send("media", stamps | {"payload": base64.b64encode(sound).decode()})

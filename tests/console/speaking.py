"""A caller who speaks into Chromium's fake microphone, each time that the agent has finished."""

import asyncio
import json
from functools import cache

import numpy as np
import soundfile

from sayback.speech.local import PiperVoice

RATE = 48_000
DETAILS = {
    "location": ("I'm on Interstate 95 northbound at exit 12.", "I-95 northbound at exit 12"),
    "vehicle": ("It's a blue Honda Civic.", "blue Honda Civic"),
    "plate": ("Four, T, R, X, eight, eight, two.", "4TRX882"),
    "callback": ("Two zero two, five five five, zero one two three.", "+12025550123"),
}
OPENING = "My blue Honda Civic won't start. I'm on Interstate 95 northbound at exit 12."
YES = "Yes, that's right."
MOST_TURNS = 20
VALUES = {name: value for name, (_, value) in DETAILS.items()}


def microphone_flags(wav):
    soundfile.write(wav, np.zeros(RATE), RATE)
    fake = ("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")
    return (*fake, f"--use-file-for-fake-audio-capture={wav}%noloop")


def rehearsed_voice():
    """The same sound on every run, with the usual answers made beforehand so that none comes late."""
    voice = PiperVoice(steady=True)
    say = cache(lambda text: voice.say(text, RATE))
    for text in (OPENING, YES, *(said for said, _ in DETAILS.values())):
        say(text)
    return say


class Caller:
    def __init__(self, page, wav, voice):
        self._voice = voice
        self.page, self.wav, self.events = page, wav, []
        self._news, self._turns = asyncio.Queue(), 0
        page.on("websocket", self._follow)

    def _follow(self, socket):
        socket.on("framereceived", self._receive)
        socket.on("close", lambda _: self._news.put_nowait({"type": "end"}))

    def _receive(self, frame):
        if isinstance(frame, str):
            self._news.put_nowait(json.loads(frame))

    async def prompt(self):
        """The agent's next line once it is waiting for an answer, or None once it has acted or gone."""
        line = state = None
        while True:
            self.events.append(event := await self._news.get())
            if event["type"] in ("tool", "end"):
                return None
            if event["type"] == "agent":
                line = event
            if event["type"] == "state":
                state = event["state"]
            if line and state == "listening" and self._news.empty():
                return line

    async def say(self, text):
        """Chromium plays its file from the start whenever a microphone is opened, so choose the other one."""
        speech = await asyncio.to_thread(self._voice, text)
        soundfile.write(self.wav, np.pad(speech, (RATE // 5, RATE)), RATE)
        self._turns += 1
        await self.page.get_by_label("Microphone").select_option(index=1 + self._turns % 2, force=True)

    def answer(self, line):
        if line["purpose"] == "greeting":
            return OPENING
        fields = {event["name"]: event for event in self.events if event["type"] == "field"}
        read_back = [name for name, field in fields.items() if field["step"] == "read_back"]
        if wrong := [name for name in read_back if name in VALUES and fields[name]["value"] != VALUES[name]]:
            return f"No, the {wrong[0]} is wrong. {DETAILS[wrong[0]][0]}"
        if read_back or line["purpose"] == "summary" or "yes" in line["text"]:
            return YES
        if "wrong" in line["text"] or "service" in line["text"]:
            return "The battery is dead."
        wanted = (name for name in DETAILS if fields[name]["state"] not in ("clean", "confirmed"))
        return DETAILS[next(wanted, "location")][0]

    async def talk(self):
        while self._turns < MOST_TURNS and (line := await self.prompt()):
            await self.say(self.answer(line))

    @property
    def transcript(self):
        return "\n".join(f"{e['type']}: {e['text']}" for e in self.events if e["type"] in ("agent", "caller"))

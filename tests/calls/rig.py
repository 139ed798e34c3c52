"""Whole calls on a virtual clock, with a script of who says what at which second.

The call, its turn policy, its playout and its store are the real ones. Speech is a tone whose words the
recogniser looks up by time, so that a test controls timing to the frame.
"""

import asyncio
from dataclasses import dataclass, replace

import numpy as np

from sayback.audio import FRAME, RATE, level_db
from sayback.call import Call, Runtime, Transport, load_agent
from sayback.context import Caller
from sayback.heard import Heard
from sayback.line.score import Score
from sayback.line.scorers import Scorer
from sayback.settings import CallSettings
from sayback.simulate.clock import run_virtual
from sayback.speech.interfaces import SpeechFailed, Stack
from sayback.store import Store

WORD_S = 0.3
STEP_S = FRAME / RATE
DETAILS = [
    "I'm on I-95 northbound at exit 12 and my car won't start",
    "It's a blue Honda Civic",
    "four tango romeo x-ray eight eight two",
    "202 555 0123",
]


def tone(seconds, level=0.1, rate=RATE):
    return (level * np.sin(np.arange(round(seconds * rate)) * 2 * np.pi * 250 / rate + 1)).astype(np.float32)


@dataclass
class Sound:
    start: float
    end: float
    text: str
    level: float


class Ear:
    """The detector, the recogniser and the scorer's model."""

    window_s, least_s, deadline_s = 2.0, 0.03, 0.25
    takes_s = 0.1

    def __init__(self, rig):
        self.rig, self.since, self.unasked, self.expected = rig, 0.0, "", []
        self.asked, self.voiced = [], []

    async def speech(self, frame):
        return float(level_db(frame) > -50)

    def push(self, frame):
        pass

    def expect(self, expectation):
        self.expected.append(expectation)

    async def hear(self, turn):
        if self.rig.deaf:
            raise SpeechFailed
        now = self.rig.now
        self.asked.append(now)
        since = max(self.since, now - len(turn) / RATE)
        words = [sound.text for sound in self.rig.sounds if sound.end > since + 0.1 and sound.start < now]
        await asyncio.sleep(self.takes_s)
        return Heard(" ".join(filter(None, [self.unasked, *words])), confidence=self.rig.confidence)

    def end_turn(self):
        self.since, self.unasked = self.rig.now, ""

    async def aclose(self):
        pass

    def score(self, audio):
        if self.rig.risk is None:
            raise RuntimeError
        return Score(self.rig.risk, self.rig.causes, level_db(audio))

    async def speak(self, text, rate):
        self.voiced.append((self.rig.now, text))
        await asyncio.sleep(0.05)
        if self.rig.mute:
            raise SpeechFailed
        yield tone(WORD_S * len(text.split()), rate=rate)


class Rig(Transport):
    name, rate, keypad = "test", RATE, True

    def __init__(self):
        self.events, self.sounds, self.chunks, self.clears = [], [], [], []
        self.risk, self.causes, self.confidence, self.echo = 0.05, {}, 0.99, 0.0
        self.deaf = self.mute = self.hung_up = self.person_answers = False
        self.ear = Ear(self)

    @property
    def now(self):
        return self.call.now()

    def send(self, event):
        self.events.append(event)

    def play(self, audio, mark):
        start = max([self.now, *(end for _, end in self.chunks[-1:])])
        self.chunks.append((start, start + len(audio) / RATE))

    def clear(self):
        self.clears.append(self.now)
        self.chunks = [(start, min(end, self.now)) for start, end in self.chunks if start < self.now]

    async def transfer(self, number):
        return self.person_answers

    async def hang_up(self):
        self.hung_up = True

    def sounding(self, t):
        return any(start <= t < end for start, end in self.chunks[-30:])

    def of(self, type):
        return [event for event in self.events if event.type == type]

    def said(self, since=0.0):
        return " ".join(event.text for event in self.of("agent") if event.start >= since)

    def field(self, name):
        return [event for event in self.of("field") if event.name == name][-1]

    async def say(self, text, seconds=None, level=0.1):
        """Speak now, and return as the sound ends. With no text it is a noise."""
        seconds = seconds or WORD_S * max(len(text.split()), 1)
        self.sounds.append(Sound(self.now, self.now + seconds, text, level))
        await asyncio.sleep(seconds)

    def unasked(self, text, confidence=0.95):
        """Words that the recogniser reports although nothing was detected."""
        self.ear.unasked = text
        self.on_words(Heard(text, confidence=confidence))

    async def until(self, condition, limit=120):
        deadline = self.now + limit
        while not condition():
            assert self.now < deadline, f"waited in vain after: {self.said()}"
            await asyncio.sleep(0.01)

    async def listen(self):
        """Wait for the agent to reply and finish."""
        await asyncio.sleep(0.1)
        await self.until(lambda: self.hung_up or self.of("state")[-1].state == "listening")

    async def answer(self, *turns):
        for text in turns:
            await asyncio.sleep(0.4)
            await self.say(text)
            await self.listen()

    async def begins(self, words):
        """Wait for the agent to begin a line with these words in it."""
        seen = len(self.of("saying"))
        await self.until(lambda: any(words in event.text for event in self.of("saying")[seen:]))

    def _listener(self, on_words):
        self.on_words = on_words
        return self.ear

    async def _microphone(self):
        while True:
            await asyncio.sleep(STEP_S)
            t = self.now - STEP_S / 2
            levels = [sound.level for sound in self.sounds[-5:] if sound.start <= t < sound.end]
            self.call.hear(tone(STEP_S, max([*levels, 0.1 * self.echo * self.sounding(t - 0.2)])))


def run_call(script, agent=None, *, caller=None, minds=None, transfers=False, streams=False, **settings):
    """Run `await script(rig)` beside a call, hang up, and return the rig. A leaked task fails the test."""
    rig = Rig()
    rig.transfers = transfers

    async def main():
        store = await Store.open("sqlite://")
        stack = Stack(lambda: rig.ear, rig._listener, rig.ear, streams=streams)
        runtime = Runtime(
            agent or load_agent("roadside"),
            CallSettings(**settings),
            store,
            stack=stack,
            scorer=Scorer(lambda: rig.ear),
        )
        rig.call = Call(replace(runtime, minds=minds) if minds else runtime, rig, caller=caller or Caller())
        running, microphone = asyncio.create_task(rig.call.run()), asyncio.create_task(rig._microphone())
        try:
            await asyncio.sleep(0.01)
            await script(rig)
        finally:
            rig.call.hung_up()
            await running
            microphone.cancel()
            await store.aclose()
        await asyncio.sleep(0)
        assert asyncio.all_tasks() == {asyncio.current_task()}
        assert rig.of("end")[0].reason != "failed"

    run_virtual(main())
    return rig

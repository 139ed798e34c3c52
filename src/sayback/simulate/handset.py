"""The transport of a simulated call."""

import asyncio
import re

from sayback.audio import Audio
from sayback.call import Transport
from sayback.call.speaker import SENTENCE_GAP_S
from sayback.events import AgentSaying, Event
from sayback.simulate.caller import SimulatedCaller
from sayback.simulate.voices import duration

PHONE_RATE = 8000


class Handset(Transport):
    name, rate, keypad = "simulated", PHONE_RATE, True

    def __init__(self, caller: SimulatedCaller) -> None:
        self.events: list[Event] = []
        self._caller = caller
        self._sentences: list[str] = []
        self._queued_s = self._free_at = 0.0

    def play(self, audio: Audio, mark: str) -> None:
        now = asyncio.get_running_loop().time()
        played_s, heard = self._queued_s - max(self._free_at - now, 0.0), []
        self._queued_s += len(audio) / PHONE_RATE
        self._free_at = max(self._free_at, now) + len(audio) / PHONE_RATE
        for sentence in self._sentences[:-1]:
            if (played_s := played_s - duration(sentence) - SENTENCE_GAP_S) >= 0:
                heard.append(sentence)
        self._caller.overhear(heard)

    def clear(self) -> None:
        now = asyncio.get_running_loop().time()
        self._queued_s -= max(self._free_at - now, 0.0)
        self._free_at = now

    def send(self, event: Event) -> None:
        self.events.append(event)
        if event.type in ("saying", "agent"):
            self._sentences = (
                re.split(r"(?<=[a-zA-Z][.?!]) ", event.text) if isinstance(event, AgentSaying) else []
            )
            self._queued_s = 0.0
        self._caller.observe(event)

"""A simulated caller on the line: it waits its turn, or does not, and speaks real audio into a call."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from random import Random

import numpy as np

from sayback.audio import FRAME, RATE, Audio
from sayback.call import Call
from sayback.events import AgentSaid, AgentSaying, Ended, Event
from sayback.line.simulator import LineSimulator
from sayback.simulate.person import Person, Reply
from sayback.simulate.phrasing import Speech
from sayback.simulate.voices import with_room_tone

CHUNK = 3 * FRAME
CHUNK_S = CHUNK / RATE
KEY_S = 0.4
PATIENCE_S = 5.0
"""How long an answer may go unanswered before the caller gives it again."""
LONGEST_CALL_S = 420.0
"""When the caller gives up."""
BACKCHANNELS = ("Okay.", "Right.", "Yeah.")


@dataclass(frozen=True, slots=True)
class Utterance:
    """What the caller really said."""

    t: float
    text: str


class SimulatedCaller:
    def __init__(
        self, person: Person, voice: Callable[[Speech, int], Audio], line: LineSimulator, seed: int
    ) -> None:
        self.person = person
        self.utterances: list[Utterance] = []
        self._voice, self._line, self._rng = voice, line, Random(f"{seed} timing")
        self._sound: Audio = np.zeros(0, np.float32)
        self._keys = ""
        self._lines: list[str] = []
        self._unanswered: Reply | None = None
        self._agent_is_speaking = self._cut_in = self._murmured = self._over = False
        self._pending: Speech = ()
        self._takes: Counter[Speech] = Counter()
        self._now = self._due = self._spoke_at = 0.0

    def observe(self, event: Event) -> None:
        """Takes every event, and notices only what can be heard: the agent's words, and the end."""
        match event:
            case AgentSaying():
                self._agent_is_speaking, self._cut_in, self._murmured, self._unanswered = (
                    True,
                    False,
                    False,
                    None,
                )
            case AgentSaid(text=text):
                self._lines += [] if self._cut_in else [text]
                self._agent_is_speaking = False
                self._due = self._now + self._rng.uniform(0.3, 0.9)
            case Ended():
                self._over = True

    def overhear(self, sentences: list[str]) -> None:
        """Take the sentences that have been played of a line which has more to come."""
        if self._cut_in or len(self._sound) or not sentences:
            return
        habits, so_far = self.person.habits, " ".join(sentences)
        is_read_back = sentences[-1].startswith("I have the")
        if habits.interrupts and (is_read_back or so_far.endswith("?")):
            self._cut_in, self._lines = True, []
            self._begin(self.person.reply(so_far + " Is that right?" * is_read_back))
        elif habits.backchannels and len(sentences) == 2 and "confirm" in so_far and not self._murmured:
            self._murmured = True
            self._begin(Reply((self._rng.choice(BACKCHANNELS),)), expects=False)

    async def run(self, call: Call, monitor: Callable[[Audio], None] = lambda audio: None) -> None:
        """Speak into the call until it ends. `monitor` gets the sound as the agent does."""
        loop, began = asyncio.get_running_loop(), call.now()
        for step in count(1):
            await asyncio.sleep(began + step * CHUNK_S - call.now())
            self._now = call.now()
            if self._over or self._now > LONGEST_CALL_S:
                call.hung_up()
                return
            self._act(call)
            if self._pending:
                speech, self._pending = self._pending, ()
                self._sound = await loop.run_in_executor(None, self._voice, speech, self._takes[speech])
                self._takes[speech] += 1
                began = max(began, call.now() - step * CHUNK_S)
            chunk = np.zeros(CHUNK, np.float32)
            chunk[: len(self._sound)], self._sound = self._sound[:CHUNK], self._sound[CHUNK:]
            call.hear(heard := self._line.process(with_room_tone(chunk, step * CHUNK)))
            monitor(heard)

    def _act(self, call: Call) -> None:
        if len(self._sound):
            self._spoke_at = self._now
        elif self._now < self._due:
            pass
        elif self._keys:
            call.press(self._keys[0])
            self._keys, self._due, self._spoke_at = self._keys[1:], self._now + KEY_S, self._now
        elif self._lines and not self._agent_is_speaking:
            lines, self._lines = self._lines, []
            for line in lines[:-1]:
                self.person.notice(line)
            self._begin(self.person.reply(lines[-1]))
        elif self._unanswered and self._now > self._spoke_at + PATIENCE_S:
            self._begin(self._unanswered, expects=False)

    def _begin(self, reply: Reply | None, *, expects: bool = True) -> None:
        if reply is not None:
            self.utterances.append(Utterance(round(self._now, 3), reply.text))
            self._pending, self._keys, self._spoke_at = reply.speech, reply.keys, self._now
            self._unanswered = reply if expects else None

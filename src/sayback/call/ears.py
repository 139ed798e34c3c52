"""The caller's audio, through voice detection, the line's score and the recogniser, to turns."""

import asyncio
from collections import deque
from dataclasses import replace
from typing import Protocol

import numpy as np

from sayback.audio import FRAME, RATE, Audio, level_db
from sayback.call.inlet import NO_LEVELS, STALLED_S, Frame, Inlet
from sayback.call.recorder import Recorder
from sayback.heard import Expectation, Heard
from sayback.line.health import Health
from sayback.line.monitor import Monitor
from sayback.speech.interfaces import SpeechFailed, Stack
from sayback.turns.echo import EchoGuard
from sayback.turns.fade import Fade
from sayback.turns.foreground import HOLD_S, Foreground
from sayback.turns.overlap import is_firm
from sayback.turns.policy import (
    Began,
    Decision,
    Dropped,
    Foreseen,
    Recognise,
    Resumed,
    Room,
    Taken,
    TurnPolicy,
    Yield,
)

ONSET, OFFSET = 0.5, 0.35
"""The chance of speech at which it begins, and under which it ends."""
LEAD_IN_FRAMES, CROWDED_LEAD_IN_FRAMES, CLOSE_FRAMES = 10, 16, 8
"""Where others talk, a turn opens only at the caller's first loud syllable, so it reaches further back."""
REACH_FRAMES = 125
"""There, a value also takes in this much of the caller's speech that was too soft, or was said over the agent."""
WORD_FRAMES = 40
"""A turn that is longer than this, with its lead-in and its pause, is more than one word."""
LIKELY_PAUSE_S = 0.1
"""Most pauses are over sooner, so the line is not scored until then, or until the words have come."""


class Hearer(Room, Protocol):
    def now(self) -> float: ...

    def on_yield(self) -> None: ...

    def on_words(self, heard: Heard) -> None:
        """The turn may end with these words."""

    def on_turn(self, heard: Heard) -> None: ...

    def on_no_turn(self, dropped: Dropped) -> None: ...

    def on_deafness(self) -> None: ...


class Ears:
    def __init__(
        self,
        hearer: Hearer,
        stack: Stack,
        monitor: Monitor,
        health: Health,
        recorder: Recorder | None,
    ) -> None:
        self.echo = EchoGuard()
        self.policy = TurnPolicy(hearer, streamed=stack.streams)
        self._foreground, self._fade = Foreground(), Fade()
        self.recognising_s = 0.0
        self._hearer, self._monitor, self._health, self._recorder = hearer, monitor, health, recorder
        self._detector = stack.detector()
        self._listener = stack.listener(lambda heard: self._act(self.policy.words(self._time(), heard)))
        self._inlet = Inlet()
        self._unsent: list[Audio] = []
        self._t = 0.0
        self._recent: deque[Audio] = deque(maxlen=REACH_FRAMES)
        self._turn: list[Audio] = []
        self._speaking = self._wants_a_word = False
        self._overlap_at: float | None = None
        self._recognising: asyncio.Task[None] | None = None

    @property
    def crowded(self) -> bool:
        return self._health.crowded or self._foreground.crowded(self._t)

    def hear(self, audio: Audio) -> None:
        self._inlet.add(audio, self._hearer.now())
        self._unsent.append(audio)
        if self.policy.open:  # The recogniser may find the end of the turn before a frame is whole.
            self._send()

    def expect(self, expectation: Expectation) -> None:
        self._wants_a_word = expectation.kind in ("", "yesno")
        self._listener.expect(expectation)

    def tick(self) -> None:
        """Keep the turn's timers going when no audio comes."""
        if self.policy.open and self._time() > self._t:
            self._act(self.policy.frame(self._time(), voiced=False))

    def abandon(self) -> None:
        self.policy.abandon()
        self._end_turn()

    async def run(self) -> None:
        try:
            while True:
                frame = await self._inlet.next()
                self._send()
                self._step(frame, await self._detector.speech(frame.audio))
                self._inlet.uneventful_db = self._uneventful_db()
        finally:
            if self._recognising:
                self._recognising.cancel()
                await asyncio.wait([self._recognising])
            await self._monitor.aclose()
            await self._listener.aclose()

    def _time(self) -> float:
        """The time of the audio that has been looked at, or near the clock's when that has stopped coming."""
        now = self._hearer.now()
        return now if not self._inlet and now - self._t > STALLED_S else self._t

    def _send(self) -> None:
        if self._unsent:
            self._listener.push(np.concatenate(self._unsent))
            self._unsent = []

    def _uneventful_db(self) -> tuple[float, float]:
        if self.policy.flowing:
            return self._fade.speech_db
        return NO_LEVELS if self.policy.open or self._speaking else self._fade.noise_db

    def _step(self, stamped: Frame, chance: float) -> None:
        end, frame, level = stamped
        t = self._t = max(end, self._t)
        if self._recorder:
            self._recorder.caller(t - FRAME / RATE, frame)
        self._recent.append(frame)
        self._speaking = chance >= (OFFSET if self._speaking else ONSET)
        in_turn = self.policy.holding
        echo = self.echo.masks(t, level, voiced=self._speaking, learn=not in_turn) and not in_turn
        voiced = self._speaking and not echo
        self._monitor.push(frame, t, voiced)
        over_agent = self._is_aside() if self.policy.open else self._hearer.sounding
        self._foreground.brief = self._wants_a_word and len(self._turn) < WORD_FRAMES
        voiced = self._foreground.admits(
            t, level, voiced=voiced, over_agent=over_agent, crowded=self._health.crowded
        )
        if self.policy.open:
            self._turn.append(frame)
        expecting = in_turn and not self._speaking and not over_agent
        sounds = self._fade.sounds(level, voiced=voiced, expecting=expecting)
        fades = (
            sounds and not self._fade.is_faint(level) and self._fade.is_faint(level_db(frame[FRAME // 2 :]))
        )
        loud_at = self._foreground.loud_at if self._foreground.crowded(t) else None
        self._act(self.policy.frame(t, sounds, fades=fades, lingers=voiced and not sounds, loud_at=loud_at))

    def _act(self, decisions: list[Decision]) -> None:
        for decision in decisions:
            match decision:
                case Began(start):
                    over_agent = self._hearer.sounding and self._hearer.talking_over(start)
                    self._overlap_at = start if over_agent else None
                    self._turn = self._lead_in()
                case Yield():
                    self._hearer.on_yield()
                case Resumed() if self._recognising:
                    self._recognising.cancel()
                case Recognise():
                    if self._recognising:
                        self._recognising.cancel()
                    audio = self._turn_audio()
                    self._recognising = asyncio.create_task(self._recognise(decision, audio))
                case Foreseen(heard) if heard.text:
                    self._hearer.on_words(heard)
                case Taken(heard):
                    if is_firm(heard.text) and not self.crowded:
                        self._foreground.claim(heard.start)
                    self._end_turn()
                    self._hearer.on_turn(heard)
                case Dropped():
                    self._end_turn()
                    self._hearer.on_no_turn(decision)

    def _lead_in(self) -> list[Audio]:
        """The sound before a turn opened, but none of the last turn's, whose last word would be heard twice."""
        wanted, per_s = float(LEAD_IN_FRAMES), RATE / FRAME
        if self._foreground.crowded(self._t):
            rising_s = 0.0 if self._wants_a_word else self._t - self._foreground.rose_at
            wanted = max(CROWDED_LEAD_IN_FRAMES, LEAD_IN_FRAMES + rising_s * per_s)
        unheard = (self._t - self.policy.taken_at) * per_s
        return list(self._recent)[-max(round(min(wanted, unheard)), 1) :]

    def _is_aside(self) -> bool:
        """Whether the turn began over the agent, and has never been as loud as the caller is."""
        return self._overlap_at is not None and self._foreground.loud_at < self._overlap_at - HOLD_S

    def _turn_audio(self) -> Audio:
        """When somebody else is talking, a one-word answer ends soon after the caller's last loud sound."""
        after = (
            round(min(self._t - self._foreground.loud_at, 1.0) * RATE / FRAME)
            if self._foreground.crowded(self._t) and self._foreground.brief
            else 0
        )
        frames = self._turn[: max(len(self._turn) - max(after - CLOSE_FRAMES, 0), 1)]
        return np.concatenate(frames) if frames else np.zeros(FRAME, np.float32)

    def _end_turn(self) -> None:
        self._turn = []
        if self._recognising and self._recognising is not asyncio.current_task():
            self._recognising.cancel()
        self._listener.end_turn()

    async def _risk(self, asked: Recognise, worded: asyncio.Future[None]) -> float | None:
        await asyncio.wait([worded], timeout=LIKELY_PAUSE_S)
        return await self._monitor.risk(asked.start, asked.end)

    async def _recognise(self, asked: Recognise, audio: Audio) -> None:
        began = self._hearer.now()
        worded = asyncio.get_running_loop().create_future()
        scoring = asyncio.create_task(self._risk(asked, worded))
        try:
            heard = await self._listener.hear(audio)
            worded.set_result(None)
            risk = await scoring
        except SpeechFailed:
            self.abandon()
            self._hearer.on_deafness()
            return
        finally:
            scoring.cancel()
        heard = replace(heard, text=heard.text.strip(), start=asked.start, end=asked.end, risk=risk)
        self.recognising_s = self._hearer.now() - began
        is_aside = self._is_aside() and (self._foreground.crowded(self._t) or not is_firm(heard.text))
        if is_aside or self._foreground.is_somebody_elses(asked.start, len(heard.text.split())):
            heard = replace(heard, text="")
        self._act(self.policy.recognised(self._time(), asked.revision, heard))
        if heard.text and self.policy.open:
            self._hearer.on_words(heard)

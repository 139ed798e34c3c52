"""Plays prompts to a transport, a little ahead of the listener, and reports what was really heard."""

import asyncio
from collections import deque
from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass, field
from itertools import count
from typing import Protocol

import numpy as np

from sayback.audio import Audio, level_db
from sayback.call.sounds import Sounds
from sayback.call.transport import Transport
from sayback.speech.interfaces import SpeechFailed
from sayback.turns.playout import Chunk, Playout
from sayback.verify.gate import OVERLAP_S
from sayback.verify.prompts import Played, Prompt

CHUNK_S, AHEAD_S = 0.1, 0.4
GAP_S, SENTENCE_GAP_S = 0.06, 0.22
MARK_GRACE_S = 2.0
"""How long a transport's playback mark is waited for before the clock is believed instead."""


class Audience(Protocol):
    def now(self) -> float: ...

    def on_start(self, prompt: Prompt) -> None: ...

    def on_sound(self, start: float, audio: Audio, level_db: float) -> None: ...

    def on_clear(self) -> None: ...

    def on_played(self, played: Played) -> None: ...

    def on_voice_failure(self) -> None: ...


@dataclass
class _Line:
    playout: Playout
    audio: list[Audio] = field(default_factory=list)
    made: bool = False


class Speaker:
    def __init__(self, audience: Audience, transport: Transport, sounds: Sounds, rate: int) -> None:
        self._audience, self._transport, self._sounds, self._rate = audience, transport, sounds, rate
        self._lines: deque[_Line] = deque()
        self._marks = count()
        self._held = False
        self._work = asyncio.Event()
        self._making: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def busy(self) -> bool:
        return bool(self._lines)

    @property
    def sounding(self) -> bool:
        return self.busy and self._lines[0].playout.started is not None and not self._held

    @property
    def line(self) -> str:
        return self._lines[0].playout.prompt.text if self._lines else ""

    def talking_over(self, start: float) -> bool:
        if len(self._lines) != 1:
            return self.busy
        prompt, answerable_at = self._lines[0].playout.prompt, self._lines[0].playout.answerable_at
        if not prompt.takes_a_yes and prompt.answerable != len(prompt.parts):
            return True  # A "yeah" over the hint that follows a question gives no value.
        return answerable_at is None or start < answerable_at - OVERLAP_S

    def say(self, prompt: Prompt) -> None:
        self._lines.append(_Line(Playout(prompt)))
        if self._making and self._making.get_name() == "ahead":
            self._making.cancel()
        self._work.set()

    def hold(self) -> None:
        self._held = True
        self._pump()

    def release(self) -> None:
        self._held = False
        self._pump()

    def stop(self) -> None:
        """Drop all that has not been played."""
        lines, self._lines, self._held = self._lines, deque(), False
        if self._making and any(not line.made for line in lines):
            self._making.cancel()
        if lines and lines[0].playout.sounding:
            self._clear()
        for line in lines:
            self._audience.on_played(line.playout.report(self._audience.now()))

    def played(self, mark: str) -> None:
        if self._lines:
            self._lines[0].playout.confirm(self._audience.now(), mark)
            self._pump()

    async def run(self, ahead: Iterable[str]) -> None:
        """Make the sound of each prompt in turn, and while there is none, that of the parts in `ahead`."""
        likely = deque(ahead)
        try:
            while True:
                self._work.clear()
                if line := next((line for line in self._lines if not line.made), None):
                    self._making = asyncio.create_task(self._make(line))
                elif likely:
                    self._making = asyncio.create_task(self._make_ahead(likely), name="ahead")
                else:
                    await self._work.wait()
                    continue
                await asyncio.wait([self._making])
                if not self._making.cancelled():
                    self._making.result()
        finally:
            if self._timer:
                self._timer.cancel()
            if self._making:
                self._making.cancel()
                await asyncio.wait([self._making])

    async def _make_ahead(self, likely: deque[str]) -> None:
        try:
            await self._sounds.make_ahead(likely[0], self._rate)
            likely.popleft()
        except SpeechFailed:
            likely.clear()

    async def _make(self, line: _Line) -> None:
        gap = 0.0
        try:
            for part in line.playout.prompt.parts:
                async with aclosing(self._sounds.of(part, self._rate)) as pieces:
                    async for piece in pieces:
                        self._add(line, np.concatenate([np.zeros(int(gap * self._rate), np.float32), piece]))
                        gap = 0.0
                line.playout.end_part()
                gap = SENTENCE_GAP_S if part.endswith((".", "?", "!")) else GAP_S
        except SpeechFailed:
            line.playout.fail()
            asyncio.get_running_loop().call_soon(self._audience.on_voice_failure)
        line.made = True
        self._pump()

    def _add(self, line: _Line, audio: Audio) -> None:
        for chunk in np.array_split(audio, max(1, round(len(audio) / (CHUNK_S * self._rate)))):
            line.audio.append(chunk)
            line.playout.chunks.append(Chunk(len(chunk) / self._rate, level_db(chunk)))
        self._pump()

    def _pump(self) -> None:
        if self._timer:
            self._timer.cancel()
        t = self._audience.now()
        while self._lines:
            line = self._lines[0]
            playout = line.playout
            playout.assume(t, MARK_GRACE_S if self._transport.marks else 0.0)
            if not playout.finished:
                break
            self._lines.popleft()
            self._audience.on_played(playout.report(t))
        else:
            return
        if self._held and playout.sounding and not playout.about_to_be_answerable(t):
            playout.halt()
            self._clear()
        while not self._held and playout.next < len(line.audio) and playout.free_at(t) - t < AHEAD_S:
            index, start, mark = playout.next, playout.free_at(t), str(next(self._marks))
            first = playout.started is None
            playout.send(t, mark)
            self._transport.play(line.audio[index], mark)
            self._audience.on_sound(start, line.audio[index], playout.chunks[index].level_db)
            if first:
                self._audience.on_start(playout.prompt)
        if playout.sounding:
            self._timer = asyncio.get_running_loop().call_later(CHUNK_S / 2, self._pump)

    def _clear(self) -> None:
        self._transport.clear()
        self._audience.on_clear()

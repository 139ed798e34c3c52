"""A call's turns and prompts in sound: joins the ears, the speaker, the line's health and the recorder."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from sayback import events
from sayback.audio import Audio
from sayback.call.ears import Ears
from sayback.call.floor import Chair, Floor
from sayback.call.recorder import Recorder
from sayback.call.runtime import Runtime
from sayback.call.speaker import Speaker
from sayback.call.transport import Transport
from sayback.dialogue import lines
from sayback.heard import Expectation, Heard, Source
from sayback.line.health import Health
from sayback.line.monitor import Monitor
from sayback.turns.endpoint import Progress
from sayback.turns.policy import Dropped, Verdict
from sayback.verify.commands import Command
from sayback.verify.prompts import Played, Prompt, notice


@dataclass
class _Delay:
    """The moments between the end of a turn and the first audio of its reply."""

    spoke: float
    recognising_s: float
    taken: float
    worded: float | None = None

    def until(self, t: float) -> events.Timed:
        worded = self.worded or self.taken
        stages = {
            "pause": self.taken - self.spoke - self.recognising_s,
            "recognise": self.recognising_s,
            "think": worded - self.taken,
            "voice": t - worded,
        }
        in_ms = {stage: round(max(seconds, 0) * 1000, 1) for stage, seconds in stages.items()}
        return events.Timed(total_ms=round((t - self.spoke) * 1000, 1), stages_ms=in_ms)


class SpokenFloor(Floor):
    spoken = True

    def __init__(self, chair: Chair, runtime: Runtime, transport: Transport, rate: int) -> None:
        super().__init__(chair)
        assert runtime.stack is not None
        assert runtime.scorer is not None
        self.recorded = runtime.settings.record
        self._agent, self._rate = runtime.agent, rate
        self._health = Health()
        self._recorder = Recorder(rate) if self.recorded else None
        self._speaker = Speaker(self, transport, runtime.sounds, rate)
        monitor = Monitor(runtime.scorer, lambda score: chair.emit(self._health.add(score)))
        self._ears = Ears(self, runtime.stack, monitor, self._health, self._recorder)
        self._last_line = ""
        self._delay: _Delay | None = None

    @property
    def hearing(self) -> bool:
        return self._keypad.busy or self._ears.policy.holding

    @property
    def busy(self) -> bool:
        return self._speaker.busy

    @property
    def sounding(self) -> bool:
        return self._speaker.sounding

    def work(self) -> list[Coroutine[Any, Any, None]]:
        return [self._speaker.run(lines.likely(self._agent)), self._ears.run()]

    def hear(self, audio: Audio) -> None:
        self._ears.hear(audio)

    def played(self, mark: str) -> None:
        self._speaker.played(mark)

    def press(self, key: str) -> None:
        super().press(key)
        if self._keypad.busy:
            self._ears.abandon()
            self.on_yield()

    def offer(self, heard: Heard) -> None:
        self._ears.abandon()
        self.on_turn(heard)

    def tick(self) -> None:
        self._ears.tick()
        super().tick()

    def say(self, prompt: Prompt) -> None:
        if self._delay and self._delay.worded is None:
            self._delay.worded = self.now()
        self._speaker.say(prompt)

    def stop(self) -> None:
        self._speaker.stop()

    def advice(self) -> list[Command]:
        advice = self._health.advice(self.now())
        return [advice, notice(advice.text)] if advice else []

    async def recording(self) -> bytes | None:
        return await asyncio.to_thread(self._recorder.flac, self.now()) if self._recorder else None

    # For the ears

    def now(self) -> float:
        return self._chair.now()

    @property
    def crowded(self) -> bool:
        return self._ears.crowded

    @property
    def line(self) -> str:
        return self._speaker.line or self._last_line

    def talking_over(self, start: float) -> bool:
        return self._speaker.talking_over(start) if self.busy else self._chair.working

    def progress(self, heard: Heard) -> Progress:
        return self._chair.progress(heard)

    def alarms(self, heard: Heard) -> bool:
        return self._chair.alarms(heard)

    def on_yield(self) -> None:
        self._speaker.hold()
        self._chair.on_change()

    def on_words(self, heard: Heard) -> None:
        if not self.talking_over(heard.start):
            self._chair.on_words(heard)

    def on_turn(self, heard: Heard) -> None:
        if self._keypad.busy:  # A key's own tone, or muttering between keys.
            return
        if self.busy and heard.text:
            self._overlapped(Verdict.INTERRUPTED, heard)
        spoken = heard.source is Source.SPEECH
        self._delay = _Delay(heard.end, self._ears.recognising_s, self.now()) if spoken else None
        self._chair.on_turn(heard)
        self._release()

    def on_no_turn(self, dropped: Dropped) -> None:
        if self.busy and not self.sounding and dropped.heard.end:
            self._overlapped(dropped.verdict, dropped.heard)
        self._release()

    def on_deafness(self) -> None:
        self._chair.on_failure("recogniser")
        self._release()

    def _overlapped(self, verdict: Verdict, heard: Heard) -> None:
        self._chair.emit(
            events.Overlapped(verdict=verdict.value, start=round(heard.start, 3), text=heard.text)
        )

    def _release(self) -> None:
        if not self._keypad.busy:
            self._speaker.release()
        self._chair.on_change()

    # For the speaker

    def on_start(self, prompt: Prompt) -> None:
        self._chair.emit(events.AgentSaying(text=prompt.text))
        if self._delay:
            self._chair.emit(self._delay.until(self.now()))
        self._delay = None
        self._ears.expect(Expectation(kind=prompt.kind, terms=prompt.terms))
        self._chair.on_change()

    def on_sound(self, start: float, audio: Audio, level_db: float) -> None:
        self._ears.echo.played(start, start + len(audio) / self._rate, level_db)
        if self._recorder:
            self._recorder.agent(start, audio)

    def on_clear(self) -> None:
        self._ears.echo.cleared(self.now())
        if self._recorder:
            self._recorder.cleared(self.now())

    def on_played(self, played: Played) -> None:
        if played.text:
            self._last_line = played.text
            self._ears.expect(Expectation(played.text, played.prompt.kind, played.prompt.terms))
        self._chair.on_played(played)
        self._chair.on_change()

    def on_voice_failure(self) -> None:
        self._chair.on_failure("voice")

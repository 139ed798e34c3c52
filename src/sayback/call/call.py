"""One call. It feeds what happens to the conversation, and carries out the commands that come back."""

import asyncio
import logging
import uuid
from collections.abc import Coroutine, Mapping
from dataclasses import replace
from typing import Any

from sayback import events
from sayback.audio import Audio
from sayback.call.actions import Actions
from sayback.call.ears import Ears
from sayback.call.runtime import Runtime
from sayback.call.speaker import Speaker, TextSpeaker
from sayback.call.transport import Transport
from sayback.context import Caller, CallInfo
from sayback.dialogue import lines
from sayback.dialogue.conversation import Conversation, Setting
from sayback.events import Event
from sayback.heard import Expectation, Heard, Source
from sayback.line.health import Health
from sayback.line.score import Score
from sayback.tools import Tool
from sayback.turns.endpoint import Progress
from sayback.turns.keypad import Keypad
from sayback.turns.policy import Dropped, Verdict
from sayback.verify.commands import Amend, Cancel, Command, Consult, HandOff, HangUp, Reopen, Run, Settle
from sayback.verify.ladder import Channels
from sayback.verify.prompts import Played, Prompt, Purpose, notice

logger = logging.getLogger(__name__)

TICK_S = 0.1
LINGER_S = 0.6
"""The wait after a goodbye, in which a correction can still begin."""
CLOSING_S, TEARDOWN_S = 45.0, 10.0
"""The longest that a goodbye, and then each step of clearing up, may take."""
MOST_TYPED = 2000


class Call:
    def __init__(
        self,
        runtime: Runtime,
        transport: Transport,
        *,
        caller: Caller | None = None,
        sample: bool = False,
        id: str | None = None,
    ) -> None:
        self.id = id or uuid.uuid4().hex
        caller, settings = caller or Caller(), runtime.settings
        self._runtime, self._transport = runtime, transport
        self._loop = asyncio.get_running_loop()
        self._began = self._loop.time()
        self.info = CallInfo(self.id, caller, runtime.store.memories(caller.identity), sample)
        self._log = runtime.store.begin(
            self.id, agent=runtime.agent.name, transport=transport.name, caller=caller, sample=sample
        )
        self._actions = Actions(runtime.store, self.info, self.emit)
        self._mind = runtime.minds(self)
        self._health = Health()
        self._keypad = Keypad(lambda keys: self.progress(keys) in (Progress.COMPLETE, Progress.WEIGHTY))
        self._speaker: Speaker | TextSpeaker = TextSpeaker(self)
        self._ears: Ears | None = None
        self._recorder = None
        if transport.rate and runtime.stack and runtime.scorer:
            from sayback.call.recorder import Recorder
            from sayback.line.monitor import Monitor

            self._recorder = Recorder(transport.rate) if settings.record else None
            self._speaker = Speaker(self, transport, runtime.sounds, transport.rate)
            record = self._recorder.caller if self._recorder else None
            self._ears = Ears(
                self, runtime.stack, Monitor(runtime.scorer, self._on_score), self._health, record
            )
        self._conversation = Conversation(
            runtime.agent,
            Setting(
                Channels(keypad=transport.keypad, typing=transport.typing and bool(transport.rate)),
                settings.region,
                caller.number,
                recorded=self._recorder is not None,
                has_mind=self._mind is not None,
                idle_s=settings.idle_s,
                max_call_s=settings.max_call_s,
            ),
        )
        self._tasks: set[asyncio.Task[None]] = set()
        self._over: asyncio.Future[str | None] = self._loop.create_future()
        self._at_rest = asyncio.Event()
        self._state = ""
        self._thinking = self._broken = self._ended = False
        self._leaving: tuple[HandOff | HangUp, float] | None = None
        self._quiet_since = 0.0
        self._answering: tuple[Heard, float, float] | None = None

    async def run(self) -> None:
        """Returns when the call is over and stored."""
        agent, reason = self._runtime.agent, "failed"
        try:
            recorded = self._recorder is not None
            self.emit(
                events.Started(
                    call=self.id,
                    agent=agent.name,
                    transport=self._transport.name,
                    sample=self.info.sample,
                    recorded=recorded,
                )
            )
            self._do(self._conversation.open())
            self._spawn(self._speaker.run(lines.likely(agent)))
            self._spawn(self._keep_time())
            if self._ears:
                self._spawn(self._ears.run())
            reason = await self._over or ""
        except asyncio.CancelledError:
            reason = ""
            raise
        finally:
            await asyncio.shield(self._runtime.store.spawn(self._clear_up(reason)))

    # From the transport

    def hear(self, audio: Audio) -> None:
        if self._ears and not self._over.done():
            self._ears.hear(audio)

    def press(self, key: str) -> None:
        self._keypad.press(self.now(), key)
        if self._keypad.busy:
            self._give_way()
            self._speaker.hold()

    def type(self, text: str, risk: float = 0.0) -> None:
        if text := " ".join(text[:MOST_TYPED].replace("\0", " ").split()):
            self._give_way()
            self.on_turn(Heard(text, self.now(), self.now(), Source.TYPED, risk=risk))

    def locate(self, latitude: float, longitude: float) -> None:
        self._give_way()
        self.on_turn(
            Heard(f"GPS {latitude:.5f}, {longitude:.5f}", self.now(), self.now(), Source.POSITION, risk=0.0)
        )

    def active(self) -> None:
        """The caller is typing."""
        self._conversation.active()

    def played(self, mark: str) -> None:
        self._speaker.played(mark)

    def hung_up(self) -> None:
        self._end(None)

    async def settled(self) -> bool:
        """Wait until the agent has nothing more to say or do. False if the call is over."""
        await self._at_rest.wait()
        return not self._over.done()

    def no_more_turns(self) -> None:
        """The caller's input has run out: a call that has done its work ends with its goodbye."""
        self._do(self._conversation.farewell())
        self._end(None)

    # From the ears

    def now(self) -> float:
        return self._loop.time() - self._began

    @property
    def crowded(self) -> bool:
        return self._health.crowded

    @property
    def line(self) -> str:
        return self._speaker.line or self._conversation.line

    def talking_over(self, start: float) -> bool:
        return self._speaker.talking_over(start) or (not self._speaker.busy and self._working)

    def progress(self, heard: Heard) -> Progress:
        return self._conversation.progress(heard)

    def on_yield(self) -> None:
        self._speaker.hold()
        self._show_state()

    def on_words(self, heard: Heard) -> None:
        if self._mind and not self.talking_over(heard.start) and self._conversation.is_open_turn(heard):
            self._mind.prepare(heard.text)

    def on_turn(self, heard: Heard) -> None:
        if self._over.done():
            return
        began = self.now()
        if self._speaker.sounding or (self._speaker.busy and self._speaker.talking_over(heard.start)):
            self.emit(
                events.Overlapped(verdict=Verdict.INTERRUPTED.value, start=heard.start, text=heard.text)
            )
        if heard.text and not (self._leaving and isinstance(self._leaving[0], HandOff)):
            self._leaving = None
            self._speaker.stop()
        self._speaker.release()
        if heard.text:
            said = {
                "confidence": heard.confidence,
                "risk": heard.risk,
                "start": heard.start,
                "end": heard.end,
            }
            self.emit(events.CallerSaid(text=heard.text, source=heard.source.value, **said))  # type: ignore[arg-type]
        commands = self._conversation.hear(heard)
        if self._mind and heard.text:
            self._mind.interrupt()
            self._thinking = False
            if not any(isinstance(command, Consult) for command in commands):
                self._mind.overheard(heard.text)
        self._answering = (heard, began, self.now()) if heard.source is Source.SPEECH else None
        if (
            any(isinstance(command, Prompt | Consult) for command in commands)
            and not self._conversation.closing
        ):
            commands = self._advice() + commands
        self._do(commands)

    def on_no_turn(self, dropped: Dropped) -> None:
        if self._speaker.busy and dropped.heard.end and not self._speaker.sounding:
            heard = dropped.heard
            self.emit(events.Overlapped(verdict=dropped.verdict.value, start=heard.start, text=heard.text))
        if not self._keypad.busy:
            self._speaker.release()
        self._show_state()

    def on_deafness(self) -> None:
        self._break_down("The recogniser has failed.")

    # From the speaker

    def on_start(self, prompt: Prompt) -> None:
        self.emit(events.AgentSaying(text=prompt.text))
        if self._answering and self._ears:
            (heard, taken, decided), (asked, recognised) = self._answering, self._ears.recognised_between
            stages = {
                "pause": taken - heard.end - (recognised - asked),
                "recognise": recognised - asked,
                "think": decided - taken,
                "voice": self.now() - decided,
            }
            in_ms = {stage: round(max(seconds, 0) * 1000, 1) for stage, seconds in stages.items()}
            self.emit(events.Timed(total_ms=round((self.now() - heard.end) * 1000, 1), stages_ms=in_ms))
        self._answering = None
        if self._ears:
            self._ears.expect(Expectation(kind=prompt.kind, terms=prompt.terms))
        self._show_state()

    def on_sound(self, start: float, audio: Audio, level_db: float) -> None:
        if self._ears:
            self._ears.echo.played(start, start + len(audio) / (self._transport.rate or 1), level_db)
        if self._recorder:
            self._recorder.agent(start, audio)

    def on_clear(self) -> None:
        if self._ears:
            self._ears.echo.cleared(self.now())
        if self._recorder:
            self._recorder.cleared(self.now())

    def on_played(self, played: Played) -> None:
        prompt = played.prompt
        if played.text:
            span = {"start": round(played.start, 3), "end": round(played.end, 3)}
            self.emit(
                events.AgentSaid(
                    text=played.text, interrupted=played.cut, purpose=prompt.purpose.value, **span
                )
            )
            if self._ears:
                self._ears.expect(Expectation(played.text, prompt.kind, prompt.terms))
        if self._mind and (played.text or prompt.purpose is Purpose.REPLY):
            self._mind.played(played.text, cut=played.cut)
        for event in self._conversation.played(played):
            self.emit(event)
        if self._ears:
            self._show_state()

    def on_voice_failure(self) -> None:
        self._break_down("The voice has failed.")

    # From the mind

    def say(self, sentence: str) -> None:
        if self._answering:
            self._answering = (*self._answering[:2], self.now())
        self._do([self._conversation.reply(sentence)])

    def emit(self, event: Event) -> None:
        if not self._ended:
            event = replace(event, t=round(self.now(), 3))
            self._log.add(event)
            self._transport.send(event)

    def request(self, tool: Tool, pointers: Mapping[str, str]) -> None:
        self._do(self._conversation.request(tool, pointers, self.now()))

    def rest(self) -> None:
        self._thinking = False
        self._do(self._conversation.rested(self.now()))

    def finish(self) -> None:
        self._thinking = False
        self._do(self._conversation.finish())

    # Carrying out commands

    def _do(self, commands: list[Command]) -> None:
        for command in commands if not self._over.done() else ():
            match command:
                case Prompt():
                    self._speaker.say(command)
                case Event():
                    self.emit(command)
                case Consult(heard) if self._mind:
                    self._thinking = True
                    self._mind.respond(heard)
                case Settle(tool, outcome) if self._mind:
                    self._mind.settled(tool, outcome)
                case Run() | Amend() | Cancel() | Reopen():
                    self._spawn(self._act(command))
                case HandOff():
                    self._leaving = (command, self.now())
                    self._spawn(self._hand_off(command))
                case HangUp() if not (self._leaving and isinstance(self._leaving[0], HandOff)):
                    self._leaving = (command, self.now())
        self._show_state()

    async def _act(self, action: Run | Amend | Cancel | Reopen) -> None:
        match action:
            case Reopen(tool, reference):
                return self._do(
                    self._conversation.reopened(await self._actions.reopen(tool, reference), self.now())
                )
            case Run(tool, arguments):
                outcome = await self._actions.run(tool, arguments)
            case Amend(tool, arguments):
                outcome = await self._actions.amend(tool, arguments)
            case Cancel(tool):
                outcome = await self._actions.cancel(tool)
        self._do(
            self._conversation.acted(action, outcome.status, outcome.reference, outcome.result, self.now())
        )

    async def _hand_off(self, hand_off: HandOff) -> None:
        reason, number = hand_off.reason, self._runtime.settings.transfer_number
        self.emit(events.HandedOff(reason=reason))
        stored = await self._log.flush()
        if number and self._transport.transfers and reason != "too_long" and not self.info.sample:
            self._do([notice(lines.PUTTING_THROUGH)])
            deadline = self.now() + CLOSING_S
            while self._speaker.busy and self.now() < deadline:  # noqa: ASYNC110 (bounded, and rare)
                await asyncio.sleep(TICK_S)
            if await self._transport.transfer(number):
                self.emit(events.HandedOff(reason=reason, transferred=True))
                return self._end("transferred")
        self._leaving = None
        self._do(self._conversation.left_for_a_call_back(reason, self.now(), stored=stored))

    def _break_down(self, why: str) -> None:
        logger.error(why, extra={"call": self.id})
        self._speaker.release()
        if not self._broken:
            self._broken = True
            self._speaker.stop()
            self._do([notice(lines.BROKEN), *self._conversation.broken(self.now())])

    def _advice(self) -> list[Command]:
        advice = self._health.advice(self.now())
        return [advice, notice(advice.text)] if advice else []

    def _on_score(self, score: Score | None) -> None:
        self.emit(self._health.add(score))

    def _give_way(self) -> None:
        if self._ears:
            self._ears.abandon()

    # Time

    @property
    def _working(self) -> bool:
        handing_off = self._leaving is not None and isinstance(self._leaving[0], HandOff)
        return self._thinking or self._conversation.acting or handing_off

    def _show_state(self) -> None:
        hearing = self._keypad.busy or (self._ears is not None and self._ears.policy.holding)
        thinking = self._working or self._speaker.busy
        state = (
            "hearing"
            if hearing
            else "speaking"
            if self._speaker.sounding
            else "thinking"
            if thinking
            else "listening"
        )
        if state == "listening" or self._over.done():
            self._at_rest.set()
        else:
            self._at_rest.clear()
        if state != self._state and not self._over.done():
            self._state, self._quiet_since = state, self.now()
            if self._ears:
                self.emit(events.StateChanged(state=state))

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(TICK_S)
            t = self.now()
            if self._ears:
                self._ears.tick()
            if keys := self._keypad.finished(t):
                self.on_turn(keys)
            waiting = self._state == "listening"
            if self._leaving and isinstance(self._leaving[0], HangUp):
                quiet = waiting and t - max(self._quiet_since, self._leaving[1]) >= LINGER_S
                if quiet or t - self._leaving[1] >= CLOSING_S:
                    self._end(self._leaving[0].reason)
            self._do(self._conversation.tick(t, waiting=waiting and self._ears is not None))

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("A call has failed.", exc_info=error, extra={"call": self.id})
            self.emit(events.HandedOff(reason="failure"))
            self._end("failed")

    def _end(self, reason: str | None) -> None:
        if not self._over.done():
            self._over.set_result(reason)
        self._at_rest.set()

    async def _clear_up(self, reason: str) -> None:
        self._end(None)
        self._speaker.stop()
        for task in self._tasks:
            task.cancel()
        closing = [self._actions.aclose(), *([self._mind.aclose()] if self._mind else [])]
        await asyncio.wait([*self._tasks, *map(asyncio.create_task, closing)], timeout=TEARDOWN_S)
        gone, left = self._conversation.ended()
        for event in (*left, events.Ended(reason=reason or gone)):
            self.emit(event)
        self._ended = True
        await self._log.close(
            await asyncio.to_thread(self._recorder.flac, self.now()) if self._recorder else None
        )
        await asyncio.wait([asyncio.create_task(self._transport.hang_up())], timeout=TEARDOWN_S)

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
from sayback.call.floor import Floor
from sayback.call.runtime import Runtime
from sayback.call.transport import Transport
from sayback.context import Caller, CallInfo
from sayback.dialogue import lines
from sayback.dialogue.conversation import Conversation
from sayback.dialogue.watchdog import Watchdog
from sayback.events import Event
from sayback.heard import Heard, Source
from sayback.tools import Tool
from sayback.turns.endpoint import Progress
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
        caller, settings, store = caller or Caller(), runtime.settings, runtime.store
        self.id = id or uuid.uuid4().hex
        self.info = CallInfo(self.id, caller, store.memories(caller.identity), sample)
        self._runtime, self._transport = runtime, transport
        self._loop = asyncio.get_running_loop()
        self._began = self._loop.time()
        self._actions = Actions(store, self.info, self.emit)
        self._mind = runtime.minds(self)
        self._floor = self._open_floor()
        self._conversation = Conversation(
            runtime.agent,
            Channels(transport.keypad, transport.typing and self._floor.spoken, caller.number),
            Watchdog(settings.idle_s, settings.max_call_s),
            region=settings.region,
            has_mind=self._mind is not None,
        )
        self._tasks: set[asyncio.Task[None]] = set()
        self._over: asyncio.Future[str | None] = self._loop.create_future()
        self._at_rest, self._said_all = asyncio.Event(), asyncio.Event()
        self._state, self._state_since = "", 0.0
        self._hanging_up: tuple[str, float] | None = None
        self._thinking = self._handing_off = self._broken = self._ended = False
        self._log = store.begin(
            self.id, agent=runtime.agent.name, transport=transport.name, caller=caller, sample=sample
        )

    async def run(self) -> None:
        """Returns when the call is over and stored."""
        agent, transport, recorded = self._runtime.agent.name, self._transport.name, self._floor.recorded
        try:
            sample = self.info.sample
            self.emit(
                events.Started(
                    call=self.id, agent=agent, transport=transport, sample=sample, recorded=recorded
                )
            )
            self._do(self._conversation.open(recorded=recorded))
            for work in (*self._floor.work(), self._keep_time()):
                self._spawn(work)
            await asyncio.wait([self._over])
        finally:
            self._end(None)
            await asyncio.shield(self._runtime.store.spawn(self._clear_up()))

    # For the transport

    def hear(self, audio: Audio) -> None:
        if not self._over.done():
            self._floor.hear(audio)

    def press(self, key: str) -> None:
        self._floor.press(key)

    def type(self, text: str, risk: float = 0.0) -> None:
        if text := " ".join(text[:MOST_TYPED].replace("\0", " ").split()):
            self._floor.offer(Heard(text, self.now(), self.now(), Source.TYPED, risk=risk))

    def locate(self, latitude: float, longitude: float) -> None:
        position = f"GPS {latitude:.5f}, {longitude:.5f}"
        self._floor.offer(Heard(position, self.now(), self.now(), Source.POSITION, risk=0.0))

    def active(self) -> None:
        """The caller is typing."""
        self._conversation.active()

    def played(self, mark: str) -> None:
        self._floor.played(mark)

    def hung_up(self) -> None:
        self._end(None)

    async def settled(self) -> bool:
        """Wait until the agent has nothing more to say or do. False if the call is over."""
        await self._at_rest.wait()
        return not self._over.done()

    def no_more_turns(self) -> None:
        """The caller's input has run out: a call that has done its work ends with its goodbye."""
        if self._conversation.desk.finished:
            self._do(self._conversation.finish(self.now()))
        self._end(None)

    # For the floor

    @property
    def working(self) -> bool:
        return self._thinking or self._handing_off or self._conversation.acting

    def now(self) -> float:
        return self._loop.time() - self._began

    def emit(self, event: Event) -> None:
        if not self._ended:
            event = replace(event, t=round(self.now(), 3))
            self._log.add(event)
            self._transport.send(event)

    def progress(self, heard: Heard) -> Progress:
        return self._conversation.progress(heard, working=self.working)

    def alarms(self, heard: Heard) -> bool:
        return self._conversation.alarms(heard)

    def on_words(self, heard: Heard) -> None:
        if self._mind and self._conversation.is_open_turn(heard):
            self._mind.prepare(heard.text)

    def on_turn(self, heard: Heard) -> None:
        if self._over.done():
            return
        if heard.text:
            ignored = self._conversation.closing and self.progress(heard) is Progress.BESIDE_THE_POINT
            if not self._handing_off and not ignored:
                self._hanging_up = None
                self._floor.stop()
            self.emit(events.CallerSaid.of(heard))
        commands = self._conversation.hear(heard)
        if self._mind and heard.text:
            self._mind.interrupt()
            self._thinking = False
            if not any(isinstance(command, Consult) for command in commands):
                self._mind.overheard(heard.text)
        replies = any(isinstance(command, Prompt | Consult) for command in commands)
        urgent = any(isinstance(command, events.HandedOff) for command in commands)
        self._do(
            self._floor.advice() + commands
            if replies and not (urgent or self._conversation.closing)
            else commands
        )

    def on_played(self, played: Played) -> None:
        purpose, start, end = played.prompt.purpose, round(played.start, 3), round(played.end, 3)
        if played.text:
            self.emit(
                events.AgentSaid(
                    text=played.text, start=start, end=end, interrupted=played.cut, purpose=purpose.value
                )
            )
        if self._mind and (played.text or purpose is Purpose.REPLY):
            self._mind.played(played.text, cut=played.cut)
        for event in self._conversation.played(played):
            self.emit(event)

    def on_change(self) -> None:
        floor = self._floor
        states = {
            "hearing": floor.hearing,
            "speaking": floor.sounding,
            "thinking": self.working or floor.busy,
        }
        state = next((state for state, holds in states.items() if holds), "listening")
        for flag, holds in ((self._at_rest, state == "listening"), (self._said_all, not floor.busy)):
            flag.set() if holds or self._over.done() else flag.clear()
        if state != self._state and not self._over.done():
            self._state, self._state_since = state, self.now()
            if floor.spoken:
                self.emit(events.StateChanged(state=state))

    def on_failure(self, what: str) -> None:
        if not self._broken:
            logger.error("The %s has failed.", what, extra={"call": self.id})
            self._broken = True
            self._floor.stop()
            self._do(self._conversation.broken(self.now()))

    # For the mind

    def say(self, sentence: str) -> None:
        self._do([self._conversation.reply(sentence)])

    def request(self, tool: Tool, pointers: Mapping[str, str]) -> None:
        self._do(self._conversation.request(tool, pointers, self.now()))

    def rest(self) -> None:
        self._thinking = False
        self._do(self._conversation.rested(self.now()))

    def finish(self) -> None:
        self._thinking = False
        self._do(self._conversation.finish(self.now()))

    # Carrying out commands

    def _open_floor(self) -> Floor:
        if self._transport.rate is None:
            return Floor(self)
        from sayback.call.spoken import SpokenFloor

        return SpokenFloor(self, self._runtime, self._transport, self._transport.rate)

    def _do(self, commands: list[Command]) -> None:
        for command in commands if not self._over.done() else ():
            match command:
                case Prompt():
                    self._floor.say(command)
                case Event():
                    self.emit(command)
                case Consult(heard) if self._mind:
                    self._thinking = True
                    self._mind.respond(heard)
                case Settle(tool, outcome) if self._mind:
                    self._mind.settled(tool, outcome)
                case Run() | Amend() | Cancel():
                    self._spawn(self._act(command))
                case Reopen():
                    self._spawn(self._reopen(command))
                case HandOff(reason) if not self._handing_off:
                    self._handing_off, self._hanging_up = True, None
                    self._spawn(self._hand_off(reason))
                case HangUp(reason) if not self._handing_off:
                    self._hanging_up = self._hanging_up or (reason, self.now())
        self.on_change()

    async def _act(self, action: Run | Amend | Cancel) -> None:
        match action:
            case Run(tool, arguments):
                outcome = await self._actions.run(tool, arguments)
            case Amend(tool, arguments):
                outcome = await self._actions.amend(tool, arguments)
            case Cancel(tool):
                outcome = await self._actions.cancel(tool)
        self._do(
            self._conversation.acted(action, outcome.status, outcome.reference, outcome.result, self.now())
        )

    async def _reopen(self, wanted: Reopen) -> None:
        stored = await self._actions.reopen(wanted.tool, wanted.reference)
        self._do(self._conversation.reopened(stored, self.now()))

    async def _hand_off(self, reason: str) -> None:
        self.emit(events.HandedOff(reason=reason))
        stored, number = await self._log.flush(), self._runtime.settings.transfer_number
        if number and self._transport.transfers and reason != "too_long" and not self.info.sample:
            self._do([notice(lines.PUTTING_THROUGH)])
            await asyncio.wait([self._spawn(self._until_said())], timeout=CLOSING_S)
            if await self._transport.transfer(number):
                self.emit(events.HandedOff(reason=reason, transferred=True))
                self._end("transferred")
                return
        self._handing_off = False
        self._do(self._conversation.left_for_a_call_back(reason, self.now(), stored=stored))

    async def _until_said(self) -> None:
        await self._said_all.wait()

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(TICK_S)
            self._floor.tick()
            t, waiting = self.now(), self._state == "listening"
            if self._hanging_up:
                reason, since = self._hanging_up
                if t - since >= CLOSING_S or (waiting and t - max(since, self._state_since) >= LINGER_S):
                    self._end(reason)
            elif commands := self._conversation.tick(t, waiting=waiting and self._floor.spoken):
                self._do(commands)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("A call has failed.", exc_info=error, extra={"call": self.id})
            self.emit(events.HandedOff(reason="failure"))
            self._end("failed")

    def _end(self, reason: str | None) -> None:
        """With no reason, the caller has gone."""
        if not self._over.done():
            self._over.set_result(reason)
        self._at_rest.set()

    async def _clear_up(self) -> None:
        self._floor.stop()
        for task in self._tasks:
            task.cancel()
        closing = [self._actions.aclose(), *([self._mind.aclose()] if self._mind else [])]
        await asyncio.wait([*self._tasks, *map(asyncio.create_task, closing)], timeout=TEARDOWN_S)
        gone, left = self._conversation.ended()
        for event in (*left, events.Ended(reason=self._over.result() or gone)):
            self.emit(event)
        self._ended = True
        await self._log.close(await self._floor.recording())
        await asyncio.wait([asyncio.create_task(self._transport.hang_up())], timeout=TEARDOWN_S)

"""One call's conversation. A turn goes to the alerts, the caller's requests, the gate and the mind, in turn."""

import math
from collections.abc import Mapping
from typing import Any

from sayback.agent import Agent
from sayback.dialogue import lines
from sayback.dialogue.alerts import Alerts
from sayback.dialogue.desk import Desk
from sayback.dialogue.requests import Requests
from sayback.dialogue.said import Said
from sayback.dialogue.watchdog import Alarm, Watchdog
from sayback.events import Event, HandedOff
from sayback.heard import Heard, Source
from sayback.tools import Tool
from sayback.turns.endpoint import Progress
from sayback.turns.overlap import is_hello
from sayback.verify import intents, questions
from sayback.verify.answers import read_answer
from sayback.verify.commands import Amend, Cancel, Command, Consult, HandOff, HangUp, Reopen, Run, Settle
from sayback.verify.gate import Gate
from sayback.verify.ladder import Channels
from sayback.verify.prompts import Once, Played, Prompt, Purpose, notice
from sayback.verify.slot import Step, is_rough

TYPING_S, LAST_WORD_S = 60.0, 5.0
"""The wait for a caller who types, and for anything else once the goal is reached."""
SLOW_ACTION_S = 1.5
MOST_MUMBLES = 4


class Conversation:
    def __init__(
        self,
        agent: Agent,
        channels: Channels,
        watchdog: Watchdog,
        *,
        region: str = "US",
        has_mind: bool = False,
    ) -> None:
        self._agent, self._watchdog, self._has_mind = agent, watchdog, has_mind
        self.desk = Desk(agent.goal, channels, region)
        self._said = Said()
        self._alerts = Alerts(agent.alerts)
        self._requests = Requests(self.desk, self._said, watchdog)
        self._consulted: Heard | None = None
        self._holding_line_at: float | None = None
        self._held: list[Heard] = []
        """Turns that came while an action was running."""
        self._mumbles = 0
        self._greeted = False
        self._drowned = False
        """Whether the line was last so rough that a silence may be an answer that we missed."""
        self.closing: str | None = None
        """Why the call is about to end, if it is."""

    @property
    def acting(self) -> bool:
        return self._holding_line_at is not None

    # The caller

    def open(self, *, recorded: bool = False) -> list[Command]:
        greeting, goal = lines.greeting(self._agent, recorded=recorded), self.desk.goal
        return self._out([*(goal.open(greeting) if goal else []), greeting], 0.0)

    def progress(self, heard: Heard, *, working: bool = False) -> Progress:
        """`working` while a reply is on its way. A "hello?" then, or over the greeting, changes nothing."""
        if self.closing and not self._reopens(heard) and not self.alarms(heard):
            return Progress.BESIDE_THE_POINT
        if heard.source is Source.SPEECH and (working or not self._greeted) and is_hello(heard.text):
            return Progress.BESIDE_THE_POINT
        if self._requests.wants_reference:
            return Progress.UNFINISHED
        return self.desk.progress(heard)

    def alarms(self, heard: Heard) -> bool:
        return bool(self._alerts.due(heard.text, self._said.line))

    def is_open_turn(self, heard: Heard) -> bool:
        return self._has_mind and self.desk.listening(heard) is None

    def hear(self, heard: Heard) -> list[Command]:
        if not heard.text:
            return self._out(self._mumbled(), heard.end, same_reply=self._mumbles < 2)
        self._mumbles, self._consulted = 0, None
        if heard.source is Source.SPEECH and heard.risk is not None:
            self._drowned = is_rough(heard.risk)
        self._watchdog.reset(TYPING_S if heard.source is Source.TYPED else 0.0)
        alerts = self._alerts.raise_for(heard.text, self._said.line)
        if self.closing and not self._reopens(heard):
            return [*alerts, HangUp(self.closing)]
        self.closing = None
        self.desk.turns.append(heard)
        if self.acting:
            self._held += [] if intents.says_nothing(heard.text) else [heard]
            return alerts
        reply = self._answer(heard, alerted=bool(alerts))
        return self._out([*alerts, *self._said.repay(reply), *reply], heard.end)

    def played(self, played: Played) -> list[Event]:
        self._said.played(played)
        self._greeted = True
        return self.desk.gate.played(played) if self.desk.gate else []

    def active(self) -> None:
        """The caller is typing."""
        self._watchdog.reset(TYPING_S)

    def ended(self) -> tuple[str, list[Event]]:
        """The caller has gone: why the call ended, and what is left for a person."""
        unsent = any(gate and gate.unsent_change for gate in (self.desk.goal, self.desk.side))
        reason = self.closing or ("completed" if self.desk.finished else "hung_up")
        return reason, [HandedOff(reason="late_change")] if unsent and reason != "cancelled" else []

    def tick(self, t: float, *, waiting: bool) -> list[Command]:
        if self._holding_line_at is not None and t >= self._holding_line_at:
            self._holding_line_at = math.inf
            return [notice(lines.ONE_MOMENT)]
        alarm = None if self.closing or self.acting else self._watchdog.tick(t, waiting=waiting)
        return self._out(self._alarmed(alarm), t) if alarm else []

    # The mind

    def reply(self, sentence: str) -> Prompt:
        prompt = Prompt((Once(sentence),), Purpose.REPLY, answerable=1 if sentence.endswith("?") else None)
        self._said.queued([prompt], same_reply=True)
        return prompt

    def request(self, tool: Tool, pointers: Mapping[str, str], t: float) -> list[Command]:
        if self.acting or self.closing:
            return [Settle(tool, "It was not started, because the call has moved on.")]
        commands = self.desk.request(tool, pointers)
        if any(not isinstance(command, Settle) for command in commands):
            self._consulted = None
        return self._out(commands, t, same_reply=True)

    def rested(self, t: float) -> list[Command]:
        """The mind has finished with a turn: come back to the question."""
        heard, self._consulted, gate = self._consulted, None, self.desk.gate
        if heard is None or gate is None or self.closing or (gate is self.desk.side and gate.done):
            return []
        if any(prompt.purpose is Purpose.REPLY for prompt in self._said.reply):
            return self._out(gate.resume(), t, same_reply=True)
        return self._out(self._unanswered(heard, gate), t)

    def finish(self, t: float) -> list[Command]:
        return [] if self.closing else self._out([HangUp("completed")], t)

    # Actions and people

    def acted(
        self, action: Run | Amend | Cancel, status: str, reference: str | None, result: Any, t: float
    ) -> list[Command]:
        desk, gate, held = self.desk, self.desk.gate, self._held
        assert gate is not None
        self._holding_line_at, self._held = None, []
        desk.turns.clear()
        if status in lines.SETBACKS:
            words, reason = lines.SETBACKS[status]
            return self._out([notice(words), Settle(action.tool, "It did not go ahead."), HandOff(reason)], t)
        told = lines.outcome(action, result, reference, accepted=status == "accepted")
        if isinstance(action, Cancel) or (desk.side and desk.goal):
            return self._out([told, Settle(action.tool, told.text), *self._leave(gate)], t)
        following = gate.advance()
        self._watchdog.reset(LAST_WORD_S if desk.goal else 0.0)
        for heard in held:
            following = [command for command in following if not isinstance(command, Prompt)]
            following += self._answer(heard, alerted=False)
        return self._out([told, Settle(action.tool, told.text), *following], t)

    def reopened(self, stored: Mapping[str, Any] | None, t: float) -> list[Command]:
        goal, self._holding_line_at, self._held = self.desk.goal, None, []
        assert goal is not None
        return self._out(
            goal.reopen(stored) if stored else [notice(lines.NO_SUCH_REFERENCE), *goal.resume()], t
        )

    def broken(self, t: float) -> list[Command]:
        return self._out([notice(lines.BROKEN), HandOff("failure")], t)

    def left_for_a_call_back(self, reason: str, t: float, *, stored: bool) -> list[Command]:
        self.closing, gate = None, self.desk.gate
        if not stored:
            return self._out([notice(lines.NOT_FLAGGED), HangUp("failed")], t)
        asking = gate.ask_only_for_a_number() if gate and reason in ("requested", "unclear") else None
        leaving: list[Command] = [HangUp("too_long" if reason == "too_long" else "handoff")]
        return self._out([notice(lines.FLAGGED, protected=True), *(asking or leaving)], t)

    # Working it out

    def _answer(self, heard: Heard, *, alerted: bool) -> list[Command]:
        gate = self.desk.listening(heard)
        if (requested := self._requests.answer(heard, gate)) is not None:
            self.desk.forget_last_turn()
            return requested
        if gate is None:
            return [Consult(heard)] if self._has_mind else [notice(lines.DONT_KNOW)]
        heard, commands, used = self.desk.hear(gate, heard)
        if used:
            return commands
        if alerted:
            return commands + gate.resume()
        if self._has_mind and _is_off_script(heard, gate):
            self._consulted = heard
            return [*commands, Consult(heard)]
        return commands + self._unanswered(heard, gate)

    def _unanswered(self, heard: Heard, gate: Gate) -> list[Command]:
        if intents.is_question(heard.text):
            return [notice(lines.DONT_KNOW), *gate.resume()]
        if not gate.done:
            return gate.miss()
        return gate.ask_which() if intents.wants_more(heard.text) else [HangUp("completed")]

    def _mumbled(self) -> list[Command]:
        self._mumbles += 1
        gate = self.desk.gate
        if self.closing or self.acting or self.desk.finished or self._mumbles > MOST_MUMBLES:
            return []
        if gate is None or gate.done:
            return [notice(lines.SAY_AGAIN)]
        return gate.miss() if self._mumbles > 1 else [notice(lines.SAY_AGAIN), *gate.resume()]

    def _alarmed(self, alarm: Alarm) -> list[Command]:
        gate = self.desk.gate
        if self.desk.finished:
            return [HangUp("completed")]
        match alarm:
            case Alarm.NUDGE if gate and gate.question and gate.question.wants_keys:
                return gate.miss()
            case Alarm.NUDGE if self._drowned and gate and (by_key := gate.ask_for_a_key()):
                return [notice(lines.CANNOT_HEAR), *by_key]
            case Alarm.NUDGE | Alarm.LONG:
                words = lines.STILL_THERE if alarm is Alarm.NUDGE else lines.NEARLY_OUT_OF_TIME
                return [notice(words), *(gate.resume() if gate and not gate.done else [])]
            case Alarm.LAST_CALL:
                return [notice(lines.LAST_CALL)]
            case Alarm.IDLE if self._drowned and gate and gate.form.given and not gate.done:
                self._drowned = False
                self._watchdog.reset()
                return [HandOff("unclear")]
            case Alarm.IDLE:
                return [HangUp("idle")]
        return [HandOff("too_long")]

    def _reopens(self, heard: Heard) -> bool:
        """Whether a turn over the goodbye is more than a goodbye."""
        if self.closing != "completed":
            return self.closing == "idle"
        gate, intent = self.desk.gate, intents.intent_of(heard.text)
        if intent is not None and intent is not intents.Intent.GOODBYE:
            return True
        return intents.has_second_thoughts(heard.text) or (
            gate is not None and bool(gate.take(heard).altered)
        )

    def _leave(self, gate: Gate) -> list[Command]:
        """Go on from a gate that is cancelled, or has done its work beside the goal."""
        if gate is self.desk.goal:
            return [HangUp("cancelled")]
        self.desk.side = None
        return self.desk.goal.resume() if self.desk.goal else [questions.anything_else().prompt]

    def _out(self, commands: list[Command], t: float, *, same_reply: bool = False) -> list[Command]:
        """Note what is about to happen, and add the words that go with it."""
        out = [step for command in commands for step in self._with_words(command, t)]
        self._said.queued(out, same_reply=same_reply)
        return out

    def _with_words(self, command: Command, t: float) -> list[Command]:
        gate = self.desk.gate
        self.desk.note(command)
        match command:
            case Cancel(tool) if gate and gate.acted is None:
                following = [step for then in self._leave(gate) for step in self._with_words(then, t)]
                return [notice(lines.NOTHING_SENT), Settle(tool, "The caller cancelled it."), *following]
            case Run() | Amend() | Cancel() | Reopen():
                self._holding_line_at = t + SLOW_ACTION_S
            case HandOff(reason):
                self.closing = "handoff"
                return [*map(notice, lines.why_handing_off(reason)), command]
            case HangUp(reason):
                self.closing = reason
                return [lines.goodbye(self._agent, reason, reachable=self.desk.reachable), command]
        return [command]


def _is_off_script(heard: Heard, gate: Gate) -> bool:
    """Whether a turn that the gate could not use is worth a model's time."""
    if intents.is_question(heard.text):
        return True
    opening = gate.question is not None and gate.question.step is Step.OPENING
    plain_answer = heard.source is Source.KEYPAD or read_answer(heard).verdict is not None
    return not (opening or plain_answer or intents.says_nothing(heard.text))

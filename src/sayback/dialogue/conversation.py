"""One call's conversation. Each turn goes to the alerts, then the caller's requests, then the gate, then the mind."""

from collections import deque
from collections.abc import Mapping
from copy import copy
from typing import Any

from sayback.agent import Agent
from sayback.dialogue import lines
from sayback.dialogue.progress import continues, progress_of
from sayback.dialogue.watchdog import Alarm, Watchdog
from sayback.events import Event, HandedOff
from sayback.fields import Digits
from sayback.heard import Heard, Source, joined
from sayback.tools import Tool
from sayback.turns.endpoint import Progress
from sayback.verify import intents, questions
from sayback.verify.answers import Verdict, read_answer
from sayback.verify.commands import Amend, Cancel, Command, Consult, HandOff, HangUp, Reopen, Run, Settle
from sayback.verify.gate import Gate
from sayback.verify.intents import Intent
from sayback.verify.ladder import Channels
from sayback.verify.prompts import Once, Played, Prompt, Purpose, notice
from sayback.verify.slot import Step

HOLD_S, TYPING_S, LAST_WORD_S, SLOW_ACTION_S = 90.0, 60.0, 5.0, 1.5
SHORT_TURN = 9
"""Words. In a longer turn, "repeat" or "hold on" is part of something else."""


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
        self._agent, self._channels, self._watchdog = agent, channels, watchdog
        self._region, self._has_mind = region, has_mind
        self._goal = self._gate_for(agent.goal) if agent.goal else None
        self._side: Gate | None = None
        """The gate of a tool that the mind has asked for."""
        self._turns: deque[Heard] = deque(maxlen=20)
        self._undo: tuple[Gate, Heard] | None = None
        self._reply: list[Prompt] = []
        self._owed: tuple[str, ...] = ()
        self._repaid = 0
        self._consulted: Heard | None = None
        self._acting_since: float | None = None
        self._held: list[Heard] = []
        self._alerted: list[str] = []
        self._mumbles = self._farewells = 0
        self._wants_reference = False
        self.closing: str | None = None
        """Why the call is about to end, if it is."""
        self.line = ""
        """The agent's last line, cut to what was played."""

    @property
    def gate(self) -> Gate | None:
        return self._side or self._goal

    @property
    def acting(self) -> bool:
        return self._acting_since is not None

    def open(self, *, recorded: bool = False) -> list[Command]:
        greeting = lines.greeting(self._agent, recorded=recorded)
        return self._out([*(self._goal.open(greeting) if self._goal else []), greeting], 0.0)

    def progress(self, heard: Heard) -> Progress:
        if self.closing and not self._reopens(heard):
            return Progress.BESIDE_THE_POINT
        if self._wants_reference:
            return Progress.WEIGHTY if heard.source is Source.KEYPAD else Progress.UNFINISHED
        if self._undo and self.gate and continues(self._undo[1], heard, self.gate):
            return progress_of(joined(self._undo[1], heard), self._undo[0])
        return progress_of(heard, self._listening_gate(heard))

    def is_open_turn(self, heard: Heard) -> bool:
        return self._has_mind and self._listening_gate(heard) is None

    def hear(self, heard: Heard) -> list[Command]:
        if not heard.text.strip():
            return self._mumbled(heard.end)
        self._mumbles, self._consulted = 0, None
        self._watchdog.reset(TYPING_S if heard.source is Source.TYPED else 0.0)
        if self.closing and not self._reopens(heard):
            return [HangUp(self.closing)]
        self.closing = None
        self._turns.append(heard)
        alerts = self._alerts(heard)
        if self.acting:
            self._held += [] if intents.says_nothing(heard.text) else [heard]
            return alerts
        replied = self._answer(heard, alerted=bool(alerts))
        owed, self._owed = self._owed, ()
        if owed and not any(command in self._reply for command in replied):
            self._repaid += 1
            alerts.append(notice(*owed, protected=self._repaid < 3))
        return self._out([*alerts, *replied], heard.end)

    def played(self, played: Played) -> list[Event]:
        self._owed += played.prompt.parts[played.parts : played.prompt.protected]
        self.line = played.text or self.line
        return self.gate.played(played) if self.gate else []

    def active(self) -> None:
        """The caller is typing."""
        self._watchdog.reset(TYPING_S)

    def tick(self, t: float, *, waiting: bool) -> list[Command]:
        if self._acting_since is not None and t - self._acting_since >= SLOW_ACTION_S:
            self._acting_since = float("inf")
            return [notice(lines.ONE_MOMENT)]
        if self.closing or self.acting:
            return []
        alarm, gate = self._watchdog.tick(t, waiting=waiting), self.gate
        if alarm is None:
            return []
        if self._finished() and alarm is not Alarm.LONG:
            return self.finish()
        match alarm:
            case Alarm.NUDGE if gate and gate.question and gate.question.step is Step.KEYPAD:
                return self._out(gate.miss(), t)
            case Alarm.NUDGE | Alarm.LONG:
                said = notice(lines.STILL_THERE if alarm is Alarm.NUDGE else lines.NEARLY_OUT_OF_TIME)
                return self._out([said, *(gate.resume() if gate and not gate.done else [])], t)
            case Alarm.LAST_CALL:
                return [notice(lines.LAST_CALL)]
            case Alarm.IDLE:
                return self._out([notice(lines.NOBODY), HangUp("idle")], t)
        return self._out([HandOff("too_long")], t)

    def finish(self) -> list[Command]:
        self.closing = "completed"
        return [lines.goodbye(self._agent), HangUp(self.closing)]

    def farewell(self) -> list[Command]:
        return self.finish() if self._finished() and not self.closing else []

    def broken(self, t: float) -> list[Command]:
        return self._out([notice(lines.BROKEN), HandOff("failure")], t)

    def ended(self) -> tuple[str, list[Event]]:
        """The caller has gone: why the call ended, and what is left for a person."""
        if any(gate and gate.unsent_change for gate in (self._goal, self._side)):
            return self.closing or "hung_up", [HandedOff(reason="late_change")]
        return self.closing or ("completed" if self._finished() else "hung_up"), []

    # The mind

    def reply(self, sentence: str) -> Prompt:
        prompt = Prompt((Once(sentence),), Purpose.REPLY, answerable=1 if sentence.endswith("?") else None)
        self._reply.append(prompt)
        return prompt

    def request(self, tool: Tool, pointers: Mapping[str, str], t: float) -> list[Command]:
        gate = self._goal if self._goal and tool is self._goal.tool else self._side
        if (
            self.acting
            or self.closing
            or (gate and gate.tool is tool and gate.acted is not None and not self._fresh(gate))
        ):
            return [Settle(tool, "It has been requested already, and was not requested again.")]
        if gate and gate.tool is not tool and not gate.done:
            return [Settle(tool, "It was not started, because another action is still being confirmed.")]
        if gate is None or gate.done:
            gate = self._side = self._gate_for(tool)
        if not gate.point(pointers, self._turns) and gate.question:
            return []
        self._consulted = None
        return self._out(gate.advance(), t, more=True)

    def rested(self, t: float) -> list[Command]:
        """The mind has finished with a turn: come back to the question."""
        heard, self._consulted, gate = self._consulted, None, self.gate
        if heard is None or gate is None or self.closing or (gate is self._side and gate.done):
            return []
        if any(prompt.purpose is Purpose.REPLY for prompt in self._reply):
            return self._out(gate.resume(), t, more=True)
        return self._out(self._unanswered(heard, gate), t)

    # Actions and people

    def acted(
        self, action: Run | Amend | Cancel, status: str, reference: str | None, result: Any, t: float
    ) -> list[Command]:
        gate, held = self.gate, self._held
        assert gate is not None
        self._acting_since, self._held = None, []
        self._turns.clear()
        if status not in ("recorded", "accepted"):
            said = {"not_stored": [notice(lines.NOT_STORED)], "failed": [notice(lines.FAILED)]}.get(
                status, []
            )
            reason = {"duplicate": "duplicate", "person": "late_change"}.get(status, "failure")
            gate.close()
            return self._out([*said, Settle(action.tool, "It did not go ahead."), HandOff(reason)], t)
        told = lines.outcome(action, result, reference, accepted=status == "accepted")
        commands: list[Command] = [told, Settle(action.tool, told.text)]
        if isinstance(action, Cancel):
            return self._out([*commands, *self._abandon(gate)], t)
        if self._side and self._goal:
            self._side = None
            return self._out([*commands, *self._goal.resume()], t)
        asking = gate.advance()
        self._watchdog.reset(LAST_WORD_S if self._goal else 0.0)
        for heard in held:
            asking = [command for command in asking if not isinstance(command, Prompt)]
            asking += self._answer(heard, alerted=False)
        return self._out([*commands, *asking], t)

    def reopened(self, stored: Mapping[str, Any] | None, t: float) -> list[Command]:
        assert self._goal is not None
        self._acting_since, self._held = None, []
        if stored is None:
            return self._out([notice(lines.NO_SUCH_REFERENCE), *self._goal.resume()], t)
        return self._out(self._goal.reopen(stored), t)

    def left_for_a_call_back(self, reason: str, t: float, *, stored: bool) -> list[Command]:
        self.closing, gate = None, self.gate
        if not stored:
            return self._out([notice(lines.NOT_FLAGGED), HangUp("failed")], t)
        flagged = notice(lines.FLAGGED, protected=True)
        asking = gate.ask_only_for_a_number() if gate and reason in ("requested", "unclear") else None
        return self._out(
            [flagged, *(asking or [HangUp("too_long" if reason == "too_long" else "handoff")])], t
        )

    # One turn

    def _answer(self, heard: Heard, *, alerted: bool) -> list[Command]:
        undo, self._undo, gate = self._undo, None, self._listening_gate(heard)
        if (requested := self._requested(heard, gate)) is not None:
            return requested
        if gate is None:
            return [Consult(heard)] if self._has_mind else [notice(lines.DONT_KNOW)]
        restored: list[Command] = []
        if undo and continues(undo[1], heard, gate):
            restored, heard = list(gate.restore(undo[0])), joined(undo[1], heard)
        before = copy(gate)
        commands = gate.hear(heard)
        if commands is not None:
            reversible = all(
                not isinstance(command, Run | Amend | Cancel | HandOff | HangUp) for command in commands
            )
            self._undo = (before, heard) if reversible and heard.source is Source.SPEECH else None
            return restored + commands
        if alerted:
            return restored + gate.resume()
        opening = gate.question is not None and gate.question.step is Step.OPENING
        off_script = intents.is_question(heard.text) or not (opening or intents.says_nothing(heard.text))
        if (
            self._has_mind
            and off_script
            and not read_answer(heard).verdict
            and heard.source is not Source.KEYPAD
        ):
            self._consulted = heard
            return [*restored, Consult(heard)]
        self._undo = (before, heard) if heard.source is Source.SPEECH and not gate.done else None
        return restored + self._unanswered(heard, gate)

    def _requested(self, heard: Heard, gate: Gate | None) -> list[Command] | None:
        """The answer to "repeat that", "cancel" and the like. None if the turn is something else."""
        intent, short = intents.intent_of(heard.text), len(heard.text.split()) <= SHORT_TURN
        if self._wants_reference or (intent is Intent.RING_BACK and self._may_ring_back()):
            return self._ring_back(heard)
        if intent is Intent.PERSON and (gate or short):
            return [*(gate.overhear(heard) if gate else []), HandOff("requested")]
        if intent is Intent.CANCEL and gate and not (gate.question and gate.question.step is Step.CANCEL):
            return gate.cancel(heard)
        if (
            intent is None
            or not short
            or (gate and (gate.take(heard).touched or gate.takes_as_answer(heard)))
        ):
            return None
        if intent is Intent.REPEAT:
            return list(self._reply)
        if intent is Intent.HOLD:
            self._watchdog.reset(HOLD_S)
            return [notice(lines.TAKE_YOUR_TIME)]
        if intent is Intent.GOODBYE and gate and not gate.done:
            self._farewells += 1
            if self._farewells == 1:
                return [notice(lines.NOT_FINISHED), *gate.resume()]
            return [lines.goodbye(self._agent), HangUp("hung_up")]
        return self.finish() if intent is Intent.GOODBYE and self._finished() else None

    def _unanswered(self, heard: Heard, gate: Gate) -> list[Command]:
        if intents.is_question(heard.text):
            return [notice(lines.DONT_KNOW), *gate.resume()]
        if not gate.done:
            return gate.miss()
        verdict = read_answer(heard).verdict
        content = (
            verdict is Verdict.NO or intents.says_nothing(heard.text) or not intents.corrects(heard.text)
        )
        if content and not (verdict is Verdict.YES and heard.text.lower().strip(" .!") in ("yes", "yeah")):
            return self.finish()
        return gate.ask_which()

    def _mumbled(self, t: float) -> list[Command]:
        self._mumbles += 1
        gate = self.gate
        if self.closing or self.acting or self._mumbles > 4 or self._finished():
            return [HangUp(self.closing)] if self.closing else []
        if gate is None or gate.done:
            return [notice(lines.SAY_AGAIN)]
        return self._out(gate.miss() if self._mumbles > 1 else [notice(lines.SAY_AGAIN), *gate.resume()], t)

    def _alerts(self, heard: Heard) -> list[Command]:
        commands: list[Command] = []
        for alert in self._agent.alerts:
            if self._alerted.count(alert.say) < 3 and alert.when(heard.text, self.line):
                commands += (
                    [] if alert.say in self._alerted else [HandedOff(reason=alert.reason, urgent=True)]
                )
                commands.append(notice(alert.say, protected=True))
                self._alerted.append(alert.say)
        return commands

    def _ring_back(self, heard: Heard) -> list[Command] | None:
        assert self._goal is not None
        asked, self._wants_reference = self._wants_reference, False
        _, named, after = heard.text.lower().rpartition("reference")
        if (asked or named) and (reading := Digits.parse(after, asked=True)):
            return [Reopen(self._goal.tool, reading.value)]
        if asked:
            return None
        self._wants_reference = True
        return [Prompt((lines.WHAT_REFERENCE,), Purpose.QUESTION, answerable=1, kind="digits")]

    def _abandon(self, gate: Gate) -> list[Command]:
        if gate is self._goal:
            gate.close()
            return [lines.goodbye(self._agent), HangUp("cancelled")]
        self._side = None
        return self._goal.resume() if self._goal else [questions.anything_else().prompt]

    def _out(self, commands: list[Command], t: float, *, more: bool = False) -> list[Command]:
        """Note what is about to happen, and add the words that go with it."""
        out: list[Command] = []
        gate = self.gate
        for command in commands:
            if isinstance(command, Cancel) and gate and gate.acted is None:
                dropped = [notice(lines.NOTHING_SENT), Settle(command.tool, "The caller cancelled it.")]
                out += self._out([*dropped, *self._abandon(gate)], t)
                continue
            if isinstance(command, Run | Amend | Cancel | Reopen):
                self._acting_since = t
            elif isinstance(command, HandOff):
                self.closing = "handoff"
                out += [notice(why)] if (why := lines.WHY_HANDING_OFF.get(command.reason)) else []
            elif isinstance(command, HangUp):
                self.closing = command.reason
                if command.reason in ("handoff", "too_long"):
                    reachable = self._channels.caller_id or (gate and gate.reachable)
                    out.append(lines.goodbye(self._agent, *([] if reachable else [lines.NO_NUMBER])))
            out.append(command)
        prompts = [command for command in out if isinstance(command, Prompt)]
        if any(prompt.text != lines.TAKE_YOUR_TIME for prompt in prompts) or any(
            isinstance(c, Consult) for c in out
        ):
            self._reply = [*self._reply, *prompts] if more else prompts
        return out

    # What it knows

    def _listening_gate(self, heard: Heard) -> Gate | None:
        """The gate that a turn is for. One that the mind asked for, once done, hears only second thoughts."""
        gate = self.gate
        if gate is None or gate is self._goal or not gate.done:
            return gate
        cancels = intents.intent_of(heard.text) is Intent.CANCEL and len(heard.text.split()) <= SHORT_TURN
        return gate if cancels or (intents.corrects(heard.text) and gate.take(heard).touched) else None

    def _reopens(self, heard: Heard) -> bool:
        """Whether a turn over the goodbye is more than a goodbye."""
        if self.closing == "too_long":
            return False
        if any(alert.when(heard.text, self.line) for alert in self._agent.alerts) or self.closing == "idle":
            return True
        gate, intent = self.gate, intents.intent_of(heard.text)
        if self.closing != "completed" or intent is Intent.GOODBYE:
            return False
        second_thoughts = intents.corrects(heard.text) and read_answer(heard).verdict is not Verdict.YES
        return bool(
            intent
            or (second_thoughts and "thank" not in heard.text.lower())
            or (gate and gate.take(heard).touched)
        )

    def _finished(self) -> bool:
        return self._goal is not None and self._goal.done and self._side is None

    def _fresh(self, gate: Gate) -> bool:
        """Whether the caller has spoken since a side action ran, and so may want another."""
        return gate is self._side and gate.done and bool(self._turns)

    def _may_ring_back(self) -> bool:
        goal = self._goal
        return (
            goal is not None
            and goal.acted is None
            and not any("reference" in slot.label for slot in goal.form)
        )

    def _gate_for(self, tool: Tool) -> Gate:
        return Gate(tool, region=self._region, channels=self._channels)

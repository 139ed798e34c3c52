"""A call's gates: the goal's, and that of a tool which the mind has asked for."""

from collections import deque
from collections.abc import Mapping
from copy import copy

from sayback.dialogue.progress import continues, progress_of
from sayback.heard import Heard, Source, joined
from sayback.tools import Tool
from sayback.turns.endpoint import Progress
from sayback.verify import intents
from sayback.verify.commands import Amend, Cancel, Command, HandOff, HangUp, Run, Settle
from sayback.verify.gate import Gate
from sayback.verify.intents import Intent
from sayback.verify.ladder import Channels


class Desk:
    def __init__(self, goal: Tool | None, channels: Channels, region: str) -> None:
        self._channels, self._region = channels, region
        self.goal = self._gate_for(goal) if goal else None
        self.side: Gate | None = None
        self.turns: deque[Heard] = deque(maxlen=20)
        """The caller's turns since the last action: all that a model may point at."""
        self._undo: tuple[Gate, Heard] | None = None

    @property
    def gate(self) -> Gate | None:
        return self.side or self.goal

    @property
    def finished(self) -> bool:
        return self.goal is not None and self.goal.done and self.side is None

    @property
    def reachable(self) -> bool:
        return bool(self._channels.caller_id) or (self.gate is not None and self.gate.reachable)

    def listening(self, heard: Heard) -> Gate | None:
        """The gate that a turn is for. One that the mind asked for, once done, hears only second thoughts."""
        gate = self.gate
        if gate is None or gate is self.goal or not gate.done:
            return gate
        cancels = intents.intent_of(heard.text) is Intent.CANCEL and intents.is_short(heard.text)
        return gate if cancels or (intents.corrects(heard.text) and gate.take(heard).touched) else None

    def progress(self, heard: Heard) -> Progress:
        if self._undo and self.gate and continues(self._undo[1], heard, self.gate):
            return progress_of(joined(self._undo[1], heard), self._undo[0])
        return progress_of(heard, self.listening(heard))

    def hear(self, gate: Gate, heard: Heard) -> tuple[Heard, list[Command], bool]:
        """The whole turn, what follows from it, and whether the gate could use it.

        If the caller was only pausing, the gate goes back a turn and hears both stretches as one.
        """
        undone: list[Command] = []
        if self._undo and continues(self._undo[1], heard, gate):
            undone, heard = gate.restore(self._undo[0]), joined(self._undo[1], heard)
        before = copy(gate)
        commands = gate.hear(heard)
        self._undo = (before, heard) if heard.source is Source.SPEECH else None
        return heard, undone + (commands or []), commands is not None

    def note(self, command: Command) -> None:
        """There is no going back on anything but words."""
        if isinstance(command, Run | Amend | Cancel | HandOff | HangUp):
            self.forget_last_turn()

    def forget_last_turn(self) -> None:
        self._undo = None

    def request(self, tool: Tool, pointers: Mapping[str, str]) -> list[Command]:
        """A model's call of a confirmed tool. Nothing comes of one that adds nothing to an open gate."""
        gate = self.goal if self.goal and tool is self.goal.tool else self.side
        if gate and gate.tool is tool and gate.acted is not None:
            if not (gate is self.side and gate.done and self.turns):
                return [Settle(tool, "It has been requested already, and was not requested again.")]
        elif gate and gate.tool is not tool and not gate.done:
            return [Settle(tool, "It was not started, because another action is still being confirmed.")]
        if gate is None or gate.done:
            gate = self.side = self._gate_for(tool)
        self.forget_last_turn()
        return gate.advance() if gate.point(pointers, self.turns) or gate.question is None else []

    def _gate_for(self, tool: Tool) -> Gate:
        return Gate(tool, region=self._region, channels=self._channels)

"""An agent's alerts, checked on every turn."""

from collections import Counter
from collections.abc import Sequence

from sayback.agent import Alert
from sayback.events import HandedOff
from sayback.verify.commands import Command
from sayback.verify.prompts import notice

MOST_TIMES = 3


class Alerts:
    def __init__(self, alerts: Sequence[Alert]) -> None:
        self._alerts = alerts
        self._times: Counter[Alert] = Counter()

    def due(self, turn: str, agent_line: str) -> list[Alert]:
        return [
            alert
            for alert in self._alerts
            if self._times[alert] < MOST_TIMES and alert.when(turn, agent_line)
        ]

    def raise_for(self, turn: str, agent_line: str) -> list[Command]:
        """The advice is given each time, and the call is flagged the first time."""
        commands: list[Command] = []
        for alert in self.due(turn, agent_line):
            if not self._times[alert]:
                commands.append(HandedOff(reason=alert.reason, urgent=True))
            commands.append(notice(alert.say, protected=True))
            self._times[alert] += 1
        return commands

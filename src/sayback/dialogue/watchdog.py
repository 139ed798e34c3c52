"""Silence and length. Idle time counts only while the agent is waiting for the caller."""

from enum import Enum, auto

WARNING_S = 60.0


class Alarm(Enum):
    NUDGE = auto()
    LAST_CALL = auto()
    IDLE = auto()
    LONG = auto()
    TOO_LONG = auto()


class Watchdog:
    def __init__(self, idle_s: float, max_call_s: float) -> None:
        self._idle_s = idle_s
        self._length_alarms = [
            (max(max_call_s - WARNING_S, max_call_s / 2), Alarm.LONG),
            (max_call_s, Alarm.TOO_LONG),
        ]
        self._last = 0.0
        self.reset()

    def reset(self, first_wait_s: float = 0.0) -> None:
        """The caller is there. `first_wait_s` replaces the usual wait before the first nudge."""
        self._left = first_wait_s or self._idle_s
        self._idle_alarms = [Alarm.NUDGE, Alarm.LAST_CALL, Alarm.IDLE]

    def tick(self, t: float, *, waiting: bool) -> Alarm | None:
        elapsed, self._last = t - self._last, t
        if self._length_alarms:
            due, alarm = self._length_alarms[0]
            if t >= due and (waiting or alarm is Alarm.TOO_LONG or t >= self._length_alarms[-1][0]):
                return self._length_alarms.pop(0)[1]
        if waiting and self._idle_alarms:
            self._left -= elapsed
            if self._left <= 0:
                self._left = self._idle_s
                return self._idle_alarms.pop(0)
        return None

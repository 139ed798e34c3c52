"""Telling the agent's own voice, coming back down the line, from the caller's."""

from collections import deque
from statistics import median

QUIET_DB = -50.0
TAIL_S = 0.6
"""The longest delay of an echo."""
LOUDEST_ECHO_DB = -9.0
"""An echo is taken to be at least this much quieter than what was played."""
MARGIN_DB = 8.0
NO_ECHO_DB = -60.0


class EchoGuard:
    """Learns how loudly the agent's speech comes back. On a line with no echo it soon lets everything through."""

    def __init__(self) -> None:
        self._played: deque[tuple[float, float, float]] = deque()
        self._returns: deque[float] = deque([LOUDEST_ECHO_DB] * 10, maxlen=90)

    def played(self, start: float, end: float, level_db: float) -> None:
        if level_db > QUIET_DB:
            self._played.append((start, end, level_db))

    def cleared(self, t: float) -> None:
        while self._played and self._played[-1][0] > t:
            self._played.pop()

    def masks(self, t: float, level_db: float, *, voiced: bool, learn: bool) -> bool:
        """Whether the frame that ends at `t` is quiet enough to be an echo. `learn` outside the caller's turns."""
        while self._played and self._played[0][1] < t - TAIL_S:
            self._played.popleft()
        loudest = max((level for start, _, level in self._played if start <= t), default=None)
        if loudest is None:
            return False
        returned = level_db - loudest
        if learn:
            self._returns.append(returned if voiced else NO_ECHO_DB)
        return voiced and returned < min(median(self._returns) + MARGIN_DB, LOUDEST_ECHO_DB)

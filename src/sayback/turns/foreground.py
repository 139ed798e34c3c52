"""Telling the caller's voice from a passenger's or a radio's, by how loud it is."""

import math
from collections import deque
from statistics import median

BLOCK_S, MEMORY_S = 0.5, 30.0
"""The caller's level is judged by the peak of each block of the speech in memory."""
USUAL_PEAK_DB, USUAL_UNTIL_S = -21.0, 10.0
"""What is expected of a caller who has not spoken yet, and for how long."""
MARGIN_DB, SPEAKING_MARGIN_DB = 4.0, 5.5
"""How far under the caller's usual peak a voice stays, to be somebody else's, and the same in mid-speech."""
SPREAD_DB = 6.0
"""Peaks this close to the loudest are the caller's."""
HOLD_S = 0.4
"""The caller's own soft syllables follow a loud one within this time."""
TRAILING_FRAMES = 60
"""Quiet speech that goes on for longer is not the caller trailing off."""
CROWDED_FRAMES = 30
"""How much quiet speech that is no answer, within memory, shows that somebody else is talking."""


class Foreground:
    """A quieter voice never interrupts. Once it has talked on over the agent, it does not answer either."""

    def __init__(self) -> None:
        self._powers: deque[float] = deque(maxlen=3)
        self._peaks: dict[int, float] = {}
        self._overheard: deque[float] = deque(maxlen=CROWDED_FRAMES)
        self.loud_at, self._quiet_run = -math.inf, 0

    def admits(self, t: float, level_db: float, *, voiced: bool, over_agent: bool, crowded: bool) -> bool:
        """Whether the frame that ends at `t` is the caller's speech."""
        self._powers.append(10 ** (level_db / 10))
        if not voiced:
            return False
        level, block = 10 * math.log10(sum(self._powers) / len(self._powers) + 1e-12), int(t / BLOCK_S)
        self._peaks = {at: peak for at, peak in self._peaks.items() if block - at < MEMORY_S / BLOCK_S}
        self._peaks[block] = max(level, self._peaks.get(block, level))
        if level >= self._usual_peak(t) - (SPEAKING_MARGIN_DB if t - self.loud_at <= HOLD_S else MARGIN_DB):
            self.loud_at, self._quiet_run = t, 0
        if t - self.loud_at <= HOLD_S:
            return True
        self._quiet_run += 1
        if over_agent or (self._quiet_run > TRAILING_FRAMES and math.isfinite(self.loud_at)):
            self._overheard.append(t)
        return not (over_agent or crowded or self.crowded(t))

    def crowded(self, t: float) -> bool:
        return len(self._overheard) == CROWDED_FRAMES and t - self._overheard[0] < MEMORY_S

    def _usual_peak(self, t: float) -> float:
        loudest = max(self._peaks.values())
        if t < USUAL_UNTIL_S and loudest < USUAL_PEAK_DB - MARGIN_DB:
            return USUAL_PEAK_DB
        peaks = sorted((peak for peak in self._peaks.values() if peak >= loudest - SPREAD_DB), reverse=True)
        return median(peaks[:12])

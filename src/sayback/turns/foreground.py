"""Telling the caller's voice from a passenger's or a radio's, by how loud it is."""

import math
from collections import deque
from statistics import median

BLOCK_S, MEMORY_S = 0.5, 30.0
"""The caller's level is judged by the peak of each block of the speech in memory."""
USUAL_PEAK_DB, USUAL_UNTIL_S = -21.0, 10.0
"""What is expected of a caller who has not spoken yet, and for how long."""
MARGIN_DB, NARROWEST_DB, WIDEST_DB = 4.0, 4.0, 8.0
"""How far under the caller's usual peak a voice stays to be somebody else's, and its limits once theirs is known."""
OTHERS_BLOCKS, OTHERS_RANK, OVER_OTHERS_DB = 5, 0.8, 4.5
"""Their peak is known from this many blocks over the agent, taken at this rank. The caller's stands this far above."""
SPEAKING_EASE_DB, SPEAKING_S = 1.5, 0.9
"""The caller may be this much quieter in mid-speech."""
NEARLY_DB = 2.0
"""Speech that is this little too quiet, just before the caller's, may be its soft beginning."""
SPREAD_DB = 5.0
"""Peaks this close to the loudest are the caller's."""
HOLD_S, LONG_HOLD_S = 0.4, 1.2
"""The caller's own soft syllables follow a loud one within this time, or the longer in a sentence."""
PAUSE_S, TRAILING_S = 0.3, 4.0
"""Quiet speech that runs on from the caller's with no pause is the caller trailing off, for this long."""
SENTENCE_WORDS, SENTENCE_FRAMES = 4, 7
"""The caller's own sentence has at least this many loud frames."""
CROWDED_FRAMES = 30
"""How much quiet speech that is no answer, within memory, shows that somebody else is talking."""


class Foreground:
    """A quieter voice is heard until it has talked on over the agent. From then on it is somebody else."""

    def __init__(self) -> None:
        self.brief = True
        """Whether one word is all that is expected, so that whatever follows it is somebody else's."""
        self._powers: deque[float] = deque(maxlen=3)
        self._peaks: dict[int, float] = {}
        self._others: dict[int, float] = {}
        self._loud: deque[float] = deque(maxlen=SENTENCE_FRAMES)
        self._overheard: deque[float] = deque(maxlen=CROWDED_FRAMES)
        self.loud_at = self._paused_at = self._voiced_at = self._nearly_at = -math.inf
        self.rose_at = math.inf
        """When the latest run of speech that is about as loud as the caller's began."""

    def admits(self, t: float, level_db: float, *, voiced: bool, over_agent: bool, crowded: bool) -> bool:
        """Whether the frame that ends at `t` is the caller's speech."""
        self._powers.append(10 ** (level_db / 10))
        if not voiced:
            return False
        level, block = 10 * math.log10(sum(self._powers) / len(self._powers) + 1e-12), int(t / BLOCK_S)
        self._peaks = _noted(self._peaks, block, level)
        self._others = _noted(self._others, block, level if over_agent else None)
        self._paused_at, self._voiced_at = t if t - self._voiced_at > PAUSE_S else self._paused_at, t
        if level >= (bar := self._bar(t)) - NEARLY_DB:
            self.rose_at, self._nearly_at = t if t - self._nearly_at > SPEAKING_S else self.rose_at, t
        if level >= bar - (SPEAKING_EASE_DB if t - self.loud_at <= SPEAKING_S else 0):
            self.loud_at = t
            self._loud.append(t)
        runs_on, quiet_s = self.loud_at >= self._paused_at, t - self.loud_at
        crowded = crowded or self.crowded(t)
        hold_s = (
            HOLD_S if not runs_on else TRAILING_S if not crowded else HOLD_S if self.brief else LONG_HOLD_S
        )
        if quiet_s <= hold_s:
            return True
        if quiet_s > TRAILING_S if runs_on else over_agent:
            self._overheard.append(t)
        return not crowded

    def claim(self, start: float) -> None:
        """The speech since then was the caller's after all, and so no sign of anybody else."""
        while self._overheard and self._overheard[-1] >= start:
            self._overheard.pop()
        self._others = {block: peak for block, peak in self._others.items() if block < start // BLOCK_S}

    def crowded(self, t: float) -> bool:
        return len(self._overheard) == CROWDED_FRAMES and t - self._overheard[0] < MEMORY_S

    def is_somebody_elses(self, start: float, words: int) -> bool:
        """Whether a sentence that began then was loud for only a moment, as a passenger's can be."""
        is_callers = len(self._loud) == SENTENCE_FRAMES and self._loud[0] >= start
        return self.crowded(self._voiced_at) and words >= SENTENCE_WORDS and not is_callers

    def _bar(self, t: float) -> float:
        """How loud a voice must be to be the caller's. It lies between the two, once both have been heard."""
        loudest = max(self._peaks.values())
        if len(others := sorted(self._others.values())) >= OTHERS_BLOCKS:
            above = others[int(OTHERS_RANK * len(others))] + OVER_OTHERS_DB
            if loudest >= above:
                usual = self._usual_peak(max(loudest - SPREAD_DB, above))
                return min(max(above, usual - WIDEST_DB), usual - NARROWEST_DB)
        if t < USUAL_UNTIL_S and loudest < USUAL_PEAK_DB - MARGIN_DB:
            return USUAL_PEAK_DB - MARGIN_DB
        return self._usual_peak(loudest - SPREAD_DB) - MARGIN_DB

    def _usual_peak(self, least_db: float) -> float:
        return median(peak for peak in self._peaks.values() if peak >= least_db)


def _noted(peaks: dict[int, float], block: int, level: float | None) -> dict[int, float]:
    kept = {at: peak for at, peak in peaks.items() if block - at < MEMORY_S / BLOCK_S}
    return kept if level is None else kept | {block: max(level, kept.get(block, level))}

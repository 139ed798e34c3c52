"""Where speech really begins and ends, by its level. A voice detector holds on after it, and can miss a word."""

import math
from collections import deque

PEAK_FRAMES, FLOOR_FRAMES = 30, 150
FADED_DB, GONE_DB = 26.0, 38.0
"""How far under the latest peak a frame must be to be silent: at the line's own noise, and above it."""
ABOVE_FLOOR_DB = 6.0
FALLING_DB = 1.5
"""A faint frame that is this much fainter than the last is a sound dying away, and not a new one."""
MISSED_FRAMES, MISSED_UNDER_PEAK_DB, MISSED_OVER_NOISE_DB = 80, 12.0, 15.0
"""This soon after speech, a sound that is nearly as loud, and well clear of the noise, may be more of it."""
TAIL_FRAMES, TAIL_UNDER_PEAK_DB = 20, 33.0
"""Sooner still, so may a faint one: a telephone leaves little of a final S."""
SILENCE_DB = -100.0
NOISE_SWAY_DB, NOISE_FRAMES = 4.0, 16
"""How far above its recent mean the noise may stray, and the frames that the mean is over."""


class Fade:
    """On a noisy line no level stands that far apart, and the detector has the last word."""

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=PEAK_FRAMES)
        self._all: deque[float] = deque(maxlen=FLOOR_FRAMES)
        self._peak, self._since = 0.0, MISSED_FRAMES
        self._noise = SILENCE_DB

    @property
    def noise_db(self) -> tuple[float, float]:
        """The levels that are only more of the same noise."""
        return -math.inf, self._noise + NOISE_SWAY_DB

    @property
    def speech_db(self) -> tuple[float, float]:
        """The levels that are plainly more of the same speech."""
        return max(self._peak - FADED_DB, self._noise + MISSED_OVER_NOISE_DB), math.inf

    def sounds(self, level_db: float, *, voiced: bool, expecting: bool = False) -> bool:
        """Whether a frame is speech. `expecting` while the caller is inside a turn."""
        is_falling = bool(self._recent) and level_db < self._recent[-1] - FALLING_DB
        self._recent.append(level_db)
        self._all.append(level_db)
        if not voiced:
            self._since += 1
            self._noise += (level_db - self._noise) / NOISE_FRAMES
            is_missed = expecting and self._since < MISSED_FRAMES and self._is_missed(level_db)
            if is_missed:  # The detector can stay deaf to a voice for a whole number.
                self._since = min(self._since, TAIL_FRAMES + 1)
            return is_missed
        self._peak, self._since = max(self._recent), 0
        if not self.is_faint(level_db):
            return True
        return not is_falling and level_db >= max(min(self._all) + ABOVE_FLOOR_DB, self._peak - GONE_DB)

    def is_faint(self, level_db: float) -> bool:
        return level_db < self._peak - FADED_DB

    def _is_missed(self, level_db: float) -> bool:
        noise = sorted(self._all)[len(self._all) // 4]
        under = TAIL_UNDER_PEAK_DB if self._since <= TAIL_FRAMES else MISSED_UNDER_PEAK_DB
        return level_db > max(self._peak - under, noise + MISSED_OVER_NOISE_DB)

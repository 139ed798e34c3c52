"""Key presses, gathered into one turn."""

from collections.abc import Callable

from sayback.heard import Heard, Source

WHOLE_S, PART_S = 0.8, 5.0
"""The wait for another key, after keys that make a whole answer and after keys that do not."""
MOST_KEYS = 32


class Keypad:
    """The pound key ends an entry, and the star key starts it again."""

    def __init__(self, is_whole: Callable[[Heard], bool]) -> None:
        self._is_whole = is_whole
        self._entry: Heard | None = None
        self._due = 0.0

    @property
    def busy(self) -> bool:
        return self._entry is not None

    def press(self, t: float, key: str) -> None:
        if key == "#":
            self._due = t
        elif key == "*" and self._entry:
            self._entry, self._due = Heard("", t, t, Source.KEYPAD, risk=0.0), t + PART_S
        elif len(key) == 1 and key in "0123456789":
            start, keys = (self._entry.start, self._entry.text) if self._entry else (t, "")
            self._entry = Heard(keys + key, start, t, Source.KEYPAD, risk=0.0)
            wait = WHOLE_S if self._is_whole(self._entry) else PART_S
            self._due = t if len(keys) + 1 >= MOST_KEYS else t + wait

    def finished(self, t: float) -> Heard | None:
        if self._entry is None or t < self._due:
            return None
        entry, self._entry = self._entry, None
        return entry

"""Where a piece of a spelled value belongs in what came before it."""

import re
from collections.abc import Callable, Container

from sayback.fields.letters import NEAR

Prior = Callable[[str], float]


def overwritten_from(old: str, groups: Container[int], new: str, prior: Prior, *, is_repair: bool) -> int:
    """The position from which `new` overwrites `old`: where it agrees best and leaves a usual value.

    `groups` holds the positions at which a group began. Unless it `is_repair`, it overwrites only its echo.
    """

    def fitness(start: int) -> float:
        end, pairs = start + len(new), list(zip(old[start:], new, strict=False))
        agreement = sum(1 if a == b else -0.4 if a.isdigit() == b.isdigit() else -1.2 for a, b in pairs)
        result = old[:start] + new + old[end:]
        changes = not result.startswith(old)
        if not is_repair:
            return 2 * prior(result) + agreement - len(pairs) * changes
        placing = 1.2 * (end >= len(old)) + 0.5 * (end == len(old)) + 0.9 * (start in groups)
        return 3 * prior(result) + placing + (agreement if changes else agreement / 2 - 1.5)

    return max(range(len(old), -1, -1), key=fitness)


def continued(old: str, new: str, prior: Prior) -> str:
    """An unfinished value and its next piece, which may repeat the last few characters."""
    overlap = max(size for size in range(len(new) + 1) if old.endswith(new[:size]))
    is_echo = overlap > 1 and (
        overlap == len(old) < len(new) or prior(old + new[overlap:]) > prior(old + new)
    )
    return old + new[overlap * is_echo :]


def said_again(old: str, new: str, prior: Prior, *, is_whole: bool) -> str | None:
    """A value with one of its groups or letters said again. In a whole value, the group must be recognisable."""
    alike = [letter for letter in old if letter.isalpha() and letter in NEAR.get(new, "")]
    if new.isalpha() and new not in old and len(alike) == 1:
        return old.replace(alike[0], new)
    edges = {edge for group in re.finditer(r"\D+|\d{3}(?=\d\d)|\d+", old) for edge in group.span()}
    start = overwritten_from(old, edges - {len(old)}, new, prior, is_repair=True)
    end = start + len(new)
    is_alike = 2 * sum(a == b for a, b in zip(old[start:], new, strict=False)) >= len(new)
    is_group = (end == len(old) or {start, end} <= edges) and len(new) < len(old) - 1
    return old[:start] + new + old[end:] if not is_whole or (is_alike and is_group) else None

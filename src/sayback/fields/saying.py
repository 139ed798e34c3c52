"""Letters and digits as words that a voice reads rightly."""

import re
from collections.abc import Iterable

from sayback.fields.letters import ANCHORS
from sayback.fields.numbers import say_digits

_MISHEARD = frozenset("ABDFIMNOPSTVZ")


def say_character(character: str, *, careful: bool = False) -> str:
    if character.isdigit():
        return say_digits(character)
    letter = character.upper()
    if letter not in ANCHORS or not (careful or letter in _MISHEARD):
        return letter
    # Voices read "A" as the article unless a pause follows it.
    return f"{letter}{',' if letter == 'A' else ''} as in {ANCHORS[letter]}"


def say_characters(text: str, *, careful: bool = False) -> str:
    """Letters one by one, and digits in groups."""
    said: list[str] = []
    for run in re.findall(r"[0-9]+|[^\W_]", text):
        said += map(say_digits, _groups(run)) if run.isdigit() else [say_character(run, careful=careful)]
    # A voice pauses at every comma, so bare letters in a row go without.
    return re.sub(r"(?<=\b[A-Z]), (?=[A-Z](?:, (?!as)|$))", " ", ", ".join(said))


def _groups(digits: str) -> Iterable[str]:
    """Threes, ending in a four or a two."""
    last = len(digits) - (4 if len(digits) % 3 == 1 else len(digits) % 3)
    threes = [digits[start : start + 3] for start in range(0, last, 3)]
    return filter(None, [*threes, digits[max(last, 0) :]])

"""Checks a transcript's length: on a short window Whisper sometimes repeats itself, or stops early."""

import re

from sayback.speech.local.vocabulary import NUMBERS

_WORD = re.compile(r"\d|[A-Z](?![a-z'])|[^\W\d_]+(?:'[a-z]+)?")
_LOOP = re.compile(r"(.{8,}?)\1{2,}")
_NUMBER = re.compile(rf"(?i)\d|\b(?:{'|'.join(NUMBERS)}|oh)\b")


def count_words(text: str) -> int:
    """Each digit, and each capital that starts no word, was said as a word."""
    return len(_WORD.findall(text))


def is_cut_short(text: str, spoken: int) -> bool:
    return count_words(text) < 0.7 * spoken - 1


def unloop(text: str) -> str:
    """Cuts the text where a phrase begins to repeat without end. Repeated numbers may be meant."""
    for loop in _LOOP.finditer(text):
        if not _NUMBER.search(loop[1]):
            return text[: loop.end(1)].strip()
    return text


def without_echo(text: str, spoken: int) -> str:
    """Cuts the text where it starts again from the top, if that is near the number of words spoken."""
    found = list(_WORD.finditer(text))
    words = [word[0].lower() for word in found]
    if len(words) >= 1.5 * spoken:
        for period in range(max(spoken - 1, 1), min(spoken + 3, len(words))):
            if words[period:-1] == words[: -period - 1] and words[period] == words[0]:
                return text[: found[period].start()].rstrip(" ,-")
    return text

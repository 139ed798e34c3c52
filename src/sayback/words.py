"""Turns as plain lower-case words, and phrases to look for in them."""

import re

_NOT_A_WORD = re.compile(r"[\W_]+")
_APOSTROPHES = str.maketrans("", "", "'\N{RIGHT SINGLE QUOTATION MARK}")


def plain(text: str) -> str:
    """Lower case with single spaces and no punctuation: "That's right." gives "thats right"."""
    return _NOT_A_WORD.sub(" ", text.lower().translate(_APOSTROPHES)).strip()


def phrases(*patterns: str) -> re.Pattern[str]:
    """Matches any of the patterns as whole words of `plain` text."""
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


FILLER = r"u+[hm]+|e+r+m*|a+h+|o+h+|h+m+|m{2,}"

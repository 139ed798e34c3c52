"""How long a silence ends a turn. We know what we asked for, so the words decide."""

import re
from enum import Enum

from sayback.fields.numbers import NAMES
from sayback.words import phrases, plain


class Progress(Enum):
    """Each value is the silence, in seconds, that ends such a turn."""

    COMPLETE = 0.075
    """The value or the answer is whole."""
    LIKELY = 0.28
    """Whole, though a little more may follow: a seventh character, or a remark after a bare yes."""
    WEIGHTY = 0.49
    """Whole, but more often follows: a "but" after the yes that sets off an action, or a landmark after the exit."""
    OPEN = 0.5
    UNSURE = 0.9
    """What was heard is doubtful, or of no use yet, so it may be only the start."""
    UNFINISHED = 1.9
    """Inside a value, or still thinking."""
    BESIDE_THE_POINT = 0.25
    """Not a turn at all: the agent carries on."""

    @property
    def whole(self) -> bool:
        return self in (Progress.COMPLETE, Progress.LIKELY, Progress.WEIGHTY)


INSIDE_A_WORD_S = 0.14
_HAS_A_GAP = re.compile(r"[aeiouy].*[bcdgkptx]|s$|^[fhswx]$")
_TENS_OR_TEEN = re.compile(r"(?:[2-9]0|1[3-9])$")
_HESITATES = phrases(r"(?:(?<!uh )u+[hm]+|e+r+m*|and|but|or|sorry|i mean|no wait|hold on|hang on)$")
_LIKE_UM = phrases(r"(?<!\bi )(?:b?[aou][hr]?m+|[ou]n|\d oh)$")
_DANGLES = phrases(
    r"(?:the|a|an|my|at|near|by|to|of|with|for|from|between|past|because|so|its|im|like|exit|is|as in|double|triple)$",
    r"im (?:on|in)$",
)
_LIKE_A_CHARACTER = phrases(r"(?:a|an|to|for|the|by|of|so|im|(?<!me )at)$")


def longest_gap_s(text: str) -> float:
    """How long the last word may seem to be over when it is not: a telephone leaves gaps in "fifty" and "yes"."""
    word = plain(text).rpartition(" ")[2]
    if word[-1:].isdecimal():
        word = "fifty" if _TENS_OR_TEEN.search(word) else NAMES[int(word[-1])]
    return INSIDE_A_WORD_S if _HAS_A_GAP.search(word) else 0.0


def hesitates(text: str) -> bool:
    """Whether more is coming, however whole the value before it."""
    return bool(_HESITATES.search(plain(text)))


def may_hesitate(text: str) -> bool:
    """Whether the last word is one that recognisers write for an "um", or the "oh" inside a number."""
    return bool(_LIKE_UM.search(plain(text)))


def dangles(text: str, *, spelling: bool = False) -> bool:
    """In `spelling`, a word that sounds like a character is one."""
    if spelling:
        return bool(_DANGLES.search(plain(text)) and not _LIKE_A_CHARACTER.search(plain(text)))
    return not text.rstrip().endswith("?") and (
        text.rstrip().endswith("...") or bool(_DANGLES.search(plain(text)))
    )

"""How long a silence ends a turn. We know what we asked for, so the words decide."""

from enum import Enum

from sayback.words import phrases, plain


class Progress(Enum):
    """Each value is the silence, in seconds, that ends such a turn."""

    COMPLETE = 0.12
    """The value or the answer is whole."""
    WEIGHTY = 0.35
    """Whole, but more often follows: a "but" after the yes that sets off an action, or more of a place."""
    OPEN = 0.5
    UNSURE = 0.9
    """What was heard is doubtful, or of no use yet, so it may be only the start."""
    UNFINISHED = 1.75
    """Inside a value, or still thinking."""
    BESIDE_THE_POINT = 0.25
    """Not a turn at all: the agent carries on."""


_HESITATES = phrases(r"(?:(?<!uh )u+[hm]+|e+r+m*|and|but|or|sorry|i mean|no wait|hold on|hang on)$")
_DANGLES = phrases(
    r"(?:the|a|an|my|at|near|by|to|of|with|for|from|between|past|because|so|its|im|like|exit|is|as in|double|triple)$",
    r"im (?:on|in)$",
)


def hesitates(text: str) -> bool:
    """Whether more is coming, however whole the value before it."""
    return bool(_HESITATES.search(plain(text)))


def dangles(text: str) -> bool:
    return not text.rstrip().endswith("?") and (
        text.rstrip().endswith("...") or bool(_DANGLES.search(plain(text)))
    )

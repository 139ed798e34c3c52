"""How long a silence ends a turn. We know what we asked for, so the words decide."""

from enum import Enum

from sayback.words import phrases, plain


class Progress(Enum):
    """Each value is the silence, in seconds, that ends such a turn."""

    COMPLETE = 0.15
    """The value or the answer is whole."""
    LIKELY = 0.28
    """Whole, though a little more may follow: a seventh character, or a remark after a bare yes."""
    WEIGHTY = 0.44
    """Whole, but more often follows: a "but" after the yes that sets off an action, or a landmark after the exit."""
    OPEN = 0.5
    UNSURE = 0.9
    """What was heard is doubtful, or of no use yet, so it may be only the start."""
    UNFINISHED = 1.75
    """Inside a value, or still thinking."""
    BESIDE_THE_POINT = 0.25
    """Not a turn at all: the agent carries on."""

    @property
    def whole(self) -> bool:
        return self in (Progress.COMPLETE, Progress.LIKELY, Progress.WEIGHTY)


_HESITATES = phrases(r"(?:(?<!uh )u+[hm]+|e+r+m*|and|but|or|sorry|i mean|no wait|hold on|hang on)$")
_LIKE_UM = phrases(r"(?<!\bi )(?:b?[aou][hr]?m+|[ou]n|\d oh)$")
_DANGLES = phrases(
    r"(?:the|a|an|my|at|near|by|to|of|with|for|from|between|past|because|so|its|im|like|exit|is|as in|double|triple)$",
    r"im (?:on|in)$",
)


def hesitates(text: str) -> bool:
    """Whether more is coming, however whole the value before it."""
    return bool(_HESITATES.search(plain(text)))


def may_hesitate(text: str) -> bool:
    """Whether the last word is one that recognisers write for an "um", or the "oh" inside a number."""
    return bool(_LIKE_UM.search(plain(text)))


def dangles(text: str) -> bool:
    return not text.rstrip().endswith("?") and (
        text.rstrip().endswith("...") or bool(_DANGLES.search(plain(text)))
    )

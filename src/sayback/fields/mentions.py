"""A run of characters in a turn, and what the words around it say of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from sayback.fields.splices import Prior
from sayback.fields.spoken import LONGEST, Run
from sayback.fields.words import Span, any_of, only_carriers

USUAL = 0.1
"""The prior from which a value is taken as it stands."""
_REACH = 48
"""How many characters of text around a run are looked at."""
_CLAUSE_END = re.compile(r"[,.;?!]|\b(?:and|but)\b")
_OWNER = re.compile(r"\b(?:on|of|for) (?:the|my) \w+")


@dataclass(frozen=True, slots=True)
class Mention:
    run: Run
    cue: Span | None
    """Where the caller named its kind, as in "my plate is"."""
    is_alone: bool
    """Its clause holds nothing else."""
    is_last: bool
    """Its clause ends with it."""
    is_cut: bool
    """It is a part of a longer run."""
    before: str
    """The words that lead up to it, in lower case."""

    @property
    def is_denied(self) -> bool:
        return self.before.endswith(("not ", "n't ", "instead of "))


def mentions(text: str, run: Run, cues: tuple[str, ...], prior: Prior) -> Iterator[Mention]:
    """The run; and if it is no usual value, each beginning and end of it that is one."""
    spelling = run.text
    if len(spelling) > LONGEST:
        return
    yield _mention(text, run, cues, is_cut=False)
    if prior(spelling) >= USUAL:
        return
    for index in range(1, len(spelling)):
        if run.characters[index].opens_group or spelling[:index] == spelling[index:]:
            for start, end in ((index, len(spelling)), (0, index)):
                if prior(spelling[start:end]) >= USUAL:
                    yield _mention(text, run.cut(start, end), cues, is_cut=True)


def _mention(text: str, run: Run, cues: tuple[str, ...], *, is_cut: bool) -> Mention:
    start, end = run.span
    opening = max(0, start - _REACH)
    before, after = text[opening:start].lower(), text[end : end + _REACH].lower()
    leading, trailing, names = _patterns(cues)
    named, cue = [*leading.finditer(before)], None
    if named and only_carriers(_OWNER.sub("", before[named[-1].end() :]), names):
        cue = opening + named[-1].start(), start
    elif closing := trailing.match(after):
        cue = end, end + closing.end()
    is_last = only_carriers(_CLAUSE_END.split(after)[0], names)
    is_alone = is_last and only_carriers(_CLAUSE_END.split(before)[-1], names)
    return Mention(run, cue, is_alone, is_last, is_cut, before)


@cache
def _patterns(cues: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str], frozenset[str]]:
    cue = rf"\b{any_of(cues)}\b"
    return (
        re.compile(cue),
        re.compile(rf",? (?:is|that's) (?:my|the|our) {cue}"),
        frozenset(" ".join(cues).split()),
    )

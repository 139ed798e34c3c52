"""Values given a character at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from sayback.fields.base import Field, Reading
from sayback.fields.edits import apply_edit
from sayback.fields.letters import ANCHORS, DIGITS, LETTERS_AND_DIGITS, Character
from sayback.fields.saying import say_characters
from sayback.fields.spoken import LONGEST, Run, corrected_from, read_runs
from sayback.fields.words import CARRIERS, Span, any_of, plain, split, trails_off, without

_REACH = 48
"""How many characters of text may lie between a cue and its value."""
_REPAIR = re.compile(r"(?i)\b(?:no|nope|sorry|actually|wait|meant?|wrong|said|not|should)\b")


@dataclass(frozen=True, slots=True)
class Mention:
    """A run of characters, and what the words around it say of it."""

    run: Run
    cue: Span | None
    """Where the caller named this kind beside it, as in "my plate is"."""
    is_alone: bool
    """Its clause holds nothing else."""
    is_last: bool
    """Its clause ends with it."""
    is_cut: bool
    """It is a part of a longer run."""
    before: str
    """The words that lead up to it, in lower case."""


class Code(Field):
    """Any letters and digits. Subclass it to give a `length`, a `label` and `cues`."""

    label = "code"
    alphabet = LETTERS_AND_DIGITS
    terms = tuple(ANCHORS.values())
    cues: ClassVar[tuple[str, ...]] = ()
    """Words besides the label that make a mention unmistakable, as "tag" does in "my tag is"."""
    length: ClassVar[int | None] = None
    """How many characters it has, if that is fixed."""

    @classmethod
    def prior(cls, value: str) -> float:
        return 1.0 if cls.length in (None, len(value)) else 0.02

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text = plain(text)
        mentions = [mention for mention in cls._mentions(text) if cls._accepts(mention, asked=asked)]
        if not mentions:
            return None
        best = max(reversed(mentions), key=cls._rank)
        characters = cls._settle(best.run)
        spelling, (start, end) = "".join(c.text for c in characters), best.run.span
        value = cls.from_spelling(spelling)
        if _REPAIR.search(text, end) and (edited := value._edited(text[end:])):
            value, end = edited, len(text)
        if value.spelling() != spelling:
            kept = characters[-len(value.spelling()) :] if spelling.endswith(value.spelling()) else ()
            characters = kept or tuple(map(Character, value.spelling()))
        is_torn = any(
            0 < start - other.span[1] < 12 or 0 < other.span[0] - end < 12 for other in cls._scraps(text)
        )
        is_open = trails_off(text) and not cls._is_full(value.spelling())
        return Reading(
            value,
            without(text, [(start, end), *([best.cue] if best.cue else [])]),
            complete=value._is_complete() and not is_open,
            certainty=min(c.certainty for c in characters) * value._certainty() * (0.6 if is_torn else 1.0),
            characters=characters,
        )

    @property
    def enough(self) -> bool:
        return len(self) >= (self.length or 1)

    def _is_complete(self) -> bool:
        return self.enough

    def say(self, *, careful: bool = False) -> str:
        return say_characters(self.spelling(), careful=careful)

    def edit(self, text: str) -> Self | None:
        text = plain(text)
        return self._edited(text) or self._continued(text)

    def _edited(self, text: str) -> Self | None:
        edited = apply_edit(self.spelling(), text, self.alphabet)
        return self.from_spelling(edited) if edited else None

    def _continued(self, text: str) -> Self | None:
        """The value after a bare piece of it: the remainder of an unfinished one, or a part said again."""
        runs, old = read_runs(text, self.alphabet, self._fit), self.spelling()
        if len(runs) != 1 or not self._only_carriers(without(text, [runs[0].span])):
            return None
        new, is_repair = runs[0].text, bool(_REPAIR.search(text))
        if len(new) > LONGEST or re.search(r"(?i)\bnot\b", text[: runs[0].span[0]][-8:]):
            return None
        if not self._is_complete() and not is_repair:
            starts_again = self._is_full(new) or (len(old) > 1 and new.startswith(old))
            overlap = max(size for size in range(len(new) + 1) if old.endswith(new[:size]))
            echoed = overlap if overlap > 1 and self._fit(old + new[overlap:]) > self._fit(old + new) else 0
            return self.from_spelling(new if starts_again else old + new[echoed:])
        if re.match(r"(?i)\W*(?:and|then|plus)\b", text) and not self._is_full(old):
            return self.from_spelling(old + new)
        if len(new) >= len(old) - 1 and self._is_complete():
            return None
        edges = self._group_edges()
        grouped = [Character(c, opens_group=index in edges) for index, c in enumerate(old)]
        start = corrected_from(grouped, new, self._fit, is_repair=True)
        end = start + len(new)
        agreeing = sum(a == b for a, b in zip(old[start:], new, strict=False))
        if self._is_complete() and (
            2 * agreeing < len(new) or not (end == len(old) or {start, end} <= edges)
        ):
            return None
        return self.from_spelling(old[:start] + new + old[end:])

    def _group_edges(self) -> set[int]:
        """Where the groups in which people say it begin and end."""
        groups = re.finditer(r"\D+|\d{3}(?=\d\d)|\d+", self.spelling())
        return {edge for group in groups for edge in group.span()}

    @classmethod
    def _scraps(cls, text: str) -> list[Run]:
        """Runs too short to be a value. One close to the value suggests that a misheard word tore it."""
        return [run for run in read_runs(text, cls.alphabet) if len(run.characters) < 4]

    @classmethod
    def _mentions(cls, text: str) -> Iterator[Mention]:
        for whole in read_runs(text, cls.alphabet, cls._fit):
            if len(whole.characters) <= LONGEST:
                for run in cls._cuts(whole):
                    yield cls._mention(text, run, is_cut=len(run.characters) < len(whole.characters))

    @classmethod
    def _cuts(cls, run: Run) -> Iterator[Run]:
        """The run; and if it is too long, each beginning and end of it that could be the value."""
        yield run
        size = len(run.characters)
        if cls._is_full(run.text[:-1]):
            for index in range(1, size):
                if run.characters[index].opens_group or run.text[:index] == run.text[index:]:
                    yield from (
                        cut for cut in (run.cut(index, size), run.cut(0, index)) if cls._fit(cut.text) > 0.1
                    )

    @classmethod
    def _mention(cls, text: str, run: Run, *, is_cut: bool) -> Mention:
        start, end = run.span
        opening = max(0, start - _REACH)
        before, after = text[opening:start].lower(), text[end : end + _REACH].lower()
        names, cue = rf"\b{any_of((cls.label, *cls.cues))}\b", None
        named = [*re.finditer(names, before)][-1:]
        if named and cls._only_carriers(
            re.sub(r"\b(?:on|of|for) (?:the|my) \w+", "", before[named[0].end() :])
        ):
            cue = opening + named[0].start(), start
        elif closing := re.match(rf",? (?:is|that's) (?:my|the|our) {names}", after):
            cue = end, end + closing.end()
        is_last = cls._only_carriers(re.split(r"[,.;?!]|\b(?:and|but)\b", after)[0])
        is_alone = is_last and cls._only_carriers(re.split(r"[,.;?!]|\band\b", before)[-1])
        return Mention(run, cue, is_alone, is_last, is_cut, before)

    @classmethod
    def _only_carriers(cls, text: str) -> bool:
        names = " ".join((*cls.cues, cls.label)).split()
        return all(word.text in CARRIERS or word.text in names for word in split(text))

    @classmethod
    def _accepts(cls, mention: Mention, *, asked: bool) -> bool:
        size = len(mention.run.characters)
        if not asked:
            return mention.cue is not None and size >= (cls.length or 3)
        return size > 2 or mention.cue is not None or (mention.is_last and not cls._is_pronoun(mention))

    @staticmethod
    def _is_pronoun(mention: Mention) -> bool:
        return mention.run.text == "1" and bool(
            re.search(r"\b(?:the|this|that|no|last|first|have|got|which|other|same|new) $", mention.before)
        )

    @classmethod
    def _rank(cls, mention: Mention) -> tuple[float, ...]:
        text = mention.run.text
        is_denied = bool(re.search(r"(?:\bnot|n't|instead of) $", mention.before))
        return not is_denied, mention.cue is not None and len(text) > 2, cls._fit(text), len(text)

    @classmethod
    def _settle(cls, run: Run) -> tuple[Character, ...]:
        return run.characters

    @classmethod
    def _fit(cls, spelling: str) -> float:
        return cls.prior(cls.from_spelling(spelling))

    @classmethod
    def _is_full(cls, spelling: str) -> bool:
        """Whether no more characters can follow."""
        return cls.length is not None and len(spelling) >= cls.length

    def _certainty(self) -> float:
        return 0.5 if self.length and len(self) > self.length else 1.0


class Digits(Code):
    """A string of digits, such as an order number. Leading zeros are kept."""

    label = "digits"
    alphabet = DIGITS
    terms = ()

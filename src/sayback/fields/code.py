"""Values given a character at a time."""

import re
from collections.abc import Sequence
from typing import ClassVar, Self

from sayback.fields.base import Field, Reading
from sayback.fields.edits import apply_edit
from sayback.fields.letters import ANCHORS, DIGITS, LETTERS_AND_DIGITS, Character
from sayback.fields.mentions import Mention, mentions
from sayback.fields.saying import say_characters
from sayback.fields.splices import continued, said_again
from sayback.fields.spoken import LONGEST, Characters, Run, read_runs, spelled
from sayback.fields.words import only_carriers, plain, trails_off, without

_KIND_NAMES = re.compile(r"(?i)\b(?:phone|callback|cell|plate|tag|e-?mail|address|year|exit)\b")
_REPAIR = re.compile(r"(?i)\b(?:no|nope|sorry|actually|wait|meant?|wrong|said|not|should|instead)\b")


class Code(Field):
    """Any letters and digits. Subclass it to give a `label`, a `length` and `cues`."""

    label = "code"
    alphabet = LETTERS_AND_DIGITS
    terms: ClassVar[tuple[str, ...]] = tuple(ANCHORS.values())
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
        runs, cues = cls._runs(text), (cls.label.lower(), *cls.cues)
        found = (mention for run in reversed(runs) for mention in mentions(text, run, cues, cls.prior))
        best = max(
            (m for m in found if not m.is_denied and cls._accepts(m, asked=asked)),
            key=cls._rank,
            default=None,
        )
        if best is None:
            return None
        characters, (start, end) = cls._settle(best.run), best.run.span
        value = cls.from_spelling(spelled(characters))
        if _REPAIR.search(text, end) and (edited := value._edited(text[end:])):
            value, end = edited, len(text)
        certainty = min(character.certainty for character in characters) * value._certainty()
        return Reading(
            value,
            without(text, [(start, end), *([best.cue] if best.cue else [])]),
            complete=value._is_full() or (value._is_complete() and not trails_off(text)),
            certainty=certainty * (0.6 if not value._is_full() and _is_torn((start, end), runs) else 1.0),
            characters=_aligned(characters, value.spelling()),
        )

    @property
    def enough(self) -> bool:
        return len(self) >= (self.length or 1)

    def say(self, *, careful: bool = False) -> str:
        return say_characters(self.spelling(), careful=careful)

    def edit(self, text: str) -> Self | None:
        text = plain(text)
        named = {name.lower() for name in _KIND_NAMES.findall(text)}
        if named and named.isdisjoint((*self.names, *self.label.split())):
            return None
        return self._edited(text) or self._spliced(text)

    def _edited(self, text: str) -> Self | None:
        edited = apply_edit(self.spelling(), text, self.alphabet)
        return self.from_spelling(edited) if edited else None

    def _spliced(self, text: str) -> Self | None:
        """The value after a bare piece of it: the remainder of an unfinished one, or a part said again."""
        runs = read_runs(text, self.alphabet, self.prior)
        if len(runs) != 1 or not only_carriers(without(text, [runs[0].span]), self.label.split()):
            return None
        old, new = self.spelling(), runs[0].text
        is_denied = text[: runs[0].span[0]].lower().endswith("not ")
        if is_denied or len(new) > LONGEST or self.from_spelling(new)._is_full():
            return None
        goes_on = re.match(r"(?i)\W*(?:and|then|plus)\b", text) and not self._is_full()
        if goes_on or not (self._is_complete() or _REPAIR.search(text)):
            longer = self.from_spelling(continued(old, new, self.prior))
            return None if longer._is_overlong() else longer
        if len(new) < 3 and not _REPAIR.search(text):
            return None
        spliced = said_again(old, new, self.prior, is_whole=self._is_complete())
        return self.from_spelling(spliced) if spliced else None

    @classmethod
    def _runs(cls, text: str) -> list[Run]:
        return read_runs(text, cls.alphabet, cls.prior)

    @classmethod
    def _accepts(cls, mention: Mention, *, asked: bool) -> bool:
        size = len(mention.run.characters)
        if asked:
            return size > 2 or mention.cue is not None or mention.is_last
        return mention.cue is not None and size >= (cls.length or 3)

    @classmethod
    def _rank(cls, mention: Mention) -> tuple[float, ...]:
        text = mention.run.text
        return (
            mention.cue is not None and len(text) > 2,
            cls.prior(text),
            not mention.before.endswith(" or "),
            len(text),
        )

    @classmethod
    def _settle(cls, run: Run) -> Characters:
        return run.characters

    def _is_complete(self) -> bool:
        """Whether a pause here is likely to be the end."""
        return self.enough

    def _is_full(self) -> bool:
        """Whether no more characters can be expected."""
        return len(self) >= (self.length or LONGEST)

    def _is_overlong(self) -> bool:
        return len(self) > (self.length or LONGEST)

    def _certainty(self) -> float:
        return 0.5 if self._is_overlong() else 1.0


class Digits(Code):
    """A string of digits, such as an order number. Leading zeros are kept."""

    label = "digits"
    alphabet = DIGITS
    terms: ClassVar[tuple[str, ...]] = ()


def _is_torn(span: tuple[int, int], runs: Sequence[Run]) -> bool:
    """Whether a few characters lie one word away, as they do when a character was misheard as a word."""
    scraps = (run.span for run in runs if len(run.characters) < 4)
    return any(0 < span[0] - end < 12 or 0 < start - span[1] < 12 for start, end in scraps)


def _aligned(characters: Characters, spelling: str) -> Characters:
    """How each character of the spelling was heard, after an edit or the loss of a country code."""
    if spelled(characters).endswith(spelling):
        return characters[-len(spelling) :]
    return tuple(map(Character, spelling))

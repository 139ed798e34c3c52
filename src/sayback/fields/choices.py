"""One of a few named things: the values of a Literal or the members of an Enum."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import ClassVar, Self

from sayback.errors import SaybackError
from sayback.fields.base import Field, Reading
from sayback.fields.catalog import nearest
from sayback.fields.numbers import numeral_words
from sayback.fields.words import CARRIERS, COMMON, Word, plain, vocabulary

_PLACEHOLDERS = vocabulary("unknown unspecified unset default none other")
_NEGATIONS = vocabulary("not no don't dont doesn't isn't wasn't without never nor neither instead than")
_CLAUSE_OPENERS = vocabulary("but just it's i because and so only")


class Choice(Field):
    options: ClassVar[Mapping[str, object]] = {}
    """What the tool receives for each value."""
    phrases: ClassVar[Mapping[tuple[str, ...], str]] = {}
    """The value that each run of word stems stands for."""
    label = "choice"

    @classmethod
    def among(cls, options: Sequence[object], phrases: Mapping[str, Sequence[str]]) -> type[Self]:
        named = {_name(option): option for option in options}
        aliases = {name: name for name in named} | {
            o.name: n for n, o in named.items() if isinstance(o, Enum)
        }
        extra = {_name(option): said for option, said in phrases.items()}
        if strangers := extra.keys() - aliases.keys():
            raise SaybackError(
                f"There are phrases for {min(strangers)!r}, which is not one of {', '.join(named)}."
            )
        table = {_stems(alias): name for alias, name in aliases.items()}
        table |= {_stems(phrase): aliases[option] for option, said in extra.items() for phrase in said}
        terms = tuple(cls(name).say() for name in named if name.lower() not in _PLACEHOLDERS)
        return type(cls.__name__, (cls,), {"options": named, "phrases": table, "terms": terms})

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        """The rest is the whole turn: the words that imply a choice may hold other details too."""
        text = plain(text)
        words = numeral_words(text)
        stems = tuple(_stem(word.text) for word in words)
        is_bare = sum(word.text not in CARRIERS for word in words) <= 1
        openers = {phrase[0] for phrase in cls.phrases if phrase}
        matches = [
            (index, len(phrase), name)
            for index, stem in enumerate(stems)
            if stem in openers
            for phrase, name in cls.phrases.items()
            if phrase and stems[index : index + len(phrase)] == phrase
            if len(phrase) > 1
            or not _is_slight(words[index].text)
            or (asked and (is_bare or name.lower() not in _PLACEHOLDERS))
        ]
        denied = {name for index, _, name in matches if _is_negated(words, index)}
        wanted = [match for match in matches if not _is_negated(words, match[0])]
        repair = max(
            (i for i, word in enumerate(words) if word.text in ("actually", "sorry", "mean", "wait")),
            default=-1,
        )
        if wanted:
            *_, name = max(
                wanted, key=lambda match: (match[0] > repair, match[2] not in denied, match[1], -match[0])
            )
            return Reading(cls(name), text)
        return cls._near(words, denied) if asked and len(words) < 8 else None

    @classmethod
    def _near(cls, words: Sequence[Word], denied: set[str]) -> Reading | None:
        """A choice by near sound, or by a word that only its name holds."""
        own = {
            name: set(_stems(name))
            for name in cls.options
            if name not in denied and name.lower() not in _PLACEHOLDERS
        }
        for index, word in enumerate(words):
            if word.text in COMMON or _is_negated(words, index):
                continue
            if len(holders := [name for name, stems in own.items() if _stem(word.text) in stems]) == 1:
                return Reading(cls(holders[0]), certainty=0.8)
            if near := nearest(word.text, {"".join(_stems(name)): name for name in own}, 0.8):
                return Reading(cls(near[0]), certainty=near[1] * 0.8)
        return None

    def may_become_another(self, said: str) -> bool:
        """Whether the last word also begins a phrase for another value, as "flat" does "flat battery"."""
        last = _stems(said)[-1:]
        return any(phrase[:1] == last and name != self for phrase, name in self.phrases.items())

    def say(self, *, careful: bool = False) -> str:
        return self.replace("_", " ")

    def typed(self) -> object:
        return self.options[self]


def _name(option: object) -> str:
    if isinstance(option, Enum):
        return option.value if isinstance(option.value, str) else option.name.lower()
    return str(option)


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word.replace("'", "").replace("tyre", "tire"))


def _stems(phrase: str) -> tuple[str, ...]:
    return tuple(_stem(word.text) for word in numeral_words(plain(phrase)))


def _is_slight(word: str) -> bool:
    """Whether a word turns up too often to be taken for a choice unasked."""
    return word in _PLACEHOLDERS or word in CARRIERS or word.isdigit() or len(word) < 2


def _is_negated(words: Sequence[Word], index: int) -> bool:
    for position in range(index - 1, max(-1, index - 6), -1):
        word = words[position]
        if words[position + 1].after_pause or word.text in _CLAUSE_OPENERS:
            return False
        if word.text in _NEGATIONS:
            is_answer = word.text == "no" and (
                position < index - 1 or (word.after_pause and index + 1 == len(words))
            )
            return not is_answer and words[position + 1].text not in ("sure", "know")
    return False

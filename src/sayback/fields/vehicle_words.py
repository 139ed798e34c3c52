"""Finding the words of a turn that describe the caller's vehicle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sayback.fields.catalog import COLORS
from sayback.fields.letters import HOMOPHONES, REPEATS, SPELLING_WORDS
from sayback.fields.numbers import numeral_words
from sayback.fields.place_words import PLACE_NOUNS, PREPOSITIONS
from sayback.fields.vehicle_details import OWNERS, Detail, read_detail
from sayback.fields.words import CARRIERS, COMMON, HESITATIONS, Span, Word, at, joined, vocabulary

ABOUT_A_VEHICLE = CARRIERS | vocabulary("""
    car car's vehicle year color colour make model one in from drive driving kind sort
""")
_FILLERS = HESITATIONS | vocabulary("colored coloured color colour ish old new little big small")
_IN_IT = vocabulary("in it's is have got drive driving")
_BESIDE = vocabulary("behind beside near by hit past opposite")
_NEARBY = (PREPOSITIONS - {"in", "about", "just", "right"}) | {"of", "to", "hit", "hitting"}
_NAMED_PLACES = PLACE_NOUNS - vocabulary("exit mile route highway interstate")


@dataclass(frozen=True, slots=True)
class Description:
    """Words about a vehicle that stand together."""

    parts: tuple[Detail, ...]
    span: Span
    is_unmistakable: bool
    is_plausible: bool
    """It would do as the answer to a question about the vehicle."""
    is_denied: bool


@lru_cache(maxsize=16)
def descriptions(text: str) -> tuple[Description, ...]:
    said = numeral_words(text)
    words = [
        word
        for index, word in enumerate(said)
        if word.text not in _FILLERS and not (word.text == "in" and at(said, index + 1) in COLORS)
    ]
    own = (
        parts for parts in _phrases(words) if not (_is_elsewhere(parts, words) or _is_spelling(parts, words))
    )
    return tuple(_describe(parts, words) for parts in own)


def _phrases(words: Sequence[Word]) -> Iterator[list[Detail]]:
    parts, index = list[Detail](), 0
    while index < len(words):
        part = read_detail(words, index, parts)
        if parts and (part is None or any(other.name == part.name for other in parts)):
            yield parts
            parts = []
        if part:
            parts.append(part)
        index = part.end if part else index + 1
    if parts:
        yield parts


def _lead(words: Sequence[Word], first: int) -> int:
    """The index of the word before a phrase and its article."""
    return first - 1 - (at(words, first - 1) in ("a", "an", "the"))


def _describe(parts: Sequence[Detail], words: Sequence[Word]) -> Description:
    first, end = parts[0].first, parts[-1].end
    previous, lead = at(words, first - 1), at(words, _lead(words, first))
    names = {part.name for part in parts}
    named = [part for part in parts if part.name in ("make", "model")]
    is_mine = previous in ("my", "our")
    is_owned = previous in OWNERS and lead not in ("send", "need", "see", "want")
    is_distinct = any(not part.is_everyday for part in named)
    is_heard = is_distinct or any(part.certainty > 0.8 and len(part.text) > 2 for part in named)
    is_sure_make = any(part.name == "make" and part.certainty == 1 for part in named)
    around = (*words[max(0, first - 3) : first], *words[end : end + 2])
    stands_alone = all(word.text in ABOUT_A_VEHICLE for word in around)
    is_unmistakable = (
        (is_distinct and (is_owned or "make" in names))
        or (
            is_heard
            and (len(parts) > 1 or (is_mine and words[first].written.istitle() and named[0].certainty == 1))
        )
        or (is_sure_make and is_owned and (is_mine or lead in _IN_IT))
        or ({"color", "body"} <= names and (is_mine or stands_alone or lead in _IN_IT))
    )
    is_plausible = is_unmistakable or is_distinct or is_owned or stands_alone or names <= {"color", "year"}
    is_denied = lead in ("not", "isn't") or at(words, _lead(words, first) - 1) == "instead"
    span = words[first - (previous in ("a", "an"))].start, words[end - 1].end
    return Description(tuple(parts), span, is_unmistakable, is_plausible, is_denied)


def _is_elsewhere(parts: Sequence[Detail], words: Sequence[Word]) -> bool:
    """Whether it names a place or another vehicle: "the Honda dealer", "behind a white van"."""
    first, end = parts[0].first, parts[-1].end
    lead, following = _lead(words, first), joined(words, end)
    if {"make", "model"} <= {part.name for part in parts if part.certainty > 0.6}:
        return following in _NAMED_PLACES or at(words, lead) in _BESIDE
    if {"color", "make"} <= {part.name for part in parts} and at(words, lead) not in _NEARBY:
        return False  # "a black Nissan road" is a misheard model
    if following in PLACE_NOUNS or (following not in COMMON and joined(words, end + 1) in PLACE_NOUNS):
        return True
    if at(words, first - 1) == "in" and len(parts) == 1:
        return parts[0].name in ("make", "model")
    is_hedge = at(words, lead - 1) in ("kind", "sort")
    return at(words, lead) in _NEARBY and not is_hedge and not words[first].after_pause


def _is_spelling(parts: Sequence[Detail], words: Sequence[Word]) -> bool:
    """Whether it is a part of something spelled: "H as in Honda", "G M C 4 1 7", "alpha Romeo 2"."""
    first, end = parts[0].first, parts[-1].end
    opening, before, after = words[first].text, at(words, first - 1), at(words, end)
    if at(words, first - 2) == "as" or (before == "for" and len(at(words, first - 2)) == 1):
        return True
    if parts[0].name in ("color", "year"):
        return False
    opens_spelling = (
        len(parts) == 1 or len(opening) == 1 or opening in SPELLING_WORDS or opening in HOMOPHONES
    )
    if not (opens_spelling and all(_spells(word.text) for word in words[first:end])):
        return False
    return before in ("plate", "tag") or any(w and w not in COMMON and _spells(w) for w in (before, after))


def _spells(word: str) -> bool:
    return (
        len(word) < 4
        or word.isdigit()
        or any(word in table for table in (SPELLING_WORDS, HOMOPHONES, REPEATS))
    )

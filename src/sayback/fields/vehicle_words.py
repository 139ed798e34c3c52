"""Finding the words of a turn that describe a vehicle."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sayback.fields.catalog import (
    BODIES,
    COLORS,
    EVERYDAY_NAMES,
    MISHEARD_COLORS,
    SHADES,
    catalog,
    key,
    nearest,
)
from sayback.fields.letters import SPELLING_WORDS
from sayback.fields.numbers import numeral_words
from sayback.fields.place_words import NOT_A_PLACE, PLACE_NOUNS, PREPOSITIONS
from sayback.fields.words import CARRIERS, COMMON, HESITATIONS, Span, Word, at, joined, vocabulary

_OWNERS = vocabulary("a an my our his her drive driving")
ABOUT_A_VEHICLE = CARRIERS | vocabulary(
    "car car's vehicle year color colour make model one in from drive driving kind sort"
)
_ARTICLES = vocabulary("a an the")
_IN_IT = vocabulary("in it's is have got drive driving")
_SENTENCE_WORDS = NOT_A_PLACE | PREPOSITIONS
_BESIDE = vocabulary("behind beside near by hit past opposite")
_FILLERS = HESITATIONS | vocabulary("colored coloured color colour ish old new little big small")
_NEARBY = (PREPOSITIONS - {"in", "about", "just", "right"}) | {"of", "to", "hit", "hitting"}
_AS_CHARACTER = {
    "for": "4",
    "to": "2",
    "or": "r",
    "are": "r",
    "why": "y",
    "ex": "x",
    "see": "c",
    "queue": "q",
}
_SOUND_ALIKE_REACH = 120
"""Near sounds are slow to look up, so only this many words of a turn are tried."""


@dataclass(frozen=True, slots=True)
class Detail:
    name: str
    text: str
    first: int
    end: int
    certainty: float = 1.0
    is_everyday: bool = False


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
    words = [word for word in numeral_words(text) if word.text not in _FILLERS]
    return tuple(filter(None, (_describe(parts, words) for parts in _phrases(words))))


def _phrases(words: Sequence[Word]) -> Iterator[list[Detail]]:
    parts: list[Detail] = []
    index = 0
    while index < len(words):
        part = _exact(words, index, parts)
        if index < _SOUND_ALIKE_REACH and (part is None or part.name == "model"):
            part = _misheard(words, index, parts, part)
        if parts and (part is None or any(p.name == part.name != "body" for p in parts)):
            yield parts
            parts = []
        if part:
            parts.append(part)
        index = part.end if part else index + 1
    if parts:
        yield parts


def _keys(words: Sequence[Word], index: int, most: int) -> list[tuple[str, int]]:
    """The next words run together, the longest first, each with the index after it."""
    keys, text = [], ""
    for end, word in enumerate(words[index : index + most], index + 1):
        if text and word.after_pause and len(word.text) > 1:
            break
        text += word.text.removesuffix("'s") + "and" * ("&" in _gap(words, end))
        keys.append((text, end))
    return keys[::-1]


def _gap(words: Sequence[Word], index: int) -> str:
    return words[index].gap if index < len(words) else ""


def _exact(words: Sequence[Word], index: int, before: Sequence[Detail]) -> Detail | None:
    known, make = catalog(), next((part.text for part in before if part.name == "make"), "")
    has_model = any(part.name == "model" for part in before)
    for heard, end in _keys(words, index, 5):
        text = "".join(_AS_CHARACTER.get(word.text, word.text) for word in words[index:end])
        text = (
            text
            if end > index + 1 and (text in known.models.get(make, ()) or text in ("rav4", "4runner"))
            else heard
        )
        if not has_model and text in known.models.get(make, ()) and _is_model_here(words, index, end):
            model, size = known.models[make][text], joined(words, end)
            is_sized = (
                model.isupper() and re.fullmatch(r"[2-6]\d0", size) and not joined(words, end + 1).isdigit()
            )
            return Detail("model", f"{model} {size}" if is_sized else model, index, end + bool(is_sized))
        if text in known.makes and (end == index + 1 or words[index].text not in _OWNERS):
            return Detail("make", known.makes[text], index, end, is_everyday=text in EVERYDAY_NAMES)
        if text in BODIES:
            return Detail("body", BODIES[text], index, end)
        is_make_first = not make and words[index].text in known.makes and end > index + 1
        if text in known.all_models and not is_make_first and _can_stand_alone(text, words, index, end):
            is_everyday = text in EVERYDAY_NAMES or (len(text) < 4 and text not in ("crv", "hrv", "cx5"))
            return Detail("model", known.all_models[text], index, end, is_everyday=is_everyday)
    return _color(words, index) or _year(words, index)


def _is_model_here(words: Sequence[Word], index: int, end: int) -> bool:
    """Not so for the "is" of "my Lexus is stuck", or the start of a plate or a phone number."""
    if words[index].written in ("is", "i", "I", "a") and end == index + 1:
        return False
    following = joined(words, end)
    return not (following and not words[end].gap) and not (words[index].after_pause and following.isdigit())


def _can_stand_alone(text: str, words: Sequence[Word], index: int, end: int) -> bool:
    if text.isdigit() or len(text) < 2 or not words[index].gap or (not _gap(words, end) and end < len(words)):
        return False
    is_article = words[index].text in ("a", "i") and words[index].written != "A" and len(text) < 5
    return not is_article and text not in COMMON and _is_model_here(words, index, end)


def _color(words: Sequence[Word], index: int) -> Detail | None:
    word, following = words[index].text, joined(words, index + 1)
    if word in SHADES and following in COLORS:
        return Detail("color", f"{word} {following}", index, index + 2)
    if word in COLORS and following == "and" and at(words, index + 2) in COLORS:
        return Detail("color", f"{word} and {at(words, index + 2)}", index, index + 3)
    if word in MISHEARD_COLORS and following in catalog().makes:
        return Detail("color", MISHEARD_COLORS[word], index, index + 1, certainty=0.6)
    return Detail("color", word, index, index + 1) if word in COLORS else None


def _year(words: Sequence[Word], index: int) -> Detail | None:
    word, following = words[index], joined(words, index + 1)
    if re.fullmatch(r"19[3-9]\d|20[0-3]\d", word.text) and word.gap not in ("", "-"):
        is_in_number = at(words, index - 1).isdigit() and not word.after_pause
        return None if is_in_number else Detail("year", word.text, index, index + 1)
    if (
        word.text == "oh"
        and len(following) == 1
        and following.isdigit()
        and at(words, index + 2) in catalog().makes
    ):
        return Detail("year", "200" + following, index, index + 2)
    is_led = "'" in word.gap or at(words, index - 1) in _OWNERS or at(words, index - 1) in COLORS or not index
    if re.fullmatch(r"\d\d", word.text) and is_led and (following in catalog().makes or following in COLORS):
        return Detail("year", ("20" if word.text < "40" else "19") + word.text, index, index + 1)
    return None


def _misheard(
    words: Sequence[Word], index: int, before: Sequence[Detail], exact: Detail | None
) -> Detail | None:
    """A make or model that sounds like the next words, or a model that the catalog lacks."""
    known, names = catalog(), {part.name: part.text for part in before}
    word = words[index]
    if "model" in names or (word.text in NOT_A_PLACE and word.text != "a") or word.text in PLACE_NOUNS:
        return exact
    if "make" in names:
        if exact and names["make"] in known.makers[key(exact.text)]:
            return exact
        is_doubtful = len(before) == 1 and before[0].is_everyday and not words[index - 1].written.istitle()
        near = _nearest(
            "model", words, index, known.models[names["make"]], 0.8 if exact or is_doubtful else 0.6
        )
        return near or exact or (None if is_doubtful else _unlisted(words, index))
    if exact or word.text in CARRIERS:
        return exact
    is_led = bool(before) or at(words, index - 1) in _OWNERS or not index
    if make := _nearest("make", words, index, known.makes, 0.62):
        following = _exact(words, make.end, [make]) if make.end < len(words) else None
        has_model = following and make.text in known.makers.get(key(following.text), ())
        if has_model or (is_led and make.certainty >= 0.8 and word.text not in COMMON):
            return make
    if not is_led or word.text in COMMON or (at(words, index + 1) and _exact(words, index + 1, ())):
        return None
    return _nearest("model", words, index, known.all_models, 0.84) or (
        _unlisted(words, index) if before else None
    )


def _nearest(
    name: str, words: Sequence[Word], index: int, names: Mapping[str, str], at_least: float
) -> Detail | None:
    found = (
        Detail(name, near[0], index, end, certainty=near[1], is_everyday=True)
        for text, end in _keys(words, index, 3)
        if (end == index + 1 or words[end - 1].text not in _SENTENCE_WORDS) and text not in COMMON
        if (near := nearest(text, names, at_least))
    )
    return max(found, key=lambda part: part.certainty, default=None)


def _unlisted(words: Sequence[Word], index: int) -> Detail | None:
    end = index
    while end < min(index + 2, len(words)) and _is_name(words[end]):
        end += 1
    is_capital = words[index].written[0].isupper() and not words[index].written.isupper()
    if end == index or not (is_capital or not joined(words, end)) or joined(words, end).isdigit():
        return None
    name = " ".join(word.written[0].upper() + word.written[1:] for word in words[index:end])
    return Detail("model", name, index, end, certainty=0.6, is_everyday=True)


def _is_name(word: Word) -> bool:
    tables = (COMMON, NOT_A_PLACE, PREPOSITIONS, PLACE_NOUNS, COLORS, BODIES)
    is_word = word.text.isalpha() and len(word.text) > 2 and not word.text.endswith(("ing", "ed", "ly"))
    return is_word and not word.after_pause and not any(word.text in table for table in tables)


def _describe(parts: Sequence[Detail], words: Sequence[Word]) -> Description | None:
    first, end = parts[0].first, parts[-1].end
    if _is_elsewhere(parts, words) or _is_spelling(parts, words):
        return None
    lead = first - 1 - (at(words, first - 1) in _ARTICLES)
    names = {part.name for part in parts}
    named = [part for part in parts if part.name in ("make", "model")]
    is_owned = at(words, first - 1) in _OWNERS and at(words, lead) not in ("send", "need", "see", "want")
    is_distinct = any(not part.is_everyday for part in named)
    is_heard = any(part.certainty > 0.8 and len(part.text) > 2 for part in named)
    is_mine = at(words, first - 1) in ("my", "our")
    around = (*words[max(0, first - 3) : first], *words[end : end + 2])
    stands_alone = all(word.text in ABOUT_A_VEHICLE for word in around)
    is_unmistakable = (
        (is_distinct and (is_owned or "make" in names))
        or ((is_distinct or is_heard) and (len(parts) > 1 or (is_mine and words[first].written.istitle())))
        or (is_heard and is_owned and "make" in names)
        or ({"color", "body"} <= names and (is_mine or stands_alone or at(words, lead) in _IN_IT))
    )
    is_plausible = is_unmistakable or is_distinct or is_owned or stands_alone or names <= {"color", "year"}
    is_denied = at(words, lead) in ("not", "isn't") or at(words, lead - 1) == "instead"
    span = words[first - (at(words, first - 1) in ("a", "an"))].start, words[end - 1].end
    return Description(tuple(parts), span, is_unmistakable, is_plausible, is_denied)


def _is_elsewhere(parts: Sequence[Detail], words: Sequence[Word]) -> bool:
    """Whether it names a place or another vehicle: "the Honda dealer", "behind a white van"."""
    first, end = parts[0].first, parts[-1].end
    lead = at(words, first - 1 - (at(words, first - 1) in _ARTICLES))
    following = joined(words, end)
    if {"make", "model"} <= {part.name for part in parts if part.certainty > 0.6}:
        return (
            following in PLACE_NOUNS - {"exit", "mile", "route", "highway", "interstate"} or lead in _BESIDE
        )
    is_before_place = following in PLACE_NOUNS or (
        following not in COMMON and joined(words, end + 1) in PLACE_NOUNS
    )
    is_town = lead == "in" == at(words, first - 1) and len(parts) == 1 and parts[0].name in ("make", "model")
    return (
        is_before_place
        or is_town
        or (
            lead in _NEARBY
            and not words[first].after_pause
            and not {"kind", "sort"} & {at(words, first - 2), at(words, first - 3)}
        )
    )


def _is_spelling(parts: Sequence[Detail], words: Sequence[Word]) -> bool:
    """Whether it is a part of something spelled: "H as in Honda", "G M C 4 1 7", "alpha Romeo 2"."""
    first, end = parts[0].first, parts[-1].end
    if at(words, first - 2) == "as" or (at(words, first - 1) == "for" and len(at(words, first - 2)) == 1):
        return True
    if not all(_spells(word.text) for word in words[first:end]) or (
        len(parts) > 1 and len(words[first].text) > 1 and words[first].text not in SPELLING_WORDS
    ):
        return False
    before, after = at(words, first - 1), at(words, end)
    return any(word not in COMMON and _spells(word) for word in (before, after) if word) or before in (
        "plate",
        "tag",
    )


def _spells(word: str) -> bool:
    return len(word) < 4 or word.isdigit() or word in SPELLING_WORDS or word in ("double", "triple")

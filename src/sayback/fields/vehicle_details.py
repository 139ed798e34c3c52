"""The year, colour, make, model or body type that starts at a word."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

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
from sayback.fields.letters import HOMOPHONES
from sayback.fields.place_words import NOT_A_PLACE, PLACE_NOUNS, PREPOSITIONS
from sayback.fields.words import CARRIERS, COMMON, Word, at, joined, vocabulary

OWNERS = vocabulary("a an my our his her drive driving")
_SENTENCE_WORDS = NOT_A_PLACE | PREPOSITIONS
_NOT_A_NAME = COMMON | _SENTENCE_WORDS | PLACE_NOUNS | COLORS | BODIES.keys()
_AS_CHARACTER = {word: c.lower() for word, c in HOMOPHONES.items() if len(word) < 4} | {"or": "r", "ex": "x"}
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
    """Its words could well mean something else."""


def read_detail(words: Sequence[Word], index: int, before: Sequence[Detail]) -> Detail | None:
    """`before` holds the details that lead straight up to it."""
    known = {detail.name: detail for detail in before}
    make = known.get("make")
    exact = _exact(words, index, make.text if make and "model" not in known else "")
    word = words[index].text
    is_verb = word.endswith(("ing", "ed")) and words[index].written.islower()
    is_settled = "model" in known or word in NOT_A_PLACE or word in PLACE_NOUNS or is_verb
    if is_settled or index >= _SOUND_ALIKE_REACH or (exact and exact.name != "model"):
        return exact
    if make:
        is_doubtful = len(before) == 1 and make.is_everyday and not words[make.first].written.istitle()
        return _model_of(make.text, words, index, exact, is_doubtful=is_doubtful)
    return exact or _misheard(words, index, is_described=bool(before))


def _keys(words: Sequence[Word], index: int, most: int) -> list[tuple[str, int]]:
    """The next words run together, the longest first, each with the index after it."""
    keys, text = [], ""
    for end, word in enumerate(words[index : index + most], index + 1):
        if text and word.after_pause and len(word.text) > 1:
            break
        text += "and" * (bool(text) and "&" in word.gap) + word.text.removesuffix("'s")
        keys.append((text, end))
    return keys[::-1]


def _exact(words: Sequence[Word], index: int, make: str) -> Detail | None:
    known = catalog()
    own = known.models.get(make, {})
    for text, end in _keys(words, index, 5):
        is_several = end > index + 1
        if is_several and (own or end == index + 2):
            lettered = "".join(_AS_CHARACTER.get(word.text, word.text) for word in words[index:end])
            text = lettered if lettered in own or lettered in ("rav4", "4runner") else text
        if text in own and _is_model_here(words, index, end):
            return _with_size(own[text], words, index, end)
        if text in known.makes and not (is_several and words[index].text in OWNERS):
            return Detail("make", known.makes[text], index, end, is_everyday=text in EVERYDAY_NAMES)
        if text in BODIES:
            return Detail("body", BODIES[text], index, end)
        opens_with_make = is_several and words[index].text in known.makes
        if text in known.all_models and not opens_with_make and _can_stand_alone(text, words, index, end):
            is_everyday = text in EVERYDAY_NAMES or (len(text) < 4 and text not in ("crv", "hrv", "cx5"))
            return Detail("model", known.all_models[text], index, end, is_everyday=is_everyday)
    return _color(words, index) or _year(words, index)


def _with_size(model: str, words: Sequence[Word], index: int, end: int) -> Detail:
    """As in "RX 350"."""
    size = joined(words, end)
    if model.isupper() and re.fullmatch(r"[2-6]\d0", size) and not joined(words, end + 1).isdigit():
        return Detail("model", f"{model} {size}", index, end + 1)
    return Detail("model", model, index, end)


def _is_model_here(words: Sequence[Word], index: int, end: int) -> bool:
    """Not so for the "is" of "my Lexus is stuck", or the start of a plate or a phone number."""
    if words[index].written == "is" and end == index + 1:
        return False
    following = joined(words, end)
    return not (following and not words[end].gap) and not (words[index].after_pause and following.isdigit())


def _can_stand_alone(text: str, words: Sequence[Word], index: int, end: int) -> bool:
    is_article = words[index].text in ("a", "i") and words[index].written != "A" and len(text) < 5
    is_name = len(text) > 1 and not text.isdigit() and text not in COMMON
    return is_name and not is_article and words[index].gap != "" and _is_model_here(words, index, end)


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
    word, previous = words[index], at(words, index - 1)
    if re.fullmatch(r"19[3-9]\d|20[0-3]\d", word.text):
        is_in_number = word.gap in ("", "-") or (previous.isdigit() and not word.after_pause)
        return None if is_in_number else Detail("year", word.text, index, index + 1)
    year, end = ("0" + joined(words, index + 1), index + 2) if word.text == "oh" else (word.text, index + 1)
    is_led = not index or "'" in word.gap or previous in OWNERS or previous in COLORS
    if (
        is_led
        and re.fullmatch(r"\d\d", year)
        and (joined(words, end) in catalog().makes or joined(words, end) in COLORS)
    ):
        return Detail("year", ("20" if year < "40" else "19") + year, index, end)
    return None


def _model_of(
    make: str, words: Sequence[Word], index: int, exact: Detail | None, *, is_doubtful: bool
) -> Detail | None:
    """The make's own model that sounds most like the next words; failing that, the words themselves."""
    own = catalog().models[make]
    if exact and (key(exact.text) in own or key(exact.text.split()[0]) in own):
        return exact
    near = _nearest("model", words, index, own, 0.8 if exact or is_doubtful else 0.6)
    return near or exact or (None if is_doubtful else _unlisted(words, index))


def _misheard(words: Sequence[Word], index: int, *, is_described: bool) -> Detail | None:
    """A make or model that sounds like the next words, or one that the catalog lacks."""
    known, word = catalog(), words[index].text
    if word in CARRIERS:
        return None
    is_expected = word not in COMMON and (is_described or not index or at(words, index - 1) in OWNERS)
    if make := _nearest("make", words, index, known.full_makes, 0.62):
        following = _exact(words, make.end, make.text) if make.end < len(words) else None
        has_model = following and len(following.text) > 2 and key(following.text) in known.models[make.text]
        if has_model or (is_expected and make.certainty >= 0.8):
            return make
    if not is_expected or (at(words, index + 1) and _exact(words, index + 1, "")):
        return None
    near = _nearest("model", words, index, known.all_models, 0.84)
    return near or (_unlisted(words, index) if is_described else None)


def _nearest(
    name: str, words: Sequence[Word], index: int, names: Mapping[str, str], at_least: float
) -> Detail | None:
    found = (
        Detail(name, near[0], index, end, certainty=near[1], is_everyday=True)
        for text, end in _keys(words, index, 3)
        if (end == index + 1 or words[end - 1].text not in _SENTENCE_WORDS) and text not in COMMON
        if (near := nearest(text, names, at_least))
    )
    return max(found, key=lambda detail: detail.certainty, default=None)


def _unlisted(words: Sequence[Word], index: int) -> Detail | None:
    end = index
    while end < index + 2 and _is_name(joined(words, end)):
        end += 1
    following = joined(words, end)
    if end == index or following.isdigit() or (following and not words[index].written.istitle()):
        return None
    name = " ".join(word.written[0].upper() + word.written[1:] for word in words[index:end])
    return Detail("model", name, index, end, certainty=0.6, is_everyday=True)


def _is_name(word: str) -> bool:
    return (
        word.isalpha()
        and len(word) > 2
        and not word.endswith(("ing", "ed", "ly"))
        and word not in _NOT_A_NAME
    )

"""Picking out the stretches of a turn that describe a place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from sayback.fields.letters import HOMOPHONES
from sayback.fields.numbers import ORDINALS, numeral_words
from sayback.fields.place_words import (
    ABBREVIATIONS,
    COMPASS,
    DIRECTIONS,
    HOMES,
    LANDMARKS,
    LINKS,
    NOT_A_PLACE,
    PLACE_NOUNS,
    PREPOSITIONS,
    TRAVEL,
)
from sayback.fields.roads import ADDRESS, EXIT, HIGHWAY, MILE, STREET, tidy
from sayback.fields.vehicle_words import descriptions
from sayback.fields.words import COMMON, HESITATIONS, Span, Word, at, joined, vocabulary

_LONGEST = 40
"""No description of a place runs to more words without a pause."""
_NUMBERED = vocabulary("exit marker mile route highway interstate")
_REPAIRS = vocabulary("no sorry mean meant actually wait rather correction")
_OTHER_VALUES = re.compile(
    r"\(?\b\d{3}\W{0,2}\d{3}\W{0,2}\d{4}\b|\b\d{3}-\d{4}\b|\b\d[A-Za-z]{3}\d{3}\b|\S+@\S+"
)
_TOWN = re.compile(
    r"[a-z]{3,}(?:ville|field|town|burgh?|boro|ton|wood|port|ford|land|dale|view|mont|ham|chester)"
)
_VAGUE = vocabulary(
    "middle nowhere trouble danger rain dark cold snow hurry way traffic front back left all it"
)


class Evidence(IntEnum):
    NONE = 0
    NAME = 1
    """Words that could be a town's name, and count only beside something better."""
    VAGUE = 2
    """A direction, or a part of any road."""
    LIKELY = 3
    """A place, if one was asked for."""
    SURE = 4


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    span: Span
    evidence: Evidence
    lead: tuple[str, ...]
    """The last few words before it."""
    is_adjacent: bool
    """Only a pause parts it from the phrase before."""

    @property
    def is_denied(self) -> bool:
        return (
            any(word in ("not", "isn't", "wasn't", "instead") for word in self.lead[-2:])
            and "sure" not in self.lead
        )

    @property
    def is_repair(self) -> bool:
        return not _REPAIRS.isdisjoint(self.lead)

    @property
    def is_destination(self) -> bool:
        return "to" in self.lead[-2:] or "from" in self.lead[-1:]


def place_phrases(text: str) -> list[Phrase]:
    words, phrases, previous = _words(text), [], -1
    for first, end in _stretches(words, _taken(text)):
        start, stop = _trimmed(words, first, end)
        if start < stop <= start + _LONGEST:
            kept = words[start:stop]
            written = tidy(kept[0].written + "".join(_gap(word) + word.written for word in kept[1:]))
            lead = tuple(word.text for word in words[max(0, start - 3, previous) : start])
            evidence = _evidence(written, kept, is_whole=not joined(words, stop) and _opens(words, start))
            phrases.append(Phrase(written, (kept[0].start, kept[-1].end), evidence, lead, start == previous))
            previous = stop
    return phrases


def _opens(words: Sequence[Word], index: int) -> bool:
    return words[index].after_pause or at(words, index - 1) in ("it's", "is", "to", "i'm", "we're", "said")


def _gap(word: Word) -> str:
    return word.gap if word.gap in ("", "-", ".", "/", " & ") else " "


def _words(text: str) -> list[Word]:
    """The words without hesitations and echoes, and with only the pauses that part one phrase from the next."""
    kept: list[Word] = []
    words = [word for word in numeral_words(text) if word.text not in HESITATIONS]
    for index, word in enumerate(words):
        last = at(kept, len(kept) - 1)
        is_echo = word.text == last and (word.after_pause or last in LINKS) and word.gap != "."
        if (
            is_echo
            or (word.text == "number" and last in _NUMBERED)
            or (word.text == "like" and word.after_pause)
        ):
            continue
        if (
            last in _NUMBERED
            and word.text in ("to", "too", "for", "won", "ate")
            and not joined(words, index + 1)
        ):
            word = word._replace(text=HOMOPHONES[word.text], written=HOMOPHONES[word.text])
        is_shortened = word.gap.strip() == "." and (len(last) == 1 or last in ("mt", "ft", *ABBREVIATIONS))
        is_numbered = word.text.isdigit() and (last in _NUMBERED or word.gap == ".")
        if word.after_pause and (last in LINKS - {"right"} or is_shortened or is_numbered):
            word = word._replace(after_pause=False)
        kept.append(word)
    return kept


def _taken(text: str) -> set[int]:
    """The positions in the turn of a vehicle, a phone number and the like."""
    spans = [match.span() for match in _OTHER_VALUES.finditer(text)]
    spans += [description.span for description in descriptions(text) if description.is_unmistakable]
    return {position for start, end in spans for position in range(start, end)}


def _stretches(words: Sequence[Word], taken: set[int]) -> Iterator[Span]:
    first = 0
    for index, word in enumerate(words):
        is_break = word.start in taken or _is_break(words, index)
        if is_break or word.after_pause:
            yield first, index
            first = index + is_break
    yield first, len(words)


def _is_break(words: Sequence[Word], index: int) -> bool:
    word, following = words[index], joined(words, index + 1)
    if word.text.isdigit():
        return len(word.text) > 6 or following in ("minutes", "hours", "kids", "people", "o'clock")
    if word.text in ("i", "us"):
        return not following[:1].isdigit() and following not in ("route", "highway")
    if word.text in ("my", "our", "a", "an"):
        ahead = [w.text for w in words[index + 1 : index + 5]]
        place = next(
            (n for n, text in enumerate(ahead) if text in PLACE_NOUNS or text in ("half", "quarter", "few")),
            None,
        )
        is_exit_letter = at(words, index - 2) == "exit" and (not following or word.written == "A")
        return not is_exit_letter and (
            place is None
            or any(
                text in NOT_A_PLACE - {"truck", "car", "tire"} or text in PREPOSITIONS
                for text in ahead[:place]
            )
        )
    if word.text == "gas":
        return following != "station"
    is_name = word.written.istitle() and not word.after_pause and "'" not in word.text
    if word.text in NOT_A_PLACE:
        is_compound = word.text in ("car", "truck", "tire", "fire", "tow") and following in (
            "stop",
            "wash",
            "park",
            "shop",
            "station",
            "store",
            "center",
            "dealership",
        )
        return not is_compound and not (
            is_name and following and (words[index + 1].written.istitle() or following in PLACE_NOUNS)
        )
    is_verb = word.text.endswith(("ing", "ed")) and len(word.text) > 5 and not is_name
    return is_verb and word.text not in LINKS | PLACE_NOUNS and following not in PLACE_NOUNS


def _trimmed(words: Sequence[Word], first: int, end: int) -> Span:
    """Without the words at either end that only join it to the sentence around it."""
    if end - first > 2 * _LONGEST:
        return first, first
    while first < end and _is_loose(words, first, end):
        first += 1
    while first < end and (words[end - 1].text in LINKS or words[end - 1].text in ("out", "number", "one")):
        if (
            words[end - 1].text in ("a", "right")
            and at(words, end - 2) in ("the", "my")
            or at(words, end - 3) == "exit"
            and words[end - 1].text == "a"
        ):
            break
        end -= 1
    return first, end


def _is_loose(words: Sequence[Word], index: int, end: int) -> bool:
    word, following = words[index].text, at(words, index + 1) if index + 1 < end else ""
    if word in TRAVEL:
        return following not in DIRECTIONS and following not in ("to", "toward", "towards", "into")
    if word in ("down", "up", "over", "out", "right", "just", "about", "off", "back"):
        keeps = (
            following in PLACE_NOUNS
            or following[:1].isdigit()
            or following
            in ("a", "half", "of", "past", "passed", "before", "after", "off", "outside", *COMPASS)
        )
        return not keeps
    return word in ("and", "or", "of", "to", "from", "like", "maybe", "somewhere", "probably")


def _evidence(text: str, words: Sequence[Word], *, is_whole: bool) -> Evidence:
    said = [word.text for word in words]
    is_located = not PREPOSITIONS.isdisjoint(said[:-1])
    names = [
        word
        for word in words
        if word.text not in LINKS and word.text not in COMMON and word.text not in _VAGUE
    ]
    if any(re.search(pattern, text) for pattern in (HIGHWAY, EXIT, MILE, STREET, ADDRESS)):
        return Evidence.SURE
    if re.search(r"\b(?:corner|intersection) of \w+.* and \w", text):
        return Evidence.SURE
    if not LANDMARKS.isdisjoint(said) and said not in (["stop"], ["repair"], ["tires"], ["a", "lot"]):
        return (
            Evidence.SURE
            if is_located and len(names) > 1 - any(w.written.istitle() for w in names)
            else Evidence.LIKELY
        )
    proper = [word for word in names if word.text not in PLACE_NOUNS and word.text not in DIRECTIONS]
    is_crossing = (
        re.search(r"\w (?:and|&) \w", text)
        and len(proper) > 1
        and all(w in proper or w.text in LINKS for w in words)
    )
    if is_crossing and (is_located or is_whole):
        is_marked = all(w.written.istitle() or w.text in ORDINALS or w.text[0].isdigit() for w in proper)
        return Evidence.SURE if is_located and is_marked else Evidence.LIKELY
    if not HOMES.isdisjoint(said) and (is_located or is_whole) or said[-2:] == ["my", "place"]:
        return Evidence.LIKELY
    has_name = any(word.text.isalpha() or "'" in word.text for word in proper)
    if has_name and (
        said[0] in PREPOSITIONS - {"about", "just", "right"}
        or said[0] in TRAVEL
        or (is_located and len(proper) < len(names))
    ):
        return Evidence.LIKELY
    if not PLACE_NOUNS.isdisjoint(said) or not DIRECTIONS.isdisjoint(said):
        return Evidence.VAGUE
    if len(proper) == len(words) <= 3 and is_whole:
        is_titled = len(words) > 1 and all(word.written.istitle() for word in words)
        return Evidence.LIKELY if is_titled or _TOWN.fullmatch(said[0]) else Evidence.NAME
    return Evidence.NONE

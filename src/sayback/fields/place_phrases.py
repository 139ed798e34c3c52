"""Picking out the stretches of a turn that describe a place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from sayback.fields.letters import HOMOPHONES
from sayback.fields.numbers import ORDINALS, numeral_words
from sayback.fields.place_evidence import Evidence, weigh
from sayback.fields.place_words import (
    ABBREVIATIONS,
    COMPASS,
    DIRECTIONS,
    LINKS,
    NOT_A_PLACE,
    PLACE_NOUNS,
    PREPOSITIONS,
    STREET_TYPES,
    TRAVEL,
)
from sayback.fields.roads import tidy
from sayback.fields.vehicle_words import descriptions
from sayback.fields.words import COMMON, HESITATIONS, Span, Word, at, joined, vocabulary

_MOST_WORDS = 40
_MOST_PHRASES = 60
_NUMBERED = vocabulary("exit marker mile route highway interstate")
_SHORTENED = vocabulary("mt ft jr sr") | ABBREVIATIONS.keys()
_REPAIRS = vocabulary("no sorry mean meant actually wait rather correction")
_DENIALS = vocabulary("not isn't wasn't instead")
_ASKING = vocabulary("is are do does did can could will would where what what's which how how's why when")
_TELLING = vocabulary("i'm we're i've we've am send come help tow take bring meet pick")
_AMOUNTS = vocabulary("half quarter few couple")
_TRADES = vocabulary("car truck tire fire tow gas")
_PREMISES = vocabulary("stop wash park shop station store center dealer dealership")
_DEGREES = vocabulary("down up over out right just about off back")
_OTHER_VALUES = re.compile(
    r"\(?\b\d{3}\W{0,2}\d{3}\W{0,2}\d{4}\b|\b\d{3}-\d{4}\b|\b\d[A-Za-z]{3}\d{3}\b|\b[\w.]{1,64}@[\w.]+"
    r"|\b(?:a lot of|on (?:my|our|the) way(?: to \w+| home)?|safe (?:place|spot|area|location))\b"
    r"|\bin (?:park|drive|reverse|neutral)\b(?! [A-Z])"
)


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
        return not _DENIALS.isdisjoint(self.lead[-2:]) and "sure" not in self.lead

    @property
    def is_repair(self) -> bool:
        return not _REPAIRS.isdisjoint(self.lead)

    @property
    def is_destination(self) -> bool:
        return self.lead[-1:] in (("to",), ("from",)) and {"change", "next", "close"}.isdisjoint(self.lead)


@lru_cache(maxsize=16)
def place_phrases(text: str) -> tuple[Phrase, ...]:
    words, phrases, previous = _without_questions(_words(text)), list[Phrase](), -1
    for first, end in _stretches(words, _taken(text)):
        start, stop = _trimmed(words, first, end)
        if start < stop <= start + _MOST_WORDS and len(phrases) < _MOST_PHRASES:
            kept = words[start:stop]
            written = tidy(kept[0].written + "".join(_gap(word) + word.written for word in kept[1:]))
            lead = tuple(word.text for word in words[max(0, start - 3, previous) : start])
            is_introduction = lead[-2:] in (("this", "is"), ("name", "is"))
            opens = not is_introduction and (
                words[start].after_pause or at(words, start - 1) in ("it's", "is", "to", "said")
            )
            evidence = weigh(written, kept, is_clause=opens and not joined(words, stop))
            phrases.append(Phrase(written, (kept[0].start, kept[-1].end), evidence, lead, start == previous))
            previous = stop
    return tuple(phrases)


def _gap(word: Word) -> str:
    return word.gap if word.gap in ("", "-", ".", "/", " & ") else " "


def _words(text: str) -> list[Word]:
    """The words without hesitations and echoes, and with only the pauses that part two phrases."""
    kept: list[Word] = []
    words = _without_restatements([word for word in numeral_words(text) if word.text not in HESITATIONS])
    for index, word in enumerate(words):
        last = kept[-1].text if kept else ""
        is_echo = word.text == last and (word.after_pause or last in LINKS) and word.gap != "."
        is_padding = last in _NUMBERED and (
            word.text == "number" or (word.text in ("is", "was") and at(words, index + 1).isdigit())
        )
        if is_echo or is_padding or (word.text == "like" and word.after_pause):
            continue
        if (
            last in _NUMBERED
            and word.text in ("to", "too", "for", "won", "ate")
            and not joined(words, index + 1)
        ):
            word = word._replace(text=HOMOPHONES[word.text], written=HOMOPHONES[word.text])
        is_shortened = word.gap.strip() == "." and (last in _SHORTENED or (len(last) == 1 and last.isalpha()))
        is_numbered = word.text.isdigit() and (last in _NUMBERED or last == "i" or word.gap == ".")
        is_address = (
            last.isdigit()
            and at(kept, len(kept) - 2) in ("", "at", "it's", "is")
            and _opens_street(words, index)
        )
        if is_address and word.text.isdigit() and len(last + word.text) < 6:
            kept[-1] = kept[-1]._replace(text=last + word.text, written=last + word.text, end=word.end)
            continue
        if word.after_pause and (
            (last in LINKS and last != "right") or is_shortened or is_numbered or is_address
        ):
            word = word._replace(after_pause=False)
        kept.append(word)
    return kept


def _without_restatements(words: list[Word]) -> list[Word]:
    """As in "exit fifty, that's five zero"."""
    restated: set[int] = set()
    for index, word in enumerate(words):
        if word.text.isdigit() and at(words, index + 1) == "that's":
            said = [*accumulate(each.text for each in words[index + 2 : index + 2 + len(word.text)])]
            if word.text in said:
                restated.update(range(index + 1, index + 3 + said.index(word.text)))
    return [word for index, word in enumerate(words) if index not in restated]


def _opens_street(words: Sequence[Word], index: int) -> bool:
    return any(word.text in STREET_TYPES for word in words[index + 1 : index + 4])


def _without_questions(words: Sequence[Word]) -> list[Word]:
    """Without a sentence such as "Is there a garage near exit 12?", which does not say where anyone is."""
    starts = [
        n for n, word in enumerate(words) if not n or (word.after_pause and re.search("[.?!]", word.gap))
    ]
    sentences = (words[start:end] for start, end in zip(starts, [*starts[1:], len(words)], strict=False))
    return [
        word
        for sentence in sentences
        if sentence[0].text not in _ASKING or any(word.text in _TELLING for word in sentence)
        for word in sentence
    ]


def _taken(text: str) -> set[int]:
    """The positions in the turn of a vehicle, a phone number, an idiom and the like."""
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
        is_spelled = not word.after_pause and len(at(words, index - 1)) == 1
        return is_spelled or not (following[:1].isdigit() or following in ("route", "highway"))
    if word.text in ("my", "our", "a", "an") and word.gap and not (following and not words[index + 1].gap):
        return not (_is_exit_letter(words, index) or _leads_to_place(words[index + 1 : index + 5]))
    if word.text in _TRADES:
        return following not in _PREMISES
    is_name = word.written.istitle() and not word.after_pause and "'" not in word.text
    if word.text in NOT_A_PLACE:
        return not (
            is_name and following and (words[index + 1].written.istitle() or following in PLACE_NOUNS)
        )
    is_verb = (
        word.text.endswith(("ing", "ed"))
        and len(word.text) > 5
        and not is_name
        and not word.text.endswith("ounded")
    )
    return (
        is_verb and word.text not in LINKS and word.text not in PLACE_NOUNS and following not in PLACE_NOUNS
    )


def _is_exit_letter(words: Sequence[Word], index: int) -> bool:
    is_letter = words[index].written == "A" or (words[index].text == "a" and not joined(words, index + 1))
    return is_letter and at(words, index - 2) == "exit"


def _leads_to_place(words: Sequence[Word]) -> bool:
    """True for "a gas station" and "my sister's house"; not for "a flat tire on the highway"."""
    for word in words:
        if word.text in PLACE_NOUNS or word.text in _AMOUNTS:
            return word.text not in ("gas", "lights", "tires") or at(words, 1) in _PREMISES
        if word.text in PREPOSITIONS or (word.text in NOT_A_PLACE and word.text not in _TRADES):
            break
    return False


def _trimmed(words: Sequence[Word], first: int, end: int) -> Span:
    """Without the words at either end that belong to the sentence around it."""
    end = min(end, first + 2 * _MOST_WORDS)
    first, end = _past_subject(words, first, end), _before_next_subject(words, first, end)
    while first < end and _is_loose(words[first].text, words[first + 1].text if first + 1 < end else ""):
        first += 1
    while first < end and (words[end - 1].text in LINKS or words[end - 1].text == "out"):
        if _is_exit_letter(words, end - 1) or (at(words, end - 2), words[end - 1].text) == ("the", "right"):
            break
        end -= 1
    return first, end


def _past_subject(words: Sequence[Word], first: int, end: int) -> int:
    """Past the "blowout" of "I had a blowout on I-95"."""
    start = next((index for index in range(first, end) if words[index].text in PREPOSITIONS), first)
    head = words[first:start]
    is_sentence = head and (not head[0].after_pause or any(word.text in COMMON - LINKS for word in head))
    return start if is_sentence and not any(map(_could_be_place, head)) else first


def _before_next_subject(words: Sequence[Word], first: int, end: int) -> int:
    """Before the "and the" of "on I-95 and the check engine light is on"."""
    for index in range(first + 1, end - 1):
        if (words[index].text, words[index + 1].text) == ("and", "the"):
            return end if any(map(_could_be_place, words[index:end])) else index
    return end


def _could_be_place(word: Word) -> bool:
    is_listed = any(word.text in table for table in (PLACE_NOUNS, DIRECTIONS, TRAVEL, ORDINALS, _AMOUNTS))
    return is_listed or not word.written.islower()


def _is_loose(word: str, following: str) -> bool:
    if word in TRAVEL:
        return following not in DIRECTIONS and following not in ("to", "toward", "towards", "into")
    if word in _DEGREES:
        is_measure = following[:1].isdigit() or following in ("a", "half") or following in COMPASS
        return not (
            is_measure
            or following in PLACE_NOUNS
            or following in ("of", "past", "passed", "before", "after", "off", "outside")
        )
    return word in ("and", "or", "of", "to", "from", "like", "maybe", "somewhere", "probably")

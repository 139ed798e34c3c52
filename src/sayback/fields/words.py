"""A turn as words that remember where they stood, and the words that carry no value."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int, int]

_WORD = re.compile(r"[0-9]+(?:(?:st|nd|rd|th)\b)?|[^\W\d_]+(?:'[^\W\d_]+)*")
_PAUSE = re.compile(r"[,.;:?!\n]| - |--")
_MARKS = str.maketrans("\u2018\u2019\u2010\u2011\u2012\u2013\u2212\u2014", "''-----,", "\u200b\ufeff")
_SOUND_NOTE = re.compile(r"\[[A-Za-z_ ]{4,30}\]|\([a-z ]{4,30}\)|\*[a-z ]{4,30}\*")


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


HESITATIONS = vocabulary("um umm uh uhh uhm er erm ah ahh eh hm hmm hmmm mm mmm mhm huh")
CARRIERS = HESITATIONS | vocabulary("""
    yes yeah yep yup no nope okay ok alright right sure well so oh and then but now just please thanks
    thank you hi hello hey sorry actually it it's its it'll is was be that that's thats this the a an my
    our his her i i'm im i've i'd me we think believe guess said say says reads mean meant should would
    will can could let let's see check here there go goes got have has one sec second moment hold hang on
    at like maybe probably pretty number numbers use try again are of for course as follows correct wrong
    not to with starts start begins rest remaining last first digits letters sir ma'am
""")
"""Words that may surround a bare answer."""
COMMON = CARRIERS | vocabulary("""
    about after ago all also am any anyone anything around ask away back bad because been before best big
    bit both by bye call came can't cannot cant car come cool day dead did didn't do does doesn't don't
    done dont down due each else end ends even ever exit far few fine fire flat from fuel gas gave get
    give going gone good great had he he's help him home how hurt idea if in into isn't keep key keys kid
    kids knew know lane last late left long look lost lot love low made make man many may mile mine more
    most much must name near need never new next nice none nothing off old once only or other out over own
    into past put read really road safe same saw send she she's side some something soon stay still stop
    such take tell text than their them these they they're those time tire told too took tow tyre up us
    used very wait want wasn't way we're went were what what's when where which while who why wife won't
    wont work wow year yet your you're blue red gray grey gold tan pink van ford jeep cell tag tags reg
    code pin zip area plus dot ext hwy rte
""")
"""Everyday words, which are not taken for a name or a run of letters."""
_DANGLING = HESITATIONS | vocabulary("""
    the an my and or but near at on by of from past before after between behind toward towards is it's
    double triple exit marker route dot mean
""")
_CLOSING = re.compile(
    r"(?:hold|hang|come|going|lights?|left|them|it) on|(?:it|that|this) is"
    r"|(?!(?:near|at|by|past|and) )\w+(?<![0-9])(?<!bound) exit"
)


class Word(NamedTuple):
    text: str
    """In lower case."""
    written: str
    start: int
    end: int
    gap: str
    """What stands between it and the word before."""
    after_pause: bool


def plain(text: str) -> str:
    """The turn without typographic marks, or a recogniser's notes such as "[MUSIC]"."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_MARKS)
    return _SOUND_NOTE.sub(" ", text)


@lru_cache(maxsize=16)
def split(text: str) -> tuple[Word, ...]:
    words, end = list[Word](), 0
    for match in _WORD.finditer(text):
        gap = text[end : match.start()] if words else " "
        end = match.end()
        paused = not words or (gap != " " and bool(_PAUSE.search(gap)))
        words.append(Word(match[0].lower(), match[0], match.start(), end, gap, paused))
    return tuple(words)


def at(words: Sequence[Word], index: int) -> str:
    """The word at an index, or nothing beyond either end."""
    return words[index].text if 0 <= index < len(words) else ""


def joined(words: Sequence[Word], index: int) -> str:
    """The word at an index, if it follows the one before with no pause."""
    return words[index].text if index < len(words) and not words[index].after_pause else ""


def without(text: str, spans: Iterable[Span]) -> str:
    """The turn with a comma in place of each span, so that the words either side do not run together."""
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    kept.append(text[position:])
    pieces = (piece.lstrip(" ,.;-)").rstrip(" ,;-(") for piece in kept)
    return ", ".join(piece for piece in pieces if piece.strip("?!"))


def only_carriers(text: str, others: Container[str] = ()) -> bool:
    """Whether the text holds nothing but words that may surround a bare answer, and the others."""
    return all(word in CARRIERS or word in others for word in _WORD.findall(text.lower()))


def trails_off(text: str) -> bool:
    """Whether the turn stops where a sentence cannot, as in "I'm near the, um"."""
    last = " ".join(word.text for word in split(text)[-2:])
    return text.rstrip().endswith(("...", "-")) or (
        last.rpartition(" ")[2] in _DANGLING and not _CLOSING.fullmatch(last)
    )


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for any of the phrases, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(phrases, key=lambda p: (-len(p), p)))) + ")"

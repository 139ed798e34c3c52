"""What each word or phrase of a turn does for someone who is spelling."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from sayback.fields.anchors import read_anchor
from sayback.fields.letters import (
    HOMOPHONES,
    LETTER_NAMES,
    REPEATS,
    SPELLING_PAIRS,
    SPELLING_WORDS,
    Character,
)
from sayback.fields.numbers import NAMES, VALUES, is_beside_a_scale, read_number
from sayback.fields.words import CARRIERS, COMMON, HESITATIONS, Word, at, joined, split, vocabulary


class Role(Enum):
    FIRM = auto()
    """Characters, wherever they stand."""
    WEAK = auto()
    """Characters only beside firm ones, such as "to" and "why"."""
    FILLER = auto()
    REPAIR = auto()
    """What follows corrects what came before."""
    ECHO = auto()
    """What follows may repeat what came before."""
    RESTART = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Piece:
    role: Role
    first: int
    end: int
    """The index of the word after it."""
    characters: tuple[Character, ...] = ()


_PHRASES = {
    Role.FILLER: """and, then, dash, hyphen, space, slash, comma, like, followed by, the letter, letter,
        letters, the letters, the number, the numbers, number, numbers, capital, uppercase, lowercase,
        okay, ok, so, yeah, well, let me see, let's see, hold on, hang on, one second, one sec, you know,
        then a, then an, and a, and an, the rest is, the number is, i think, the letters are, letters are,
        the numbers are, numbers are, first three are, last three are, last four are, as in the number, as
        in the digit, as in the letter""",
    Role.REPAIR: """sorry, i'm sorry, no, nope, i mean, i meant, wait, actually, rather, or rather, make
        that, make it, correction, oops, excuse me, my bad, my mistake, pardon, should be, that should be,
        that's wrong, that's not right""",
    Role.ECHO: """that's, that is, it's, it is, again, repeat, i repeat, i said, and ends with, and ends
        in""",
    Role.RESTART: """scratch that, start over, start again, let me start over, let me start again, let me
        try again, let me try that again, forget that, from the top""",
}
_MARKERS = {tuple(phrase.split()): role for role, text in _PHRASES.items() for phrase in text.split(",")}
_MARKERS |= {(word,): Role.FILLER for word in HESITATIONS}
_MARKER_OPENERS = {phrase[0] for phrase in _MARKERS}
_PLURALS = {NAMES[digit] + "s": str(digit) for digit in range(10)} | {"sixes": "6", "zeroes": "0"}
_RUN_TOGETHER = {"and": "N", "in": "N", "said": "Z"}
_POINTERS = vocabulary("the this that no last first have got which other same new wrong right")
_NUMBERED = vocabulary("exit mile marker milepost route highway hwy interstate junction extension ext")
_COUNTED = vocabulary("""
    mile miles minute minutes min mins hour hours second seconds sec moment day days year years feet yards
    kilometers blocks kids children people passengers door doors percent dollars o'clock more northbound
    southbound eastbound westbound
""")


@lru_cache(maxsize=16)
def read_pieces(text: str) -> tuple[Piece, ...]:
    shouted = text.isupper() and not re.search("[0-9]", text)
    words = split(text)
    pieces = list(_pieces(words, shouted))
    for index in range(1, len(pieces) - 1):
        pieces[index] = _between(*pieces[index - 1 : index + 2], words=words)
    return tuple(pieces)


def _between(before: Piece, piece: Piece, after: Piece, *, words: Sequence[Word]) -> Piece:
    """A word that means a letter only between others: "and" for N, or a spelling word of the caller's own."""
    word = words[piece.first]
    if piece.role is Role.FIRM or piece.end > piece.first + 1 or not (before.characters and after.characters):
        return piece
    if word.text in _RUN_TOGETHER:
        previous, following = at(words, piece.first - 1), words[piece.end].written
        is_letter = len(previous) == 1 and bool(re.fullmatch("[A-Zb-z]", following)) and not word.after_pause
        guess = Character(_RUN_TOGETHER[word.text], certainty=0.5)
    else:
        is_unknown = (
            re.fullmatch("[a-z]{3,}", word.text) and not _is_known(word.text) and word.text not in _NUMBERED
        )
        is_free = piece.role in (Role.WEAK, Role.OTHER)
        is_letter = (
            bool(is_unknown) and is_free and any(_is_spelling_word(side, words) for side in (before, after))
        )
        guess = Character(word.text[0].upper(), certainty=0.6)
    return replace(piece, role=Role.WEAK, characters=(guess,)) if is_letter else piece


def _is_spelling_word(piece: Piece, words: Sequence[Word]) -> bool:
    word, (character, *others) = words[piece.first].text, piece.characters
    return character.anchored or (not others and len(word) > 3 and word[0].upper() == character.text)


def _pieces(words: Sequence[Word], shouted: bool) -> Iterator[Piece]:
    index = 0
    while index < len(words):
        piece = _repeated(words, index, shouted) or _piece(words, index, shouted)
        if piece.characters and piece.characters[0].text.isdigit() and _is_quantity(words, piece):
            piece = Piece(Role.OTHER, index, piece.end)
        yield piece
        index = piece.end


def _is_quantity(words: Sequence[Word], piece: Piece) -> bool:
    numbered = at(words, piece.first - 1) in _NUMBERED and joined(words, piece.first)
    return bool(numbered) or (joined(words, piece.end) in _COUNTED and len(piece.characters) < 4)


def _repeated(words: Sequence[Word], index: int, shouted: bool) -> Piece | None:
    word, following = words[index].text, at(words, index + 1)
    if following in _PLURALS and 1 < VALUES.get(word, 0) < 10:
        return _firm(_PLURALS[following] * VALUES[word], index, index + 2)
    if word not in REPEATS or not following or (word, following) in SPELLING_PAIRS:
        return None
    piece = _piece(words, index + 1, shouted)
    if not piece.characters:
        return None
    repeated = replace(piece.characters[0], certainty=1.0)
    return Piece(Role.FIRM, index, piece.end, (repeated,) * REPEATS[word] + piece.characters[1:])


def _piece(words: Sequence[Word], index: int, shouted: bool) -> Piece:
    word = words[index]
    head = Piece(Role.OTHER, index, index) if word.text == "as" else _characters(words, index, shouted)
    heard = "O" if word.text == "oh" else head.characters[-1].text if head.characters else ""
    if not heard.isdigit() and (anchor := read_anchor(words, head.end, heard)):
        kept = head.characters[:-1] if word.written.isupper() else ()
        return Piece(Role.FIRM, index, anchor[1], (*kept, Character(anchor[0], anchored=True)))
    if head.role is not Role.FIRM and word.text in _MARKER_OPENERS:
        for end in range(min(index + 5, len(words)), index, -1):
            role = _MARKERS.get(tuple(each.text for each in words[index:end]))
            if role and words[end - 1].written != "A":
                return Piece(role, index, end)
    return head if head.end > index else Piece(Role.OTHER, index, index + 1)


def _characters(words: Sequence[Word], index: int, shouted: bool) -> Piece:
    word, end = words[index], index + 1
    text = word.text
    if text == "o":
        twin = "" if at(words, index - 1) == "letter" else "0"
        return Piece(Role.FIRM, index, end, (Character("O", twin=twin),))
    is_numeral = text.isdigit() and not is_beside_a_scale(words, index)
    if is_numeral or (text.isalnum() and text.isascii() and _is_written_code(words, index, shouted)):
        return _firm(text, index, end)
    if text == "one" and _is_pronoun(words, index):
        return Piece(Role.OTHER, index, end)
    if number := read_number(words, index):
        return _firm(str(number[0]), index, number[1])
    if letter := SPELLING_PAIRS.get((text, joined(words, end))):
        return _firm(letter, index, end + 1, anchored=True)
    if text in SPELLING_WORDS:
        return _firm(SPELLING_WORDS[text], index, end, anchored=True)
    if text == "oh":
        return Piece(Role.WEAK, index, end, (Character("0", twin="O"),))
    if text in ("a", "i"):
        is_letter = word.written == "A" and not word.after_pause
        return Piece(Role.FIRM if is_letter else Role.WEAK, index, end, (Character(text.upper()),))
    if text in HOMOPHONES:
        return Piece(Role.WEAK, index, end, (Character(HOMOPHONES[text], certainty=0.9),))
    if text in LETTER_NAMES:
        return _firm(LETTER_NAMES[text], index, end)
    return _cluster(words, index)


def _cluster(words: Sequence[Word], index: int) -> Piece:
    """Letters that a recogniser or a typist ran together in lower case, as in "abc 1234"."""
    text, following = words[index].text, joined(words, index + 1)
    if text not in COMMON and re.fullmatch("[b-df-hj-np-tv-xz]{2,5}|[a-z]", text):
        return _firm(text, index, index + 1)
    longest = 4 if following.isdigit() and len(following) > 1 else 3
    if text in COMMON or len(text) > longest or not (text.isalpha() and text.isascii()):
        return Piece(Role.OTHER, index, index + 1)
    return Piece(Role.WEAK, index, index + 1, tuple(Character(c, certainty=0.8) for c in text.upper()))


def _is_pronoun(words: Sequence[Word], index: int) -> bool:
    """For the "one" of "this one" and "one second"."""
    following = at(words, index + 1)
    is_pointed_at = at(words, index - 1) in _POINTERS and not words[index].after_pause
    is_counting = following in VALUES or following.isdigit() or len(following) == 1 or following == "oh"
    return following in ("second", "sec") or (is_pointed_at and not is_counting)


def _is_written_code(words: Sequence[Word], index: int, shouted: bool) -> bool:
    """Whether letters are written as part of a code: in capitals, or joined to digits."""
    word = words[index]
    if word.text[0].isdigit():
        return not word.gap
    links = {
        gap
        for gap, other in ((word.gap, index - 1), (words[(index + 1) % len(words)].gap, index + 1))
        if at(words, other).isdigit()
    }
    if "" in links:
        return True
    if len(word.text) > 1 and word.written.isupper():
        if shouted:
            return len(words) == 1 and not _is_known(word.text)
        return "-" in links or word.text not in CARRIERS | {"plate", "license", "phone", "code", "call"}
    return "-" in links and len(word.text) < 5 and not _is_known(word.text)


def _is_known(text: str) -> bool:
    return any(text in table for table in (COMMON, VALUES, SPELLING_WORDS, HOMOPHONES, LETTER_NAMES))


def _firm(text: str, first: int, end: int, *, anchored: bool = False) -> Piece:
    return Piece(Role.FIRM, first, end, tuple(Character(character, anchored) for character in text.upper()))

"""The runs of letters and digits in a turn, with the caller's own corrections applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from sayback.fields.letters import LETTERS_AND_DIGITS, Character
from sayback.fields.pieces import Piece, Role, read_pieces
from sayback.fields.splices import Prior, overwritten_from
from sayback.fields.words import HESITATIONS, Span, Word, at, joined, plain, split, vocabulary

Characters = tuple[Character, ...]
_Said = tuple[Character, Span]

LONGEST = 64
"""No value has more characters."""
_LEAD_INS = HESITATIONS | vocabulary("""
    is it's its was be that's plate tag license registration number code at on reads says said with in yes
    yeah okay ok so and then sure no sorry mean are
""")


@dataclass(frozen=True, slots=True)
class Run:
    characters: Characters
    spans: tuple[Span, ...]
    """Where in the turn each character was said."""
    span: Span
    """Where all of it was said, slips included."""

    @property
    def text(self) -> str:
        return spelled(self.characters)

    def cut(self, start: int, end: int) -> Run:
        opening = self.spans[start][0] if start else self.span[0]
        closing = self.spans[end - 1][1] if end < len(self.spans) else self.span[1]
        return Run(self.characters[start:end], self.spans[start:end], (opening, closing))


def spelled(characters: Sequence[Character]) -> str:
    return "".join(character.text for character in characters)


def read_characters(text: str, alphabet: str = LETTERS_AND_DIGITS) -> Characters:
    """Every character spelled in a turn, whatever stands between them."""
    return tuple(character for run in read_runs(plain(text), alphabet) for character in run.characters)


def read_runs(text: str, alphabet: str, prior: Prior = lambda _: 0.0) -> list[Run]:
    """The unbroken runs of characters. `prior` helps to decide how much a correction takes back."""
    words = split(text)
    pieces = (_within(alphabet, piece, words) for piece in read_pieces(text))
    groups = (list(group) for other, group in groupby(pieces, lambda p: p.role is Role.OTHER) if not other)
    parts = (part for group in groups for part in _around_not(group, words))
    return [_assemble(kept, words, prior) for part in parts if (kept := _trimmed(part, words))]


def _around_not(pieces: list[Piece], words: Sequence[Word]) -> list[list[Piece]]:
    """The pieces, parted from those beside a "not": in "4TBX882, that's R not B" the R is an edit."""
    markers = [index for index, piece in enumerate(pieces) if piece.role in (Role.ECHO, Role.REPAIR)]
    if markers and at(words, pieces[0].first - 1) == "not":
        return [pieces[: markers[0]], pieces[markers[0] :]]
    if markers and at(words, pieces[-1].end) in ("not", "instead"):
        return [pieces[: markers[-1]], pieces[markers[-1] :]]
    return [pieces]


def _within(alphabet: str, piece: Piece, words: Sequence[Word]) -> Piece:
    if not piece.characters:
        return piece
    characters = tuple(c if c.text in alphabet else Character(c.twin or "?") for c in piece.characters)
    is_in_word = "A" not in alphabet and any(
        not words[edge].gap and {at(words, edge - 1), at(words, edge)}.isdisjoint("ox")
        for edge in (piece.first, piece.end)
        if edge < len(words)
    )
    if is_in_word or any(character.text not in alphabet for character in characters):
        return Piece(Role.OTHER, piece.first, piece.end)
    return piece if characters == piece.characters else replace(piece, characters=characters)


def _trimmed(pieces: list[Piece], words: Sequence[Word]) -> list[Piece]:
    """From the first firm piece to the last, and the weak ones beside them that no sentence needs."""
    firm = [index for index, piece in enumerate(pieces) if piece.role is Role.FIRM]
    if not firm:
        is_whole_turn = len(pieces) == len(words) and words[0].text != "oh"
        return (
            pieces if is_whole_turn and all(spelled(piece.characters).isdigit() for piece in pieces) else []
        )
    first, last = firm[0], firm[-1]
    while first and pieces[first - 1].role is Role.WEAK:
        first -= 1
    while first < firm[0] and not _can_open(pieces[first], pieces[first + 1], words):
        first += 1
    for index in range(last + 1, len(pieces)):
        if pieces[index].role is Role.WEAK:
            last = index if _can_close(pieces[index], words) else last
        elif pieces[index].role is Role.FILLER and words[pieces[index].first].text not in HESITATIONS:
            break
    return pieces[first : last + 1]


def _can_open(piece: Piece, following: Piece, words: Sequence[Word]) -> bool:
    word, is_single = words[piece.first], len(following.characters) == 1
    if word.text == "oh" and not joined(words, piece.end):
        return is_single and not joined(words, following.end)
    if word.written == "a" and (piece.first or not is_single):
        return is_single and following.characters[0].text.isalpha()
    if word.text in ("a", "i", "oh") and is_single:
        return True
    if word.text == "see" and at(words, piece.first - 1) in ("me", "let's"):
        return False
    return word.after_pause or at(words, piece.first - 1) in _LEAD_INS


def _can_close(piece: Piece, words: Sequence[Word]) -> bool:
    if len(piece.characters) > 1 and words[piece.first].after_pause:
        return False
    return joined(words, piece.end) in ("", "and", "please", "thanks")


def _assemble(pieces: list[Piece], words: Sequence[Word], prior: Prior) -> Run:
    said: list[_Said] = []
    for marker, attempt in _attempts(pieces, words):
        if marker is Role.RESTART:
            said = []
        start = len(said)
        if 0 < start <= LONGEST >= len(attempt):
            old, new = [c for c, _ in said], spelled([c for c, _ in attempt])
            groups = {index for index, character in enumerate(old) if character.opens_group}
            start = overwritten_from(spelled(old), groups, new, prior, is_repair=marker is Role.REPAIR)
        said[start : start + len(attempt)] = attempt
    characters, spans = zip(*said, strict=True)
    return Run(_settle_ohs(characters), spans, (words[pieces[0].first].start, words[pieces[-1].end - 1].end))


def _attempts(pieces: list[Piece], words: Sequence[Word]) -> Iterator[tuple[Role, list[_Said]]]:
    """The stretches between one "sorry" and the next, each with the kind of marker that came before it."""
    marker, attempt = Role.ECHO, list[_Said]()
    for previous, piece in zip([None, *pieces], pieces, strict=False):
        if piece.characters:
            if attempt and previous and _is_afterthought(piece, previous, words):
                yield marker, attempt
                marker, attempt = Role.ECHO, []
            is_article = words[piece.first].written == "a" and previous and previous.role is Role.ECHO
            attempt += [] if is_article and piece is not pieces[-1] else _said(piece, previous, words)
        elif piece.role is not Role.FILLER:
            if attempt:
                yield marker, attempt
                marker, attempt = Role.ECHO, []
            if marker is not Role.RESTART and piece.role is not Role.ECHO:
                marker = piece.role
    yield marker, attempt


def _is_afterthought(piece: Piece, previous: Piece, words: Sequence[Word]) -> bool:
    """For the "T as in tango" of "4TRX882, T as in tango", which may only explain a letter."""
    is_explained = at(words, piece.first + 1) == "as" and words[piece.first].after_pause
    return is_explained and words[previous.first].text.isdigit() and not words[previous.first].gap


def _said(piece: Piece, previous: Piece | None, words: Sequence[Word]) -> list[_Said]:
    word, (first, *others) = words[piece.first], piece.characters
    is_apart = word.gap != "" and (bool(others) or previous is None or len(previous.characters) != 1)
    if is_apart or word.after_pause or piece.role is Role.WEAK:
        first = replace(first, opens_group=True)
    return [(character, (word.start, words[piece.end - 1].end)) for character in (first, *others)]


def _settle_ohs(characters: Characters) -> Characters:
    """An "oh" among letters is the letter, and an "O" among nothing but digits is zero."""
    settled = list(characters)
    is_number = spelled([c for c in characters if not c.twin]).isdigit()
    for index, character in enumerate(characters):
        if character.twin:
            beside = spelled([c for c in characters[max(0, index - 1) : index + 2] if not c.twin])
            if beside.isalpha() if character.twin == "O" else is_number:
                settled[index] = replace(character, text=character.twin, twin=character.text)
    return tuple(settled)

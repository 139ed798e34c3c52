"""The runs of letters and digits in a turn, with the caller's own corrections applied."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from sayback.fields.letters import LETTERS_AND_DIGITS, Character
from sayback.fields.pieces import Piece, Role, read_pieces
from sayback.fields.words import HESITATIONS, Span, Word, at, joined, plain, split, vocabulary

Characters = tuple[Character, ...]
Prior = Callable[[str], float]

LONGEST = 64
"""No value has more characters."""
_LEAD_INS = HESITATIONS | vocabulary("""
    is it's its was be that's plate tag license registration number code at on reads says said with in yes yeah
    okay ok so and then sure no sorry mean are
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

    def cut(self, start: int, end: int) -> "Run":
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
    return [_assemble(kept, words, prior) for group in groups if (kept := _trimmed(group, words))]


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
    """From the first firm piece to the last, and the weak ones beside them that are not part of a sentence."""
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
    said: list[tuple[Character, Span]] = []
    for marker, attempt in _attempts(pieces, words):
        if marker is Role.RESTART:
            said = []
        start = len(said)
        if 0 < start <= LONGEST >= len(attempt):
            old, new = [c for c, _ in said], spelled([c for c, _ in attempt])
            start = corrected_from(old, new, prior, is_repair=marker is Role.REPAIR)
        said[start : start + len(attempt)] = attempt
    characters, spans = zip(*said, strict=True)
    return Run(_settle_ohs(characters), spans, (words[pieces[0].first].start, words[pieces[-1].end - 1].end))


def _attempts(
    pieces: list[Piece], words: Sequence[Word]
) -> Iterator[tuple[Role, list[tuple[Character, Span]]]]:
    """The stretches between one "sorry" and the next, each with the kind of marker that came before it."""
    marker, opens = Role.ECHO, True
    attempt: list[tuple[Character, Span]] = []
    for piece in pieces:
        word = words[piece.first]
        if piece.characters:
            if word.written == "a" and not attempt and at(words, piece.first - 1) in ("it's", "that's", "is"):
                if piece is not pieces[0] and piece is not pieces[-1]:
                    continue
            stands_apart = piece.role is Role.WEAK or (len(piece.characters) > 1 and word.gap != "")
            opens = opens or word.after_pause or stands_apart
            span = word.start, words[piece.end - 1].end
            attempt.append(
                (replace(piece.characters[0], opens_group=True) if opens else piece.characters[0], span)
            )
            attempt += [(character, span) for character in piece.characters[1:]]
            opens = len(piece.characters) > 1 and piece.end < len(words) and words[piece.end].gap != ""
            continue
        opens = True
        if piece.role is not Role.FILLER:
            if attempt:
                yield marker, attempt
                marker, attempt = Role.ECHO, []
            if marker is not Role.RESTART and piece.role is not Role.ECHO:
                marker = piece.role
    yield marker, attempt


def corrected_from(old: Sequence[Character], new: str, prior: Prior, *, is_repair: bool) -> int:
    """The position from which `new` overwrites `old`: where it agrees best and leaves a usual value."""
    before = spelled(old)

    def fitness(start: int) -> float:
        pairs = list(zip(before[start:], new, strict=False))
        agreement = sum(1 if a == b else -0.4 if a.isdigit() == b.isdigit() else -1.2 for a, b in pairs)
        result = before[:start] + new + before[start + len(new) :]
        if not is_repair:
            is_echo = bool(pairs) and all(a == b for a, b in pairs)
            return 2 * prior(result) + (agreement if is_echo else agreement - len(pairs))
        changes = not result.startswith(before)
        reaches_end = start + len(new) >= len(before)
        is_aligned = start < len(old) and old[start].opens_group
        same_length = start + len(new) == len(before)
        fit = agreement if changes else agreement / 2 - 1.5
        return fit + 3 * prior(result) + 1.2 * reaches_end + 0.9 * is_aligned + 0.5 * same_length

    return max(range(len(before), -1, -1), key=fitness)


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

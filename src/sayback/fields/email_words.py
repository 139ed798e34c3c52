"""A turn as the words, characters and symbols that an email address is made of."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayback.fields.catalog import nearest
from sayback.fields.letters import SPELLING_WORDS
from sayback.fields.pieces import Piece, Role, read_pieces
from sayback.fields.spoken import spelled
from sayback.fields.words import CARRIERS, HESITATIONS, Word, any_of, at, plain, split, vocabulary

PROVIDERS = vocabulary("gmail yahoo hotmail outlook icloud protonmail comcast verizon example")
SYMBOL_NAMES = {".": "dot", "_": "underscore", "-": "dash", "+": "plus"}
LEAD_INS = (CARRIERS - vocabulary("a i one first last hello hi go sir")) | vocabulary("email mail address")

_SYMBOLS = {name: symbol for symbol, name in SYMBOL_NAMES.items()}
_SYMBOLS |= {"at": "@", "period": ".", "point": ".", "hyphen": "-"}
_BOUNDS = vocabulary("is it's its that's be to me email mail address use sorry mean no actually spelled")
_MISHEARD_ENDINGS = {"calm": "com", "comm": "com", "come": "com", "con": "com"}
_ASIDES = re.compile(
    r"(?i)\b(?:all )?(?:one word|lower ?case|no spaces?)\b|(?<=\bat) (?:sign|symbol|the rate)\b"
)
_SWALLOWED_AT = re.compile(rf"(?i)(?<=\w)a[td] ?(?={any_of(PROVIDERS)}(?:\.| dot))")


class Token(NamedTuple):
    text: str
    start: int
    end: int


def prepared(text: str) -> str:
    """The turn without asides, and with the "at" that a recogniser ran into its neighbours."""
    text = _ASIDES.sub(" ", plain(text))
    return text if re.search(r"(?i)@|\bat\b", text) else _SWALLOWED_AT.sub(" at ", text)


def read_tokens(text: str) -> list[Token]:
    words = split(text)
    return [token for piece in read_pieces(text) for token in _tokens(piece, words)]


def _tokens(piece: Piece, words: Sequence[Word]) -> Iterator[Token]:
    first, indexes = words[piece.first], range(piece.first, piece.end)
    is_written = any(_is_written(words, index) for index in indexes)
    is_name = len(indexes) == 1 and first.text in SPELLING_WORDS and not _beside_spelling(words, piece.first)
    if piece.role is Role.FIRM and not is_written and not is_name:
        yield from _symbol_before(words, piece.first)
        yield Token(spelled(piece.characters).lower(), first.start, words[piece.end - 1].end)
        return
    for index in indexes:
        word = words[index]
        yield from _symbol_before(words, index)
        if _is_written(words, index):
            yield Token(word.text, word.start, word.end)
        elif word.text not in HESITATIONS:
            yield Token(_SYMBOLS.get(word.text, word.text), word.start, word.end)


def _symbol_before(words: Sequence[Word], index: int) -> Iterator[Token]:
    word = words[index]
    joins_letters = len(word.text) == len(at(words, index - 1)) == 1
    if "@" in word.gap:
        yield Token("@", word.start - len(word.gap), word.start)
    elif word.gap in SYMBOL_NAMES and not (joins_letters and word.gap == "-"):
        yield Token(word.gap, word.start - 1, word.start)


def _is_written(words: Sequence[Word], index: int) -> bool:
    """Whether the word stands in a written address, where it means itself."""
    return any(word.gap in ("", ".", "_", "+", "@") for word in words[index : index + 2])


def _beside_spelling(words: Sequence[Word], index: int) -> bool:
    return at(words, index - 1) in SPELLING_WORDS or at(words, index + 1) in SPELLING_WORDS


def name_in(tokens: Sequence[Token]) -> Sequence[Token]:
    """Of the tokens before the "at", those that are the name: not "my email is", nor an earlier slip."""

    def is_attached(index: int) -> bool:
        following = tokens[index + 1 : index + 2]
        return any(token.text in SYMBOL_NAMES or token.start == tokens[index].end for token in following) or (
            index > 0 and tokens[index - 1].text in SYMBOL_NAMES
        )

    start = len(tokens)
    while start and tokens[start - 1].text != "@":
        is_whole_name = start == len(tokens) and (start < 2 or tokens[start - 2].text in ("is", "it's"))
        if tokens[start - 1].text in _BOUNDS and not is_attached(start - 1) and not is_whole_name:
            break
        start -= 1
    while start < len(tokens) - 1 and tokens[start].text in LEAD_INS and not is_attached(start):
        start += 1
    return tokens[start:]


def domain_in(tokens: Sequence[Token]) -> Sequence[Token]:
    """Of the tokens after the "at", those as far as the ending that follows the last dot."""
    texts = [token.text for token in tokens]
    end = next((index for index, text in enumerate(texts) if text in ("@", "and", "sorry")), len(texts))
    dots = [index for index in range(end) if texts[index] == "."]
    stop = min(dots[-1] + 2, end) if dots else end
    while stop < end and len(texts[stop]) == len(texts[stop - 1]) == 1:
        stop += 1
    return tokens[:stop]


def written(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def mended(domain: str) -> str:
    name, dot, ending = domain.rpartition(".")
    if not dot:
        return domain
    near = nearest(name, {provider: provider for provider in ("gmail", "hotmail", "yahoo")}, 0.9)
    return f"{near[0] if near else name}.{_MISHEARD_ENDINGS.get(ending, ending)}"

"""A letter with its spelling word, as in "B as in boy". The word wins over the letter that was heard."""

from collections.abc import Sequence

from sayback.fields.letters import LETTER_NAMES, NEAR, REPEATS, SPELLING_PAIRS, SPELLING_WORDS
from sayback.fields.numbers import VALUES
from sayback.fields.words import COMMON, HESITATIONS, Word, at, joined, vocabulary

_SURE_LINKS = {("as", "in"), ("like", "in")}
_LIKELY_LINKS = {("as", "an"), ("as", "and"), ("as", "a"), ("is", "in"), ("is", "for"), ("has", "in")}
_SHORT_LINKS = vocabulary("for like as isn't asin of from 4 four")


def read_anchor(words: Sequence[Word], index: int, heard: str) -> tuple[str, int] | None:
    """The letter that the words from an index spell out, and the index after them.

    `heard` is the letter just before them, or nothing if that word was no letter's name.
    """
    link = at(words, index), at(words, index + 1)
    is_long = link in _SURE_LINKS or link in _LIKELY_LINKS
    if not is_long and link[0] not in _SHORT_LINKS:
        is_own_word = len(at(words, index - 1)) == 1 and SPELLING_WORDS.get(joined(words, index)) == heard
        return (heard, index + 1) if is_own_word else None
    first = index + 1 + is_long
    while at(words, first) in HESITATIONS or at(words, first) == "the":
        first += 1
    anchor = at(words, first)
    if not (anchor[:1].isalpha() and anchor.isascii()) or anchor in ("number", "digit", "letter"):
        return None
    if heard and (end := _end_of_list(words, index, first)):
        return heard, end
    if letter := SPELLING_PAIRS.get((anchor, joined(words, first + 1))):
        anchor, end = "xray", first + 2
    else:
        letter, end = _initial(anchor, heard), first + 1
    return (letter, end) if link in _SURE_LINKS or (heard and _fits(link[0], heard, letter, anchor)) else None


def _initial(anchor: str, heard: str) -> str:
    if (heard, anchor) == ("O", "zero"):
        return "0"
    return "X" if heard == "X" and "x" in anchor else SPELLING_WORDS.get(anchor, anchor[0].upper())


def _end_of_list(words: Sequence[Word], link: int, first: int) -> int | None:
    """Where the spelling words end in "A B C as in alpha bravo Charlie"."""
    before = words[max(0, link - 4) : link]
    letters = "".join(w.text if len(w.text) == 1 or w.written.isupper() else " " for w in before)
    for count in (4, 3, 2):
        listed = [w.text for w in words[first : first + count] if len(w.text) > 2 and w.text not in VALUES]
        if len(listed) == count and letters.endswith("".join(word[0] for word in listed)):
            return first + count
    return None


def _fits(link: str, heard: str, letter: str, anchor: str) -> bool:
    """Whether a doubtful link such as "for" joins a letter to its spelling word, and is not the digit 4."""
    if len(anchor) < 3 or anchor in VALUES or anchor in REPEATS or anchor in LETTER_NAMES:
        return False
    if link in ("4", "four"):
        return letter == heard and len(anchor) > 3 and anchor not in SPELLING_WORDS and anchor not in COMMON
    if link in ("as", "is", "has") and anchor in SPELLING_WORDS:
        return True
    return letter == heard or (letter in NEAR[heard] and anchor not in COMMON)

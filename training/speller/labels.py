"""The speller's name for each word that was said, and how the decoder should write them."""

import re
from collections.abc import Sequence

from sayback.fields.numbers import VALUES
from sayback.speech.local.vocabulary import INDEX, KIN, LETTERS, LINK, NATO, ONES, OTHER, TEENS, TENS

_HEARD_AS = {word: name for name, words in KIN.items() for word in words}
_TENS_AND_UNIT = re.compile(rf"\b({'|'.join(TENS)}) ({'|'.join(ONES[1:])})\b")
_SMALL = re.compile(rf"\b(?:{'|'.join((*ONES, *TEENS, *TENS))})\b")
_INTERJECTION = re.compile(r"\b(no|yes|yeah|yep|um|uh|sure|okay|sorry|well|hello) (?!problem)")


def labels(words: Sequence[str]) -> list[int]:
    names: list[str] = []
    for word in words:
        before = names[-1] if names else ""
        if word in ("as", "for", "like") and before in LETTERS:
            names.append(LINK)
        elif (before, word) != (LINK, "in"):
            names.append(_HEARD_AS.get(word, word))
    return [INDEX.get(name, INDEX[OTHER]) for name in names]


def written(words: Sequence[str]) -> str:
    """A character a token, as in "It's 4 T R X 8 8 2." Whisper's own ways with a code are many, and lose some."""
    text = " ".join(word.capitalize() if word in NATO else word for word in words)
    text = _TENS_AND_UNIT.sub(lambda pair: str(VALUES[pair[1]] + VALUES[pair[2]]), text)
    text = _SMALL.sub(lambda word: str(VALUES[word[0]]), text)
    text = _INTERJECTION.sub(r"\1, ", re.sub(r"\bi\b", "I", text))
    return f"{text[:1].upper()}{text[1:]}."

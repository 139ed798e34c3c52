"""Whisper's words, with how sure it was of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sayback.heard import Guess
from sayback.speech.local.lengths import unloop

WORTH_NAMING = 0.005
"""The doubt from which a number's rival is given."""


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    """Empty for the end."""
    doubt: float = 0.0
    """The chance that another was said."""
    rival: str = ""


@dataclass(frozen=True, slots=True)
class Transcript:
    text: str
    chance: float
    words: tuple[Guess, ...]
    alternatives: tuple[str, ...]
    """The text with another number in place of a doubtful one, best first."""

    @classmethod
    def of(cls, tokens: Sequence[Token]) -> Self:
        texts = [token.text for token in tokens]
        rivals = sorted(
            (-token.doubt, "".join([*texts[:at], token.rival, *texts[at + 1 :]]).strip())
            for at, token in enumerate(tokens)
            if token.doubt > WORTH_NAMING and token.text.strip().isdigit() and token.rival.strip().isdigit()
        )
        chance = math.prod(1 - token.doubt for token in tokens)
        return cls(unloop("".join(texts).strip()), chance, _words(tokens), tuple(text for _, text in rivals))


def _words(tokens: Sequence[Token]) -> tuple[Guess, ...]:
    """A number is also as doubtful as the token after it, which may have been more of it."""
    words: list[Guess] = []
    for token in tokens:
        begins = not words or not token.text or token.text.startswith(" ")
        if words and (not begins or words[-1].value[-1:].isdigit()):
            last = words.pop()
            words.append(Guess(last.value + token.text * (not begins), last.probability * (1 - token.doubt)))
        if begins and token.text:
            words.append(Guess(token.text.strip(), 1 - token.doubt))
    return tuple(words)

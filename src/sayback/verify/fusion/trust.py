"""How far one turn's words can be believed, before anything is known about the value."""

import math

from sayback.heard import Heard, Source
from sayback.words import plain

EXACT = 0.999
CLEAR = 0.7
"""The trust from which a turn counts as clearly heard."""
UNKNOWN_RISK = 0.6
CALIBRATED, UNCALIBRATED = (0.7, 0.8), (0.65, 0.35)
"""How much the confidence and the line count: for the local recogniser, which has the speller, and for others."""
BY_WORDS, SUREST_WORDS = (1.1, 1.3, 1.3), 0.9995
"""The log odds that some words are right: a slope on the recogniser's own, an offset, and a cost of the line's risk."""
LISTED = 1.6
"""Added for a word from a short list, such as a make: a wrong guess seldom lands on one."""


def is_exact(heard: Heard) -> bool:
    return heard.source is not Source.SPEECH


def risk_of(heard: Heard) -> float:
    return UNKNOWN_RISK if heard.risk is None else min(max(heard.risk, 0.0), 1.0)


def trust(heard: Heard) -> float:
    """The chance that a value of ordinary length was transcribed without a fault."""
    if is_exact(heard):
        return EXACT
    line = 0.9 - 0.6 * risk_of(heard)
    if heard.confidence is None:
        return line
    own, lines = CALIBRATED if heard.spelled else UNCALIBRATED
    odds = own * _logit(heard.confidence) + lines * _logit(line)
    return 1 / (1 + math.exp(-odds))


def trust_in(words: str, heard: Heard, *, listed: bool) -> float | None:
    """The chance that these words of a turn are right. None unless the recogniser gave its own for each."""
    wanted = set(plain(words).split())
    found = [word for word in heard.words if wanted & set(plain(word.value).split())]
    if not wanted or not wanted <= {each for word in found for each in plain(word.value).split()}:
        return None
    own = _logit(math.prod(word.probability for word in found), SUREST_WORDS)
    slope, offset, line = BY_WORDS
    odds = slope * own + offset + LISTED * listed - line * risk_of(heard)
    return 1 / (1 + math.exp(-odds))


def _logit(chance: float, surest: float = 0.99) -> float:
    chance = min(max(chance, 0.02), surest)
    return math.log(chance / (1 - chance))

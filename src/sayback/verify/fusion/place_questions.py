"""Questions about one character of a spelled value."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from sayback.fields import read_characters, say_character
from sayback.fields.letters import ANCHORS, HOMOPHONES
from sayback.fields.numbers import ORDINALS
from sayback.heard import Heard, Source
from sayback.verify.doubt import Doubt, expected_confidence, fillers, keypad_choice
from sayback.verify.fusion.confusions import Alphabet
from sayback.verify.fusion.model import Answer
from sayback.verify.fusion.sounds import ANCHORED
from sayback.verify.fusion.trust import trust
from sayback.words import plain

NTH = {number - 1: word for word, number in ORDINALS.items() if number < 20} | {
    -1: "last",
    -2: "second to last",
}
_DENIED = re.compile(r"(?i)\b(?:not|isn't|wasn't)\b[^,.;]*?(?=[,.;]|\bbut\b|\bit's\b|$)")
MISHEARD_AGAIN = 0.2
"""Against the distrust in a bare answer, the chance that it is misheard just as that character was before."""
_FRAME = re.compile(
    r"(?i)\b(?:it's|it is|it was|that's|was|is) an?\b(?! as in)(?= \w)|\b(?:first|second|last|that) one\b"
)
_say = partial(say_character, careful=True)


@dataclass(frozen=True, slots=True)
class Place:
    sort: str
    """letter, digit or character."""
    index: int
    """Among those of its sort. Negative from the end."""

    def of(self, key: str) -> str:
        among = _among(key, self.sort)
        return among[self.index] if -len(among) <= self.index < len(among) else ""


def _among(key: str, sort: str) -> str:
    return (
        key if sort == "character" else "".join(filter(str.isalpha if sort == "letter" else str.isdigit, key))
    )


def character_doubts(chances: Mapping[str, float], best: str) -> Iterator[Doubt]:
    rivals = {key: chance for key, chance in chances.items() if len(key) == len(best)}
    for index, own in enumerate(best):
        rival = next((char for char in fillers(rivals, Place("character", index)) if char != own), None)
        place = place_in(best, index, own + rival) if rival else None
        if rival and place and place.index in NTH:
            name, options = f"the {NTH[place.index]} {place.sort}", (own, rival)
            yield Doubt(
                question=f"Was {name} {_say(own)}, or {_say(rival)}?",
                keyed=keypad_choice(f"For {name}", options, _say),
                terms=tuple(ANCHORS.get(char) or _say(char) for char in options),
                gain=expected_confidence(chances, place),
                slot=place,
                options=options,
            )


def place_in(key: str, index: int, options: str) -> Place:
    """The way of pointing at a character that takes least counting."""
    sort = "letter" if options.isalpha() else "digit" if options.isdigit() else "character"
    before, after = len(_among(key[:index], sort)), len(_among(key[index + 1 :], sort))
    return Place(sort, -1 - after if (after == 0 < before) or (after == 1 and before > 3) else before)


def character_named(doubt: Doubt, heard: Heard, alphabet: Alphabet) -> Answer | None:
    text = _FRAME.sub(" ", _DENIED.sub(" ", heard.text))
    said = read_characters(text, alphabet.characters[:-1])
    names = {c.text if c.text in doubt.options or c.twin not in doubt.options else c.twin for c in said}
    if not names and (word := plain(text)) and " " not in word:
        initial = word[0].upper() if len(word) > 3 and word[0].upper() in doubt.options else ""
        names = {name for name in (HOMOPHONES.get(word, initial),) if name and name in alphabet.characters}
    spelled = {} if text != heard.text else _single_characters(heard, alphabet)
    if len(names) > 1 or len(said) > 2:
        return None
    if not names and sum(spelled.get(option, 0.0) for option in doubt.options) < 0.5:
        return None

    weights = np.ones(len(alphabet.characters))
    if names:
        fault = (1 - trust(heard)) * 0.3 * (ANCHORED if any(c.anchored for c in said) else 1)
        weights *= _likelihood({names.pop(): 1.0}, fault, alphabet) ** (0.5 if spelled else 1)
    if spelled:
        weights *= _likelihood(spelled, max(1 - sum(spelled.values()), 0.02), alphabet) ** 0.8
    weights /= weights.max()
    own, rival = map(alphabet.characters.find, doubt.options)
    if weights[own] == 1 and heard.source is Source.SPEECH and not any(c.anchored for c in said):
        weights[rival] = max(weights[rival], MISHEARD_AGAIN * (1 - trust(heard)))
    return Answer(
        doubt.slot, dict(zip(alphabet.characters, weights.tolist(), strict=True)), float(weights.min())
    )


def _single_characters(heard: Heard, alphabet: Alphabet) -> dict[str, float]:
    chances: dict[str, float] = {}
    for guess in heard.spelled:
        if len(set(guess.value)) == 1 and (char := guess.value[0]) in alphabet.characters:
            chances[char] = chances.get(char, 0.0) + guess.probability
    return chances


def _likelihood(heard: Mapping[str, float], fault: float, alphabet: Alphabet) -> np.ndarray:
    seen = np.array([heard.get(char, 0.0) for char in alphabet.characters])
    return np.asarray(seen + fault * (alphabet.swaps @ seen + 0.02))

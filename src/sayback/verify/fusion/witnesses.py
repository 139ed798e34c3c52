"""The readings of a spelled value in one turn: the transcript's, and the speller's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from sayback.fields import Field, Plate, Reading, read_characters
from sayback.heard import Heard
from sayback.verify.fusion.channel import Aligner, Profile
from sayback.verify.fusion.confusions import Alphabet, Table, alphabet_of
from sayback.verify.fusion.sounds import ANCHORED, Sound, by_sound, is_corrected
from sayback.verify.fusion.trust import is_exact, risk_of, trust

USUAL_LENGTH = 7
MOST_ALTERNATIVES, MOST_LOOSE, MOST_LENGTHS = 6, 2, 3
LEAST_LOOSE = 5
"""How many likely characters make a turn an attempt, although the parser found none in it."""
LOOSE, STRAY, CUT, CUT_SHORT = 6.0, 0.005, 0.06, 1.0
"""Against the distrust in a transcript: the weight of its reading by sound, the chance that it is no attempt, and the
chance that an end is missing from one that looks whole and from one that does not."""
ODD, SCRAP = 0.05, 0.1
"""The prior under which a reading may be only a scrap of the value, and the chance that it is."""
LOST_END = 0.3
"""Against the line's risk, the chance that a value which could be longer has lost a character at an end."""
POOR = 0.35
"""A transcript with less confidence is no guide to where the value lies."""
TWINS = {"F": ("S", 0.15), "S": ("F", 0.08), "M": ("N", 0.2), "N": ("M", 0.05), "A": ("8", 0.01)}
_DIGIT_LIKE = {"H": "8", "A": "8", "O": "0", "Q": "2"}
SPELLER_TRUST = 0.98
"""How often a value that the speller is sure of is right."""
SPELLER_SAY, TRANSCRIPT_SAY = 1.15, 0.2
"""The two listen to the same sound, so together they count for little more than one."""


@dataclass(frozen=True, eq=False)
class Witness:
    readings: dict[str, float]
    """Best first."""
    profiles: tuple[Profile, ...]
    trust: float
    stray: float
    """The chance that it is no attempt at this value at all."""
    cut: float = 0.0
    say: float = 1.0
    """How much it counts."""
    doubt: float = 1.0

    @property
    def best(self) -> str:
        return next(iter(self.readings))

    @property
    def faults(self) -> float:
        return float(self.profiles[0].faults.mean()) * self.doubt

    def aligner(self, earlier: list[str], alphabet: Alphabet) -> Aligner:
        profiles = [profile.after(earlier, alphabet) for profile in self.profiles]
        return Aligner(profiles, alphabet, self.doubt, self.cut)

    def distrust(self) -> Self:
        return replace(self, doubt=self.doubt * 2, stray=min(self.stray * 2, 0.5))


def fault_rate(trust: float) -> float:
    return float(1 - trust ** (1 / USUAL_LENGTH))


def witnesses(kind: type[Field], heard: Heard, reading: Reading | None) -> tuple[Witness, ...]:
    transcript, speller = _transcript(kind, heard, reading), _speller(kind, heard, reading)
    if not is_exact(heard):
        transcript, speller = (
            each and _minding_its_length(kind, each, heard) for each in (transcript, speller)
        )
    if transcript and speller:
        return replace(speller, say=SPELLER_SAY), replace(transcript, say=TRANSCRIPT_SAY)
    return tuple(filter(None, (speller, transcript)))


def _minding_its_length(kind: type[Field], witness: Witness, heard: Heard) -> Witness:
    best = witness.best
    if (usual := kind.prior(kind.from_spelling(best))) < ODD:
        return replace(witness, stray=max(witness.stray, SCRAP), cut=max(witness.cut, SCRAP))
    if issubclass(kind, Plate) and len(best) < USUAL_LENGTH:
        return replace(witness, cut=max(witness.cut, LOST_END * risk_of(heard) * usual))
    return witness


def _transcript(kind: type[Field], heard: Heard, reading: Reading | None) -> Witness | None:
    sure = trust(heard) * (reading.certainty**0.25 if reading and is_exact(heard) else 1)
    weights: dict[str, float] = {}
    faults: dict[str, Table] = {}
    loose: list[Profile] = []
    for rank, text in enumerate((heard.text, *heard.alternatives[:MOST_ALTERNATIVES])):
        weight = (1 - sure) / (rank + 3) if rank else sure
        found = kind.parse(text, asked=True) if rank else reading
        if found and (spelling := found.value.spelling()):
            weights[spelling] = weights.get(spelling, 0.0) + weight * found.certainty
            faults.setdefault(spelling, _faults(found, fault_rate(sure)))
        if rank < MOST_LOOSE and not is_exact(heard) and (sounds := by_sound(text, kind.alphabet)):
            loose.append(_loose(kind, sounds, weight * (1 - sure) * LOOSE, fault_rate(sure)))
    profiles = (*_profiles(kind, weights, faults), *loose)
    if loose and not weights and np.sum(loose[0].absent < 0.5) >= LEAST_LOOSE:
        weights = {loose[0].likeliest(alphabet_of(kind.alphabet))[-1]: 1.0}
    if not weights:
        return None
    total = sum(profile.weight for profile in profiles)
    profiles = tuple(replace(profile, weight=profile.weight / total) for profile in profiles)
    certainty = reading.certainty if reading and not is_exact(heard) else 1.0
    stray = STRAY * (1 - sure * certainty)
    cut = (1 - sure) * (CUT if reading and reading.complete else CUT_SHORT)
    return Witness(_normalised(weights), profiles, sure * certainty, stray, cut)


def _loose(kind: type[Field], sounds: list[Sound], weight: float, rate: float) -> Profile:
    characters = alphabet_of(kind.alphabet).characters
    chances = np.array(
        [[sound.options.count(char) / len(sound.options) for char in characters] for sound in sounds]
    )
    faults, absent = np.array([(sound.faults * rate, sound.absent) for sound in sounds]).T
    return Profile(weight, chances, faults, absent)


def _faults(reading: Reading, rate: float) -> Table:
    spelling = reading.value.spelling()
    if len(reading.characters) != len(spelling):
        return np.full(len(spelling), rate)
    return np.array([rate * (ANCHORED if c.anchored else 1 / c.certainty**4) for c in reading.characters])


def _speller(kind: type[Field], heard: Heard, reading: Reading | None) -> Witness | None:
    weights: dict[str, float] = {}
    for characters, chance in _lined_up(kind, heard, reading):
        if characters and chance > 0:
            spelling = kind.from_spelling(characters).spelling()
            weights[spelling] = weights.get(spelling, 0.0) + chance
    if not weights:
        return None
    listed, sure = min(sum(weights.values()), 1.0), max(weights.values())
    anchored = (
        {character.text for character in reading.characters if character.anchored} if reading else set()
    )
    for twin, chance in _twins(max(weights, key=weights.__getitem__), anchored, kind.alphabet):
        weights[twin] = max(weights.get(twin, 0.0), sure * chance)
    weights = _normalised(weights)
    best = next(iter(weights))
    if reading is None and (len(best) < 4 or not heard.spelled[0].value):
        return None
    rate = fault_rate(max(listed, 0.1) * SPELLER_TRUST)
    faults = {spelling: np.full(len(spelling), rate) for spelling in weights}
    return Witness(
        weights, _profiles(kind, weights, faults), sure, 0.002 + 0.05 * (1 - listed), 0.005 + rate / 2
    )


def _twins(best: str, anchored: set[str], alphabet: str) -> Iterator[tuple[str, float]]:
    """However sure the speller is, a telephone does not carry what parts these letters."""
    for at, char in enumerate(best):
        if char in TWINS and char not in anchored and TWINS[char][0] in alphabet:
            yield best[:at] + TWINS[char][0] + best[at + 1 :], TWINS[char][1]


def _lined_up(kind: type[Field], heard: Heard, reading: Reading | None) -> list[tuple[str, float]]:
    """The speller hears every character in the turn: keep those where the transcript has this value."""
    guesses = [(_within(kind.alphabet, guess.value), guess.probability) for guess in heard.spelled]
    if not guesses or reading is None:
        return guesses
    own, takes_back = reading.value.spelling(), is_corrected(heard.text)
    is_poor = heard.confidence is not None and heard.confidence < POOR
    if is_poor and not takes_back and kind.prior(kind.from_spelling(guesses[0][0])) >= ODD:
        return guesses
    is_alone = len(read_characters(heard.text, kind.alphabet)) <= len(own) and not re.search(
        r"\d", reading.rest
    )

    def cut(text: str) -> str:
        if len(text) <= len(own):
            return text if is_alone or len(text) >= len(own) - 1 else ""
        starts = range(len(text) - len(own), len(text) - len(own) - 1 if takes_back else -1, -1)
        windows = (text[start : start + len(own)] for start in starts)
        window = max(windows, key=partial(Levenshtein.similarity, own))
        usual, window_usual = (kind.prior(kind.from_spelling(each)) for each in (text, window))
        if is_alone and not takes_back and (usual >= window_usual or len(text) == len(own) + 1):
            return text
        return window if Levenshtein.normalized_similarity(own, window) >= 0.65 else ""

    return [(cut(text), chance) for text, chance in guesses]


def _within(alphabet: str, text: str) -> str:
    """Where only digits can occur, an A or an H was an eight, and most other letters were no character."""
    characters = (char if char in alphabet else _DIGIT_LIKE.get(char, "?") for char in text)
    return "".join(char for char in characters if char in alphabet)


def _normalised(weights: dict[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {key: weight / total for key, weight in sorted(weights.items(), key=lambda pair: -pair[1])}


def _profiles(kind: type[Field], weights: dict[str, float], faults: dict[str, Table]) -> tuple[Profile, ...]:
    groups = ({key: weights[key] for key in keys} for _, keys in groupby(sorted(weights, key=len), len))
    profiles = (Profile.of(group, alphabet_of(kind.alphabet), faults[next(iter(group))]) for group in groups)
    return tuple(sorted(profiles, key=lambda profile: -profile.weight)[:MOST_LENGTHS])

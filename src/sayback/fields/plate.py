"""A licence plate. Formats are hints: a vanity plate is accepted."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import product
from math import sqrt

from sayback.fields.base import Reading
from sayback.fields.code import Code
from sayback.fields.letters import LETTERS_AND_DIGITS, Character
from sayback.fields.mentions import Mention
from sayback.fields.spoken import Characters, Run, spelled
from sayback.fields.tables import read_table
from sayback.fields.vehicle_words import descriptions
from sayback.fields.words import plain, without

_LONGEST = 8
_KNOWN_FORMAT = 0.3
"""The prior of the rarest format."""
_SHAPES = str.maketrans(LETTERS_AND_DIGITS, "A" * 26 + "9" * 10)
_ROAD = re.compile(r"(?:I|US|SR)\d{1,3}[NSEW]?|(?:HWY|RTE)\d+")
_PHONE = re.compile(
    r"(?i)\b(?:phone number|(?:call|reach) me)\b(?:(?!plate|tag|licen|registration|\b(?!i\b|a\b)[a-z]\b).)*"
)
_VANITY = re.compile(
    r"(?i)\b(?:(?:vanity|custom|personali[sz]ed)(?: license)? (?:plate|tag|one)"
    r"|(?:plate|tag)(?= (?:says|reads)))"
    r"\W+(?:(?:and|it|it's|that|is|says|reads|spells|just)\W+){0,4}([a-z]{2,8}(?: [a-z]{2,6})?)(?=[.,!]|$)"
)


class Plate(Code):
    label = "license plate"
    names = ("plate", "tag", "license", "licence", "registration")
    cues = (*names, "licence plate", "plates", "plate's", "tags", "reg")

    @classmethod
    def formats(cls) -> Mapping[str, float]:
        """The share of the region's plates that have each shape: `9AAA999` is the shape of 4TRX882."""
        return _formats(cls.region)

    @classmethod
    def prior(cls, value: str) -> float:
        unusual = 0.12 if 5 <= len(value) <= _LONGEST else 0.03 if 2 <= len(value) < 5 else 0.005
        return _priors(cls.region).get(value.translate(_SHAPES), unusual)

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text = plain(text)
        if reading := super().parse(text, asked=asked):
            return reading
        vanity = _VANITY.search(text)
        if vanity and len(word := vanity[1].replace(" ", "").upper()) <= _LONGEST:
            return Reading(
                cls(word),
                without(text, [vanity.span()]),
                certainty=0.6,
                characters=tuple(map(Character, word)),
            )
        return None

    @property
    def enough(self) -> bool:
        return len(self) > 1

    @property
    def has_known_format(self) -> bool:
        return self.translate(_SHAPES) in self.formats()

    @classmethod
    def _runs(cls, text: str) -> list[Run]:
        """Those outside a phone number, and outside the description of a vehicle, such as "2015 BMW X5"."""
        masked = list(_PHONE.sub(lambda number: ";" * len(number[0]), text))
        for description in descriptions(text):
            if description.is_unmistakable and len(description.parts) > 1:
                start, end = description.span
                masked[start:end] = ";" * (end - start)
        return super()._runs("".join(masked))

    @classmethod
    def _accepts(cls, mention: Mention, *, asked: bool) -> bool:
        run, text = mention.run, mention.run.text
        is_mixed = not (text.isdigit() or text.isalpha())
        if len(text) > _LONGEST + 2 * is_mixed or (mention.is_cut and not is_mixed):
            return False
        if mention.cue:
            return asked or len(text) > 2
        if _ROAD.fullmatch(text) and not any(character.anchored for character in run.characters):
            return False
        is_spelled = len(set(run.spans)) > 3
        is_clear = all(character.certainty > 0.8 for character in run.characters)
        if asked:
            return mention.is_alone or (len(text) >= 5 and (is_spelled or (is_mixed and is_clear)))
        is_usual = cls.prior(text) >= _KNOWN_FORMAT and is_mixed and sum(map(str.isalpha, text)) > 1
        return is_usual and is_clear and len(text) > (5 if mention.is_alone else 6)

    @classmethod
    def _settle(cls, run: Run) -> Characters:
        """Each "oh" as the letter or the digit, whichever makes a far more usual plate."""
        options = [
            (c, replace(c, text=c.twin, twin=c.text))
            if c.twin == "O" or (c.twin and _among_digits(run, n))
            else (c,)
            for n, c in enumerate(run.characters)
        ]
        best = max(product(*options), key=lambda characters: cls.prior(spelled(characters)))
        return best if cls.prior(spelled(best)) > 1.5 * cls.prior(run.text) else run.characters

    def _is_complete(self) -> bool:
        shape, formats = self.translate(_SHAPES), self.formats()
        longer = sum(share for other, share in formats.items() if other != shape and other.startswith(shape))
        # Callers seldom pause just before the last character.
        return self._is_full() or (
            len(self) > 3 and formats.get(shape, 0) >= longer / (4 if len(self) == 6 else 1)
        )

    def _is_full(self) -> bool:
        return len(self) >= _LONGEST - 1

    def _is_overlong(self) -> bool:
        return len(self) > _LONGEST

    def _certainty(self) -> float:
        return super()._certainty() * (1.0 if self._is_complete() else 0.7)


def _among_digits(run: Run, index: int) -> bool:
    return run.text[max(0, index - 1) : index + 2].replace("O", "0").isdigit()


@cache
def _formats(region: str) -> dict[str, float]:
    rows = [row for row in read_table("plates.csv") if row["country"] == region]
    total = sum(float(row["weight"]) for row in rows)
    return {row["shape"]: float(row["weight"]) / total for row in rows}


@cache
def _priors(region: str) -> dict[str, float]:
    formats = _formats(region)
    commonest = max(formats.values(), default=1.0)
    return {s: _KNOWN_FORMAT + (1 - _KNOWN_FORMAT) * sqrt(share / commonest) for s, share in formats.items()}

"""A licence plate. Formats are hints: a vanity plate is accepted."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import product

from sayback.fields.base import Reading
from sayback.fields.code import Code, Mention
from sayback.fields.letters import Character
from sayback.fields.spoken import Run, spelled
from sayback.fields.tables import read_table
from sayback.fields.vehicle_words import descriptions
from sayback.fields.words import plain

_LONGEST = 8
_UNUSUAL, _KNOWN = 0.12, 0.3
_ROAD = re.compile(r"(?:I|US|SR)\d{1,3}[NSEW]?")
_VANITY = re.compile(
    r"(?i)(\b(?:vanity|custom|personali[sz]ed)(?: license)?(?: plate| tag| one)?\W+(?:(?:and|it|it's|that|is|says|"
    r"reads|spells|just)\W+){0,4}|\b(?:plate|tag) (?:says|reads|spells)\W+)([a-z]{2,8}(?: [a-z]{2,6})?)(?=[.,!]|$)"
)


class Plate(Code):
    label = "license plate"
    names = ("plate", "tag", "license", "licence", "registration")
    cues = (
        "plate",
        "plates",
        "plate's",
        "license plate",
        "licence plate",
        "license",
        "licence",
        "tag",
        "tags",
        "registration",
        "reg",
    )

    @classmethod
    def formats(cls) -> Mapping[str, float]:
        """The share of the region's plates that have each shape: `9AAA999` is the shape of 4TRX882."""
        return _formats(cls.region)

    @classmethod
    def prior(cls, value: str) -> float:
        if share := cls.formats().get(_shape(value)):
            return _KNOWN + (1 - _KNOWN) * (share / max(cls.formats().values())) ** 0.5
        return _UNUSUAL if 5 <= len(value) <= _LONGEST else 0.03 if 2 <= len(value) < 5 else 0.005

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text = plain(text)
        if reading := super().parse(text, asked=asked):
            return reading
        if vanity := _VANITY.search(text):
            word = vanity[2].replace(" ", "").upper()
            if (
                len(word) <= _LONGEST
                and word not in ("PLATE", "TAG", "ONE")
                and (asked or "plate" in text.lower())
            ):
                return Reading(cls(word), text[: vanity.start()] + text[vanity.end() :], certainty=0.6)
        return None

    @property
    def enough(self) -> bool:
        return len(self) > 1

    def _is_complete(self) -> bool:
        shape = _shape(self)
        longer = sum(share for s, share in self.formats().items() if s != shape and s.startswith(shape))
        if len(self) == 6:
            return self.formats().get(shape, 0) >= longer / 4
        return len(self) > 6 or (len(self) > 3 and self.formats().get(shape, 0) >= longer)

    @classmethod
    def _mentions(cls, text: str) -> Iterator[Mention]:
        """Those outside the description of a vehicle, such as "2015 BMW X5"."""
        masked = list(text)
        for description in descriptions(text):
            if description.is_unmistakable and len(description.parts) > 1:
                start, end = description.span
                masked[start:end] = ";" * (end - start)
        return super()._mentions("".join(masked))

    @classmethod
    def _accepts(cls, mention: Mention, *, asked: bool) -> bool:
        run, text = mention.run, mention.run.text
        is_mixed = not (text.isdigit() or text.isalpha())
        if len(text) > _LONGEST + 2 * is_mixed or (mention.is_cut and not is_mixed):
            return False
        if mention.cue:
            return len(text) > 2 or asked
        if _ROAD.fullmatch(text):
            return False
        is_spelled = len(set(run.spans)) > 3
        is_clear = all(character.certainty > 0.8 for character in run.characters)
        if asked:
            is_sure = len(text) >= 5 and (is_spelled or (is_mixed and is_clear))
            return is_sure or (mention.is_alone and not cls._is_pronoun(mention))
        is_usual = cls.prior(text) >= _KNOWN and is_mixed and sum(map(str.isalpha, text)) > 1
        return is_usual and is_clear and mention.is_alone and len(text) > 5

    @classmethod
    def _settle(cls, run: Run) -> tuple[Character, ...]:
        """Each "oh" as the letter or the digit, whichever makes a far more usual plate."""
        options = [(c, replace(c, text=c.twin, twin=c.text)) if c.twin else (c,) for c in run.characters]
        best = max(product(*options), key=lambda characters: cls.prior(spelled(characters)))
        return best if cls.prior(spelled(best)) > 1.5 * cls.prior(run.text) else run.characters

    @classmethod
    def _is_full(cls, spelling: str) -> bool:
        return len(spelling) >= _LONGEST - 1

    def _certainty(self) -> float:
        return 0.5 if len(self) > _LONGEST else 1.0 if self._is_complete() else 0.7


def _shape(value: str) -> str:
    return "".join("9" if character.isdigit() else "A" for character in value)


@cache
def _formats(region: str) -> dict[str, float]:
    weights = {
        row["shape"]: float(row["weight"]) for row in read_table("plates.csv") if row["country"] == region
    }
    return {shape: weight / sum(weights.values()) for shape, weight in weights.items()}

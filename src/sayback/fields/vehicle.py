"""A vehicle, as its year, colour, make, model and body type."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Self

from sayback.fields.base import Field, Part, Reading
from sayback.fields.catalog import BODIES, COLORS, SHADES, catalog, key
from sayback.fields.numbers import NAMES, numeral_words, say_number
from sayback.fields.vehicle_details import Detail
from sayback.fields.vehicle_words import ABOUT_A_VEHICLE, Description, descriptions
from sayback.fields.words import COMMON, any_of, only_carriers, plain, split, trails_off, without

_MOST_PARTS = 30
_ORDER = ("year", "color", "make", "model", "body")

_ANSWER = re.compile(r"(?i)\W*(?:(?:no|sorry|it's|it is)\W+)*(?:an?|the) ([\w -]{1,16})\W*")
_UNLISTED = re.compile(
    r"(?:\b[Ii]t's|\b[Dd]rive|\b[Dd]riving|^\W*)\s*\b[Aa]n? ([A-Z][a-z]{2,}(?: [A-Z][a-z]+)?)\W*$"
)


class Vehicle(Field):
    """Such as "2015 blue Honda Civic"."""

    label = "vehicle"
    names = ("car", "vehicle", "make", "model", "color", "colour")
    terms = (
        "Toyota",
        "Honda",
        "Ford",
        "Chevy",
        "Nissan",
        "Hyundai",
        "Kia",
        "Subaru",
        "Volkswagen",
        "sedan",
        "SUV",
    )

    year = Part()
    color = Part()
    make = Part()
    model = Part()
    body = Part()

    @classmethod
    def prior(cls, value: str) -> float:
        """Low for a model that its make is not known to build."""
        vehicle = cls(value)
        if not (vehicle.make and vehicle.model):
            return 1.0
        own = catalog().models[vehicle.make]
        return 1.0 if key(vehicle.model) in own or key(vehicle.model.split()[0]) in own else 0.05

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text = plain(text)
        heard = [description for description in descriptions(text) if not description.is_denied]
        has_paint = asked and any(part.name == "color" for d in heard for part in d.parts)
        found = [description for description in heard if description.is_plausible or has_paint]
        if not any(d.is_unmistakable for d in found):
            if not asked:
                return None
            if not found or not (any(map(_is_named, found)) or _is_only_about(text, found)):
                return cls._unlisted(text)
        found = [d for d in found if _is_named(d) or d.is_unmistakable or _is_aside(text, d)]
        parts = [part for description in found for part in description.parts][:_MOST_PARTS]
        if not parts:
            return None
        value = cls("")._with(parts)
        return Reading(
            value,
            without(text, [description.span for description in found]),
            complete=value.enough and not trails_off(text),
            certainty=math.prod(part.certainty for part in parts[-5:]),
        )

    @classmethod
    def _unlisted(cls, text: str) -> Reading | None:
        match = _UNLISTED.search(text[-80:])
        return Reading(cls(match[1]), certainty=0.4) if match and match[1].lower() not in COMMON else None

    @property
    def enough(self) -> bool:
        return bool(self.make or self.model or self.body)

    def parts(self) -> Mapping[str, str]:
        match = _layout().fullmatch(self + " ")
        return (
            {name: text.strip() for name, text in zip(_ORDER, match.groups(), strict=True) if text}
            if match
            else {}
        )

    def with_part(self, name: str, value: str) -> Self:
        if name not in _ORDER:
            raise KeyError(name)
        parts = {**self.parts(), name: value}
        return type(self)(" ".join(parts[name] for name in _ORDER if parts.get(name)))

    def say(self, *, careful: bool = False) -> str:
        return (", " if careful else " ").join(map(self.say_part, self.parts()))

    def say_part(self, name: str, *, careful: bool = False) -> str:
        text = self.parts()[name]
        if name == "year" and text.startswith("200"):
            return "two thousand" + (f" {NAMES[int(text[3])]}" if text[3] != "0" else "")
        if name not in ("year", "model"):
            return text
        spaced = re.sub(
            r"(?<![A-Za-z])(?!RAV)[A-Z]{2,4}(?![a-z])", lambda letters: "-".join(letters[0]), text
        )
        said = re.sub(r"-?(\d+)", lambda number: f" {say_number(number[1])} ", spaced.replace("RAV", "Rav"))
        return re.sub(r"\bA ", "A-", " ".join(said.replace(" -", " ").split()))

    def follow_up(self) -> str | None:
        return None if self.enough else "What make and model is it?"

    def edit(self, text: str) -> Self | None:
        text = plain(text)
        everything = descriptions(text)
        found = [d for d in everything if d.is_plausible and not d.is_denied]
        if not _is_only_about(text, everything):
            found = [
                d
                for d in found
                if re.search(r"(?i)\b(?:it's|it is|car is|car's)\W*$", text[: d.span[0]][-12:])
            ]
        parts = [part for description in found for part in description.parts]
        if self.make and all(part.certainty < 1 for part in parts):
            parts = self._model_in(text) or parts
        if not parts or {part.name for part in parts} >= {*self.parts(), "make"}:
            return None
        is_bare_number = len(numeral_words(text)) == 1 and parts[0].name == "year"
        return None if is_bare_number else self._with(parts)

    def _model_in(self, text: str) -> list[Detail]:
        """A model that is recognised only beside its make, as in "no, it's a 3" of a Mazda."""
        answer = _ANSWER.fullmatch(text)
        found = descriptions(f"{self.make} {answer[1]}") if answer else ()
        return [
            part for each in found for part in each.parts if part.name == "model" and part.certainty >= 0.8
        ]

    def _with(self, parts: Iterable[Detail]) -> Self:
        """The vehicle with each part in turn, dropping a make or model that the new one contradicts."""
        value, said = self, set()
        for part in parts:
            if part.name == "make" and value.make not in (None, part.text):
                is_theirs = part.text in catalog().makers.get(key(value.model or ""), ())
                value = value if is_theirs else value.with_part("model", "")
            value = value.with_part(part.name, part.text)
            said.add(part.name)
            makers = catalog().makers.get(key(part.text), ()) if part.name == "model" else ()
            if makers and value.make not in makers:
                is_slip = {value.make, *makers} == {"Honda", "Hyundai"}
                if "make" not in said or is_slip:
                    value = value.with_part("make", makers[0] if len(makers) == 1 else "")
        return value


@cache
def _layout() -> re.Pattern[str]:
    color = rf"(?:{any_of(SHADES)} )?{any_of(COLORS)}(?: and {any_of(COLORS)})?"
    makes, bodies = any_of(catalog().models), any_of(BODIES.values())
    return re.compile(rf"((?:19|20)\d\d )?({color} )?({makes} )?(.+? )??({bodies} )?", re.DOTALL)


def _is_named(description: Description) -> bool:
    return any(part.name in ("make", "model") for part in description.parts)


def _is_only_about(text: str, found: Iterable[Description]) -> bool:
    rest = without(text, [description.span for description in found])
    return only_carriers(rest, ABOUT_A_VEHICLE)


def _is_aside(text: str, description: Description) -> bool:
    """Whether a colour, year or body stands in a clause of its own, as in "and it's blue"."""
    start, end = description.span
    clause = re.split(r"[,.;]|\band\b", text[max(0, start - 40) : start])[-1]
    clause += " " + re.split(r"[,.;]|\b(?:and|but|with)\b", text[end : end + 40])[0]
    return all(
        word.text in ABOUT_A_VEHICLE or word.text in catalog().makes or word.text in catalog().all_models
        for word in split(clause)
    )

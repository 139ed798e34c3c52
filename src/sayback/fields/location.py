"""A place, in the caller's own words."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Self

from sayback.fields.base import Field, Part, Reading
from sayback.fields.place_evidence import Evidence
from sayback.fields.place_parts import part_spans, say_place, with_part
from sayback.fields.place_phrases import Phrase, place_phrases
from sayback.fields.place_slips import mended
from sayback.fields.place_words import DIRECTIONS, HOMES, LANDMARKS, LINKS, PLACE_NOUNS
from sayback.fields.roads import FAST_ROAD
from sayback.fields.words import only_carriers, plain, split, trails_off, vocabulary, without

_MOST_PHRASES = 12
_LONGEST_EDIT = 300
_POSITION = re.compile(r"(?i)(?:\bGPS\W{0,3}?)?(-?\b\d{1,2}\.\d{3,12}), ?(-?\d{1,3}\.\d{3,12})\b")
_SAYS_NOTHING = (
    LINKS | DIRECTIONS | (PLACE_NOUNS - LANDMARKS - HOMES) | vocabulary("left middle some hard hand")
)
_OFFERS = vocabulary("no nope sorry actually it's is said mean meant")
_WAITING = vocabulary("we're am parked stopped see there's there also car")
_TOWN = re.compile(r"(?:in|near|by|outside|towards?|heading|going) .*[A-Z]")
_BESIDE = re.compile(
    r"(?:near|by|past|before|after|just|off|next|close|behind|across|opposite|outside|between)\b"
)
_OPPOSITES = {
    "northbound": "southbound",
    "southbound": "northbound",
    "eastbound": "westbound",
    "westbound": "eastbound",
}


class Location(Field):
    """Such as "I-95 northbound near exit 12, by the Shell station"."""

    label = "location"
    names = ("location", "place", "address", "road", "street", "highway", "exit", "direction")
    terms = (
        "Interstate",
        "Route",
        "Highway",
        "northbound",
        "southbound",
        "eastbound",
        "westbound",
        "exit",
        "mile marker",
    )

    road = Part()
    direction = Part()
    exit = Part()
    mile_marker = Part()
    cross_street = Part()
    address = Part()
    landmark = Part()

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text, position = _take_position(mended(plain(text)))
        kept = _kept([phrase for phrase in place_phrases(text) if asked or not phrase.is_destination])
        evidence = max((phrase.evidence for phrase in kept), default=Evidence.NONE)
        is_about_safety = evidence is Evidence.VAGUE and "safe" in text.lower()
        if not position and (is_about_safety or (evidence < Evidence.SURE and not asked)):
            return None
        value = cls._of(kept)._without_opening().with_part("position", position)
        if all(word.text in DIRECTIONS or word.text in LINKS for word in split(value)):
            return None
        is_known_sort = value.parts() or any(word.text in HOMES for word in split(value))
        return Reading(
            value,
            without(text, [phrase.span for phrase in kept]),
            complete=value.enough and not trails_off(text),
            certainty=1.0 if position or evidence is Evidence.SURE else 0.8 if is_known_sort else 0.4,
        )

    @classmethod
    def _of(cls, phrases: Sequence[Phrase]) -> Self:
        value = cls("")
        for phrase in phrases:
            if value and phrase.is_repair and phrase.text.isdigit():
                value = cls(re.sub(r"\d+(?=\D*$)", phrase.text, value))
            elif value and phrase.is_repair:
                value = value._merged(cls(phrase.text), is_repair=True)
            else:
                value = value._extended(phrase.text)
        return value

    def _without_opening(self) -> Self:
        return type(self)(
            re.sub(
                r"^(?:on|at|in) (?=[A-Z]|\d+\w* [A-Z\d]|\d+\w* (?:and|\w+bound)|the |exit |mile )", "", self
            )
        )

    def _extended(self, words: str) -> Self:
        if words in DIRECTIONS and self.road:
            return self.with_part("direction", words)
        if re.search(rf"(?i)\b{re.escape(words)}\b", self):
            return self
        return type(self)(f"{self}, {words}" if self else words)

    @property
    def enough(self) -> bool:
        return any(word.text not in _SAYS_NOTHING for word in split(self))

    @property
    def position(self) -> tuple[float, float] | None:
        """Latitude and longitude."""
        match = _POSITION.search(self)
        return (float(match[1]), float(match[2])) if match else None

    def parts(self) -> Mapping[str, str]:
        return {name: self[start:end] for name, (start, end) in part_spans(self).items()}

    def with_part(self, name: str, value: str) -> Self:
        return type(self)(with_part(self, name, value))

    def say(self, *, careful: bool = False) -> str:
        return say_place(self, careful=careful)

    def say_part(self, name: str, *, careful: bool = False) -> str:
        lead = f"{name} " if name in ("exit", "mile marker") else ""
        return say_place(lead + self.parts()[name], careful=careful)

    def follow_up(self) -> str | None:
        if not self.enough:
            return "Which road is that, and what's the nearest exit or cross street?"
        if self.direction or self.address or re.search(r"\b(?:towards?|heading|headed|going)\b", self):
            return None
        on_highway = re.search(FAST_ROAD, self.road or "") or self.exit or self.mile_marker
        return "Which direction were you heading?" if on_highway else None

    def edit(self, text: str) -> Self | None:
        text, position = _take_position(mended(plain(text)))
        if position:
            return (self.edit(text) or self).with_part("position", position)
        if len(text) > _LONGEST_EDIT:
            return None
        if self.direction in _OPPOSITES and re.search(r"(?i)\b(?:other|opposite) (?:way|direction)\b", text):
            return self.with_part("direction", _OPPOSITES[self.direction])
        phrases = [phrase for phrase in place_phrases(text) if not phrase.is_destination]
        return self._swapped(text, phrases) or self._amended(text, phrases)

    def _swapped(self, text: str, phrases: Sequence[Phrase]) -> Self | None:
        """The place after "fifty, not fifteen", "Maple, not Main", or "no, 13" for its 12."""
        denied = [phrase.text.split()[-1] for phrase in phrases if phrase.is_denied]
        offered = [phrase for phrase in phrases if not phrase.is_denied]
        if len(offered) != 1 or part_spans(new := offered[0].text):
            return None
        if denied:
            olds = [*re.finditer(rf"(?i)\b{re.escape(denied[0])}\b", self)]
        elif new.isdigit() and _OFFERS.intersection(offered[0].lead) and _is_only(offered, text):
            olds = [old for old in re.finditer(r"\b\d{1,3}\b", self) if _sounds_like(old[0], new)]
        else:
            return None
        new = new.title() if olds and olds[-1][0].istitle() else new
        return type(self)(self[: olds[-1].start()] + new + self[olds[-1].end() :]) if olds else None

    def _amended(self, text: str, phrases: Sequence[Phrase]) -> Self | None:
        kept = _kept(phrases)
        said = self._of(kept)
        is_sure = any(phrase.evidence is Evidence.SURE for phrase in kept)
        is_on_road = is_sure and bool(said.parts().keys() - {"landmark"})
        is_repair = any(phrase.is_repair or phrase.is_denied for phrase in phrases)
        is_new_landmark = is_repair and said.landmark and self.landmark
        is_addition = (is_sure or is_new_landmark or _TOWN.match(said)) and _is_only(phrases, text)
        if not (said.direction or is_on_road or is_addition) or self._is_restated_by(said):
            return None
        value = self
        for name in (name for phrase in phrases if phrase.is_denied for name in part_spans(phrase.text)):
            value = value if name in said.parts() else value.with_part(name, "")
        return value._merged(said, is_repair=is_repair)

    def _is_restated_by(self, said: Self) -> bool:
        if not (said.road and self.road) or _BESIDE.match(said):
            return False
        is_other_sort = bool(re.search(FAST_ROAD, self.road)) != bool(re.search(FAST_ROAD, said.road))
        return is_other_sort or (len(said.parts()) > 1 and said.parts().keys() >= self.parts().keys())

    def _merged(self, said: Self, *, is_repair: bool) -> Self:
        """The place with the parts that were said in place of its own, or else with the new words added."""
        old, new = self.parts(), dict(said.parts())
        if self._is_restated_by(said):
            return said
        if "road" in new and "road" in old and "cross street" not in new:
            is_like_crossing = _likeness(old.get("cross street", ""), new["road"]) > _likeness(
                old["road"], new["road"]
            )
            if is_like_crossing or _BESIDE.match(said):
                new["cross street"] = new.pop("road")
        replaceable = old.keys() - (set() if is_repair else {"landmark"})
        if new.keys().isdisjoint(replaceable) and not (self.road and new.keys() == {"direction"}):
            return self._extended(said) if self.enough else said._without_opening()._extended(self)
        value = self
        for name, text in new.items():
            value = value.with_part(name, text)
        return value


def _kept(phrases: Sequence[Phrase]) -> list[Phrase]:
    """The phrases that describe a place, with the town names and corrections that follow them."""
    kept: list[Phrase] = []
    for previous, phrase in zip([None, *phrases], phrases, strict=False):
        is_code = re.search(r"\b\d{1,4}\b|\b\w\b|[A-Z]{3}", phrase.text)
        is_town = phrase.evidence is Evidence.NAME and phrase.is_adjacent and not is_code
        is_new_number = phrase.is_repair and phrase.text.isdigit() and len(phrase.text) < 5
        is_aside = bool(kept) and kept[-1] is previous and (is_town or is_new_number)
        if not phrase.is_denied and (phrase.evidence >= Evidence.VAGUE or is_aside):
            kept.append(phrase)
    return kept[:_MOST_PHRASES]


def _is_only(phrases: Sequence[Phrase], text: str) -> bool:
    return only_carriers(without(text, [phrase.span for phrase in phrases]), _WAITING)


def _take_position(text: str) -> tuple[str, str]:
    match = _POSITION.search(text)
    if not match or abs(float(match[1])) > 90 or abs(float(match[2])) > 180:
        return text, ""
    return without(text, [match.span()]), f"GPS {match[1]}, {match[2]}"


def _sounds_like(old: str, new: str) -> bool:
    return old != new and len(old) == len(new) and _likeness(old, new) >= 0.5


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()

"""A place, in the caller's own words."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Self

from sayback.fields.base import Field, Reading
from sayback.fields.numbers import is_teen_or_ten, numeral_words, say_digits, say_number
from sayback.fields.place_phrases import Evidence, Phrase, place_phrases
from sayback.fields.place_words import DIRECTIONS, HOMES, LANDMARKS, LINKS, PLACE_NOUNS
from sayback.fields.roads import ADDRESS, DIRECTION, EXIT, FAST_ROAD, GPS, HIGHWAY, MILE, STREET
from sayback.fields.words import CARRIERS, Span, any_of, plain, split, trails_off, vocabulary, without

_MOST_PHRASES = 12
_POSITION = re.compile(r"(?i)(?:\bGPS\W{0,3}?)?(-?\b\d{1,2}\.\d{3,}), ?(-?\d{1,3}\.\d{3,})\b")
_LANDMARK = rf"(?:(?!{any_of(LINKS)} )[\w'&-]+ ){{0,3}}(?i:{any_of(LANDMARKS)})(?: (?i:{any_of(LANDMARKS | {'parking', 'gas'})}))*(?![\w'])"
_CROSSING = r"\b([A-Z]\w+|\d+(?:st|nd|rd|th)) (?:and|&) ([A-Z]\w+|\d+(?:st|nd|rd|th))\b"
_QUESTION = re.compile(r"(?i)\W*(?:is|are|do|does|did|can|could|will|would|where|what|which|how|why|when)\b")
_ADDED = {
    "road": "on {}",
    "direction": "{}",
    "exit": "near exit {}",
    "mile marker": "at mile marker {}",
    "cross street": "near {}",
    "address": "number {}",
    "landmark": "by {}",
    "position": "{}",
}
_SAID = {"exit": "exit {}", "mile marker": "mile marker {}"}
_SAYS_NOTHING = (
    LINKS | DIRECTIONS | (PLACE_NOUNS - LANDMARKS - HOMES) | vocabulary("left middle some hard hand")
)


class Location(Field):
    """Such as "I-95 northbound near exit 12, by the Shell station"."""

    label = "location"
    names = ("location", "place", "address", "road", "street", "highway", "exit", "direction")
    terms = (
        "I-95",
        "Route",
        "Highway",
        "northbound",
        "southbound",
        "eastbound",
        "westbound",
        "exit",
        "mile marker",
    )

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text, position = _take_position(plain(text))
        phrases = [phrase for phrase in place_phrases(text) if asked or not phrase.is_destination]
        kept = _kept(phrases)
        evidence = max((phrase.evidence for phrase in kept), default=Evidence.NONE)
        if evidence < Evidence.SURE and (not asked or _QUESTION.match(text)):
            kept = []
        value = cls._of(kept)
        if position:
            value = value.with_part("position", position)
        if all(word.text in DIRECTIONS or word.text in LINKS for word in split(value)):
            return None
        return Reading(
            value,
            without(text, [phrase.span for phrase in kept]),
            complete=value.enough and not trails_off(text),
            certainty=1.0 if position or evidence is Evidence.SURE else 0.8,
        )

    @classmethod
    def _of(cls, phrases: Sequence[Phrase]) -> Self:
        value = cls("")
        for phrase in phrases:
            repaired = value._merged(cls(phrase.text), is_repair=True) if value and phrase.is_repair else None
            if value and phrase.text.isdigit() and phrase.is_repair:
                repaired = cls(re.sub(r"\d+(?=\D*$)", phrase.text, value))
            value = repaired or value._extended(phrase.text)
        return value

    def _extended(self, words: str) -> Self:
        if not self:
            return type(self)(
                re.sub(r"^(?:on|at|in) (?=\S)", "", words)
                if re.match(rf"\w+ (?:{HIGHWAY}|{STREET}|[A-Z\d]|the|exit|mile)", words)
                else words
            )
        if words.lower() in self.lower():
            return self
        if words in DIRECTIONS and self.road:
            return self.with_part("direction", words)
        return type(self)(f"{self}, {words}")

    @property
    def enough(self) -> bool:
        return any(word.text not in _SAYS_NOTHING for word in split(self))

    def _spans(self) -> dict[str, Span]:
        patterns = {
            "direction": DIRECTION,
            "exit": EXIT,
            "mile marker": MILE,
            "address": ADDRESS,
            "position": GPS,
        }
        spans = {
            name: match.span() for name, pattern in patterns.items() if (match := re.search(pattern, self))
        }
        roads = [match.span() for pattern in (HIGHWAY, STREET) for match in re.finditer(pattern, self)]
        if len(roads) < 2 and (crossing := re.search(_CROSSING, self)):
            apart = [s for s in (crossing.span(1), crossing.span(2)) if not _overlaps(s, roads)]
            roads = sorted(roads + apart)
        spans |= dict(zip(("road", "cross street"), roads, strict=False))
        landmarks = (match.span() for match in re.finditer(rf"\b{_LANDMARK}", self))
        if landmark := next((span for span in landmarks if not _overlaps(span, [*spans.values()])), None):
            spans["landmark"] = landmark
        return {name: spans[name] for name in _ADDED if name in spans}

    def parts(self) -> Mapping[str, str]:
        return {name: self[start:end] for name, (start, end) in self._spans().items()}

    @property
    def road(self) -> str | None:
        return self.parts().get("road")

    @property
    def direction(self) -> str | None:
        return self.parts().get("direction")

    @property
    def exit(self) -> str | None:
        return self.parts().get("exit")

    @property
    def mile_marker(self) -> str | None:
        return self.parts().get("mile marker")

    @property
    def cross_street(self) -> str | None:
        return self.parts().get("cross street")

    @property
    def landmark(self) -> str | None:
        return self.parts().get("landmark")

    @property
    def position(self) -> tuple[float, float] | None:
        """Latitude and longitude."""
        match = _POSITION.search(self)
        return (float(match[1]), float(match[2])) if match else None

    def with_part(self, name: str, value: str) -> Self:
        spans, added = self._spans(), _ADDED[name].format(value)
        if name in spans:
            before, after = self[: spans[name][0]], self[spans[name][1] :]
            if not value:
                before = re.sub(rf"(?:\b(?:{any_of(LINKS)}|exit|mile marker) )*$", "", before)
            return type(self)(
                re.sub(r"[ ,]*,[ ,]*", ", ", " ".join((before + value + after).split())).strip(" ,")
            )
        if not value:
            return self
        if name == "direction" and "road" in spans:
            return type(self)(f"{self[: spans['road'][1]]} {value}{self[spans['road'][1] :]}")
        if name == "address" and "road" in spans:
            return type(self)(f"{self[: spans['road'][0]]}{value} {self[spans['road'][0] :]}")
        return type(self)("")._extended(added) if not self else type(self)(f"{self}, {added}")

    def say(self, *, careful: bool = False) -> str:
        return _say(re.sub(GPS, "the position that you shared", self), careful)

    def say_part(self, name: str, *, careful: bool = False) -> str:
        return type(self)(_SAID.get(name, "{}").format(self.parts()[name])).say(careful=careful)

    def follow_up(self) -> str | None:
        parts = self.parts()
        if (
            "direction" in parts
            or "address" in parts
            or re.search(r"\b(?:towards?|heading|headed|going)\b", self)
        ):
            return None
        on_highway = re.search(FAST_ROAD, parts.get("road", "")) or "exit" in parts or "mile marker" in parts
        return "Which direction were you heading?" if on_highway else None

    def edit(self, text: str) -> Self | None:
        text, position = _take_position(plain(text))
        if position:
            return (self.edit(text) or self).with_part("position", position)
        if _QUESTION.match(text) or len(text) > 300:
            return None
        phrases = [phrase for phrase in place_phrases(text) if not phrase.is_destination]
        said = type(self)._of(_kept(phrases))
        if swapped := self._swapped(text, phrases):
            return swapped
        if not said or (
            "road" in said.parts()
            and said.parts().keys() >= {*self.parts(), "road"}
            and len(said.parts()) > 1
        ):
            return None
        is_repair = any(phrase.is_repair or phrase.is_denied for phrase in phrases)
        if not said.parts() and not said.enough:
            return None
        return self._merged(said, is_repair=is_repair) or self._extended(said)

    def _swapped(self, text: str, phrases: Sequence[Phrase]) -> Self | None:
        """The place after "fifty, not fifteen", "Maple, not Main" or a bare number that is like one of its own."""
        denied = [phrase.text for phrase in phrases if phrase.is_denied]
        offered = [phrase.text for phrase in phrases if not phrase.is_denied]
        if len(offered) != 1 or type(self)(offered[0]).parts():
            return None
        new = offered[0]
        if denied and (old := re.search(rf"(?i)\b{re.escape(denied[0].split()[-1])}\b", self)):
            return type(self)(
                self[: old.start()] + (new.title() if old[0].istitle() else new) + self[old.end() :]
            )
        is_bare = all(word.text in CARRIERS or word.text == new for word in numeral_words(text))
        numbers = [
            m for m in re.finditer(r"\b\d+", self) if is_bare and new.isdigit() and len(m[0]) == len(new) < 4
        ]
        alike = [m for m in numbers if _likeness(m[0], new) >= 0.5 and m[0] != new]
        return type(self)(self[: alike[-1].start()] + new + self[alike[-1].end() :]) if alike else None

    def _merged(self, said: Self, *, is_repair: bool) -> Self | None:
        """The place with the parts that were said in place of its own; None if they only add to it."""
        old, new = self.parts(), dict(said.parts())
        if "road" in new and "road" in old:
            is_beside = re.match(r"(?:near|by|past|before|after|just|off|next|close)\b", said)
            crossing = _likeness(old.get("cross street", ""), new["road"]) > _likeness(
                old["road"], new["road"]
            )
            if "cross street" not in new and (is_beside or crossing):
                new["cross street"] = new.pop("road")
            elif bool(re.search(FAST_ROAD, old["road"])) != bool(re.search(FAST_ROAD, new["road"])):
                return type(self)("")._extended(said) if is_repair else None
        if not is_repair and new.get("landmark", "") not in old.get("landmark", "") and "landmark" in old:
            return None
        if not new.keys() & (old.keys() | {"direction", "address"}):
            return None
        value = self
        for name, text in new.items():
            value = value.with_part(name, text)
        return value


def _kept(phrases: Sequence[Phrase]) -> list[Phrase]:
    """The phrases that describe a place, with the town names and corrections that follow them."""
    kept: list[Phrase] = []
    for previous, phrase in zip([None, *phrases], phrases, strict=False):
        follows = bool(kept) and kept[-1] is previous
        is_number = phrase.text.isdigit()
        is_town = (
            phrase.evidence is Evidence.NAME
            and phrase.is_adjacent
            and not re.search(r"\b\d{1,4}\b|\b\w\b|[A-Z]{3}", phrase.text)
        )
        is_aside = follows and (is_town or (is_number and phrase.is_repair and len(phrase.text) < 5))
        if not phrase.is_denied and (phrase.evidence >= Evidence.VAGUE or is_aside):
            kept.append(phrase)
    return kept[:_MOST_PHRASES]


def _take_position(text: str) -> tuple[str, str]:
    match = _POSITION.search(text)
    if not match or abs(float(match[1])) > 90 or abs(float(match[2])) > 180:
        return text, ""
    return without(text, [match.span()]), f"GPS {match[1]}, {match[2]}"


def _overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()


def _say(text: str, careful: bool) -> str:
    def number(match: re.Match[str]) -> str:
        whole, tenths, letter = match.groups()
        if tenths:
            return f"{say_number(whole)} point {say_digits(tenths)}"
        said = say_number(whole) + (f"-{letter}" if letter else "")
        is_unclear = (is_teen_or_ten(whole) or (careful and len(whole) > 1)) and said != say_digits(whole)
        return f"{said}, {say_digits(whole)}," if is_unclear and not letter else said

    text = re.sub(r"\bUS(?= \d)", "U.S.", re.sub(r"\bI-(?=\d)", "I ", text))
    return re.sub(r"\b(\d+)(?:\.(\d+))?([A-Z])?\b", number, text).replace(",,", ",").rstrip(",")

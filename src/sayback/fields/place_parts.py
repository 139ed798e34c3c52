"""The parts within a tidied description of a place, and how the description is said."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from sayback.fields.numbers import is_teen_or_ten, say_digits, say_number
from sayback.fields.place_words import LANDMARKS, LINKS
from sayback.fields.roads import ADDRESS, DIRECTION, EXIT, GPS, HIGHWAY, MILE, STREET
from sayback.fields.words import Span, any_of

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
"""Each part, with the words that add it to a description."""
_PATTERNS = {"direction": DIRECTION, "exit": EXIT, "mile marker": MILE, "address": ADDRESS, "position": GPS}
_NAME = r"([A-Z]\w+|\d+(?:st|nd|rd|th))"


@lru_cache(maxsize=64)
def part_spans(place: str) -> Mapping[str, Span]:
    spans = {
        name: match.span() for name, pattern in _PATTERNS.items() if (match := re.search(pattern, place))
    }
    roads = [match.span() for pattern in (HIGHWAY, STREET) for match in re.finditer(pattern, place)]
    if len(roads) < 2 and (crossing := re.search(rf"(?<!between )\b{_NAME} (?:and|&) {_NAME}\b", place)):
        roads = sorted(
            roads + [span for span in (crossing.span(1), crossing.span(2)) if _is_free(span, roads)]
        )
    spans |= dict(zip(("road", "cross street"), roads, strict=False))
    if landmark := _landmark(place, spans.values()):
        spans["landmark"] = landmark
    return {name: spans[name] for name in _ADDED if name in spans}


def _landmark(place: str, taken: Iterable[Span]) -> Span | None:
    """The first run of words, between links and other parts, that holds a landmark's noun."""
    taken, run = list(taken), list[re.Match[str]]()
    for word in re.finditer(r"[\w'&-]+|,|$", place):
        if word[0] not in ("", ",") and word[0] not in LINKS and _is_free(word.span(), taken):
            run.append(word)
        elif any(each[0].lower() in LANDMARKS for each in run):
            return run[0].start(), run[-1].end()
        else:
            run = []
    return None


def _is_free(span: Span, taken: Iterable[Span]) -> bool:
    return not any(start < span[1] and span[0] < end for start, end in taken)


def with_part(place: str, name: str, text: str) -> str:
    spans, added = part_spans(place), _ADDED[name].format(text)
    if name in spans:
        before, after = place[: spans[name][0]], place[spans[name][1] :]
        if not text:
            before = re.sub(rf"(?:\b{any_of(LINKS | {'exit', 'mile marker'})} )*$", "", before)
        return re.sub(r"[ ,]*,[ ,]*", ", ", " ".join((before + text + after).split())).strip(" ,")
    if not text:
        return place
    if name == "direction" and "road" in spans:
        return f"{place[: spans['road'][1]]} {text}{place[spans['road'][1] :]}"
    if name == "address" and "road" in spans:
        return f"{place[: spans['road'][0]]}{text} {place[spans['road'][0] :]}"
    follows_road = any(spans[part][1] == len(place) for part in ("road", "direction") if part in spans)
    return f"{place}{' ' if follows_road and name != 'position' else ', '}{added}" if place else added


def say_place(place: str, *, careful: bool) -> str:
    def number(match: re.Match[str]) -> str:
        whole, tenths, letter = match.groups()
        if tenths:
            return f"{say_number(whole)} point {say_digits(tenths)}"
        said = say_number(whole)
        if letter:
            return f"{said}-{letter}"
        is_exit = match.string.endswith(("exit ", "marker "), 0, match.start())
        is_unclear = (careful or (is_exit and is_teen_or_ten(whole))) and said != say_digits(whole)
        # With only a pause between them, "eighty, eight zero" begins just like "eighty-eight".
        return f"{said}, that's {say_digits(whole)}" if is_unclear else said

    place = re.sub(GPS, "the position that you shared", place)
    place = re.sub(r"\bUS(?= \d)", "U.S.", re.sub(r"\bI-(?=\d)", "I ", place))
    return re.sub(r"\b(\d+)(?:\.(\d+))?([A-Z])?\b", number, place)

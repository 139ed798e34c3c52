"""How surely some words describe a place."""

import re
from collections.abc import Sequence
from enum import IntEnum

from sayback.fields.letters import SPELLING_WORDS
from sayback.fields.numbers import ORDINALS
from sayback.fields.place_words import DIRECTIONS, HOMES, LANDMARKS, LINKS, PLACE_NOUNS, PREPOSITIONS, TRAVEL
from sayback.fields.roads import EXIT, HIGHWAY, MILE, STREET
from sayback.fields.words import COMMON, Word, vocabulary

_ON_A_MAP = re.compile(rf"{HIGHWAY}|{EXIT}|{MILE}|{STREET}|\b(?:corner|intersection) of \w.* and \w")
_TOWN = re.compile(
    r"[a-z]{3,}(?:ville|field|town|burgh?|boro|ton|wood|port|ford|land|dale|view|mont|ham|chester)"
)
_ANY_ROAD = vocabulary("""
    road street highway freeway interstate motorway expressway turnpike parkway shoulder median ramp
    offramp onramp exit ditch lane intersection corner mile miles level floor
""")
_NOWHERE = vocabulary("""
    middle nowhere trouble danger rain dark cold snow hurry rush traffic front pain shock panic general
    fact case purpose earth foot board speaker line spanish english hands empty myself own luck advance
    least driver driver's passenger passenger's rear trunk seat ignition hood dash dashboard morning
    evening night
""")


class Evidence(IntEnum):
    NONE = 0
    NAME = 1
    """Words that could be a town's name, and count only beside something better."""
    VAGUE = 2
    """A direction, or a part of any road."""
    LIKELY = 3
    """A place, if one was asked for."""
    SURE = 4


def weigh(text: str, words: Sequence[Word], *, is_clause: bool) -> Evidence:
    """`text` is the tidied form of the words; `is_clause` says that nothing else stands in their clause."""
    if _ON_A_MAP.search(text):
        return Evidence.LIKELY if re.fullmatch(r"the \d+", text) else Evidence.SURE
    said = [word.text for word in words]
    if sum(word in SPELLING_WORDS or len(word) == 1 for word in said) > max(1, len(said) / 2):
        return Evidence.NONE
    is_located = not PREPOSITIONS.isdisjoint(said[:-1])
    content = [
        word for word in words if not (word.text in LINKS or word.text in COMMON or word.text in _NOWHERE)
    ]
    names = [word for word in content if word.text not in PLACE_NOUNS and word.text not in DIRECTIONS]
    if not LANDMARKS.isdisjoint(said) and said not in (
        ["stop"],
        ["repair"],
        ["tires"],
        ["services"],
        ["auto"],
    ):
        is_particular = len(content) > 1 or any(word.written.istitle() for word in content)
        return Evidence.SURE if is_located and is_particular else Evidence.LIKELY
    if (is_located or is_clause) and _is_crossing(text, words, names):
        is_marked = all(w.written.istitle() or w.text in ORDINALS or w.text[0].isdigit() for w in names)
        return Evidence.SURE if is_located and is_marked else Evidence.LIKELY
    if ((is_located or is_clause) and not HOMES.isdisjoint(said)) or said[-2:] == ["my", "place"]:
        return Evidence.LIKELY
    is_led = (said[0] in PREPOSITIONS and said[0] not in ("about", "just", "right")) or said[0] in TRAVEL
    if any(not word.text.isdigit() for word in names) and (
        is_led or (is_located and len(names) < len(content))
    ):
        return Evidence.LIKELY
    if is_located and is_clause and len(names) > 1 and all(word.written[0].isupper() for word in names):
        return Evidence.LIKELY
    if not _ANY_ROAD.isdisjoint(said) or not DIRECTIONS.isdisjoint(said):
        return Evidence.VAGUE
    if is_clause and len(names) == len(words) <= 3:
        is_titled = len(words) > 1 and all(word.written.istitle() for word in words)
        return Evidence.LIKELY if is_titled or _TOWN.fullmatch(said[0]) else Evidence.NAME
    return Evidence.NAME if is_located and not PLACE_NOUNS.isdisjoint(said) else Evidence.NONE


def _is_crossing(text: str, words: Sequence[Word], names: Sequence[Word]) -> bool:
    """As in "on 5th and Main"."""
    only_names = all(word in names or word.text in LINKS or word.text in ORDINALS for word in words)
    return only_names and bool(names) and bool(re.search(r"\w (?:and|&) \w", text))

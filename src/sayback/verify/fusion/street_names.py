"""Which names of streets a telephone blurs together."""

import re
from functools import cache

from rapidfuzz.distance import Hamming

from sayback.fields.tables import read_table

_BLURRED = str.maketrans("nbvfdgcqzx", "mppptkkkss")
"""The consonants that differ only in what the telephone band leaves out, or noise covers first."""
_VOWELS = re.compile(r"[aeiouy]+")


def sounds_alike(one: str, other: str) -> bool:
    """For "Naval Avenue" and "Maple Avenue". Saying either again does not tell them apart."""
    return not re.search(r"\d", one + other) and [*map(_outline, one.split())] == [
        *map(_outline, other.split())
    ]


def common_alikes(street: str) -> list[str]:
    """The common names that an uncommon one may be a mishearing of."""
    name, space, sort = street.partition(" ")
    alikes = [] if re.search(r"\d", street) else _common().get(_outline(name), [])
    return [] if name in alikes else [f"{each}{space}{sort}" for each in alikes]


def one_letter_off(spelled: str, said: str) -> list[str]:
    """The common streets that an uncommon spelling may be, going by its own sound and by what was said before."""
    near = (said, *common_alikes(said), *common_alikes(spelled))
    found = [street for street in near if _is_common(street) and Hamming.distance(street, spelled) == 1]
    return [] if _is_common(spelled) else found


def _is_common(street: str) -> bool:
    name = street.partition(" ")[0]
    return name in _common().get(_outline(name), [])


def _outline(name: str) -> str:
    """The kinds of consonant, with the first vowel, and a mark for each other one that is sounded."""
    sounded = re.sub(
        r"(?<=[^aeiouyl])le$", "el", name.lower().replace("ck", "k").replace("ce", "se")
    ).removesuffix("e")
    start, *rest = re.split(r"(?<=[aeiouy])[aeiouy]*", re.sub(r"(.)\1", r"\1", sounded), maxsplit=1)
    return (start + _VOWELS.sub("-", "".join(rest))).translate(_BLURRED)


@cache
def _common() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for row in read_table("streets.csv"):
        names.setdefault(_outline(row["name"]), []).append(row["name"])
    return names

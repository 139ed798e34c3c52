"""The makes, models, colours and body types of vehicles, looked up by spelling or by near sound."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from sayback.fields.letters import NEAR
from sayback.fields.tables import read_table
from sayback.fields.words import vocabulary

SHADES = vocabulary("dark light bright pale metallic navy deep midnight sky forest pearl off baby royal")
COLORS = vocabulary("""
    black white silver gray grey red blue green yellow orange brown beige tan gold purple pink maroon
    burgundy navy teal turquoise cream charcoal bronze champagne copper olive violet crimson ivory
""")
MISHEARD_COLORS = {
    "blew": "blue",
    "read": "red",
    "wide": "white",
    "why": "white",
    "great": "gray",
    "grade": "gray",
}
_BODIES = """sedan, SUV, pickup, pickup truck, truck, van, minivan, cargo van, hatchback, coupe, convertible,
    wagon, station wagon, crossover, motorcycle, motorbike, scooter, RV, camper, camper van, motorhome,
    box truck, semi, bus, hybrid, sports car, saloon, estate"""
BODIES = {body.lower().replace(" ", ""): body for body in re.split(r",\s+", _BODIES)}
EVERYDAY_NAMES = vocabulary("""
    ford lincoln dodge ram mercury saturn eagle genesis mini smart lucid lotus geo plymouth pontiac
    triumph mack mg infinity caddy rover olds alpha fit edge escape focus fusion spark express classic
    city century pilot passport element insight air note ka sky ion relay outlook vision summit premier
    spirit shadow journey liberty compass venue accent soul leaf quest kicks cube echo crown fox golf bug
    rabbit ocean pear dawn ghost storm metro transit flex contour tempo probe expo breeze laser vibe
    legend legacy ascent swift is es california alaska colorado montana dakota tucson santafe santacruz
    reno aspen aurora monterey malibu tahoe tacoma durango sedona daytona parkavenue fifthave suburban
    canyon terrain venture lightning superb discovery continental imperial tracker ranger charger bolt
    volt rally gravity karma oasis rodeo sierra savana rio
""")
"""Makes and models that are also words or places, and so need a vehicle's other words around them."""
_NICKNAMES = {
    "Chevrolet": "chevy chevvy shevy",
    "Volkswagen": "vw veedub volkswagon",
    "Mercedes-Benz": "mercedes benz merc",
    "BMW": "beemer beamer bimmer",
    "Cadillac": "caddy",
    "Harley-Davidson": "harley",
    "Infiniti": "infinity",
    "Hyundai": "hunday hundai hyundae hiundai",
    "Kia": "keya kiya",
    "Audi": "outie oudy",
    "Oldsmobile": "olds",
    "Alfa Romeo": "alfa alpharomeo",
    "Rolls-Royce": "rolls",
}


def key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower().replace("&", "and"))


@dataclass(frozen=True, slots=True)
class Catalog:
    makes: Mapping[str, str]
    """Each make by its key and by its nicknames."""
    full_makes: Mapping[str, str]
    models: Mapping[str, Mapping[str, str]]
    """For each make, its models by key."""
    all_models: Mapping[str, str]
    makers: Mapping[str, tuple[str, ...]]
    """For each model's key, the makes that have one."""


@cache
def catalog() -> Catalog:
    rows = read_table("vehicles.csv")
    models = {row["make"]: {key(model): model for model in row["models"].split("|") if model} for row in rows}
    makes = {key(make): make for make in models}
    nicknames = {nickname: make for make, names in _NICKNAMES.items() for nickname in names.split()}
    makers: dict[str, tuple[str, ...]] = {}
    for make, own in models.items():
        makers |= {model: (*makers.get(model, ()), make) for model in own}
    all_models = {name: model for own in models.values() for name, model in own.items()}
    return Catalog(makes | nicknames, makes, models, all_models, makers)


def nearest(heard: str, names: Mapping[str, str], at_least: float) -> tuple[str, float] | None:
    """The name that is spelled or sounds most like what was heard, with a likeness of up to 1."""
    from jellyfish import metaphone
    from rapidfuzz import fuzz, process

    if len(heard) < 4:
        return None
    if digits := re.sub(r"\D", "", heard):
        alike = NEAR.get(heard[0].upper(), "")
        numbered = [name for name in names if re.sub(r"\D", "", name) == digits]
        numbered.sort(key=lambda name: name[0].upper() not in alike)
        match = process.extractOne(heard, numbered, scorer=fuzz.ratio, score_cutoff=100 * at_least)
        return (names[match[0]], match[1] / 100) if match else None
    sound, scored = metaphone(heard), []
    for name, spelling, _ in process.extract(heard, list(names), scorer=fuzz.ratio, score_cutoff=50, limit=6):
        if len(name) > 3 and name.isalpha():
            scored.append(((spelling + max(spelling, fuzz.ratio(sound, metaphone(name)))) / 200, names[name]))
    likeness, name = max(scored, default=(0.0, ""))
    return (name, likeness) if likeness >= at_least else None

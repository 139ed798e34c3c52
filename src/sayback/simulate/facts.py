"""What a simulated caller knows, and whether a value is faithful to it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase, digits

from jellyfish import metaphone
from pydantic_core import to_jsonable_python

from sayback.agent import Agent
from sayback.errors import SaybackError
from sayback.fields import Choice, Code, Email, Field, Location, Phone, Plate, Vehicle
from sayback.fields.plain import Number, Text, YesNo
from sayback.tools import Tool
from sayback.verify.slot import Slot, slots_for
from sayback.words import plain

ESSENTIAL = ("road", "exit", "mile marker", "cross street", "make")
"""Parts that may not be left out or made up. Any other must only be right if it is there."""

HIGHWAYS = "I-5 I-10 I-15 I-20 I-35 I-40 I-64 I-70 I-75 I-80 I-84 I-90 I-94 I-95 I-287 I-405"
ROUTES = "Route 1, Route 9, Route 17, Route 22, Route 66, Highway 12, Highway 50, Highway 99, Highway 101"
STREETS = "Main Street, Oak Street, Maple Avenue, Park Avenue, Washington Street, Lake Road, Church Street"
LANDMARKS = "the Shell station, the Walmart, the rest area, the bridge"
CARS = """Toyota Camry, Toyota Corolla, Toyota Prius, Toyota Tacoma, Honda Civic, Honda Accord, Honda CR-V,
    Ford F-150, Ford Focus, Ford Escape, Ford Explorer, Chevrolet Malibu, Chevrolet Silverado, Nissan Altima,
    Nissan Rogue, Hyundai Elantra, Kia Soul, Subaru Outback, Jeep Wrangler, Volkswagen Jetta"""
COLORS = "black, white, silver, gray, blue, red, green"
NAMES = "Alex, Maria, James, Linda, Omar, Grace, Peter, Susan"


@dataclass(frozen=True)
class Fact:
    name: str
    label: str
    kind: type[Field]
    value: Field | None
    """None if the caller cannot give it."""
    required: bool = True
    question: str = ""
    """How the agent asks for it. Anyone who speaks the language would know what that means."""
    phrases: tuple[str, ...] = ()
    """For a choice, the ways of saying it."""


def goal_of(agent: Agent) -> Tool:
    if agent.goal is None:
        raise SaybackError(
            f"Agent {agent.name} has no goal, so a simulated caller would have nothing to ask for."
        )
    return agent.goal


def facts_for(tool: Tool, seed: int, region: str, given: Mapping[str, str | None]) -> tuple[Fact, ...]:
    """The `given` facts, and invented ones for the tool's other arguments."""
    slots = slots_for(tool, region)
    if strangers := given.keys() - slots.keys():
        raise SaybackError(f"{tool.name} has no argument {min(strangers)!r}. It has {', '.join(slots)}.")
    facts = []
    for name, slot in slots.items():
        value = read(slot.kind, given[name]) if name in given else _invent(slot, Random(f"{seed} {name}"))
        ask = slot.parameter.ask
        phrases = tuple(ask.phrases.get(value, ())) if value else ()
        facts.append(Fact(name, slot.label, slot.kind, value, slot.parameter.required, ask.question, phrases))
    return tuple(facts)


def read(kind: type[Field], text: str | None) -> Field | None:
    if text is None:
        return None
    if not (reading := kind.parse(text, asked=True)):
        raise SaybackError(f"{text!r} cannot be read as a {kind.label}. Write it as a caller would type it.")
    return reading.value


def faults(truth: Field, value: Field) -> list[str]:
    """The names of the parts that are wrong. For a value with no parts, one empty name."""
    wanted, found = truth.parts(), value.parts()
    if not wanted:
        return [] if plain(truth) == plain(value) else [""]
    return [
        name
        for name in {**wanted, **found}
        if (name in ESSENTIAL or (name in wanted and name in found and name != "landmark"))
        and not _is_same(wanted.get(name, ""), found.get(name, ""), name)
    ]


def stored_faults(fact: Fact, stored: object) -> list[str]:
    """What is wrong with a value as the store holds it, as "plate" or "location.exit"."""
    if fact.value is None or stored is None:
        return [] if fact.value is stored else [fact.name]
    if stored == to_jsonable_python(fact.value.typed()):
        return []
    return [f"{fact.name}.{part}".rstrip(".") for part in faults(fact.value, fact.kind(stored))]


def _is_same(wanted: str, found: str, name: str) -> bool:
    """Nobody can hear Maine Street from Main Street. "95" will do for I-95, and Route 9 is Highway 9."""
    if name not in ("road", "cross street"):
        return plain(wanted).replace("grey", "gray") == plain(found).replace("grey", "gray")
    if number := re.search(r"\d+", wanted):
        return found.replace("Highway", "Route") in (number[0], wanted.replace("Highway", "Route"))
    return metaphone(wanted) == metaphone(found)


def _invent(slot: Slot, rng: Random) -> Field:
    kind = slot.kind
    if issubclass(kind, Choice):
        return kind(
            rng.choice([name for name, each in kind.options.items() if each != slot.parameter.default])
        )
    for base, invent in _INVENTORS.items():
        if issubclass(kind, base):
            return invent(kind, rng)
    raise SaybackError(f"A {slot.label} cannot be made up. Give `{slot.name}` among a scenario's facts.")


def _one_of(listed: str, rng: Random) -> str:
    return rng.choice(re.split(r",\s+", listed))


def _plate(kind: type[Plate], rng: Random) -> Field:
    shapes = {shape: share for shape, share in kind.formats().items() if len(shape) > 4}
    shape = rng.choices([*shapes], [*shapes.values()])[0] if shapes else "AAA9999"
    if rng.random() < 0.05:
        shape = "".join(rng.choices("AAA9", k=rng.randint(5, 7)))
    letters = re.sub("[IOQ]", "", ascii_uppercase)
    return kind("".join(rng.choice(letters if sort == "A" else digits) for sort in shape))


def _phone(kind: type[Phone], rng: Random) -> Field:
    numbers = (
        rng.choice(("", "0")) + "".join(rng.choices(digits, k=rng.choice((8, 9, 10)))) for _ in range(5000)
    )
    return kind.from_spelling(next(number for number in numbers if kind.prior(number) == 1))


def _code(kind: type[Code], rng: Random) -> Field:
    codes = ("".join(rng.choices(kind.alphabet, k=kind.length or 6)) for _ in range(200))
    return kind.from_spelling(max(codes, key=kind.prior))


def _location(kind: type[Location], rng: Random) -> Field:
    if rng.random() < 0.12:
        return kind("{} and {}".format(*rng.sample(STREETS.split(", "), 2)))
    road = rng.choice(HIGHWAYS.split()) if rng.random() < 0.7 else _one_of(ROUTES, rng)
    direction = rng.choice(("north", "south") if int(road[-1]) % 2 else ("east", "west"))
    number = rng.randint(1, 99) if rng.random() < 0.85 else rng.randint(100, 299)
    near = rng.choice(("near exit", "at exit", "just past exit", "by exit", "at mile marker"))
    landmark = f", by {_one_of(LANDMARKS, rng)}" if rng.random() < 0.1 else ""
    return kind(f"{road} {direction}bound {near} {number}{landmark}")


_INVENTORS: Mapping[type[Field], Callable[..., Field]] = {
    Plate: _plate,
    Phone: _phone,
    Code: _code,
    Location: _location,
    Vehicle: lambda kind, rng: kind(f"{_one_of(COLORS, rng)} {_one_of(CARS, rng)}"),
    Email: lambda kind, rng: kind(f"{_one_of(NAMES, rng).lower()}{rng.randint(2, 99)}@example.com"),
    Number: lambda kind, rng: kind(str(rng.randint(2, 12))),
    YesNo: lambda kind, rng: kind(rng.choice(("yes", "no"))),
    Text: lambda kind, rng: kind(_one_of(NAMES, rng)),
}

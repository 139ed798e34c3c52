"""The many ways in which a caller says a fact. Speech is a run of phrases, and of pauses in seconds."""

import re
from enum import Enum, auto
from random import Random

from sayback.fields import Field, Location, Phone, Plate, Vehicle
from sayback.fields.letters import ANCHORS
from sayback.fields.numbers import say_digits, say_number
from sayback.simulate.facts import Fact

Speech = tuple[str | float, ...]

LEAD_INS: dict[type[Field], tuple[str, ...]] = {
    Location: ("I'm on", "We're on", "I'm stuck on", "Um, I'm on", "We broke down on"),
    Vehicle: ("It's a", "I'm driving a", "I drive a", "The car is a"),
    Plate: ("The plate is", "My license plate is", "The plate number is", "My tag is"),
    Phone: ("My number is", "You can call me at", "My phone number is", "You can reach me at"),
}
BARE = ("", "", "", "It's", "Sure, it's", "Okay, that's", "Um, it is")
EVERYDAY = {
    "A": "apple",
    "B": "boy",
    "C": "cat",
    "D": "dog",
    "F": "Frank",
    "M": "Mary",
    "N": "Nancy",
    "P": "Peter",
}
EVERYDAY |= {"G": "George", "S": "Sam", "T": "Tom", "V": "Victor", "Z": "zebra"}


class Manner(Enum):
    FREELY = auto()
    SLOWLY = auto()
    SPELLING = auto()


def tell(fact: Fact, manner: Manner, rng: Random, *, named: bool = False, plainly: bool = False) -> Speech:
    """With `named`, it says which fact it is. `plainly` keeps to words of which there are recordings."""
    value = fact.value
    assert value is not None
    own = next((each for kind, each in LEAD_INS.items() if isinstance(value, kind) and fact.required), ())
    lead = rng.choice(own or (f"The {fact.label} is",)) if named else rng.choice(own + BARE)
    if not named and (manner is not Manner.FREELY or (plainly and fact.kind.alphabet)):
        lead = ""
    if fact.kind.alphabet:
        return (*filter(None, [lead]), *_spell(value, manner, rng, plainly))
    if fact.phrases:
        return (f"{rng.choice([each for each in fact.phrases if ' ' in each] or fact.phrases)}.",)
    words = f"{lead} {aloud(value)}.".strip()
    if manner is Manner.FREELY and (near := re.search(r" (\w+ (?:exit|marker)) (\d+)", value)):
        before, _, after = words.partition(f" {near[1]} ")
        if (chance := rng.random()) < 0.07:
            return (
                f"{before} {near[1]} {say_number(str(int(near[2]) + 1))},",
                0.3,
                f"sorry, {near[1].split()[-1]} {after}",
            )
        if chance < 0.2:
            return f"{before}, um,", rng.uniform(0.5, 1.3), f"{near[1]} {after}"
    return (words,)


def aloud(value: Field | str) -> str:
    """As people say it, with none of the agent's care over numbers."""
    if isinstance(value, Field) and not isinstance(value, Location):
        return value.say()
    return re.sub(r"\b\d+\b", lambda number: say_number(number[0]), value.replace("I-", "I "))


def character(char: str, rng: Random, *, plainly: bool = False) -> str:
    """One character, said so as not to be mistaken."""
    if not char.isalpha():
        return say_digits(char) if char.isdigit() else "plus"
    word = ANCHORS[char]
    forms = (word, f"{char} as in {word}", f"{char} as in {EVERYDAY.get(char, word)}")
    return word if plainly else rng.choice(forms)


def _spell(value: Field, manner: Manner, rng: Random, plainly: bool) -> Speech:
    spelling = value.spelling()
    groups = re.findall(r"\d{3}(?=\d{3})|\d{1,5}|[A-Z]{1,4}|\+", spelling)
    careful = manner is Manner.SPELLING or rng.random() < 0.15
    style = rng.random()

    def say(group: str) -> str:
        if not group.isdigit():
            return ", ".join(
                character(c, Random(style), plainly=plainly) if careful or c == "+" else c for c in group
            )
        if plainly or manner is not Manner.FREELY or style < 0.55:
            return say_digits(group)
        if style < 0.7 and re.fullmatch(r"([1-9]\d){1,2}", group):
            return " ".join(map(say_number, re.findall("..", group)))
        return re.sub(r"\b(\w+) \1\b", r"double \1", say_digits(group).replace("zero", "oh"))

    speech: list[str | float] = []
    if manner is Manner.FREELY and groups[0].isdigit() and len(groups[0]) > 1 and rng.random() < 0.08:
        speech += [say(groups[0][:-1] + str((int(groups[0][-1]) + 1) % 10)), 0.3, "sorry,", 0.15]
    for group in groups:
        dithers = manner is Manner.SLOWLY or rng.random() < 0.1
        speech += [say(group), rng.uniform(0.6, 1.3) if dithers else rng.uniform(0.03, 0.25)]
    return tuple(speech[:-1])

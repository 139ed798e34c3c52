"""What a simulated caller makes of the agent's words. It has nothing else to go on."""

import re
from collections.abc import Sequence

from sayback.fields import Field, Location, Vehicle, read_characters
from sayback.fields.numbers import NAMES
from sayback.simulate.facts import Fact, faults
from sayback.verify.fusion.place_questions import NTH, Place
from sayback.verify.questions import SUMMARY
from sayback.words import plain

IS_THAT_RIGHT = re.compile(r"(?i)\bis that (?:right|correct)\?")
_SUMMARY = re.compile(f"{SUMMARY}|Here's the change\\.")
_DIGIT = "|".join(NAMES[digit] for digit in range(10))
_SAID_AGAIN = re.compile(rf", that's(?: (?:{_DIGIT})\b)+")
_PLACE = re.compile(
    rf"the ({'|'.join(sorted(NTH.values(), key=len, reverse=True))}) (letter|digit|character)"
)
_KEYED = re.compile(r"press 1 for (.+), 2 for (.+), or 3 for neither")
_EITHER_OR = re.compile(r"Was (?:that|the [\w ]+? (?:letter|digit|character)) (.+), or (.+)\?")


def subject(line: str, facts: Sequence[Fact]) -> Fact | None:
    """The fact that a line names last."""
    places = {
        max(
            len(line) if fact.question and fact.question.partition("? ")[0] in line else -1,
            line.lower().rfind(f"the {fact.label.lower()}"),
        ): fact
        for fact in facts
    }
    return places[max(places)] if max(places) >= 0 else None


def claims(line: str, facts: Sequence[Fact], topic: Fact | None) -> dict[Fact, str]:
    """For each fact that a line reads back, the words that it has for it."""
    line = IS_THAT_RIGHT.split(line)[0]
    if "I have " in line:
        words = line.rpartition("I have ")[2]
        fact = next((fact for fact in facts if words.startswith(f"the {fact.label} as ")), topic)
        return {fact: words.removeprefix(f"the {fact.label} as ")} if fact else {}
    sentences = re.split(r"\. (?=[A-Z])", _SUMMARY.split(line)[-1])
    return dict(filter(None, (_item(sentence.strip(), facts) for sentence in sentences)))


def _item(sentence: str, facts: Sequence[Fact]) -> tuple[Fact, str] | None:
    """A sentence of the summary begins with a label, unless it is plainly a vehicle or a place."""
    for fact in facts:
        if sentence.lower().startswith(f"{fact.label.lower()} "):
            return fact, sentence[len(fact.label) + 1 :]
    if re.match(r"No \w", sentence):
        return None
    kind = Vehicle if Vehicle.parse(f"It's a {sentence}", asked=False) else Location
    return next(((fact, sentence) for fact in facts if issubclass(fact.kind, kind)), None)


def objections(truth: Field, words: str) -> list[str]:
    """The parts of a read-back that are wrong."""
    if plain(words) in (plain(truth.say()), plain(truth.say(careful=True))):
        return []
    reading = None if truth.alphabet else type(truth).parse(_SAID_AGAIN.sub("", words), asked=True)
    return faults(truth, reading.value) if reading else [""]


def wrong_character(truth: Field, words: str) -> int | None:
    """Where the fault is, if a spelled read-back has just one."""
    own, said = truth.spelling(), [character.text for character in read_characters(words)]
    wrong = [index for index, pair in enumerate(zip(own, said, strict=False)) if pair[0] != pair[1]]
    return wrong[0] if len(wrong) == 1 and len(own) == len(said) else None


def options(line: str) -> tuple[str, ...]:
    """The two things that an either-or question offers."""
    found = _KEYED.search(line) or _EITHER_OR.search(line)
    return tuple(map(plain, found.groups())) if found else ()


def place(line: str) -> Place | None:
    if not (found := _PLACE.search(line)):
        return None
    return Place(found[2], next(index for index, word in NTH.items() if word == found[1]))

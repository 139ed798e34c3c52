"""A simulated caller's mind: its own facts and habits, and its reply to whatever the agent has said aloud."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Self

from sayback.fields import say_character
from sayback.fields.numbers import say_digits
from sayback.simulate import understanding
from sayback.simulate.facts import Fact
from sayback.simulate.phrasing import Manner, Speech, aloud, character, tell
from sayback.verify.fusion.place_questions import NTH, place_in
from sayback.words import plain

YESES = ("Yes.", "Yes.", "Yeah.", "Yes, that's right.", "That's correct.", "Correct.", "Yep, that's it.")
NOES = ("No.", "No.", "No, that's wrong.", "No, that's not right.", "Nope.")
TIRED = 0.1
NO_KEYPAD = "Sorry, I can't use the keypad."


@dataclass(frozen=True)
class Habits:
    keypad: bool = True
    tired: float = 0.0
    """The chance of agreeing to a wrong read-back."""
    interrupts: bool = False
    backchannels: bool = False
    volunteers: bool = False
    """Gives the next detail without being asked."""
    slips: tuple[str, ...] = ()
    """The spelled facts whose last character it gets wrong the first time."""

    @classmethod
    def drawn(cls, seed: int) -> Self:
        rng = Random(f"{seed} habits")
        return cls(rng.random() < 0.85, TIRED, rng.random() < 0.25, rng.random() < 0.25, rng.random() < 0.25)


@dataclass(frozen=True)
class Reply:
    speech: Speech = ()
    keys: str = ""

    @property
    def text(self) -> str:
        return " ".join(part for part in self.speech if isinstance(part, str)) or f"[keys {self.keys}]"


class Person:
    def __init__(
        self, facts: Sequence[Fact], habits: Habits, seed: int, mood: str, *, plainly: bool = False
    ) -> None:
        """`seed` decides how it puts things, and `mood` with it when it agrees to something wrong."""
        self.facts, self.habits = facts, habits
        self.misread: set[str] = set()
        """The facts that the agent has read back wrongly."""
        self._seed, self._plainly = seed, plainly
        self._luck = Random(f"{seed} {mood}")
        self.told: Counter[str] = Counter()
        self._topic: Fact | None = None
        self._wrong: Fact | None = None
        self._agrees = True
        self._cut_off = ""

    def reply(self, line: str) -> Reply | None:
        """None if the line calls for no reply."""
        if understanding.IS_THAT_RIGHT.search(line):
            return self._check(line)
        if self._cut_off and re.search("yes or a no|say: yes|for yes", line):
            self._check(self._cut_off)
        self.notice(line)
        if "should I change" in line:
            return self._say(f"The {self._wrong.label}." if self._wrong else "Nothing, it's all correct.")
        self._topic = fact = understanding.subject(line, self.facts) or self._topic
        if "press" in line.lower() and not self.habits.keypad:
            return self._say(NO_KEYPAD) if "for yes" not in line else self._verdict()
        if "Press 1 for yes" in line:
            return Reply(keys="1" if self._agrees else "2")
        if "say: yes" in line:
            return self._say("Yes, that's correct." if self._agrees else "No, that's wrong.")
        if "yes or a no" in line:
            return self._verdict()
        if fact and fact.value and (offered := understanding.options(line)):
            return self._choose(fact, line, offered)
        request = re.findall(r"[^.?]+\?|Please [^.?]+\.", line)[-1:]
        return self._answer(request[0].strip(), line) if request else None

    def notice(self, line: str) -> None:
        """Hear a line without replying. A read-back that was cut off may yet be asked about."""
        if re.search("I have|To confirm", line):
            self._cut_off = line

    def tell(self, fact: Fact, manner: Manner = Manner.FREELY, *, named: bool = False) -> Speech:
        if fact.value is None:
            return (self._luck.choice(("I don't know it.", "Sorry, I can't see it from here.")),)
        rng = Random(f"{self._seed} {fact.name} {self.told[fact.name]}")
        if fact.name in self.habits.slips and not self.told[fact.name]:
            start, last = fact.value.spelling()[:-1], fact.value.spelling()[-1]
            other = fact.kind.alphabet[fact.kind.alphabet.index(last) - 1]
            fact = replace(fact, value=fact.kind.from_spelling(start + other))
        self.told[fact.name] += 1
        return tell(fact, manner, rng, named=named, plainly=self._plainly)

    def _answer(self, request: str, line: str) -> Reply:
        fact, is_named = self._topic, understanding.subject(line, self.facts) is not None
        parts = fact.value.parts() if fact and fact.value else {}
        if re.search("anything else|cancel", request):
            return self._say(self._luck.choice(("No, thank you.", "No, that's all.")))
        if (
            fact
            and request not in fact.question
            and (named := [n for n in parts if re.search(rf"(?<!cross )\b{n}\b", request)])
        ):
            return (
                self._part(named[0], parts[named[0]], request) if len(named) == 1 else Reply(self.tell(fact))
            )
        if fact and "just the" in request and fact.label not in request:
            return Reply(self.tell(fact, named=True))
        if fact and fact.value and "keypad" in request:
            return Reply(keys=fact.value.spelling().replace("+", "011") + "#")
        if fact and fact.value and "area code" in request:
            return self._say(fact.kind(fact.value.spelling()[:3]).say())
        if not is_named and re.match(r"(?:Are|Is|Do|Shall|Can|Would)\b", request):
            self._agrees = True
            return Reply((*self._verdict().speech, *self._volunteered()))
        if not (fact := fact or self._untold()):
            return self._say("Sorry, what was that?")
        slowly = Manner.SLOWLY if re.search("slowly|at a time", line) else Manner.FREELY
        told = self.tell(fact, Manner.SPELLING if "spell" in line else slowly)
        return Reply((*told, *self._volunteered())) if self.told[fact.name] == 1 else Reply(told)

    def _part(self, name: str, text: str, request: str) -> Reply:
        if "keypad" in request and (digits := re.sub(r"\D", "", text)):
            return Reply(keys=f"{digits}#")
        if "spell" in request:
            return self._say(", ".join(filter(str.isalpha, text.split()[0].upper())))
        if "at a time" in request:
            return self._say(
                *filter(
                    None,
                    (
                        say_digits(each) if each.isdigit() else each.strip(" -")
                        for each in re.split(r"(\d+)", text)
                    ),
                )
            )
        return self._say(f"{name} {aloud(text)}." if text.isdigit() else f"{aloud(text)}.")

    def _untold(self) -> Fact | None:
        return next((fact for fact in self.facts if fact.required and not self.told[fact.name]), None)

    def _volunteered(self) -> Speech:
        fact = self._untold()
        if not (self.habits.volunteers and fact and fact.value):
            return ()
        return 0.2, *self.tell(fact, named=True)

    def _check(self, line: str) -> Reply:
        self._cut_off = ""
        claims = understanding.claims(line, self.facts, self._topic)
        wrong = {
            fact: found
            for fact, words in claims.items()
            if (found := understanding.objections(fact.value, words) if fact.value else [""])
        }
        self.misread |= {fact.name for fact in wrong}
        self._topic = next(iter(claims)) if len(claims) == 1 else self._topic
        self._wrong = fact = next(iter(wrong), None)
        self._agrees = fact is None or self._luck.random() < self.habits.tired
        if self._agrees or fact is None or fact.value is None or (way := self._luck.random()) < 0.3:
            return self._verdict()
        if way < 0.7 and (edit := self._edit(fact, claims[fact], wrong[fact], named=len(claims) > 1)):
            return self._say("No,", 0.1, edit)
        return self._say("No,", 0.2, *self.tell(fact, named=len(claims) > 1))

    def _edit(self, fact: Fact, words: str, parts: list[str], *, named: bool) -> str | None:
        assert fact.value is not None
        own = fact.value.parts()
        if len(parts) == 1 and parts[0] in own:
            return f"the {parts[0]} is {aloud(own[parts[0]])}."
        index = understanding.wrong_character(fact.value, words) if fact.kind.alphabet else None
        if index is None:
            return f"the {fact.label} is wrong." if named else None
        spelling = fact.value.spelling()
        place, where = place_in(spelling, index, spelling[index]), f" of the {fact.label}" * named
        return f"the {NTH[place.index]} {place.sort}{where} is {character(spelling[index], self._luck)}."

    def _choose(self, fact: Fact, line: str, offered: tuple[str, ...]) -> Reply:
        assert fact.value is not None
        value, answers = fact.value, {}
        if place := understanding.place(line):
            if char := place.of(value.spelling()):
                answers = {
                    plain(say_character(char, careful=True)): character(
                        char, self._luck, plainly=self._plainly
                    )
                }
        else:
            answers = {plain(value.say(careful=True)): aloud(value)}
            answers |= {
                plain(value.say_part(n, careful=True)): aloud(text) for n, text in value.parts().items()
            }
        chosen = next((option for option in offered if option in answers), None)
        if "press" in line:
            return Reply(keys=str(offered.index(chosen) + 1 if chosen else 3))
        if chosen:
            return self._say(f"{answers[chosen]}.")
        return self._say(
            "Neither,",
            0.1,
            *((f"it's {next(iter(answers.values()))}.",) if place and answers else self.tell(fact)),
        )

    def _verdict(self) -> Reply:
        words = YESES if self._agrees else NOES
        return self._say(words[0] if self._plainly else self._luck.choice(words))

    def _say(self, *speech: str | float) -> Reply:
        return Reply(speech)

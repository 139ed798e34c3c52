"""The kinds behind str, int, float and bool arguments."""

import re
from typing import ClassVar

from sayback.fields.base import Field, Reading
from sayback.fields.numbers import numeral_words
from sayback.fields.words import CARRIERS, HESITATIONS, any_of, plain, split, trails_off, vocabulary, without

_OPENERS = HESITATIONS | vocabulary("yes yeah sure okay well no sorry actually")
_LEAD_IN = re.compile(
    rf"(?i)^(?:\W*{any_of(_OPENERS)}[,.])*\W*"
    r"(?:(?:(?:my|the) (?:\w+ )?name(?: is|'s)|it's(?: under)?|it is|this is|that's) )?"
)
_JUNK = HESITATIONS | vocabulary(
    "thank thanks you for watching bye okay ok oh so the yes yeah no well and hello"
)
_DUNNO = re.compile(
    r"(?i)\W*(?:i )?(?:don'?t know|do not know|have no idea|no idea|(?:i'm |am )?not sure)\W*"
)
_AMOUNTS = {"a couple": "2", "a pair": "2", "a dozen": "12", "half a dozen": "6", "just me": "1", "none": "0"}
_SOUNDS = {"to": "2", "too": "2", "for": "4", "won": "1", "ate": "8"}
_YES = vocabulary(
    "yes yeah yep yup sure correct right absolutely definitely certainly please ok okay true affirmative"
)
_NO = vocabulary("no nope nah not don't never negative false wrong incorrect isn't aren't")


class Text(Field):
    """Whatever the caller answers."""

    label = "answer"
    free = True

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text = " ".join(plain(text).split())
        answer = _LEAD_IN.sub("", text).rstrip(" .,!")
        if not asked or _DUNNO.fullmatch(answer) or all(word.text in _JUNK for word in split(answer)):
            return None
        return Reading(cls(answer), complete=not trails_off(text))

    def typed(self) -> object:
        return str(self)


class Number(Field):
    label = "number"
    pattern: ClassVar[str] = r"-?\d{1,18}(?:\.\d{1,18})?"

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        if not asked:
            return None
        text = _in_numerals(plain(text))
        numbers = [
            match
            for match in re.finditer(r"(?<![\w.])-?\d+(?:\.\d+)?(?![\d:])", text)
            if not re.search(r"(?i)\b(?:not|no|this|that|which) $", text[: match.start()][-8:])
            if not re.match(r"(?i) (?:second|sec|moment)\b", text[match.end() :][:8]) or match[0] != "1"
        ]
        repairs = [m.end() for m in re.finditer(r"(?i)\b(?:no|sorry|actually|mean|make (?:it|that))\b", text)]
        repaired = [match for match in numbers if repairs and match.start() >= repairs[-1]] or numbers
        if not repaired or not re.fullmatch(cls.pattern, repaired[0][0]):
            return None
        rest = without(text, [repaired[0].span()])
        return Reading(cls(repaired[0][0]), rest, not trails_off(text), 1.0 if len(repaired) == 1 else 0.6)

    def say(self, *, careful: bool = False) -> str:
        return self.replace("-", "minus ")

    def typed(self) -> object:
        return float(self)


class Integer(Number):
    pattern = r"-?\d{1,18}"

    def typed(self) -> object:
        return int(self)


class YesNo(Field):
    label = "answer"
    terms = ("yes", "no")

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text = re.sub(
            r"(?i)\bno (?:problem|worries)\b|\bwhy not\b|\bof course\b(?! not)|^\W*i (?:do|am)\W*$",
            "yes",
            plain(text),
        )
        said = {word.text for word in split(text)}
        if not asked or said & {"know", "maybe", "idea"} or {"not", "sure"} <= said:
            return None
        if said & _NO:
            return None if said & {"yes", "yep", "yup"} else Reading(cls("no"))
        is_yes = said & _YES and (said & {"yes", "yeah", "yep", "yup"} or said <= CARRIERS | _YES)
        return Reading(cls("yes")) if is_yes and "but" not in said else None

    def typed(self) -> object:
        return self == "yes"


def _in_numerals(text: str) -> str:
    text = re.sub(rf"(?i)\b{any_of(_AMOUNTS)}\b", lambda match: _AMOUNTS[match[0].lower()], text)
    text = re.sub(r"(?i)\ba (?=hundred|thousand|million)", "one ", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    text = _SOUNDS.get(text.lower().strip(" .!"), text)
    text = "".join(word.gap + word.written for word in numeral_words(" " + text)) if text[:1] != "-" else text
    text = re.sub(r"(?i)(?<=\d) and a half\b", ".5", re.sub(r"(?i)(?<!\d )\bpoint (?=\d)", "0.", text))
    return re.sub(r"(?i)\b(?:minus|negative) (?=\d)", "-", text)

"""A phone number, in E.164 once it is whole."""

import re
from functools import partial
from typing import Self

from sayback.fields.base import Reading
from sayback.fields.code import Digits
from sayback.fields.letters import Character
from sayback.fields.mentions import Mention
from sayback.fields.number_plan import Fit, country_code, dialled, place
from sayback.fields.saying import say_characters
from sayback.fields.spoken import Run, read_runs, spelled
from sayback.fields.words import only_carriers, plain, without

_PLUS = re.compile(r"(?i)(?:\+|\bplus|\bcountry code(?: is)?)[ ,(]*$")
_OTHER_NUMBER = re.compile(
    r"\b(?:account|member|membership|order|policy|card|vin|reference|booking|plate|tag|gps)\b[a-z' ]{0,16}$"
)


class Phone(Digits):
    """A number that is not whole, such as one with no area code, is its bare digits."""

    label = "phone number"
    names = ("phone", "number", "cell", "mobile", "callback", "area code")
    terms = ("area code",)
    cues = (
        *("phone", "telephone", "cell", "cellphone", "mobile", "callback", "area code", "my number"),
        *("call me", "call me back", "call back", "call us", "reach me", "reached", "text me", "ring me"),
    )

    @classmethod
    def prior(cls, value: str) -> float:
        return place(value, cls.region)[1].value

    @classmethod
    def from_spelling(cls, characters: str) -> Self:
        return cls(place(characters, cls.region)[0])

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        # Whisper writes "eight oh oh" as 8000.
        text = re.sub(r"\b8000(?=-\d{3}-\d{4})", "800", plain(text))
        # "Eight hundred five five five" may begin with 800 or with 805: the whole number tells which.
        texts = dict.fromkeys([re.sub(r"(?i)(?<=hundred) (?!and)", ", ", text), text])
        readings = filter(None, map(partial(super().parse, asked=asked), texts))
        best = max(readings, key=lambda reading: cls.prior(reading.value), default=None)
        return (cls._with_area_code_apart(text) or best) if best and not best.value.enough else best

    @classmethod
    def _with_area_code_apart(cls, text: str) -> Reading | None:
        runs = sorted(read_runs(text, cls.alphabet), key=lambda run: len(run.characters))
        if "area code" not in text.lower() or [len(run.characters) for run in runs] != [3, 7]:
            return None
        characters = runs[0].characters + runs[1].characters
        rest = without(text, [run.span for run in runs])
        return Reading(cls.from_spelling(spelled(characters)), rest, characters=characters)

    @property
    def enough(self) -> bool:
        return self.prior(self) > Fit.TOO_LONG

    def spelling(self) -> str:
        return "".join(self._groups())

    def say(self, *, careful: bool = False) -> str:
        return ", ".join(say_characters(group) or "plus" for group in self._groups()).replace("plus,", "plus")

    def _groups(self) -> list[str]:
        if self.enough:
            return dialled(self.from_spelling(self), self.region)
        return re.findall(r"\+|[^+]+", self)

    def follow_up(self) -> str | None:
        if self._is_overlong():
            return "That's too many digits. What's the number again?"
        return "What's the area code?" if self._lacks_area_code() else None

    def edit(self, text: str) -> Self | None:
        text = plain(text)
        runs = read_runs(re.split(r"(?i)\bnot\b", text)[0], self.alphabet)
        if len(runs) == 1 and len(code := runs[0].text) == 3:
            if "area code" in text.lower() and (self._lacks_area_code() or self.startswith("+1")):
                return self.from_spelling(code + self[-7:])
            if self._lacks_area_code() and only_carriers(without(text, [runs[0].span])):
                return self._edited(text) or self.from_spelling(code + self)
        return super().edit(text)

    def _lacks_area_code(self) -> bool:
        return bool(re.fullmatch(r"[2-9]\d{6}", self)) and country_code(self.region) == 1

    @classmethod
    def _runs(cls, text: str) -> list[Run]:
        return [_with_prefix(run, text) for run in super()._runs(text)]

    @classmethod
    def _accepts(cls, mention: Mention, *, asked: bool) -> bool:
        digits = mention.run.text
        if mention.cue:
            return asked or len(digits) >= 7 or (len(digits) >= 3 and mention.is_last)
        if _OTHER_NUMBER.search(mention.before) or digits == "+":
            return False
        return len(digits) >= 7 or mention.is_alone if asked else cls.prior(digits) >= Fit.UNASSIGNED

    def _is_complete(self) -> bool:
        return self.prior(self) > Fit.UNFINISHED

    def _is_full(self) -> bool:
        return self._is_complete()

    def _is_overlong(self) -> bool:
        return self.prior(self) == Fit.TOO_LONG


def _with_prefix(run: Run, text: str) -> Run:
    """The run with its "plus", or with the 1 that tells "123 456 7890" from an unfinished "1 234 567 890"."""
    start, end = run.span
    if plus := _PLUS.search(text, max(0, start - 24), start):
        return Run((Character("+"), *run.characters), (plus.span(), *run.spans), (plus.start(), end))
    groups = [index for index, character in enumerate(run.characters) if character.opens_group]
    if len(run.characters) == 10 and run.text[0] == "1" and groups == [0, 3, 6]:
        return Run((Character("1"), *run.characters), (run.spans[0], *run.spans), run.span)
    return run

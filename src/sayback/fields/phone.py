"""A phone number, in E.164 once it is whole."""

import re
from functools import cache, lru_cache, partial
from typing import Self

from sayback.errors import SaybackError
from sayback.fields.base import Reading
from sayback.fields.code import Digits, Mention
from sayback.fields.letters import Character
from sayback.fields.numbers import say_digits
from sayback.fields.saying import say_characters
from sayback.fields.spoken import Run, read_runs, spelled
from sayback.fields.words import plain, without

_PLUS = re.compile(r"(?:\+|\bplus|\bcountry code(?: is)?)[ ,(]*$")
_OTHER_NUMBER = re.compile(
    r"\b(?:account|member|membership|order|policy|card|vin|reference|booking|plate|tag|gps)\b[a-z' ,]{0,16}$"
)


class Phone(Digits):
    """A number that is not whole, such as one with no area code, is its bare digits."""

    label = "phone number"
    names = ("phone", "number", "cell", "mobile", "callback", "area code")
    terms = ("area code",)
    cues = (
        *(
            "phone",
            "telephone",
            "cell",
            "cellphone",
            "mobile",
            "callback",
            "call back",
            "area code",
            "my number",
        ),
        *(
            "call me",
            "call me back",
            "call us",
            "reach me",
            "reached",
            "text me",
            "ring me",
            "contact",
            "best number",
        ),
    )

    @classmethod
    def prior(cls, value: str) -> float:
        return _plan(value, cls.region)[1]

    @classmethod
    def from_spelling(cls, characters: str) -> Self:
        return cls(_plan(characters, cls.region)[0])

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        # "Eight hundred five five five" may begin with 800 or with 805: the whole number tells which.
        texts = dict.fromkeys([re.sub(r"(?i)(?<=hundred) (?!and)", ", ", text), text])
        readings = filter(None, map(partial(super().parse, asked=asked), texts))
        best = max(readings, key=lambda reading: cls.prior(reading.value), default=None)
        if best and not best.value.enough and "area code" in text.lower():
            runs = sorted(read_runs(plain(text), cls.alphabet), key=lambda run: len(run.characters))
            if [len(run.characters) for run in runs] == [3, 7]:
                characters, rest = (
                    runs[0].characters + runs[1].characters,
                    without(plain(text), (r.span for r in runs)),
                )
                return Reading(cls.from_spelling(spelled(characters)), rest, characters=characters)
        return best

    def spelling(self) -> str:
        if not self.startswith("+") or not self.enough:
            return str(self)
        import phonenumbers

        number = phonenumbers.parse(self)
        if number.country_code != _country_code(self.region):
            return str(self)
        national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
        return re.sub(r"\D", "", national)

    @property
    def enough(self) -> bool:
        return self.prior(self) > _TOO_LONG

    def _is_complete(self) -> bool:
        return self.prior(self) > _UNFINISHED

    def say(self, *, careful: bool = False) -> str:
        if not self.startswith("+") or self.prior(self) <= _TOO_LONG:
            return "plus " * self.startswith("+") + say_characters(self)
        import phonenumbers

        number, style = phonenumbers.parse(self), phonenumbers.PhoneNumberFormat
        is_foreign = self.spelling().startswith("+")
        written = phonenumbers.format_number(number, style.INTERNATIONAL if is_foreign else style.NATIONAL)
        groups = (say_characters(g) if len(g) > 4 else say_digits(g) for g in re.findall(r"\d+", written))
        return "plus " * is_foreign + ", ".join(groups)

    def follow_up(self) -> str | None:
        return "What's the area code?" if self._lacks_area_code() else None

    def edit(self, text: str) -> Self | None:
        text = plain(text)
        runs = read_runs(re.split(r"(?i)\bnot\b", text)[0], self.alphabet)
        if len(runs) == 1 and len(code := runs[0].text) == 3:
            is_named = "area code" in text.lower()
            if is_named and (self._lacks_area_code() or self.startswith("+1")):
                return self.from_spelling(code + self[-7:])
            if self._lacks_area_code() and self._only_carriers(without(text, [runs[0].span])):
                return self._edited(text) or self.from_spelling(code + self)
        return super().edit(text)

    def _lacks_area_code(self) -> bool:
        return len(self) == 7 and self.isdigit() and self[0] != "1" and _country_code(self.region) == 1

    @classmethod
    def _mention(cls, text: str, run: Run, *, is_cut: bool) -> Mention:
        start, end = run.span
        opening = max(0, start - 24)
        if plus := _PLUS.search(text[opening:start].lower()):
            span = opening + plus.start(), start
            run = Run((Character("+"), *run.characters), (span, *run.spans), (span[0], end))
        return super()._mention(text, run, is_cut=is_cut)

    @classmethod
    def _accepts(cls, mention: Mention, *, asked: bool) -> bool:
        digits = mention.run.text
        if mention.cue:
            return asked or len(digits) >= 7 or (len(digits) >= 3 and mention.is_alone)
        if _OTHER_NUMBER.search(mention.before):
            return False
        if asked:
            return len(digits) >= 7 or (mention.is_alone and not cls._is_pronoun(mention))
        return cls._fit(digits) >= _UNASSIGNED

    def _certainty(self) -> float:
        return 1.0 if self.prior(self) >= _UNASSIGNED or not self._is_complete() else 0.5

    @classmethod
    def _is_full(cls, spelling: str) -> bool:
        return cls._fit(spelling) > _UNFINISHED


_UNFINISHED, _TOO_LONG, _IMPOSSIBLE, _UNASSIGNED = 0.01, 0.02, 0.15, 0.4


@lru_cache(maxsize=4096)
def _plan(digits: str, region: str) -> tuple[str, float]:
    """The canonical form of some digits, and how well they fit the number plan."""
    is_nanp = _country_code(region) == 1
    if (
        is_nanp
        and (match := re.fullmatch(r"(?:\+?1)?(\d{10})", digits))
        and not re.fullmatch(r"1\d{9}", digits)
    ):
        is_possible = re.fullmatch(r"[2-9]\d\d[2-9]\d{6}", match[1])
        fit = _IMPOSSIBLE if not is_possible else 1.0 if _is_assigned("+1" + match[1]) else _UNASSIGNED
        return "+1" + match[1], fit
    if is_nanp and not re.match(r"\+[2-9]|011", digits):
        return digits, _TOO_LONG if len(digits.lstrip("+")) > 10 else _UNFINISHED
    import phonenumbers

    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return digits, _TOO_LONG if len(digits) > 15 else _UNFINISHED
    canonical = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    if phonenumbers.is_valid_number(number):
        return canonical, 1.0
    example = phonenumbers.example_number_for_type(
        phonenumbers.region_code_for_country_code(number.country_code), phonenumbers.PhoneNumberType.MOBILE
    )
    excess = len(str(number.national_number)) - (len(str(example.national_number)) if example else 9)
    return (canonical, _UNASSIGNED) if not excess else (digits, _TOO_LONG if excess > 0 else _UNFINISHED)


def _is_assigned(canonical: str) -> bool:
    import phonenumbers

    return phonenumbers.is_valid_number(phonenumbers.parse(canonical))


@cache
def _country_code(region: str) -> int:
    import phonenumbers

    if not (code := phonenumbers.country_code_for_region(region)):
        raise SaybackError(
            f"{region!r} is not a known region. Use a two-letter country code, such as US or GB."
        )
    return code

"""An email address."""

import re
from collections.abc import Mapping
from typing import Self

from sayback.fields.base import Field, Part, Reading
from sayback.fields.edits import apply_edit
from sayback.fields.email_words import (
    LEAD_INS,
    PROVIDERS,
    SYMBOL_NAMES,
    domain_in,
    mended,
    name_in,
    prepared,
    read_tokens,
    written,
)
from sayback.fields.letters import LETTERS_AND_DIGITS
from sayback.fields.saying import say_characters
from sayback.fields.words import trails_off, vocabulary, without

_LONGEST = 254
_MOST_TOKENS = 80
_USUAL_ENDINGS = vocabulary("com org net gov")
_WHOLE = re.compile(r"[\w+'-]+(?:\.[\w+'-]+)*@(?:[^\W_][\w-]*\.)+[a-z]{2,}")


class Email(Field):
    label = "email address"
    names = ("email", "e mail", "address")
    terms = ("at", "dot com", "underscore", "gmail", "outlook", "yahoo")

    name = Part()
    domain = Part()

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text = prepared(text)
        tokens = read_tokens(text)
        ats = [index for index, token in enumerate(tokens) if token.text == "@"]
        for index in reversed(ats[-5:]):
            name = name_in(tokens[max(0, index - _MOST_TOKENS) : index])
            domain = domain_in(tokens[index + 1 : index + _MOST_TOKENS])
            value = cls(f"{written(name)}@{mended(written(domain))}")
            is_written = "@" in text[tokens[index].start : tokens[index].end]
            is_sure = is_written or "mail" in text.lower() or value.rpartition(".")[2] in _USUAL_ENDINGS
            is_begun = is_written or not domain or written(domain) in PROVIDERS or value.endswith(".")
            if name and ((is_sure or asked) if value.enough else (asked and is_begun)):
                rest = without(text, [(name[0].start, (domain or [tokens[index]])[-1].end)])
                complete = value.enough and not trails_off(text) and not value.endswith(".co")
                return Reading(value, rest, complete, 1.0 if is_written else 0.9)
        return None

    @property
    def enough(self) -> bool:
        return len(self) <= _LONGEST and bool(_WHOLE.fullmatch(self))

    def parts(self) -> Mapping[str, str]:
        name, _, domain = self.partition("@")
        return {part: text for part, text in (("name", name), ("domain", domain)) if text}

    def with_part(self, name: str, value: str) -> Self:
        user, _, domain = self.partition("@")
        return type(self)({"name": f"{value}@{domain}", "domain": f"{user}@{value}"}[name])

    def say(self, *, careful: bool = False) -> str:
        return ", at ".join(self.say_part(name, careful=careful) for name in self.parts())

    def say_part(self, name: str, *, careful: bool = False) -> str:
        """All but well-known domains is spelled, since "Jo" and "Joe" sound the same."""
        words = dict(SYMBOL_NAMES)
        if name == "domain":
            words |= {word: word for word in PROVIDERS | _USUAL_ENDINGS}
        runs = re.findall(r"[^\W_]+|[._+-]", self.parts()[name])
        return " ".join(words.get(run) or say_characters(run, careful=careful) + "," for run in runs).rstrip(
            ","
        )

    def edit(self, text: str) -> Self | None:
        text = prepared(text)
        if len(text) > _LONGEST or ((whole := self.parse(text, asked=True)) and whole.value.enough):
            return None
        tokens = read_tokens(re.split(r"(?i)\bnot\b", text)[0])
        while tokens and (tokens[0].text in LEAD_INS or tokens[0].text == "@"):
            del tokens[0]
        if edited := self._with_domain(mended(written(tokens))):
            return edited
        if name := apply_edit((self.name or "").upper(), text, LETTERS_AND_DIGITS):
            return self.with_part("name", name.lower())
        is_spelled = len(tokens) > 1 and all(len(token.text) == 1 for token in tokens)
        return self.with_part("name", written(tokens)) if is_spelled and tokens[0].text == self[:1] else None

    def _with_domain(self, said: str) -> Self | None:
        """The address after "gmail", "dot org" or a whole domain."""
        host, _, ending = (self.domain or "").partition(".")
        if not self.enough and (finished := type(self)(self + said)).enough:
            return finished
        if said in PROVIDERS:
            return self.with_part("domain", f"{said}.{ending}" if ending else said)
        edited = self.with_part("domain", host + said if said.startswith(".") else said)
        return edited if edited.enough and len(said.rpartition(".")[2]) < 5 else None

"""An email address."""

import re
from collections.abc import Mapping, Sequence
from typing import Self

from sayback.fields.base import Field, Reading
from sayback.fields.catalog import nearest
from sayback.fields.edits import apply_edit
from sayback.fields.letters import LETTERS_AND_DIGITS, SPELLING_WORDS
from sayback.fields.pieces import Role, read_pieces
from sayback.fields.saying import say_characters
from sayback.fields.spoken import spelled
from sayback.fields.words import (
    CARRIERS,
    HESITATIONS,
    Span,
    any_of,
    plain,
    split,
    trails_off,
    vocabulary,
    without,
)

_PROVIDERS = vocabulary(
    "gmail yahoo hotmail outlook icloud aol protonmail proton comcast verizon live example"
)
_ENDINGS = vocabulary("com org net edu gov mil info biz co io us uk ca au de fr me ai dev app")
_MISHEARD_ENDINGS = {"calm": "com", "comm": "com", "come": "com", "con": "com"}
_SYMBOLS = {
    "at": "@",
    "dot": ".",
    "period": ".",
    "point": ".",
    "underscore": "_",
    "dash": "-",
    "hyphen": "-",
    "plus": "+",
}
_SYMBOL_NAMES = {".": "dot", "_": "underscore", "-": "dash", "+": "plus", "'": "apostrophe"}
_ASIDES = re.compile(
    r"(?i)\b(?:all )?(?:one word|lower ?case|no spaces?)\b|(?<=\bat) (?:sign|symbol|the rate(?: of)?)\b"
)
_LEAD_INS = (CARRIERS - vocabulary("a i one first last sec hello hi go check sir")) | vocabulary(
    "email mail address spelled"
)
_BOUNDS = vocabulary("is it's its that's be to me email mail address use sorry mean no actually spelled")
_LOCAL = r"[\w+'-]+(?:\.[\w+'-]+)*"
_WHOLE = re.compile(rf"{_LOCAL}@(?:[^\W_][\w-]*\.)+[a-z]{{2,}}")
_Token = tuple[str, Span]


class Email(Field):
    label = "email address"
    names = ("email", "e mail", "address")
    terms = ("at", "dot com", "underscore", "gmail", "outlook", "yahoo")

    @classmethod
    def parse(cls, text: str, *, asked: bool) -> Reading | None:
        text = _ASIDES.sub(" ", plain(text))
        tokens = _tokens(text)
        is_named = bool(re.search(r"(?i)\be-?mail", text))
        for index in [n for n, (token, _) in enumerate(tokens) if token == "@"][:-5:-1]:
            local, domain = (
                _local(tokens[max(0, index - 80) : index]),
                _domain(tokens[index + 1 : index + 80]),
            )
            value = cls(
                "".join(token for token, _ in local) + "@" + _mended("".join(token for token, _ in domain))
            )
            is_written = text[slice(*tokens[index][1])] == "@"
            is_sure = value.enough and (
                is_written or is_named or value.rpartition(".")[2] in ("com", "org", "net", "edu")
            )
            is_begun = (
                not domain or value.domain.rstrip(".") in _PROVIDERS or is_written or value.endswith(".")
            )
            if local and (is_sure or (asked and (value.enough or is_begun))):
                span = local[0][1][0], (domain or [tokens[index]])[-1][1][1]
                complete = value.enough and not trails_off(text) and not value.endswith(".co")
                return Reading(value, without(text, [span]), complete, 1.0 if is_written else 0.9)
        return None

    @property
    def enough(self) -> bool:
        return len(self) <= 254 and bool(_WHOLE.fullmatch(self))

    @property
    def user(self) -> str:
        return self.partition("@")[0]

    @property
    def domain(self) -> str:
        return self.partition("@")[2]

    def parts(self) -> Mapping[str, str]:
        return {name: text for name, text in (("name", self.user), ("domain", self.domain)) if text}

    def with_part(self, name: str, value: str) -> Self:
        return type(self)({"name": f"{value}@{self.domain}", "domain": f"{self.user}@{value}"}[name])

    def say(self, *, careful: bool = False) -> str:
        return ", at ".join(self.say_part(name, careful=careful) for name in self.parts())

    def say_part(self, name: str, *, careful: bool = False) -> str:
        """The name is always spelled, since "Jo" and "Joe" sound the same."""
        said = [
            _SYMBOL_NAMES.get(run)
            or (run if name == "domain" and run in _PROVIDERS | {"com", "org", "net", "gov"} else "")
            or say_characters(run.upper(), careful=careful)
            for run in re.findall(r"[^\W_]+|.", self.parts()[name])
        ]
        return (" " if name == "domain" else ", ").join(said)

    def edit(self, text: str) -> Self | None:
        text = plain(text)
        if (whole := self.parse(text, asked=True)) and whole.value.enough:
            return None
        tokens = _tokens(re.split(r"(?i)\bnot\b", text)[0])
        while tokens and (tokens[0][0] in _LEAD_INS or tokens[0][0] == "@"):
            del tokens[0]
        said = _mended("".join(token for token, _ in _domain(tokens)))
        is_bare = len(_domain(tokens)) == len(tokens)
        if not self.enough and (finished := type(self)(self + said)).enough:
            return finished
        if is_bare and said in _PROVIDERS:
            return self.with_part("domain", f"{said}.{self.domain.partition('.')[2] or 'com'}")
        if is_bare and re.fullmatch(rf"[\w.-]*\.{any_of(_ENDINGS)}", said):
            return self.with_part("domain", self.domain.partition(".")[0] * said.startswith(".") + said)
        if user := apply_edit(self.user.upper(), text, LETTERS_AND_DIGITS):
            return self.with_part("name", user.lower())
        is_spelled = (
            len(tokens) > 1 and all(len(token) == 1 for token, _ in tokens) and tokens[0][0].isalpha()
        )
        return (
            self.with_part("name", "".join(token for token, _ in tokens))
            if is_spelled and tokens[0][0] == self[0]
            else None
        )


def _tokens(text: str) -> list[_Token]:
    """The turn as the words, characters and symbols that an address is made of."""
    words, tokens = split(text), list[_Token]()
    for piece in read_pieces(text):
        first, last = words[piece.first], words[piece.end - 1]
        gap = first.start - len(first.gap), first.start
        is_spelling = first.gap == "-" and len(first.text) == 1 and len(words[piece.first - 1].text) == 1
        if "@" in first.gap or (first.gap in (".", "_", "+", "-") and not is_spelling):
            tokens.append(
                ("@", (text.index("@", gap[0]),) * 1 + (text.index("@", gap[0]) + 1,))
                if "@" in first.gap
                else (first.gap, gap)
            )
        is_written = (
            first.gap in ("", ".", "_", "@")
            or text[last.end : last.end + 1] in ("@", "_")
            or text[last.end : last.end + 2].rstrip(" ") not in ("", ".")
            and text[last.end] == "."
        )
        is_name = (
            piece.end == piece.first + 1
            and first.text in SPELLING_WORDS
            and not _beside_spelling(words, piece.first)
        )
        if piece.role is Role.FIRM and not is_name and not (is_written and piece.end == piece.first + 1):
            tokens.append((spelled(piece.characters).lower(), (first.start, last.end)))
        else:
            tokens += [
                (
                    word.text if is_written and word.text != "at" else _SYMBOLS.get(word.text, word.text),
                    (word.start, word.end),
                )
                for word in words[piece.first : piece.end]
                if word.text not in HESITATIONS or is_written
            ]
    return tokens


def _beside_spelling(words: Sequence, index: int) -> bool:
    return any(
        word.text in SPELLING_WORDS
        for word in (*words[max(0, index - 1) : index], *words[index + 1 : index + 2])
    )


def _local(tokens: Sequence[_Token]) -> Sequence[_Token]:
    """The tokens before the "at" that are the name, without "my email is" or an earlier slip."""
    symbols = _SYMBOL_NAMES.keys()
    start = len(tokens)
    while start and tokens[start - 1][0] != "@":
        is_joined = start < len(tokens) and (
            tokens[start][0] in symbols or tokens[start - 1][1][1] == tokens[start][1][0]
        )
        is_only = (
            start == len(tokens)
            and tokens[start - 1][0] in ("me", "email", "mail")
            and (start < 2 or tokens[start - 2][0] in _BOUNDS - {"email"})
        )
        if tokens[start - 1][0] in _BOUNDS and not is_joined and not is_only:
            break
        start -= 1
    while (
        start < len(tokens) - 1
        and tokens[start][0] in _LEAD_INS
        and tokens[start + 1][0] not in symbols
        and tokens[start][1][1] != tokens[start + 1][1][0]
    ):
        start += 1
    return tokens[start:]


def _domain(tokens: Sequence[_Token]) -> Sequence[_Token]:
    """The tokens after the "at", as far as the last dot's ending."""
    end = next(
        (
            index
            for index, (token, _) in enumerate(tokens)
            if token in ("@", "and", "sorry") and tokens[index - 1][0] != "."
        ),
        len(tokens),
    )
    dots = [index for index in range(end) if tokens[index][0] == "."]
    if not dots:
        return tokens[:end]
    stop = min(dots[-1] + 2, end)
    while stop < end and len(tokens[stop][0]) == len(tokens[stop - 1][0]) == 1 and stop - dots[-1] < 8:
        stop += 1
    return tokens[:stop]


def _mended(domain: str) -> str:
    name, dot, ending = domain.rpartition(".")
    if not dot:
        return domain
    near = nearest(name, {provider: provider for provider in ("gmail", "hotmail", "yahoo")}, 0.9)
    return f"{near[0] if near else name}.{_MISHEARD_ENDINGS.get(ending, ending)}"

"""Changes to a spelled value, such as "the last digit is nine" and "B, not D"."""

import re
from collections.abc import Callable

from sayback.fields.letters import HOMOPHONES
from sayback.fields.numbers import ORDINALS, VALUES
from sayback.fields.pieces import Role, read_pieces
from sayback.fields.spoken import read_runs
from sayback.fields.words import CARRIERS, HESITATIONS, any_of, split, vocabulary

_LONGEST_EDIT = 300
_ORDINAL = rf"(?:{any_of(ORDINALS)}|\d\d?(?:st|nd|rd|th))"
_COUNT = r"(?:two|three|four|five|six|[2-6])"
_UNIT = r"(?:digit|number|letter|character|one|part|bit)s?"
_POSITION = (
    rf"\b(?:(?P<back>second|next|third|2nd|3rd)[ -](?:to|from)[ -](?:the )?(?:last|end)"
    rf"|(?P<place>last|final|middle|{_ORDINAL}))"
    rf"(?: (?P<count>{_COUNT})(?=,? (?:{_UNIT}|are|is|were|should)\b))?(?: (?P<unit>{_UNIT}))?\b"
)
_IS = r"\b(?:is|was|are|were|should be|should have been|needs to be|must be|to|it's|as)\b"
_EDGE = r"\b(?:at|on|to|in|from|off) (?:the )?(?:very )?(?P<edge>end|start|beginning|front)\b"
_ENDS_WITH = r"\b(?P<edge>end|start|begin)(?:s|n?ing|ed)? (?:(?<!start )in|with|is)\b"
_BESIDE = r"\b(?P<side>after|before|in front of) (?P<mark>.+)"
_NOT = r"\b(?:not|isn't|wasn't|instead of|rather than)\b"
_ADD = r"\b(?:missed|missing|forgot|left o(?:ut|ff)|dropped|skipped|add|insert|put|another|there(?:'s| is))\b"
_DROP = (
    r"\b(?:remove|drop|delete|take out|take off|take away|without|get rid of|there's no|there is no|extra)\b"
)
_CLAUSE = re.compile(r"(?i)(?=[,.;?!]|\bbut\b|\band (?:my|i|i'm|we)\b)")
_EDIT_WORDS = CARRIERS | vocabulary("""
    digit number letter character characters part bit final middle next end ends ending begin beginning front very
    after before in from off out instead rather than isn't wasn't were been needs must missed missing forgot left
    dropped skipped add insert put another there's remove drop delete take away without get rid extra only single
    change replace swap switch make into plate license tag phone callback code heard had your
""")
_ARTICLE = re.compile(
    r"^\W*(?:(?:the|an?)\s+(?!as in|for\b)(?=\w))|(?<=\s)(?:the|an?)\s+(?!as in|for\b)(?=\w)"
)


def apply_edit(old: str, text: str, alphabet: str) -> str | None:
    """The characters after the changes that a turn names, if it names any that fit."""
    if len(text) > _LONGEST_EDIT:
        return None
    text = re.sub(rf"(?i),? \b{any_of(HESITATIONS)}\b,?", "", " ".join(text.split()))
    text = re.sub(rf"(?i)\b({_UNIT})'s\b", r"\1 is", text)
    text = "".join(clause for clause in _CLAUSE.split(text) if _is_about_characters(clause))
    new = None
    for clause in re.split(rf"(?i)\band (?=(?:the|it) (?:last|ends|starts|{_ORDINAL}))", text):
        new = _Edit(new or old, alphabet).apply(clause) or new
    return new


def _is_about_characters(clause: str) -> bool:
    """Whether a clause could be a part of an edit: it has at most one word that edits have no use for."""
    words = split(clause)
    others = (words[piece.first].text for piece in read_pieces(clause) if piece.role is Role.OTHER)
    return sum(word not in _EDIT_WORDS and word not in ORDINALS for word in others) < 2


class _Edit:
    def __init__(self, old: str, alphabet: str) -> None:
        self.old = old
        self.alphabet = alphabet

    def apply(self, text: str) -> str | None:
        """The result of the first rule that matches and fits the value, from the most explicit down."""
        rules: tuple[tuple[str, Callable[[re.Match[str]], str | None]], ...] = (
            (rf"{_DROP} (?:the )?{_POSITION}", self._drop_position),
            (rf"{_DROP} (?P<old>.+?)(?: {_EDGE}|$)", self._drop),
            (r"\b(?:only|just) (?:one|1|a single) (?P<old>.+)", self._drop_double),
            (rf"{_ADD} (?P<new>.+?),? (?:{_EDGE}|{_BESIDE})", self._insert),
            (rf"(?P<new>.+?) (?:is )?missing (?:{_EDGE}|{_BESIDE})", self._insert),
            (rf"{_POSITION}.*?{_NOT}.*?(?:,|\bbut\b|\bit's\b|\bit is\b)(?P<new>.+)", self._position),
            (rf"{_POSITION}.*?{_IS}(?! not\b)(?P<new>.+?)(?:{_NOT}|$)", self._position),
            (rf"(?P<new>.+?)(?:{_IS}|\bfor\b) the {_POSITION}", self._position),
            (rf"{_POSITION}(?(unit)|(?(count)|$))(?!.*{_IS})(?P<new>.+?)(?:{_NOT}|$)", self._position),
            (rf"{_ENDS_WITH}(?P<new>.+?)(?:{_NOT}(?P<old>.+)|$)", self._edge),
            (rf"(?P<new>.+?){_EDGE}(?:.*{_NOT}(?P<old>.+))?", self._edge),
            (rf"{_NOT}(?P<old>.+?)(?:[,.;]|\bbut\b|\bit's\b|\bit is\b|\bi said\b)(?P<new>.+)", self._swap),
            (rf"(?P<new>.+){_NOT}(?P<old>.+)", self._swap),
            (rf"{_NOT} (?P<old>(?:an? )?\S+) (?P<new>.+)", self._swap),
            (r"\b(?:instead of) (?P<old>.+?),? (?:put|use|make it)(?P<new>.+)", self._swap),
            (r"\b(?:change|replace|swap|make) (?P<old>.+?) (?:to|with|for|into|an?) (?P<new>.+)", self._swap),
            (rf"(?P<old>.+?){_IS}(?P<new>.+)", self._swap),
        )
        for pattern, rule in rules:
            if (match := re.search(pattern, text, re.IGNORECASE)) and (new := rule(match)):
                return new
        return None

    def _read(self, match: re.Match[str], group: str) -> str:
        """The characters in a part of the turn: those nearest to the words that link it to the remainder."""
        text = _ARTICLE.sub(" ", match.groupdict().get(group) or "")
        if runs := read_runs(text, self.alphabet):
            run = runs[-1 if match.start(group) == 0 else 0]
            counted = re.match(r" ([a-z]+)", text[run.span[1] :].lower())
            return "" if counted and counted[1] not in _EDIT_WORDS else run.text
        words = split(text)
        lone = HOMOPHONES.get(words[-1].text, "") if 0 < len(words) < 3 else ""
        return lone if lone in self.alphabet else ""

    def _places(self, match: re.Match[str], length: int) -> list[int]:
        """The indexes that "the third letter" or "the last two digits" points at."""
        unit = (match["unit"] or "").lower().rstrip("s")
        everywhere = list(range(len(self.old)))
        test = {"letter": str.isalpha, "digit": str.isdigit, "number": str.isdigit}.get(unit)
        among = [index for index in everywhere if test is None or test(self.old[index])] or everywhere
        count = _number(match["count"]) if match["count"] else length
        place = (match["place"] or "").lower()
        if match["back"]:
            start = len(among) - (2 if match["back"].lower() == "next" else _number(match["back"]))
        elif place in ("last", "final"):
            start = len(among) - count
        elif place == "middle":
            start = (len(among) - count) // 2
        else:
            start = _number(place) - 1
            among = among if start < len(among) else everywhere
        return among[start : start + count] if start >= 0 else []

    def _position(self, match: re.Match[str]) -> str | None:
        new = self._read(match, "new")
        is_counted = match["unit"] or match["count"]
        is_bare = not is_counted and not match.string[: match.start()].lower().endswith("the ")
        places = self._places(match, len(new))
        if not new or not places or is_bare or (match["place"] == "middle" and not is_counted):
            return None
        return self.old[: places[0]] + new + self.old[places[-1] + 1 :]

    def _drop_position(self, match: re.Match[str]) -> str | None:
        places = self._places(match, 1)
        return self.old[: places[0]] + self.old[places[-1] + 1 :] if places else None

    def _drop(self, match: re.Match[str]) -> str | None:
        return self._replace(self._read(match, "old"), "", match["edge"])

    def _drop_double(self, match: re.Match[str]) -> str | None:
        single = self._read(match, "old")[:1]
        return self._replace(single * 2, single)

    def _insert(self, match: re.Match[str]) -> str | None:
        new, mark = self._read(match, "new"), self._read(match, "mark")
        if not new:
            return None
        if match["edge"]:
            return self.old + new if match["edge"].lower() == "end" else new + self.old
        return self._replace(mark, mark + new if match["side"].lower() == "after" else new + mark)

    def _edge(self, match: re.Match[str]) -> str | None:
        new, old = self._read(match, "new"), self._read(match, "old")
        if not new or re.search(rf"(?i)(?:{_NOT}|n't)", match.string[: match.start("edge")]):
            return None
        is_end = match["edge"].lower() == "end"
        length = len(old) if old and (self.old.endswith if is_end else self.old.startswith)(old) else len(new)
        return self.old[:-length] + new if is_end else new + self.old[length:]

    def _swap(self, match: re.Match[str]) -> str | None:
        new = self._read(match, "new")
        if len(new) >= max(len(self.old), 4) and self._read(match, "old") in self.old:
            return new if self._read(match, "old") else None
        return self._replace(self._read(match, "old"), new) if new else None

    def _replace(self, old: str, new: str, edge: str | None = None) -> str | None:
        start = self.old.rfind(old) if (edge or "end").lower() == "end" else self.old.find(old)
        return self.old[:start] + new + self.old[start + len(old) :] if old and start >= 0 else None


def _number(word: str) -> int:
    return ORDINALS.get(word.lower()) or VALUES.get(word.lower()) or int(word.lower().rstrip("stndrh"))

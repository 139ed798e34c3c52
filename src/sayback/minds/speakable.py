"""Turn streamed text into sentences fit to be spoken, with no Markdown, tool syntax or reasoning."""

import re
import unicodedata

from sayback.minds.numbers import pronounce

_TAGS = r"think\w*|thought|reason\w*|scratchpad|analysis|tools?(?:_\w+)?|function\w*|invoke"
_CALL = r"\b[a-z_][\w.]*\((?!e?s\))"
# Each opening, and the whole span that it hides.
_OPENING = re.compile(
    rf"<(?P<tag>{_TAGS})\b|(?P<orphan></think\w*>)|<[|/]?[a-z]|```|\{{|\[(?:TOOL_CALLS|THINK)\]|{_CALL}", re.I
)
_SPAN = re.compile(
    rf"<({_TAGS})\b(?:[^>]*/>|.*?</\1>)"
    r"|<\|channel\|>(?:final<\|message\|>|(?:analysis|commentary).*?<\|(?:end|call)\|>)|<\|start\|>assistant"
    rf"|<(?!(?:{_TAGS})\b|\|channel\||\|start\|)[^<>]*>"
    r"|```.*?```|\[THINK\].*?\[/THINK\]"
    r"|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
    rf"|{_CALL}(?:[^()]|\([^()]*+\))*+\)",
    re.I | re.S,
)
_BREAK = re.compile(r"""(?P<mark>[.!?…]|[,;:])["'\u201d)*_]*[ \t]+(?=\S)|\s*\n""")
_SHORT_FORM = re.compile(
    r"(?:\b(?:St|Ave|Rd|Blvd|Hwy|Ln|Mt|Ft|Dr|Mrs?|Ms|Prof|Jr|Sr|Apt|Ste|Inc|vs|approx|[A-Z]|[a-z]\.[a-z])"
    r"|^\W*\d+)$"
)
_FIRST_CLAUSE_WORDS = 4
_LONGEST = 300
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\]\([^)]*\)", ""),
        (r"https?://(?:www\.)?([^/\s]*\w)(?:\S*[\w/])?", r"\1"),
        (r"^(?:\s*(?:#+|>+|[-+*•]|\*{0,2}\d{1,2}[.)])\s+)+", ""),
        (r"(?<=\d) ?\* ?(?=\d)", " times "),
        (r"#(?=\d)", "number "),
        (r"~(?=\d)", "about "),
        (r"[*`~#\[\]\\]", ""),
        (r"^[\s|]+|[\s|]+$", ""),
        (r"\s*\|\s*", ", "),
        (r"_(?![\w.+-]*@)", " "),
        (r"\s*°\s*F\b", " degrees Fahrenheit"),
        (r"\s*°\s*C\b", " degrees Celsius"),
        (r"\s*°", " degrees"),
        (r"\s+(?=[.,!?](?:\s|$))", ""),
    )
]


class Sentences:
    """Each piece comes out as soon as it is known to be whole. The first may be only a clause."""

    def __init__(self, *, first_clause: bool = True) -> None:
        self._visible = ""
        self._held = ""
        self._clause_will_do = first_clause

    def feed(self, text: str) -> list[str]:
        self._hide(text)
        pieces = []
        while end := self._break():
            piece, self._visible = _clean(self._visible[:end]), self._visible[end:]
            if piece:
                pieces.append(piece)
                self._clause_will_do = False
        return pieces

    def flush(self) -> list[str]:
        """The rest, less any hidden span that never closed."""
        self._held = ""
        return self.feed("\n")

    def _hide(self, text: str) -> None:
        # An opening may have begun in the last word.
        word = self._visible.rfind(" ") + 1 if not self._held else len(self._visible)
        self._visible, rest = self._visible[:word], self._visible[word:] + self._held + text
        self._held = ""
        while opening := _OPENING.search(rest):
            self._visible = "" if opening["orphan"] else self._visible + rest[: opening.start()]
            span = _SPAN.match(rest, opening.start())
            if span is None:
                self._held = rest[opening.start() :]
                return
            address = re.fullmatch(r"<(\S+(?:@|://)\S+)>", span[0]) if not opening["tag"] else None
            rest = (address[1] if address else " ") + rest[span.end() :]
        self._visible += rest

    def _break(self) -> int:
        for found in _BREAK.finditer(self._visible, 0, _LONGEST):
            before, mark = self._visible[: found.start()], found["mark"] or "\n"
            if mark in ",;:":
                if self._clause_will_do and len(before.split()) >= _FIRST_CLAUSE_WORDS:
                    return found.end()
            elif mark != "." or not _SHORT_FORM.search(before):
                return found.end()
        if len(self._visible) < _LONGEST:
            return 0
        return self._visible.rfind(" ", 0, _LONGEST) + 1 or _LONGEST


def sentences(text: str) -> list[str]:
    splitter = Sentences(first_clause=False)
    return splitter.feed(text) + splitter.flush()


def _clean(piece: str) -> str:
    for pattern, replacement in _MARKUP:
        piece = pattern.sub(replacement, piece)
    piece = "".join(c for c in piece if unicodedata.category(c) not in ("So", "Cf") and c != "\ufe0f")
    piece = " ".join(pronounce(piece).split())
    if not any(map(str.isalnum, piece)):
        return ""
    return f"{piece}." if piece[-1].isalnum() else piece

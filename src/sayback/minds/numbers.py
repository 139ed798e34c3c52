"""Spell out the numbers that a voice would slur or read as an amount: phone numbers, codes and plates."""

import re

from sayback.fields import say_characters

_CODE = re.compile(
    r"""(?<![\w$£€:/@-])(?<!\d[.,])(?:
        \+\d(?:[ .()-]{0,2}\d){7,14}
      | (?:1[ .-])?(?:\(\d{3}\)[ ]?|\d{3}[ .-])\d{3}[ .-]\d{4}
      | \d{3}-\d{4}
      | 0\d{2,}(?:[ -]\d{3,})*
      | \d{10,}
      | (?![A-Z]+-\d{1,2}\b)(?=[A-Z-]*\d)(?=[\d-]*[A-Z])(?=[A-Z\d-]{5})[A-Z\d]+(?:-[A-Z\d]+)*
    )(?![\w@]|[.,:/-]\d)""",
    re.X,
)
_LABELLED = re.compile(
    r"(\b(?:code|pin|zip|number|order|reference|ticket|account"
    r"|id)\b\D{0,12}?)(?<![$£€.,])(\d{5,9})\b(?![.,]\d)",
    re.I,
)


def pronounce(text: str) -> str:
    text = _CODE.sub(lambda code: _spell(code[0]), text)
    return _LABELLED.sub(lambda code: code[1] + _spell(code[2]), text)


def _spell(code: str) -> str:
    """The writer's own groups are kept, and a leading one stands apart from a phone number."""
    groups = re.findall(r"^\+?1(?=\d{10}$)|\w+", code)
    return ("plus " if code.startswith("+") else "") + ", ".join(map(say_characters, groups))

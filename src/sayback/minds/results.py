"""Say how a tool ended, with no model to put it into words."""

import json
from contextlib import suppress
from typing import Any

from sayback.minds.running import Ending, Outcome
from sayback.minds.speakable import sentences

MAX_ITEMS = 8
MAX_SENTENCES = 12


def report(outcome: Outcome) -> list[str]:
    if outcome.apology:
        return [outcome.apology]
    if outcome.ending is Ending.DECLINED:
        return sentences(outcome.error or "") or ["Sorry, that didn't work."]
    if outcome.result is None:
        return ["Done, with nothing to report."]
    result = outcome.result
    if isinstance(result, str) and result.startswith(("{", "[")):
        with suppress(ValueError):
            result = json.loads(result)
    words = _words(result)
    spoken = sentences(f"That's {words}" if type(result) in (int, float) else words[:4000])
    if len(spoken) > MAX_SENTENCES:
        return [*spoken[:MAX_SENTENCES], "There's more, but I'll stop there."]
    return spoken or ["That came back with nothing."]


def listing(items: list[str], joiner: str = "and") -> str:
    if len(items) < 3:
        return f" {joiner} ".join(items)
    return f"{', '.join(items[:-1])}, {joiner} {items[-1]}"


def _words(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value:.3g}"
        case dict():
            return ", ".join(f"{key}: {words}" for key, item in value.items() if (words := _words(item)))
        case list():
            more = [f"{len(value) - MAX_ITEMS} more"] if len(value) > MAX_ITEMS else []
            return listing([*map(_words, value[:MAX_ITEMS]), *more])
    return "" if value is None else str(value)

"""Take a tool's arguments from the caller's own words. What is not plain is left out, to be asked for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from sayback.minds.arguments import field_kind, options
from sayback.minds.courtesy import NO, YES, bare
from sayback.minds.router import phrases
from sayback.minds.router.amounts import amounts, day, time_of_day, with_numerals
from sayback.minds.router.wording import name_words, stems
from sayback.tools import Parameter, Tool

_NEGATION = r"\b(?:not|no|without|don't|except) (?:\w+ )?$"
_GAP = " ; "
_COUNTED = (int, float, list[int], list[float], date, time, datetime)


@dataclass(frozen=True)
class Found:
    value: Any
    words: str
    rest: str = ""
    """The request without those words."""


def read_request(tool: Tool, request: str, slots: Mapping[str, str]) -> dict[str, Found]:
    found = {}
    for parameter in tool.parameters:
        if (words := slots.get(parameter.name)) and (one := read_answer(parameter, words, slot=True)):
            found[parameter.name] = one
    if slots:
        return found
    counted = any(each.type in _COUNTED for each in tool.parameters)
    rest = with_numerals(request) if counted else request
    numeric = [each for each in tool.parameters if each.type in (int, float)]
    for parameter in tool.parameters:
        # A number in a request for a tool that takes nothing else can only be that value.
        asked = len(tool.parameters) == 1 and bool(re.search(r"\d{3}", with_numerals(request)))
        if parameter not in numeric and (one := _typed(parameter, rest, asked=asked)):
            found[parameter.name], rest = one, one.rest
    timed = any(each.type in (time, datetime) for each in tool.parameters)
    for name, one in _numbers(numeric, rest, timed=timed).items():
        found[name], rest = one, rest.replace(one.words, _GAP, 1)
    wordy = [each for each in tool.parameters if each.type in (str, list[str])]
    for parameter, words in phrases.assign(tool, wordy, rest):
        found[parameter.name] = Found(_items(words) if parameter.type is not str else words, words)
    return found


def read_answer(parameter: Parameter, text: str, *, slot: bool = False) -> Found | None:
    """The value in words that are known to be about this argument."""
    if parameter.type in (str, Any, list[str]):
        words = phrases.trim(parameter, text, answer=not slot)
        return Found(_items(words) if parameter.type == list[str] else words, words) if words else None
    if parameter.type in _COUNTED:
        text = with_numerals(text)
    if parameter.type in (int, float):
        numbers = list(amounts(text))
        return Found(numbers[0][1], numbers[0][0][0]) if len(numbers) == 1 else None
    if parameter.type is bool and (YES.fullmatch(bare(text)) or NO.fullmatch(bare(text))):
        return Found(not NO.fullmatch(bare(text)), text)
    return _typed(parameter, text, asked=True)


def _typed(parameter: Parameter, text: str, *, asked: bool) -> Found | None:
    kind = parameter.type
    if field := field_kind(kind):
        reading = field.parse(text, asked=asked)
        return (
            Found(reading.value, text, reading.rest)
            if reading and reading.complete and reading.value.enough
            else None
        )
    if kind is bool:
        return _switch(parameter, text)
    if kind is datetime:
        on = day(text, date.today())
        at = on and time_of_day(_without(on[0]))
        return Found(datetime.combine(on[1], at[1]), text, _without(at[0])) if on and at else None
    if kind in (date, time):
        when = day(text, date.today()) if kind is date else time_of_day(text)
        return Found(when[1], when[0][0], _without(when[0])) if when else None
    if kind in (list[int], list[float]):
        numbers = [value for _, value in amounts(text)]
        return Found(numbers, text, text) if numbers and asked else None
    return _option(parameter, text)


def _option(parameter: Parameter, text: str) -> Found | None:
    named = []
    for option in options(parameter.type):
        ways = (name_words(str(option)), *parameter.ask.phrases.get(option, ()))
        found = re.search(rf"\b(?:{'|'.join(map(re.escape, ways))})s?\b", text, re.I)
        if found and not re.search(_NEGATION, text[: found.start()], re.I):
            named.append(Found(option, found[0], _without(found)))
    # "Extra large" names large too.
    named = [
        one for one in named if not any(one is not other and one.words in other.words for other in named)
    ]
    return named[0] if len(named) == 1 else None


def _switch(parameter: Parameter, text: str) -> Found | None:
    name = re.sub(r"^(?:is|with|include|use) ", "", name_words(parameter.name))
    if name in ("on", "enabled", "enable", "active", "state", "power"):
        found = re.search(r"\b(?:off|disable)\b", text, re.I) or re.search(r"\b(?:on|enable)\b", text, re.I)
        return found and Found(found[0].lower() in ("on", "enable"), found[0], _without(found))
    found = re.search(rf"\b{re.escape(name)}\b", text, re.I)
    return found and Found(not re.search(_NEGATION, text[: found.start()], re.I), found[0], _without(found))


def _numbers(parameters: list[Parameter], text: str, *, timed: bool) -> dict[str, Found]:
    """Each amount goes to the argument that is named beside it, or failing that to the only one left."""
    left = [one for one in amounts(text) if not (timed and _word_before(one[0]) == "at")]
    found = {}
    for beside in (_word_before, _word_after):
        for parameter in parameters:
            others = " ".join(name_words(each.name) for each in parameters if each is not parameter)
            name = set(name_words(parameter.name).split()) - set(others.split()) - {"of", "per", "to", "in"}
            name |= stems(" ".join([*name, *parameter.ask.cues]))
            named = [one for one in left if (word := beside(one[0])) in name or stems(word) & name]
            if len(named) == 1 and parameter.name not in found:
                found[parameter.name] = named[0]
                left.remove(named[0])
    open_ = [each for each in parameters if each.required and each.name not in found]
    # Names such as a and b say nothing but their order.
    in_order = len(open_) == 1 or all(len(each.name) == 1 or each.name[-1].isdigit() for each in open_)
    if len(open_) == len(left) and in_order:
        found |= {parameter.name: one for parameter, one in zip(open_, left, strict=True)}
    wanted = {each.name: each for each in parameters}
    return {
        name: Found(value / 100 if _is_fraction(wanted[name], words) else value, words[0])
        for name, (words, value) in found.items()
        if not _other_unit(wanted[name], _word_after(words))
    }


def _is_fraction(parameter: Parameter, amount: re.Match[str]) -> bool:
    as_fraction = re.search(r"decimal|fraction|0\.\d", parameter.description)
    return bool(as_fraction) and _word_after(amount) == "percent"


def _other_unit(parameter: Parameter, unit: str) -> bool:
    """Whether, say, two hours were given for an argument in minutes."""
    units = stems("seconds minutes hours days weeks months years")
    said, wanted = stems(unit) & units, stems(f"{name_words(parameter.name)} {parameter.description}") & units
    return bool(said and wanted and not said & wanted)


def _word_before(amount: re.Match[str]) -> str:
    found = re.search(r"(\w+)(?: of| is| equals| to)?[ =:$]+$", amount.string[: amount.start()][-60:])
    return found[1].lower() if found else ""


def _word_after(amount: re.Match[str]) -> str:
    found = re.match(r"[ -]?([a-z]{2,}|%)", amount.string[amount.end() :], re.I)
    return found[1].lower().replace("%", "percent") if found else ""


def _without(found: re.Match[str]) -> str:
    return found.string[: found.start()] + _GAP + found.string[found.end() :]


def _items(words: str) -> list[str]:
    return [item for item in re.split(r"\s*(?:,\s*(?:and )?|\band )", words) if item]

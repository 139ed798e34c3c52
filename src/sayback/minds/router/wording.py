"""How requests and tools are worded: lead-ins, small words, and examples with `{slots}`."""

import re
from functools import cache

from sayback.minds.courtesy import bare
from sayback.tools import SLOT, Tool

_SMALL = """
    a about again all also am an and any anything are as at be been by can cant check could currently did do
    does doing dont find for from get give go going gonna got had has have here how hows i id if ill im in
    into is it its ive jot just know let lets like look looking make me much my near need now of off ok okay
    on or our out outside over please put right s save see should show so some something tell than thanks
    that thats the their them then there these they this those to today tomorrow tonight uh um up us very
    want was we were what whats when where wheres which who whos why will with would yet you your
"""
SMALL_WORDS = frozenset(_SMALL.split())
_LEAD_IN = re.compile(
    r"(?:(?:(?:hey|hi|hello)(?: there| assistant)?|ok(?:ay)?|so|um+|uh+|oh|well|and|also|now|then|please"
    r"|just|actually|thanks|thank you|great|alright|good (?:morning|afternoon|evening)|(?:no|yes|yeah)(?=,)"
    r"|(?:can|could|would|will) you|i(?:'d| would) like you to|i (?:want|need) you to)[\s,.!]+)*",
    re.I,
)
_TAIL = re.compile(r"(?: please|[,.?] (?:please|thanks|thank you|will you|ok|okay)){,3}[ .!?,]{,9}$", re.I)
_SHORTENED = {"is": "'?s", "are": "'?re", "not": "n'?t"}


def request_in(text: str) -> str:
    """The turn without the politeness around it."""
    text = " ".join(text.replace("\u2019", "'").split())
    lead_in = _LEAD_IN.match(text)
    return _TAIL.sub("", text[lead_in.end() if lead_in else 0 :], count=1)


def name_words(name: str) -> str:
    return bare(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", bare(word))


def stems(text: str) -> set[str]:
    return {stem(word) for word in bare(text).split() if word not in SMALL_WORDS}


@cache
def own_words(tool: Tool) -> set[str]:
    """The stems of all that is written about a tool."""
    names = [name_words(each.name) for each in tool.parameters] + [name_words(tool.name)]
    return stems(SLOT.sub("", " ".join([*names, tool.description, *tool.examples])))


def purpose(tool: Tool) -> str:
    """The first sentence of a tool's description, to follow "I can" or "help with"."""
    first = re.split(r"(?<=\w\w)\.(?:\s|$)", tool.description)[0]
    return first if first[1:2].isupper() else first[:1].lower() + first[1:]


def fit(tool: Tool, request: str) -> tuple[int, dict[str, str]] | None:
    """Of the closest example that the request follows word for word: its length, and its slots' words."""
    fits = []
    for example in tool.examples:
        found = _pattern(example).fullmatch(request)
        if found and all(words.strip() for words in found.groupdict().values()):
            fits.append((len(SLOT.sub("", example)), found.groupdict()))
    return max(fits, key=lambda fit: fit[0], default=None)


@cache
def _pattern(example: str) -> re.Pattern[str]:
    spelled_out = re.sub(r"(?i)\b(what|where|when|who|how|it|that)'s", r"\1 is", request_in(example))
    pattern, slots = "", set()
    for word in re.findall(r"\{\w+\}|[\w']+", spelled_out.replace("n't", " not")):
        gap = r"[\s,:;.-]+" if pattern else ""
        if slot := SLOT.fullmatch(word):
            pattern += f"{gap}.+?" if word in slots else f"{gap}(?P<{slot[1]}>.+?)"
            slots.add(word)
        elif pattern and word in _SHORTENED:
            pattern += f"(?:{gap}{word}|{_SHORTENED[word]})"
        else:
            pattern += gap + word.replace("'", "'?")
    return re.compile(pattern, re.I)

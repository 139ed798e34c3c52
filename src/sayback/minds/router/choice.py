"""Pick the tool that a request is for, from the tools' descriptions and examples."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sayback.minds.router.embedder import embed
from sayback.minds.router.wording import fit, name_words, own_words, stems
from sayback.tools import SLOT, Tool

SURE = 0.55
"""From this score a tool is run."""
POSSIBLE = 0.35
"""From this score the caller is asked whether they meant it."""
POSSIBLE_UNNAMED = 0.48
"""The same, for a request that has no word in common with the tool."""
MARGIN = 0.03
"""A lead over the next tool that is smaller than this is asked about too."""
SHARED_WORDS_WEIGHT = 0.2

_REFUSAL = re.compile(r"(?:i )?(?:don'?t|do not|never|no need to)\b(?! (?:know|remember))", re.I)
_UNDO = re.compile(r"\b(?:cancel|delete|remove|stop|clear|undo|erase|wipe|forget|get rid of)\b", re.I)
_ENQUIRY = re.compile(
    r"(?:is|are|was|were|did|has|have|why|when|where|who|which|how (?:long|much|many))\b", re.I
)
_ACTION = re.compile(
    r"(?:set|turn|switch|start|add|send|book|reserve|order|buy|pay|create|cancel|delete|remove|forget"
    r"|remember|save|lock|unlock|open|close)\b",
    re.I,
)
_PARTICULARS = re.compile(
    r"(?: (?:in|at|for|to|of|from|near))?(?: (?:[A-Z][\w'-]+|\$?\d[\d.,]*),?)+|(?: that | saying |:).*"
)
"""Names, numbers and quoted matter: they belong to the arguments, and blur what is being asked for."""


@dataclass(frozen=True)
class Choice:
    tool: Tool
    sure: bool = True
    slots: Mapping[str, str] = field(default_factory=dict)
    """The caller's words for the arguments that an example marks."""


class Chooser:
    def __init__(self, tools: Sequence[Tool], *, beside_goal: bool = False) -> None:
        self.tools = tuple(tools)
        self.beside_goal = beside_goal

    async def load(self) -> None:
        await asyncio.to_thread(lambda: [_vectors(tool) for tool in self.tools])

    def choose(self, request: str) -> Choice | None:
        if not self.tools:
            return None
        example = self.by_example(request)
        scores = self.scores(request)
        best = int(scores.argmax())
        tool, lead = self.tools[best], scores[best] - np.delete(scores, best).max(initial=0)
        # An example such as "what is my {thing}" says little, and gives way to a tool that plainly fits.
        if example and (tool is example.tool or scores[best] < SURE or _telling(example, request)):
            return example
        if not example and _REFUSAL.match(request):
            return None
        only_asking = _ENQUIRY.match(request) and _ACTION.match(tool.description)
        if scores[best] >= SURE and lead >= MARGIN and not only_asking:
            return Choice(tool)
        possible = scores[best] >= (POSSIBLE if stems(request) & own_words(tool) else POSSIBLE_UNNAMED)
        return Choice(tool, sure=False) if possible and not self.beside_goal else None

    def by_example(self, request: str) -> Choice | None:
        fits = [(found, tool) for tool in self.tools if (found := fit(tool, request))]
        if not fits:
            return None
        (_, slots), tool = max(fits, key=lambda each: each[0][0])
        return Choice(tool, slots=slots)

    def scores(self, request: str) -> NDArray[np.float32]:
        """Nearness in meaning, and a little for each word of a tool's name that was said."""
        meanings, said = embed(list({request, _PARTICULARS.sub("", request)})), stems(request)
        nearness = np.array([(_vectors(tool) @ meanings.T).max() for tool in self.tools])
        names = [stems(name_words(tool.name)) for tool in self.tools]
        shared = np.array([len(name & said) / max(1, len(name)) for name in names])
        # "Cancel my timer" is near in meaning to the tool that sets one.
        opposed = [
            bool(_UNDO.match(request)) and not _UNDO.search(" ".join(_texts(tool))) for tool in self.tools
        ]
        return np.where(opposed, 0, nearness + SHARED_WORDS_WEIGHT * shared).astype(np.float32)


def _telling(example: Choice, request: str) -> bool:
    return not example.slots or bool(stems(request) - stems(" ".join(example.slots.values())))


@cache
def _vectors(tool: Tool) -> NDArray[np.float32]:
    return embed(_texts(tool))


def _texts(tool: Tool) -> list[str]:
    summary = f"{name_words(tool.name)}: {tool.description}"
    details = " ".join(f"{name_words(each.name)}: {each.description}" for each in tool.parameters)
    examples = (SLOT.sub(lambda slot: name_words(slot[1]), example) for example in tool.examples)
    return [summary, f"{summary} {details}", *examples]

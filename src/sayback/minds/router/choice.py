"""Pick the tool that a request is for, from the tools' descriptions and examples."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sayback.minds.router.embedder import embed
from sayback.minds.router.wording import fit, name_words, stems
from sayback.tools import SLOT, Tool

SURE = 0.5
"""From this score a tool is run."""
POSSIBLE = 0.35
"""From this score the caller is asked whether they meant it."""
MARGIN = 0.03
"""A lead over the next tool that is smaller than this is asked about too."""
SHARED_WORDS_WEIGHT = 0.2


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
        if choice := self.by_example(request):
            return choice
        scores = self.scores(request)
        best = int(scores.argmax())
        lead = scores[best] - np.delete(scores, best).max(initial=0)
        sure = bool(scores[best] >= SURE and lead >= MARGIN)
        if sure or (scores[best] >= POSSIBLE and not self.beside_goal):
            return Choice(self.tools[best], sure)
        return None

    def by_example(self, request: str) -> Choice | None:
        fits = [(found, tool) for tool in self.tools if (found := fit(tool, request))]
        if not fits:
            return None
        (_, slots), tool = max(fits, key=lambda each: each[0][0])
        return Choice(tool, slots=slots)

    def scores(self, request: str) -> NDArray[np.float32]:
        """Nearness in meaning, and a little for each word of a tool's name that was said."""
        meaning, said = embed([request])[0], stems(request)
        nearness = np.array([(_vectors(tool) @ meaning).max() for tool in self.tools])
        names = [stems(name_words(tool.name)) for tool in self.tools]
        shared = np.array([len(name & said) / max(1, len(name)) for name in names])
        return np.asarray(nearness + SHARED_WORDS_WEIGHT * shared, dtype=np.float32)


@cache
def _vectors(tool: Tool) -> NDArray[np.float32]:
    summary = f"{name_words(tool.name)}: {tool.description}"
    details = " ".join(f"{name_words(each.name)}: {each.description}" for each in tool.parameters)
    examples = (SLOT.sub(lambda slot: name_words(slot[1]), example) for example in tool.examples)
    return embed([summary, f"{summary} {details}", *examples])

"""What all the calls of one process share."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sayback.agent import Agent
from sayback.call.actions import background
from sayback.call.sounds import Sounds
from sayback.heard import Heard
from sayback.minds import open_minds
from sayback.minds.interface import Host, Mind
from sayback.settings import CallSettings
from sayback.speech.interfaces import Stack
from sayback.speech.settings import StackSettings
from sayback.speech.stacks import open_llm, open_stack
from sayback.store import Store
from sayback.verify.gate import Gate

if TYPE_CHECKING:
    from sayback.line.scorers import Scorer


@dataclass
class Runtime:
    agent: Agent
    settings: CallSettings
    store: Store
    minds: Callable[[Host], Mind | None] = lambda host: None
    stack: Stack | None = None
    """None for calls in text alone, like `scorer`."""
    scorer: Scorer | None = None

    @cached_property
    def sounds(self) -> Sounds:
        assert self.stack is not None
        return Sounds(self.stack.voice)


@asynccontextmanager
async def open_runtime(
    agent: Agent,
    settings: CallSettings | None = None,
    stack_settings: StackSettings | None = None,
    *,
    scorer: str | None = None,
    speech: bool = True,
) -> AsyncIterator[Runtime]:
    """Load everything that calls need, or say what is wrong. Without `speech`, no speech model is loaded."""
    settings, stack_settings = settings or CallSettings.load(), stack_settings or StackSettings.load()
    gates = [Gate(tool, region=settings.region) for tool in agent.tools.values() if tool.confirm]
    async with AsyncExitStack() as held:
        store = await Store.open(settings.db)
        held.push_async_callback(store.aclose)
        runtime = Runtime(agent, settings, store)
        if speech:
            from sayback.line.scorers import open_scorer

            runtime.scorer = await asyncio.to_thread(open_scorer, scorer)
            runtime.stack = await held.enter_async_context(open_stack(agent, stack_settings))
            llm = runtime.stack.llm
            await asyncio.to_thread(_rehearse, gates)
        else:
            llm = await held.enter_async_context(open_llm(agent, stack_settings))
        runtime.minds = await held.enter_async_context(open_minds(agent, llm))
        await held.enter_async_context(background(store, agent))
        yield runtime


def _rehearse(gates: list[Gate]) -> None:
    """Have each kind load its tables now, rather than in the first caller's turn."""
    heard = Heard("a blue Honda at exit 2, 202 555 0123")
    for slot in (slot for gate in gates for slot in gate.form):
        slot.hear(heard, slot.kind.parse(heard.text, asked=True))

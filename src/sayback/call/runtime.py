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
from sayback.minds import open_minds
from sayback.minds.interface import Host, Mind
from sayback.settings import CallSettings
from sayback.speech.interfaces import Stack
from sayback.speech.settings import StackSettings
from sayback.speech.stacks import open_llm, open_stack
from sayback.store import Store
from sayback.verify.slot import slots_for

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
    scorer: "Scorer | None" = None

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
    for tool in agent.tools.values():
        if tool.confirm:
            slots_for(tool, settings.region)
    async with AsyncExitStack() as held:
        store = await Store.open(settings.db)
        held.push_async_callback(store.aclose)
        runtime = Runtime(agent, settings, store)
        if speech:
            from sayback.line.scorers import open_scorer

            runtime.scorer = await asyncio.to_thread(open_scorer, scorer)
            runtime.stack = await held.enter_async_context(open_stack(agent, stack_settings))
            llm = runtime.stack.llm
        else:
            llm = await held.enter_async_context(open_llm(agent, stack_settings))
        runtime.minds = await held.enter_async_context(open_minds(agent, llm))
        await held.enter_async_context(background(store, agent))
        yield runtime

"""Runs stored actions, and finishes what a stopped process or a dispatcher has left to do."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import exists, select

from sayback.agent import Agent
from sayback.context import Caller, CallInfo
from sayback.store import Store, StoreDown, outbox
from sayback.store.database import plain
from sayback.store.log import HEARTBEAT_S, RETRY_S, mark_dropped, silent_calls
from sayback.store.schema import Lane, actions
from sayback.tools import Tool, ToolError

logger = logging.getLogger(__name__)

POLL_S = 0.5
GRACE_S = 5.0
"""How long past a tool's timeout its process is given to store the result."""


@dataclass(frozen=True)
class Ran:
    result: Any = None
    error: str | None = None
    seconds: float = 0.0


async def perform(
    store: Store,
    tool: Tool,
    key: str,
    version: int,
    arguments: Mapping[str, Any] | None = None,
    info: CallInfo | None = None,
) -> Ran | None:
    """Run the function for a change, with the stored arguments if none are given. None if another has it."""
    work = await store.write(outbox.claim, Lane.TOOL, key, version, tool.timeout_s + GRACE_S)
    if work is None:
        return None
    loop = asyncio.get_running_loop()
    began, result, error = loop.time(), None, None
    info = info or CallInfo(
        work.call_id, Caller(work.caller_number, work.identity), store.memories(work.identity)
    )
    info = replace(info, idempotency_key=key, reference=work.reference, sample=work.sample)
    function = {"created": tool.function, "amended": tool.on_amend, "cancelled": tool.on_cancel}[work.kind]
    try:
        if function:
            given = {} if work.kind == "cancelled" else arguments or _restore(tool, work.arguments)
            result = await tool.run(given, info, function)
    except Exception as raised:
        kind = type(raised).__name__
        error = (isinstance(raised, ToolError) and str(raised)) or kind
        logger.error("Tool %s raised %s.", tool.name, kind, extra={"action": work.action_id})
    await asyncio.wait([store.spawn(_settle(store, work, plain(result), error))], timeout=RETRY_S)
    return Ran(result, error, loop.time() - began)


async def _settle(store: Store, work: outbox.Work, result: Any, error: str | None) -> None:
    while True:
        try:
            return await store.write(outbox.ran, work, result, error)
        except StoreDown:
            await asyncio.sleep(RETRY_S)


def _restore(tool: Tool, stored: Mapping[str, Any]) -> dict[str, Any]:
    def restore(kind: Any, value: Any) -> Any:
        if value is None:
            return None
        is_text = isinstance(kind, type) and issubclass(kind, str)
        return kind(value) if is_text else TypeAdapter(kind).validate_python(value)

    return {
        each.name: restore(each.type, stored[each.name]) for each in tool.parameters if each.name in stored
    }


class _Upkeep:
    def __init__(self, store: Store, agent: Agent) -> None:
        self._store, self._agent = store, agent
        self._busy: set[tuple[str, str]] = set()

    async def queued_work(self) -> None:
        store = self._store
        ours = actions.c.agent == self._agent.name, actions.c.tool.in_(self._agent.tools)
        for work in await store.read(outbox.due, Lane.TOOL, *ours):
            self._start(work, partial(perform, store, self._agent.tools[work.tool]))
        if store.courier:
            for work in await store.read(outbox.due, Lane.WEBHOOK):
                self._start(work, store.courier.deliver)

    async def dropped_calls(self) -> None:
        if await self._store.read(
            lambda connection: connection.scalar(select(exists().where(silent_calls())))
        ):
            await self._store.write(mark_dropped)

    async def old_calls(self) -> None:
        if days := self._store.settings.keep_days:
            await self._store.delete_older(days)

    def _start(self, work: outbox.Work, do: Callable[[str, int], Coroutine[Any, Any, object]]) -> None:
        lane = work.action_id, work.lane
        if lane not in self._busy:
            self._busy.add(lane)
            self._store.spawn(do(work.action_id, work.version)).add_done_callback(
                lambda _: self._busy.discard(lane)
            )


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    down = False
    while True:
        try:
            await chore()
            down = False
        except StoreDown as error:
            if not down:
                logger.error("%s", error)
            down = True
        except Exception:
            logger.exception("Upkeep failed, and will be tried again.")
        await asyncio.sleep(seconds)


@asynccontextmanager
async def background(store: Store, agent: Agent) -> AsyncIterator[None]:
    """Recover, deliver, mark dropped calls and delete old ones, for as long as the block lasts."""
    upkeep = _Upkeep(store, agent)
    chores = {upkeep.queued_work: POLL_S, upkeep.dropped_calls: HEARTBEAT_S, upkeep.old_calls: 3600.0}
    tasks = [store.spawn(_every(seconds, chore)) for chore, seconds in chores.items()]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

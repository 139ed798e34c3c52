"""A call's confirmed actions: each is stored, then run once, and can be amended or cancelled."""

import asyncio
import logging
import uuid
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sayback.call.actions_upkeep import Ran, background, perform
from sayback.context import CallInfo
from sayback.events import Amended, Cancelled, Event, ToolRan
from sayback.fields.base import Field
from sayback.store import Missing, Store, StoreDown, jobs
from sayback.store.database import plain
from sayback.store.duplicates import ROLES
from sayback.store.schema import JobStatus
from sayback.tools import Tool

__all__ = ["Actions", "Outcome", "Status", "background"]
logger = logging.getLogger(__name__)

ACCEPT_S = 1.0
"""How long the caller waits to hear that the webhook took it."""
CLOSE_S = 5.0
GUESSES = 3


class Status(StrEnum):
    RECORDED = "recorded"
    ACCEPTED = "accepted"
    """The receiving system has taken it."""
    DUPLICATE = "duplicate"
    """Held for a person, and neither run nor delivered."""
    PERSON = "person"
    """A change that cannot be applied here. It is stored for a person."""
    FAILED = "failed"
    """Stored, but the tool raised or timed out."""
    NOT_STORED = "not_stored"


@dataclass(frozen=True)
class Outcome:
    status: Status
    reference: str | None = None
    result: Any = None


class Actions:
    """Needs the call's log to have been begun. Cancelling a method does not stop its work."""

    def __init__(self, store: Store, info: CallInfo, emit: Callable[[Event], None]) -> None:
        self._store, self._info, self._emit = store, info, emit
        self._latest: dict[str, tuple[str, dict[str, Any]]] = {}
        """By tool: the action's key, and its arguments as this caller knows them."""
        self._unsure: dict[str, str] = {}
        """By tool: the key of a write that gave no answer, and may yet have landed."""
        self._guesses = 0
        self._in_order = asyncio.Lock()
        self._tasks: set[asyncio.Task[Outcome]] = set()

    async def run(self, tool: Tool, arguments: Mapping[str, Any]) -> Outcome:
        return await self._see_through(self._run(tool, dict(arguments)))

    async def amend(self, tool: Tool, arguments: Mapping[str, Any]) -> Outcome:
        return await self._see_through(self._change(tool, dict(arguments)))

    async def cancel(self, tool: Tool) -> Outcome:
        return await self._see_through(self._change(tool, None))

    async def reopen(self, tool: Tool, reference: str) -> Mapping[str, Any] | None:
        """The arguments of an earlier call's action, if the caller's number and the reference both match."""
        number, log = self._info.caller.number, self._store.logs.get(self._info.id)
        if not (number and log) or self._info.sample or self._guesses >= GUESSES:
            return None
        digits = "".join(filter(str.isdecimal, reference))
        try:
            job = await self._store.write(jobs.reopen, log.agent, tool.name, number, digits)
        except StoreDown:
            return None
        if job is None:
            self._guesses += 1
            return None
        self._latest[tool.name] = job.id, job.arguments
        return dict(job.arguments)

    async def aclose(self) -> None:
        """Wait a little for what is running, so that it joins the call's record. The store runs the rest."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=CLOSE_S)

    async def _see_through(self, step: Coroutine[Any, Any, Outcome]) -> Outcome:
        async def in_order() -> Outcome:
            async with self._in_order:
                try:
                    return await step
                except (StoreDown, Missing) as error:
                    logger.error("An action is not stored. %s", error, extra={"call": self._info.id})
                    return Outcome(Status.NOT_STORED)

        task = self._store.spawn(in_order())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return await asyncio.shield(task)

    async def _run(self, tool: Tool, arguments: dict[str, Any]) -> Outcome:
        info, settings = self._info, self._store.settings
        log = self._store.logs[info.id]
        if not await log.flush():
            return Outcome(Status.NOT_STORED)
        real = not info.sample and (info.caller.number or settings.deployed)
        given = {name: plain(value) for name, value in arguments.items()}
        new = {
            "id": self._unsure.setdefault(tool.name, uuid.uuid4().hex),
            "call_id": info.id,
            "agent": log.agent,
            "tool": tool.name,
            "caller_number": info.caller.number,
            "identity": info.caller.identity,
            "sample": info.sample,
            "arguments": given,
            "marks": _marks(tool) if real else None,
        }
        job = await self._store.write(jobs.create, new, bool(self._store.courier), settings.duplicate_hours)
        del self._unsure[tool.name]
        self._latest[tool.name] = job.id, job.arguments
        if job.status == JobStatus.HELD:
            return Outcome(Status.DUPLICATE)
        stale = job.arguments != given

        def event(ran: Ran) -> Event:
            details = {"result": plain(ran.result), "error": ran.error, "seconds": ran.seconds}
            return ToolRan(name=tool.name, arguments=job.arguments, reference=job.reference, **details)

        outcome = await self._carry_out(tool, job, None if stale else arguments, event)
        return await self._change(tool, arguments) if stale else outcome

    async def _change(self, tool: Tool, arguments: dict[str, Any] | None) -> Outcome:
        if tool.name not in self._latest:
            return Outcome(Status.PERSON)
        key, known = self._latest[tool.name]
        given = {name: plain(value) for name, value in (arguments or {}).items()}
        changed = {name: value for name, value in given.items() if value != known.get(name)}
        handled = bool(tool.on_cancel if arguments is None else tool.on_amend)
        request = None if arguments is None else changed
        job, applied = await self._store.write(
            jobs.change_by_caller, key, request, handled, bool(self._store.courier)
        )
        if not applied:
            return Outcome(Status.PERSON, job.reference)
        self._latest[tool.name] = key, known | given
        if job.status == JobStatus.HELD:
            return Outcome(Status.DUPLICATE)

        def event(ran: Ran) -> Event:
            details = {"name": tool.name, "result": plain(ran.result), "reference": job.reference}
            if arguments is None:
                return Cancelled(**details)
            return Amended(arguments=job.arguments, changes=changed, **details)

        return await self._carry_out(tool, job, arguments if job.arguments == given else None, event)

    async def _carry_out(
        self, tool: Tool, job: jobs.Job, arguments: dict[str, Any] | None, event: Callable[[Ran], Event]
    ) -> Outcome:
        """The change is stored. Whatever goes wrong from here, the upkeep of some process finishes it."""
        store, loop = self._store, asyncio.get_running_loop()
        deadline = loop.time() + ACCEPT_S
        delivery = store.spawn(store.courier.deliver(job.id, job.version)) if store.courier else None
        try:
            ran = await perform(store, tool, job.id, job.version, arguments, self._info)
        except StoreDown as error:
            logger.error("%s", error, extra={"call": self._info.id})
            ran = None
        happened = event(ran or Ran())
        if ran or not isinstance(happened, ToolRan):
            self._emit(happened)
        if ran and ran.error:
            return Outcome(Status.FAILED, job.reference)
        if delivery:
            await asyncio.wait([delivery], timeout=max(0, deadline - loop.time()))
        accepted = delivery and delivery.done() and not delivery.exception() and delivery.result()
        return Outcome(Status.ACCEPTED if accepted else Status.RECORDED, job.reference, ran and ran.result)


def _marks(tool: Tool) -> dict[str, str]:
    return {
        parameter.name: ROLES[kind.kind()]
        for parameter in tool.parameters
        for kind in getattr(parameter.type, "__mro__", ())
        if issubclass(kind, Field) and kind.kind() in ROLES
    }

"""One call's record, written in batches and never in the call's way."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, case, update

from sayback.context import Caller
from sayback.events import Event
from sayback.store.database import Database, StoreDown, plain, upsert
from sayback.store.schema import CallStatus, calls, events, recordings
from sayback.store.summary import Summary

logger = logging.getLogger(__name__)

BATCH_S = 0.5
RETRY_S = 1.0
FLUSH_S = 3.0
HEARTBEAT_S = 5.0
DROPPED_AFTER_S = 4 * HEARTBEAT_S

Observer = Callable[[str, Event], None]


class CallLog:
    def __init__(
        self,
        database: Database,
        call_id: str,
        observe: Observer | None,
        *,
        agent: str,
        transport: str,
        caller: Caller,
        sample: bool,
    ) -> None:
        self.agent = agent
        self._database, self._id, self._observe = database, call_id, observe
        self._opening = {
            "id": call_id,
            "agent": agent,
            "transport": transport,
            "caller_number": caller.number,
            "sample": sample,
            "started_at": time.time(),
            "recorded": False,
        }
        self._summary = Summary(number=caller.number, sample=sample)
        self._unwritten: list[Event] = []
        self._written = self._flags_written = 0
        self._recording: bytes | None = None
        self._closed = False
        self._news, self._hurry = asyncio.Event(), asyncio.Event()
        self._waiting: list[asyncio.Future[bool]] = []

    def add(self, event: Event) -> None:
        self._unwritten.append(event)
        self._summary.add(event, time.time())
        self._news.set()
        if self._observe:
            self._observe(self._id, event)

    async def flush(self) -> bool:
        """True once all so far is stored. After False the store still keeps trying."""
        if self._closed and not self._news.is_set():
            return True
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append(stored)
        self._news.set()
        self._hurry.set()
        done, _ = await asyncio.wait([stored], timeout=FLUSH_S)
        return bool(done) and stored.result()

    async def close(self, recording: bytes | None = None) -> None:
        if not self._closed:
            self._summary.end("failed", time.time())
            self._recording, self._closed = recording, True
            self._news.set()
            await self.flush()

    async def keep(self) -> None:
        """Write until the call is closed and all of it is stored. The store runs this."""
        was_stored = True
        while True:
            last = self._closed
            waiting, self._waiting = self._waiting, []
            self._hurry.clear()
            try:
                await self._write()
                stored = True
            except StoreDown as error:
                stored = False
                if was_stored:
                    logger.error("%s", error, extra={"call": self._id})
            for waiter in waiting:
                waiter.set_result(stored)
            was_stored = stored
            if stored and not (self._unwritten or self._waiting) and last == self._closed:
                self._news.clear()
                if last:
                    return
                await _wait(self._news, HEARTBEAT_S)
            await _wait(self._hurry, BATCH_S if stored else RETRY_S)

    async def _write(self) -> None:
        batch, recording, flags = list(self._unwritten), self._recording, self._summary.flags
        row = self._summary.columns() | {"updated_at": time.time(), "recorded": recording is not None}
        if flags != self._flags_written:  # otherwise a dispatcher who has seen to the call is not overruled
            row["attention"] = self._summary.attention
        await self._database.write(_write, self._opening, row, self._written, batch, recording)
        del self._unwritten[: len(batch)]
        self._written += len(batch)
        self._flags_written = flags


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _write(
    connection: Connection,
    opening: dict[str, Any],
    row: dict[str, Any],
    first: int,
    batch: list[Event],
    recording: bytes | None,
) -> None:
    """Safe to repeat, since a commit whose answer was lost is tried again."""
    call_id, row = opening["id"], plain(row)
    if first == 0:
        connection.execute(upsert(connection, calls).on_conflict_do_nothing(), opening | row)
    this = update(calls).where(calls.c.id == call_id)
    taken_for_dropped = this.where(calls.c.status == CallStatus.DROPPED, calls.c.attention == "dropped")
    connection.execute(taken_for_dropped, {"attention": None})
    if not connection.execute(this, row).rowcount:
        return  # deleted meanwhile
    if batch:
        rows = [
            {"call_id": call_id, "seq": seq, "type": event.type, "data": _data(event)}
            for seq, event in enumerate(batch, first)
        ]
        connection.execute(upsert(connection, events).on_conflict_do_nothing(), rows)
    if recording is not None:
        statement = upsert(connection, recordings).on_conflict_do_nothing()
        connection.execute(statement, {"call_id": call_id, "flac": recording})


def _data(event: Event) -> dict[str, Any]:
    values = {"t": event.t, "type": event.type} | vars(event)
    return {name: plain(value) for name, value in values.items()}


def silent_calls() -> Any:
    """The condition for a live call whose heartbeat has stopped."""
    return (calls.c.status == CallStatus.LIVE) & (calls.c.updated_at < time.time() - DROPPED_AFTER_S)


def mark_dropped(connection: Connection) -> None:
    flag = case((calls.c.sample, None), (calls.c.attention.is_(None), "dropped"), else_=calls.c.attention)
    connection.execute(
        update(calls)
        .where(silent_calls())
        .values(
            status=CallStatus.DROPPED,
            end_reason="dropped",
            state=None,
            attention=flag,
            ended_at=calls.c.updated_at,
            updated_at=time.time(),
        )
    )

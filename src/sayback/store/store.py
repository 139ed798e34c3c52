"""The store as calls, routes and commands use it. Any method that waits may raise StoreDown."""

import asyncio
import logging
import time
from collections.abc import Coroutine, Mapping
from typing import Any, Self

from sayback.context import Caller, Memories
from sayback.settings import CallSettings, data_folder
from sayback.store import deletion, jobs
from sayback.store.database import Database, StoreDown, plain
from sayback.store.log import CallLog, Observer
from sayback.store.memories import CallMemories, StoredMemories
from sayback.store.schema import JobStatus
from sayback.store.settings import StoreSettings
from sayback.store.webhook import Courier

logger = logging.getLogger(__name__)

CLOSE_S = 5.0


class Store:
    def __init__(self, database: Database, settings: StoreSettings) -> None:
        self.database, self.settings = database, settings
        self.read, self.write = database.read, database.write
        url = settings.webhook_url
        self.courier = Courier(database, str(url), settings.signing_key) if url else None
        self.logs: dict[str, CallLog] = {}
        """The calls that this process has not finished writing."""
        self.observe: Observer | None = None
        """Given the id and each event of every call that is not a sample."""
        self._tasks: set[asyncio.Task[Any]] = set()

    @classmethod
    async def open(cls, url: str | None = None, settings: StoreSettings | None = None) -> Self:
        """Connect, and bring the tables up to date. `sqlite://` is a database in memory."""
        settings = settings or StoreSettings.load()
        database = Database(url or CallSettings.load().db or f"sqlite:///{data_folder() / 'calls.db'}")
        try:
            await database.migrate()
        except BaseException:
            await database.aclose()
            raise
        return cls(database, settings)

    async def aclose(self) -> None:
        await asyncio.gather(*(log.close() for log in list(self.logs.values())))
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=CLOSE_S)
        if self.logs:
            logger.error("The database is down: the end of %d calls is not stored.", len(self.logs))
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self.courier:
            await self.courier.aclose()
        await self.database.aclose()

    def begin(self, call_id: str, *, agent: str, transport: str, caller: Caller, sample: bool) -> CallLog:
        observe = None if sample else self.observe
        log = CallLog(
            self.database, call_id, observe, agent=agent, transport=transport, caller=caller, sample=sample
        )
        self.logs[call_id] = log
        self.spawn(log.keep()).add_done_callback(lambda _: self.logs.pop(call_id, None))
        return log

    def memories(self, identity: str | None) -> Memories:
        return StoredMemories(self.database, identity) if identity else CallMemories()

    def spawn[T](self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run work that must outlive the call that asked for it."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            if isinstance(error, StoreDown):
                logger.error("%s", error)
            else:
                logger.error("Work on the store failed.", exc_info=error)

    async def edit(self, key: str, version: int, values: Mapping[str, Any]) -> jobs.Job:
        """A dispatcher's correction. Raises Conflict unless `version` is still the job's."""
        return await self.write(jobs.edit, key, version, plain(values), bool(self.courier))

    async def set_status(self, key: str, version: int, status: str) -> jobs.Job:
        """Mark a job assigned, done or cancelled. Opening a held duplicate runs and sends it."""
        return await self.write(jobs.set_status, key, version, JobStatus(status), bool(self.courier))

    async def resend(self, key: str) -> jobs.Job:
        return await self.write(jobs.resend, key, bool(self.courier))

    async def resolve(self, call_id: str) -> None:
        """A person has seen to the call and its jobs."""
        await self.write(jobs.resolve, call_id)

    async def delete(self, call_id: str) -> None:
        await self.write(deletion.delete_call, call_id)
        await self.database.scrub()

    async def delete_older(self, days: float) -> int:
        """Spares calls that are live or still being delivered. Returns how many went."""
        before, count = time.time() - days * 86_400, 0
        while deleted := await self.write(deletion.delete_batch, before):
            count += deleted
        if count:
            await self.database.scrub()
        return count

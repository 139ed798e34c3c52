"""The tasks that a mind owns."""

import asyncio
import logging
import traceback
from collections.abc import Coroutine
from typing import Any

from sayback.minds.interface import Host

logger = logging.getLogger(__name__)


class Tasks:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        return self.adopt(asyncio.create_task(work))

    def adopt(self, task: asyncio.Task[None]) -> asyncio.Task[None]:
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _ended(self, task: asyncio.Task[None]) -> None:
        """A fault, say in an application's own validator, must not leave the caller in silence."""
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_fault("A reply", error)
            self._host.say("Sorry, something went wrong.")
            self._host.rest()


def log_fault(what: str, error: BaseException) -> None:
    """Log where it was raised but not its message, which may hold a key or the caller's words."""
    where = "".join(traceback.format_tb(error.__traceback__, limit=-3))
    logger.error("%s raised %s:\n%s", what, type(error).__name__, where.rstrip())

"""Run one call's plain tools: once each, to the end, and with a true account of how they ended."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import cycle
from typing import Any

from pydantic_core import to_jsonable_python

from sayback.events import ToolRan
from sayback.minds.interface import Host
from sayback.minds.tasks import log_fault
from sayback.tools import Tool, ToolError

HOLD_AFTER_S = 1.0
HOLD_AGAIN_S = 10.0
CLOSE_WAIT_S = 5.0
_HOLDING_LINES = ("One moment.", "Still working on it.", "Just a moment.", "Bear with me.")


class Ending(Enum):
    RETURNED = auto()
    DECLINED = auto()
    """It raised a ToolError."""
    FAILED = auto()
    UNKNOWN = auto()
    SKIPPED = auto()
    """No tool runs on a sample call."""


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    result: Any = None
    """What it returned, as JSON values."""
    error: str | None = None
    repeated: bool = False
    """It was asked for again, and this is the earlier run's outcome."""

    @property
    def empty(self) -> bool:
        return self.result in (None, "", [], {})

    @property
    def apology(self) -> str | None:
        """What code says for it, where there is nothing that a model could add."""
        return _APOLOGIES.get(self.ending)


_APOLOGIES = {
    Ending.FAILED: "Sorry, something went wrong, and I couldn't finish that.",
    Ending.UNKNOWN: "Sorry, that took too long, so I don't know whether it went through.",
    Ending.SKIPPED: "This is a sample call, so I haven't really done that.",
}


class Runner:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._runs: dict[tuple[str, str], asyncio.Task[Outcome]] = {}
        self._holding: asyncio.TimerHandle | None = None
        self._fresh_turn = False
        self._lines = cycle(_HOLDING_LINES)

    async def run(self, tool: Tool, arguments: Mapping[str, Any]) -> Outcome:
        """Cancelling this leaves the tool running. Until `reported`, the same request shares the one run."""
        key = _key(tool, arguments)
        if key in self._runs:
            return replace(await asyncio.shield(self._runs[key]), repeated=True)
        if self._fresh_turn:
            # On, off and on again is three runs, even for a caller who talks over every answer.
            self._fresh_turn = False
            self.reported()
        task = self._runs[key] = asyncio.create_task(self._record(tool, arguments))
        task.add_done_callback(self._ended)
        if self._holding is None:
            self._holding = asyncio.get_running_loop().call_later(HOLD_AFTER_S, self._hold)
        return await asyncio.shield(task)

    def begin_turn(self) -> None:
        self._fresh_turn = True

    def is_running(self, tool: Tool, arguments: Mapping[str, Any]) -> bool:
        return self._runs.get(_key(tool, arguments)) in self._running

    def reported(self) -> None:
        """The caller has heard how the finished runs ended, so a like request is now a new one."""
        self._runs = {key: task for key, task in self._runs.items() if not task.done()}

    async def aclose(self) -> None:
        self._stop_holding()
        if running := self._running:
            try:
                await asyncio.wait(running, timeout=CLOSE_WAIT_S)
            finally:
                for task in running:
                    task.cancel()
                await asyncio.wait(running, timeout=1.0)

    @property
    def _running(self) -> list[asyncio.Task[Outcome]]:
        return [task for task in self._runs.values() if not task.done()]

    def _ended(self, _: asyncio.Task[Outcome]) -> None:
        if not self._running:
            self._stop_holding()

    def _hold(self) -> None:
        self._host.say(next(self._lines))
        self._holding = asyncio.get_running_loop().call_later(HOLD_AGAIN_S, self._hold)

    def _stop_holding(self) -> None:
        if self._holding:
            self._holding.cancel()
            self._holding = None

    async def _record(self, tool: Tool, arguments: Mapping[str, Any]) -> Outcome:
        if self._host.info.sample:
            return Outcome(Ending.SKIPPED, error="not run on a sample call")
        clock = asyncio.get_running_loop().time
        began, given = clock(), _jsonable(arguments)
        outcome = Outcome(Ending.UNKNOWN, error="outcome unknown: the call ended first")
        try:
            outcome = Outcome(Ending.RETURNED, _jsonable(await tool.run(arguments, self._host.info)))
        except ToolError as error:
            outcome = Outcome(Ending.DECLINED, error=str(error))
        except TimeoutError:
            outcome = Outcome(Ending.UNKNOWN, error="outcome unknown: timed out")
        except (Exception, SystemExit) as error:
            log_fault(f"Tool {tool.name}", error)
            outcome = Outcome(Ending.FAILED, error=type(error).__name__)
        finally:
            seconds = round(clock() - began, 3)
            self._host.emit(
                ToolRan(
                    name=tool.name,
                    arguments=given,
                    result=outcome.result,
                    error=outcome.error,
                    seconds=seconds,
                )
            )
        return outcome


def _key(tool: Tool, arguments: Mapping[str, Any]) -> tuple[str, str]:
    return tool.name, json.dumps(_jsonable(arguments), sort_keys=True)


def _jsonable(value: Any) -> Any:
    return to_jsonable_python(value, fallback=str, bytes_mode="base64", inf_nan_mode="strings")

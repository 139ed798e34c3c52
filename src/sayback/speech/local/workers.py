"""The threads that run the models: one a core, serving whoever is waiting before work done ahead."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(CORES, 8)


class Lane(Executor):
    """A queue of jobs. A job that is cancelled while it waits is never run."""

    def __init__(self) -> None:
        self.jobs: deque[tuple[Future[Any], Callable[[], Any]]] = deque()

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        self.jobs.append((future, partial(fn, *args, **kwargs)))
        _pool.submit(_run_next)
        return future


LIVE = Lane()
"""For work that a caller is waiting on."""
AHEAD = Lane()
"""For work that is not needed yet. It starts only when nothing live is waiting."""

_pool = ThreadPoolExecutor(THREADS, thread_name_prefix="speech")


def _run_next() -> None:
    try:
        future, job = LIVE.jobs.popleft()
    except IndexError:
        future, job = AHEAD.jobs.popleft()
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

"""A scoring model as all calls share it: off the event loop, and restarted when it fails."""

import asyncio
import logging
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from pydantic import Field, SecretStr

from sayback.audio import Audio
from sayback.errors import SaybackError
from sayback.line.score import Model, Score
from sayback.settings import Settings

STALL_S = 3.0
"""How long one batch may take before the model counts as hung."""
BATCH = 8
FIRST_RETRY_S, LAST_RETRY_S = 0.5, 30.0

log = logging.getLogger(__name__)


class ScorerSettings(Settings):
    scorer: str = "builtin"
    licence: SecretStr | None = Field(None, validation_alias="AIC_SDK_LICENSE")


def open_scorer(name: str | None = None) -> Scorer:
    """It blocks, and raises if the scorer cannot start."""
    settings = ScorerSettings.load(scorer=name)
    if settings.scorer == "builtin":
        from sayback.line.builtin import Builtin

        return Scorer(Builtin)
    if settings.scorer == "tyto":
        from sayback.line.tyto import Tyto

        return Scorer(lambda: Tyto(settings.licence))
    raise SaybackError(f"There is no scorer called {settings.scorer!r}. Choose builtin or tyto.")


class _Expendable(Executor):
    """A thread a job, so that one that hangs holds up neither the next nor the program's exit."""

    def submit[**P, T](self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                future.set_result(fn(*args, **kwargs))
            except BaseException as error:  # a panic in a Rust extension is no Exception
                future.set_exception(error if isinstance(error, Exception) else RuntimeError())

        threading.Thread(target=run, name="scorer", daemon=True).start()
        return future


@dataclass(slots=True)
class _Queue:
    waiting: list[tuple[Audio, asyncio.Future[Score | None]]] = field(default_factory=list)
    worker: asyncio.Task[None] | None = None
    retry_at: float = 0.0
    failures: int = 0


class Scorer:
    def __init__(self, load: Callable[[], Model]) -> None:
        self._load = load
        self.model = load()
        self._queues: WeakKeyDictionary[asyncio.AbstractEventLoop, _Queue] = WeakKeyDictionary()

    def score(self, audio: Audio, *, urgent: bool = False) -> asyncio.Future[Score | None]:
        """None while the model is down. Windows that are waiting, whoever's, go to the thread together."""
        loop = asyncio.get_running_loop()
        queue = self._queues.setdefault(loop, _Queue())
        future: asyncio.Future[Score | None] = loop.create_future()
        queue.waiting.insert(0 if urgent else len(queue.waiting), (audio, future))
        queue.worker = queue.worker or loop.create_task(self._drain(queue))
        return future

    async def _drain(self, queue: _Queue) -> None:
        try:
            while waiting := [(audio, future) for audio, future in queue.waiting if not future.done()]:
                batch, queue.waiting = waiting[:BATCH], waiting[BATCH:]
                scores = await self._attempt(queue, [audio for audio, _ in batch])
                for (_, future), score in zip(batch, scores, strict=True):
                    if not future.done():
                        future.set_result(score)
        finally:
            queue.worker, queue.waiting = None, []

    async def _attempt(self, queue: _Queue, windows: list[Audio]) -> Sequence[Score | None]:
        loop = asyncio.get_running_loop()
        if loop.time() >= queue.retry_at:
            try:
                async with asyncio.timeout(STALL_S * (4 if queue.failures else 1)):
                    if queue.failures:
                        self.model = await loop.run_in_executor(_Expendable(), self._load)
                    scores = await loop.run_in_executor(_Expendable(), _score_all, self.model, windows)
            except Exception as error:
                wait_s = min(FIRST_RETRY_S * 2 ** min(queue.failures, 10), LAST_RETRY_S)
                queue.retry_at, queue.failures = loop.time() + wait_s, queue.failures + 1
                log.warning("The line scorer failed (%s). Restarting in %g s.", type(error).__name__, wait_s)
            else:
                queue.failures = 0
                return scores
        return [None] * len(windows)


def _score_all(model: Model, windows: list[Audio]) -> list[Score]:
    scores = [model.score(window) for window in windows]
    if not all(math.isfinite(score.risk + sum(score.causes.values())) for score in scores):
        raise FloatingPointError
    return scores

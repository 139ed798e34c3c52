"""Many simulated calls at once, a process a core."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

from sayback.call import load_agent
from sayback.errors import SaybackError
from sayback.simulate.outcome import Outcome
from sayback.simulate.simulator import Plan, Simulator
from sayback.speech.local.models import CALLER_VOICE, voice_files, whisper_folder
from sayback.speech.local.workers import CORES


def run_calls(agent: str, plans: Sequence[Plan], data: Path | None, workers: int | None) -> Iterator[Outcome]:
    """`agent` is a name or a file, which each process loads for itself."""
    whisper_folder()
    voice_files(CALLER_VOICE)
    with open_pool(min(workers or CORES, len(plans))) as pool:
        try:
            yield from pool.map(partial(_call, agent, data), plans)
        except BrokenProcessPool:
            raise SaybackError(
                "A worker has died, perhaps for want of memory. Try fewer --workers."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def open_pool(workers: int) -> ProcessPoolExecutor:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    return ProcessPoolExecutor(workers, get_context("spawn"), _begin)


def _begin() -> None:
    """Ctrl-C is the parent's to handle, and so is standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr


@cache
def _simulator(agent: str, data: Path | None) -> Simulator:
    return Simulator(load_agent(agent), data)


def _call(agent: str, data: Path | None, plan: Plan) -> Outcome:
    return _simulator(agent, data).call(plan)

"""The threads that run the models. A job cannot be paused, so the less urgent kinds have threads that give way."""

import ctypes
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(CORES, 8)
ENCODING_THREADS = 1 if os.environ.get("OMP_NUM_THREADS") == "1" else min(CORES, 2)
"""A second takes two fifths off the encoder's time. A process that has only one core's share goes without."""
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def _give_way(niceness: int) -> None:
    if sys.platform == "linux":  # Elsewhere it would slow the whole process, and not this thread.
        with suppress(OSError):
            os.nice(niceness)


def release_memory() -> None:
    """Or glibc keeps, for each thread, the tens of megabytes that its largest job used."""
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)


LIVE = ThreadPoolExecutor(THREADS, "hearing")
"""For recognition, which every reply waits on."""
SOON = ThreadPoolExecutor(THREADS, "speaking", _give_way, (6,))
"""For the first clause of a text. Most follow a part whose sound is ready."""
AHEAD = ThreadPoolExecutor(THREADS, "ahead", _give_way, (12,))
"""For work that is not needed yet."""

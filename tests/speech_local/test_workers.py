import os
import sys
from threading import Barrier, Event

import pytest

from sayback.speech.local.workers import AHEAD, LIVE, SOON, THREADS


def test_a_waiting_caller_is_heard_while_every_voice_thread_is_busy():
    done, busy = Event(), Barrier(2 * THREADS + 1)
    for lane in (SOON, AHEAD) * THREADS:
        lane.submit(lambda: (busy.wait(), done.wait()))
    busy.wait(10)
    try:
        assert LIVE.submit(divmod, 7, 2).result(10) == (3, 1)
    finally:
        done.set()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives each thread a priority")
def test_work_done_ahead_gives_way_and_the_program_does_not():
    own = os.nice(0)
    if own > 7:
        pytest.skip("the tests themselves run at a low priority")
    live, soon, ahead = (lane.submit(os.nice, 0).result() for lane in (LIVE, SOON, AHEAD))
    assert os.nice(0) == own == live < soon < ahead

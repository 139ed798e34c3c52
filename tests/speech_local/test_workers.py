from threading import Barrier, Event

import pytest

from sayback.speech.local.workers import AHEAD, LIVE, THREADS


@pytest.fixture
def free_one_thread():
    """Keeps every thread busy, and lets one go when called."""
    gates, busy = [Event() for _ in range(THREADS)], Barrier(THREADS + 1)
    for gate in gates:
        LIVE.submit(lambda gate=gate: (busy.wait(), gate.wait()))
    busy.wait()
    yield gates[0].set
    for gate in gates:
        gate.set()


def test_a_waiting_caller_goes_before_work_done_ahead(free_one_thread):
    order = []
    last = AHEAD.submit(order.append, "ahead")
    LIVE.submit(order.append, "first")
    LIVE.submit(order.append, "second")
    free_one_thread()
    last.result()
    assert order == ["first", "second", "ahead"]


def test_a_cancelled_job_is_never_run(free_one_thread):
    ran = []
    LIVE.submit(ran.append, "cancelled").cancel()
    kept = LIVE.submit(ran.append, "kept")
    free_one_thread()
    kept.result()
    assert ran == ["kept"]


def test_a_failing_job_reaches_its_caller_and_harms_no_other():
    with pytest.raises(ZeroDivisionError):
        LIVE.submit(divmod, 1, 0).result()
    assert LIVE.submit(divmod, 7, 2).result() == (3, 1)

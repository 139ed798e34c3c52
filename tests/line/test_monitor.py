import asyncio
import threading

import numpy as np
import pytest

from sayback.audio import FRAME, RATE
from sayback.line import scorers
from sayback.line.monitor import Monitor
from sayback.line.score import Score
from sayback.line.scorers import Scorer
from sayback.simulate.clock import run_virtual


class Peak:
    """Takes the highest sample for the risk, so that a test can see which audio was scored."""

    window_s, least_s, deadline_s = 3.0, 0.1, 0.25

    def __init__(self):
        self.lengths = []

    def score(self, audio):
        self.lengths.append(len(audio) / RATE)
        return Score(round(float(audio.max()), 2), {})


class Caller:
    def __init__(self, scorer):
        self.t, self.scores = 0.0, []
        self.monitor = Monitor(scorer, lambda score: self.scores.append((self.t, score and score.risk)))

    async def send(self, seconds, value=0.1, speech=True):
        for _ in range(round(seconds * RATE / FRAME)):
            self.t += FRAME / RATE
            self.monitor.push(np.full(FRAME, value, np.float32), self.t, speech)
            await asyncio.sleep(FRAME / RATE)


def virtual(test):
    return lambda: run_virtual(test())


@virtual
async def test_the_first_score_comes_within_a_second_of_speech_and_then_one_a_second():
    caller = Caller(Scorer(Peak))
    await caller.send(2, speech=False)
    await caller.send(4)
    times = [t for t, _ in caller.scores]
    assert 2 < times[0] < 3
    assert np.diff(times) == pytest.approx([1, 1, 1], abs=0.05)


@virtual
async def test_a_short_answer_is_scored_once_it_ends():
    caller = Caller(Scorer(Peak))
    await caller.send(0.35, 0.4)
    await caller.send(0.5, speech=False)
    assert [risk for _, risk in caller.scores] == [0.4]


@virtual
async def test_silence_and_echo_are_not_scored():
    caller = Caller(Scorer(Peak))
    await caller.send(1)
    await caller.send(5, 0.9, speech=False)
    await caller.send(1)
    assert {risk for _, risk in caller.scores} == {0.1}
    assert await caller.monitor.risk(0, 7) == 0.1
    assert await caller.monitor.risk(2, 5) is None


@pytest.mark.parametrize("before_s", [0.1, 2.9, 5.4, 8])
def test_a_dropout_counts_in_full_in_its_own_span_and_not_in_the_next(before_s):
    async def call():
        caller = Caller(Scorer(Peak))
        await caller.send(before_s)
        await caller.send(0.2, 0.8, speech=False)
        await caller.send(8.5 - before_s)
        end = caller.t
        await caller.send(2)
        return await caller.monitor.risk(0, end), await caller.monitor.risk(end, caller.t)

    assert run_virtual(call()) == (0.8, 0.1)


@virtual
async def test_a_span_that_is_no_longer_held_is_unknown():
    caller = Caller(Scorer(Peak))
    await caller.send(40)
    assert await caller.monitor.risk(0, 40) is None
    assert await caller.monitor.risk(20, 40) == 0.1


@virtual
async def test_a_model_with_a_fixed_window_never_gets_a_part_filled_one():
    model = Peak()
    model.window_s = model.least_s = 5.0
    caller = Caller(Scorer(lambda: model))
    await caller.send(3)
    assert await caller.monitor.risk(0, 3) is None
    await caller.send(4, speech=False)
    await caller.send(3)
    assert await caller.monitor.risk(7, 10) == 0.1
    assert model.lengths == pytest.approx([5] * len(model.lengths), abs=0.04)


@pytest.mark.parametrize("fault", [lambda _: 1 / 0, lambda _: Score(float("nan"), {})])
def test_a_model_that_fails_makes_the_line_unknown_until_it_has_restarted(fault):
    async def call():
        scorer = Scorer(Peak)
        caller = Caller(scorer)
        await caller.send(1)
        scorer.model.score = fault
        assert await caller.monitor.risk(0, 1) is None
        await caller.send(0.1)
        assert await caller.monitor.risk(0, 1) is None
        await caller.send(2)
        assert await caller.monitor.risk(0, 3) == 0.1

    run_virtual(call())


@virtual
async def test_restarts_that_keep_failing_grow_rarer():
    loads = []

    def load():
        loads.append(model := Peak())
        model.score = lambda _: 1 / 0
        return model

    caller = Caller(Scorer(load))
    await caller.send(60)
    assert {risk for _, risk in caller.scores} == {None}
    assert 4 < len(loads) < 10


async def test_a_model_that_hangs_holds_up_no_reply_and_is_replaced(monkeypatch):
    monkeypatch.setattr(scorers, "STALL_S", 1.0)
    scorer, release = Scorer(Peak), threading.Event()
    scorer.model.score = lambda _: release.wait()
    caller = Caller(scorer)
    await caller.send(0.5)
    assert await caller.monitor.risk(0, 0.5) is None
    async with asyncio.timeout(30):
        while not any(risk for _, risk in caller.scores):
            await caller.send(0.2)
    await caller.monitor.aclose()
    release.set()


@virtual
async def test_calls_that_share_a_scorer_get_their_own_scores():
    scorer = Scorer(Peak)
    callers = [Caller(scorer) for _ in range(20)]
    await asyncio.gather(*(caller.send(2, (n + 1) / 100) for n, caller in enumerate(callers)))
    assert [[risk for _, risk in c.scores] for c in callers] == [[n / 100] * 2 for n in range(1, 21)]


@virtual
async def test_closing_reports_nothing_more():
    caller = Caller(Scorer(Peak))
    for n in range(30):
        caller.monitor.push(np.zeros(FRAME, np.float32), n * FRAME / RATE, True)
    await caller.monitor.aclose()
    await asyncio.sleep(5)
    assert not caller.scores
    assert len(asyncio.all_tasks()) == 1

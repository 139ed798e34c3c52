"""Frames that can change nothing may wait, and no others."""

import asyncio
import math

import numpy as np
import pytest

from sayback.audio import FRAME, RATE
from sayback.call.inlet import BEAT_S, Inlet
from sayback.simulate.clock import run_virtual
from tests.calls.rig import STEP_S, tone

QUIET, LOUD = 0.0003, 0.1


async def follow(levels, late_s=0.0):
    """For each frame, when it came and when it was taken."""
    inlet, clock, came, taken = Inlet(), asyncio.get_running_loop().time, [], []
    inlet.uneventful_db = -math.inf, -60

    async def take():
        while len(taken) < len(levels):
            taken.append((await inlet.next(), clock()))

    taking = asyncio.create_task(take())
    await asyncio.sleep(late_s)
    for level in levels:
        await asyncio.sleep(STEP_S)
        came.append(clock())
        inlet.add(tone(STEP_S, level), clock())
    await taking
    assert [frame.level_db > -60 for frame, _ in taken] == [level == LOUD for level in levels]
    return np.array(came), np.array([at for _, at in taken])


def test_a_loud_frame_is_taken_at_once_with_all_before_it():
    came, taken = run_virtual(follow([QUIET] * 7 + [LOUD] + [QUIET] * 9))
    assert taken[6] == taken[7] == came[7]
    assert 0 < max(taken - came) <= BEAT_S


def test_quiet_calls_wake_together():
    async def both():
        return await asyncio.gather(follow([QUIET] * 30), follow([QUIET] * 30, late_s=0.013))

    (_, first), (_, second) = run_virtual(both())
    assert len({*first.round(6), *second.round(6)}) <= 30 * STEP_S / BEAT_S + 1


@pytest.mark.parametrize("size", [1, 160, 320, FRAME, 4001])
def test_pieces_of_any_size_give_the_same_frames(size):
    audio = np.random.default_rng(0).normal(0, 0.1, 10 * FRAME).astype(np.float32)

    async def frames():
        inlet = Inlet()
        for start in range(0, len(audio), size):
            inlet.add(audio[start : start + size], 1 + min(start + size, len(audio)) / RATE)
        return [await inlet.next() for _ in range(10)]

    found = run_virtual(frames())
    assert np.array_equal(np.concatenate([frame.audio for frame in found]), audio)
    assert [frame.end for frame in found] == pytest.approx(1 + STEP_S * np.arange(1, 11))

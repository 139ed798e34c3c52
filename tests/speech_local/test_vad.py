import asyncio

import numpy as np
import pytest

from sayback.audio import FRAME, RATE
from sayback.speech.local import local_vad


async def follow(audio):
    detector = local_vad().detector()
    return [await detector.speech(frame) for frame in audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)]


async def test_calls_that_share_batches_get_what_each_would_get_alone(say):
    calls = [say("My car has broken down."), np.zeros(8000, np.float32), say("Yes, that's right.")]
    together = await asyncio.gather(*map(follow, calls))
    for audio, chances in zip(calls, together, strict=True):
        assert chances == pytest.approx(local_vad().chances(audio), abs=1e-3)
    assert max(together[0]) > 0.9 > 0.1 > max(together[1])


async def test_a_call_that_hangs_up_mid_batch_harms_no_other(say):
    leaving, staying = (asyncio.create_task(follow(say("My car has broken down."))) for _ in range(2))
    await asyncio.sleep(0)
    leaving.cancel()
    assert max(await staying) > 0.9


async def test_long_silences_reach_the_model_like_any_other_sound(say):
    audio = np.tile(np.concatenate([np.zeros(2 * RATE, np.float32), say("No.") / 8]), 3)
    assert await follow(audio) == pytest.approx(local_vad().chances(audio), abs=1e-3)

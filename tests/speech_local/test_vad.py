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


async def test_speech_after_a_long_silence_is_found_as_soon(say):
    audio = np.concatenate([np.zeros(3 * RATE, np.float32), say("No.") / 8])
    found, every_frame = np.array(await follow(audio)), local_vad().chances(audio)
    assert abs(np.argmax(found > 0.5) - np.argmax(every_frame > 0.5)) <= 1
    assert found.max() > 0.9

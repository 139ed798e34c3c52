import platform
import subprocess
import sys

import numpy as np
import pytest

from sayback.speech.local import PiperVoice, local_voice

SPEAK_ON_FOUR_THREADS = """
from concurrent.futures import ThreadPoolExecutor
import psutil
from sayback.speech.local import PiperVoice

voice, threads = PiperVoice(steady=True), [ThreadPoolExecutor(1) for _ in range(4)]
before = psutil.Process().memory_info().rss
for text in ("The plate is seven K as in kilo D as in delta L as in lima four two nine.", "Is that right?"):
    for thread in threads:
        thread.submit(voice.say, text).result()
print((psutil.Process().memory_info().rss - before) // 10**6)
"""


async def test_a_long_sentence_comes_a_clause_at_a_time_and_can_be_understood(recogniser):
    text = "Please stay in the car, and keep your doors locked."
    clauses = [audio async for audio in PiperVoice(steady=True).speak(text, 16_000)]
    assert len(clauses) == 2
    words = recogniser.hear(np.concatenate(clauses)).text.lower()
    assert "stay in the car" in words
    assert "door" in words


@pytest.mark.parametrize("rate", [8000, 48_000])
async def test_speech_starts_at_once_at_the_rate_asked_for(rate):
    (audio,) = [audio async for audio in local_voice().speak("Help is on the way.", rate)]
    assert 0.7 < len(audio) / rate < 2.5
    assert np.abs(audio[: rate // 20]).max() > 0.005
    assert audio.dtype == np.float32
    assert np.abs(audio).max() < 1


@pytest.mark.parametrize("text", ["", " ", "...", "[[", "\0", "\N{TAXI}"])
def test_odd_text_does_not_break_the_voice(text):
    assert np.isfinite(local_voice().say(text)).all()


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is glibc that keeps memory for each thread")
def test_threads_that_have_spoken_do_not_each_keep_their_memory():
    kept_mb = int(subprocess.check_output([sys.executable, "-c", SPEAK_ON_FOUR_THREADS]))
    assert kept_mb < 100

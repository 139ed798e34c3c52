import numpy as np
import pytest

from sayback.speech.local.voice import PiperVoice


@pytest.fixture(scope="session")
def speech():
    """About three seconds of a clean voice at a telephone's level."""
    audio = PiperVoice(steady=True).say("My number is two zero two, five five five, zero one nine eight.")
    return audio * np.float32(0.05 / audio.std())

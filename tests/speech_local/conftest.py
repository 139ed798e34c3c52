from functools import cache

import numpy as np
import pytest

from sayback.audio import RATE
from sayback.speech.local import PiperVoice, local_recogniser


@pytest.fixture(scope="session")
def recogniser():
    return local_recogniser()


@pytest.fixture(scope="session")
def say():
    voice = PiperVoice(steady=True)
    return cache(lambda text: np.pad(voice.say(text, speed=0.9) / 2, RATE // 5))

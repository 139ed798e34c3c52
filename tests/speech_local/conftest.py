from functools import cache

import numpy as np
import pytest

from sayback.audio import RATE
from sayback.speech.local import local_recogniser, local_voice


@pytest.fixture(scope="session")
def recogniser():
    return local_recogniser()


@pytest.fixture(scope="session")
def say():
    return cache(lambda text: np.pad(local_voice().say(text, speed=0.9) / 2, RATE // 5))

"""A voice that costs nothing, for tests of many calls. Run as a script, it is `sayback` with that voice."""

from unittest.mock import patch

import numpy as np


class Hum:
    async def speak(self, text, rate):
        yield 0.3 * np.sin(np.arange(len(text) * rate // 20, dtype=np.float32) * (2000 / rate))


def humming():
    return patch("sayback.speech.local.local_voice", Hum)


if __name__ == "__main__":
    from sayback.cli import main

    with humming():
        main()

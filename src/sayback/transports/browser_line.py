"""The page's sliders, each from 0 (off) to 1, applied to the caller's sound."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sayback.audio import FRAME, RATE, Audio
from sayback.line.simulator import Line, LineSimulator

SLIDERS: dict[str, Callable[[float], dict[str, Any]]] = {
    "noise": lambda level: {"noise_snr_db": 25 - 30 * level},
    "horns_and_bangs": lambda level: {"burst_snr_db": 12 - 20 * level},
    "echo": lambda level: {"reverb_snr_db": 18 - 24 * level},
    "another_voice": lambda level: {"voice_snr_db": 25 - 22 * level},
    "radio": lambda level: {"radio_snr_db": 25 - 22 * level},
    "dropouts": lambda level: {"loss": 0.3 * level},
    "clipping": lambda level: {"clip_db": 32 * level},
    "faintness": lambda level: {"gain_db": -40 * level},
    "compression": lambda level: (
        {"codec": "mulaw"} if level < 0.5 else {"codec": "opus", "opus_kbps": 18 - 12 * level}
    ),
}

SPEECH_RMS = 0.01
SETTLE_S = 1.0
UNTOUCHED = Line()


class DegradedLine:
    def __init__(self) -> None:
        self._simulator = LineSimulator(UNTOUCHED)

    def set(self, levels: Mapping[str, float]) -> None:
        """It blocks while new sounds are generated, so that `process` never does."""
        faults = (SLIDERS[name](level) for name, level in levels.items() if level)
        self._simulator.line = Line(**{name: value for fault in faults for name, value in fault.items()})
        self._simulator.process(np.zeros(FRAME, np.float32))

    def process(self, audio: Audio) -> Audio:
        """It follows the caller's loudness, so that a slider means the same on any microphone."""
        if self._simulator.line is UNTOUCHED:
            return audio
        simulator, power = self._simulator, float(np.mean(audio**2))
        if power > SPEECH_RMS**2:
            weight = min(1.0, len(audio) / RATE / SETTLE_S)
            simulator.level = ((1 - weight) * simulator.level**2 + weight * power) ** 0.5
        return simulator.process(audio)

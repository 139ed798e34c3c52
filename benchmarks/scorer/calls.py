"""The scorer as a call runs it: its cost, its first score, and noticing other voices."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.scorer.dnsmos import Dnsmos
from sayback.audio import FRAME, RATE, Audio
from sayback.line.health import Health
from sayback.line.monitor import Monitor
from sayback.line.score import Score
from sayback.line.scorers import Scorer, open_scorer
from sayback.line.simulator import LINES, USUAL_LEVEL, LineSimulator, Sounds, speech_level
from sayback.recordings import read_recording
from training.scorer.labels import spoken_codes
from training.scorer.voices import trimmed


class _Feed:
    """Pushes speech to a monitor as fast as it scores it."""

    def __init__(self, scorer: Scorer, on_score: Callable[[Score | None], object]) -> None:
        self.monitor, self.t = Monitor(scorer, on_score), 0.0

    async def push(self, audio: Audio, speech: bool = True) -> None:
        for frame in audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME):
            self.t += FRAME / RATE
            self.monitor.push(frame, self.t, speech)
            await self.monitor.settled()


async def cost(data: Path) -> dict[str, float]:
    """On unbroken speech, which is the worst case, with the hand-over to the thread included."""
    speech = np.concatenate([read_recording(clip.path) for clip in spoken_codes(data, "test")])
    times: list[float] = []
    feed, dnsmos = _Feed(open_scorer("builtin"), lambda _: times.append(feed.t)), Dnsmos()
    began = time.process_time()
    await feed.push(speech)
    ours = (time.process_time() - began) / feed.t
    began = time.process_time()
    for second in range(100):
        dnsmos.rate(speech[second * RATE : (second + 9) * RATE])
    theirs = (time.process_time() - began) / 100
    began = time.perf_counter()
    for _ in range(50):
        await feed.monitor.risk(feed.t - 4, feed.t)
    return {
        "cpu_ms_per_s": ours * 1000,
        "dnsmos_cpu_ms_per_s": theirs * 1000,
        "first_score_after_s": times[0],
        "span_of_4_s_ms": (time.perf_counter() - began) / 50 * 1000,
    }


async def crowded(data: Path, name: str) -> float:
    """The share of turns, from the third of six, at which other voices are reported."""
    sounds, scorer, rng = Sounds.load(data, "test"), open_scorer("builtin"), np.random.default_rng(0)
    codes = [trimmed(read_recording(clip.path), 30) for clip in spoken_codes(data, "test")]
    rows = []
    for seed in range(len(codes) // 3):
        health, line = Health(), LineSimulator(LINES[name], sounds, seed)
        feed = _Feed(scorer, health.add)
        for turn in range(6):
            code = codes[(3 * seed + turn) % len(codes)]
            level = USUAL_LEVEL * 10 ** (rng.normal(0, 2) / 20)
            said = line.process(code * np.float32(level / speech_level(code)))
            chatter = line.process(np.zeros(3 * RATE, np.float32))
            await feed.push(said)
            await feed.push(chatter, speech=name in ("passenger", "radio"))
            if turn >= 2:
                rows.append(health.crowded)
    return float(np.mean(rows))

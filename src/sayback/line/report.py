"""The line quality of a whole recording, from a window each second."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sayback.audio import RATE, Audio
from sayback.errors import SaybackError
from sayback.line.score import Model, Score, band_of, leading_cause, peak_db
from sayback.speech.local import local_vad

SILENT_DB = -80.0
LEAST_SPEECH_S = 0.1
SECOND_OPINIONS = {0.75: 0.0, 0.5: 0.2, 0.0: 0.35}
"""From each share of speech by the scorer, the voice detector's chance that must bear it out."""


@dataclass(frozen=True, slots=True)
class Window:
    start: float
    end: float
    score: Score


@dataclass(frozen=True, slots=True)
class Report:
    input: str
    seconds: float
    overall: Score
    windows: Sequence[Window]
    """Only those that hold speech."""

    def to_json(self) -> dict[str, Any]:
        windows = [{"start": w.start, "end": w.end, **_described(w.score)} for w in self.windows]
        return {"input": self.input, "seconds": self.seconds, **_described(self.overall), "windows": windows}


def report_on(name: str, blocks: Iterable[Audio], model: Model) -> Report:
    """Each window counts by the speech in it. Raises if there is nothing to score."""
    windows, end, sounded = [], 0.0, False
    for end, audio in _windows(blocks, round(model.window_s * RATE)):
        seconds = len(audio) / RATE
        if seconds < model.least_s:
            raise SaybackError(f"{name} is too short: this scorer needs {model.least_s:g} s.")
        if peak_db(audio) > SILENT_DB:
            sounded, score = True, _score(name, audio, model)
            if _holds_speech(audio, score):
                windows.append(Window(round(end - seconds, 2), round(end, 2), score))
    if not windows:
        raise SaybackError(
            f"{name} holds no speech that can be made out." if sounded else f"{name} is silent."
        )
    scores = [window.score for window in windows]
    weights = [score.speech for score in scores]
    risk, *causes = np.average([[s.risk, *s.causes.values()] for s in scores], 0, weights).tolist()
    return Report(name, round(end, 2), Score(risk, dict(zip(scores[0].causes, causes, strict=True))), windows)


def _holds_speech(audio: Audio, score: Score) -> bool:
    """The scorer takes some gusts and passing cars for a word or two, and the voice detector does not."""
    if score.speech * len(audio) / RATE < LEAST_SPEECH_S:
        return False
    needed = next(chance for share, chance in SECOND_OPINIONS.items() if score.speech >= share)
    return not needed or any(chance >= needed for chance in local_vad().each_chance(audio))


def _score(name: str, audio: Audio, model: Model) -> Score:
    try:
        return model.score(audio)
    except Exception as error:
        raise SaybackError(f"The scorer failed on {name} ({type(error).__name__}).") from None


def _windows(blocks: Iterable[Audio], length: int) -> Iterator[tuple[float, Audio]]:
    """Each window with the second at which it ends. The last ends with the sound."""
    held, total, end = np.zeros(0, np.float32), 0, length
    for block in blocks:
        held, total = np.concatenate([held[-length:], block]), total + len(block)
        while end <= total:
            yield end / RATE, held[: len(held) - (total - end)][-length:]
            end += RATE
    if total < length or total > end - RATE + RATE // 10:
        yield total / RATE, held[-length:]


def _described(score: Score) -> dict[str, Any]:
    risk = round(score.risk, 3)
    return {
        "risk": risk,
        "band": band_of(risk),
        "cause": leading_cause(risk, score.causes),
        "causes": {name: round(strength, 3) for name, strength in score.causes.items()},
    }

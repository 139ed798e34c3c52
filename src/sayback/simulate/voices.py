"""The sound of simulated callers, and a stand-in for the agent's voice."""

import re
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from random import Random

import numpy as np
import soxr

from sayback.audio import RATE, Audio
from sayback.corpus import Clip
from sayback.line.simulator import USUAL_LEVEL
from sayback.recordings import read_recording
from sayback.simulate.phrasing import Speech
from sayback.words import plain

ROOM_TONE = np.random.default_rng(0).normal(0, USUAL_LEVEL / 100, 2 * RATE + 1).astype(np.float32)
"""No microphone is quite silent."""
WORD_KINDS = ("digit", "letter", "nato", "word", "number_word")
TELEPHONE_RATE = 7000
"""Twice the highest frequency that a telephone passes."""
PITCHES = (0.92, 1.0, 1.1, 1.2)
ANSWERS = {"yes", "no"}
WORD_GAP_S = 0.08
SPEEDS = (0.85, 0.95, 1.05)
CHARACTER_S, PAUSE_S = 0.066, 0.35
"""The local voice's pace: the length of a written character, and of a comma."""

Synthesiser = Callable[..., Audio]


class Voices:
    """Recordings say what one speaker has all the words of, one speaker a value. A synthetic voice says the rest."""

    def __init__(self, synthesise: Synthesiser, clips: Sequence[Clip] = ()) -> None:
        self._synthesise = lru_cache(maxsize=256)(synthesise)
        self._words: defaultdict[str, defaultdict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
        for clip in clips:
            if clip.kind in WORD_KINDS:
                self._words[clip.speaker][plain(clip.text)].append(clip.path)

    @property
    def recorded(self) -> bool:
        return bool(self._words)

    def say(self, speech: Speech, seed: int, take: int, pitch: float | None = None) -> Audio:
        """`seed` picks the speaker, and `take` counts the times that they have said this before."""
        pitch, rng = pitch or Random(f"{seed} pitch").choice(PITCHES), Random(f"{seed} {take} {speech}")
        speed = round(SPEEDS[(seed + take) % len(SPEEDS)] / pitch**0.5, 1)
        speakers = sorted(self._words, key=lambda speaker: Random(f"{seed} {speaker}").random())
        words = {
            word for part in speech if isinstance(part, str) and self._can_say(part) for word in _words(part)
        }
        speakers = [each for each in speakers if words - ANSWERS <= self._words[each].keys()] or speakers
        pieces = []
        for part in speech:
            if not isinstance(part, str):
                pieces.append(_silence(part))
            elif takes := self._takes(_words(part), speakers, take):
                pieces += [
                    piece for each in takes for piece in (_recording(rng.choice(each)), _silence(WORD_GAP_S))
                ]
            else:
                sound = self._synthesise(_pronounced(part), speed=speed)
                pieces.append(_levelled(soxr.resample(sound, RATE * pitch, RATE), floor=1 / 1500))
        return np.concatenate(pieces)

    def _can_say(self, phrase: str) -> bool:
        return any(set(_words(phrase)) <= words.keys() for words in self._words.values())

    def _takes(self, words: list[str], speakers: list[str], take: int) -> list[list[Path]]:
        """Nobody says a thing twice in just the same way, so a speaker with one take of it gives way to the next."""
        able = [self._words[each] for each in speakers if set(words) <= self._words[each].keys()]
        if not able:
            return []
        has_takes = all(len(able[0][word]) > 2 for word in words)
        return [able[0 if has_takes else take % len(able)][word] for word in words]


class Hum:
    """Stands in for the agent's voice: a sound as long and as loud as the words would be, at no cost."""

    async def speak(self, text: str, rate: int) -> AsyncGenerator[Audio]:
        yield np.full(round(duration(text) * rate), 0.1, np.float32)


def with_room_tone(audio: Audio, start: int = 0) -> Audio:
    return audio + ROOM_TONE.take(np.arange(start, start + len(audio)), mode="wrap")


def duration(text: str) -> float:
    return CHARACTER_S * len(text) + PAUSE_S * text.count(",")


def _words(phrase: str) -> list[str]:
    return plain(phrase.replace("X-ray", "xray")).split()


@cache
def _recording(path: Path) -> Audio:
    return _levelled(read_recording(path))


def _pronounced(text: str) -> str:
    """The voice would read the letter A as the article."""
    return re.sub(r"\bA\b(?! [b-z]| a[^s])", "eigh", text)


def _levelled(audio: Audio, floor: float = 1 / 200) -> Audio:
    """From its first sound above `floor` to its last, and at the usual level in the band that a telephone passes."""
    narrow = soxr.resample(audio, RATE, TELEPHONE_RATE)
    power = np.square(narrow[: len(narrow) // 70 * 70]).reshape(-1, 70).mean(axis=1)
    first, last = np.flatnonzero(power > power.max() * floor)[[0, -1]]
    gain = USUAL_LEVEL / np.sqrt(power[first : last + 1].mean())
    return np.asarray(audio[max(first - 7, 0) * 160 : (last + 7) * 160] * gain, np.float32)


def _silence(seconds: float) -> Audio:
    return np.zeros(round(seconds * RATE), np.float32)

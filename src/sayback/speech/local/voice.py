"""Piper speech synthesis, a clause at a time so that the first sound comes quickly."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterator

import numpy as np
import soxr

from sayback.audio import RATE, Audio
from sayback.speech.local.models import VOICE, voice_files
from sayback.speech.local.sessions import open_session
from sayback.speech.local.workers import AHEAD, SOON, release_memory

SHORTEST_CLAUSE = 16
"""In phonemes. Piper garbles a letter or a short word that it is given alone."""
LONGEST_CLAUSE = 200
PEAK = 0.7
QUIET = 0.01


class PiperVoice:
    def __init__(self, name: str = VOICE, *, steady: bool = False) -> None:
        """A `steady` voice says a text in the same way every time."""
        model, config = voice_files(name)
        session = open_session(model)
        import piper_tts  # after open_session, which must be the first to import onnxruntime

        settings = piper_tts.PiperConfig.from_dict(json.loads(config.read_bytes()))
        self._piper = piper_tts.PiperVoice(session, settings)
        if steady:
            self._piper.config.noise_scale = self._piper.config.noise_w_scale = 0.0
        self.rate = self._piper.config.sample_rate
        self.say("Hi.")

    def say(self, text: str, rate: int = RATE, *, speed: float = 1.0) -> Audio:
        """All of `text` at once. It blocks."""
        clauses = [self._sound(clause, rate, speed) for clause in self._clauses(text)]
        return np.concatenate(clauses) if clauses else np.zeros(0, np.float32)

    async def speak(self, text: str, rate: int) -> AsyncGenerator[Audio]:
        loop = asyncio.get_running_loop()
        lane = SOON
        for clause in await loop.run_in_executor(lane, self._clauses, text):
            yield await loop.run_in_executor(lane, self._sound, clause, rate)
            lane = AHEAD

    def _clauses(self, text: str) -> list[list[str]]:
        words = text.replace("[[", " ").replace("\0", " ")  # Piper would read "[[...]]" as phonemes
        return [clause for sentence in self._piper.phonemize(words) for clause in _split(sentence)]

    def _sound(self, phonemes: list[str], rate: int, speed: float = 1.0) -> Audio:
        from piper_tts import SynthesisConfig

        ids = self._piper.phonemes_to_ids(phonemes)
        settings = SynthesisConfig(length_scale=self._piper.config.length_scale / speed)
        audio = np.asarray(self._piper.phoneme_ids_to_audio(ids, settings), np.float32)
        release_memory()
        audio *= PEAK / max(float(np.abs(audio).max()), 0.1)
        onset = max(int(np.argmax(np.abs(audio) > QUIET)) - self.rate // 100, 0)
        resampled: Audio = soxr.resample(audio[onset:], self.rate, rate)
        return resampled


def _split(sentence: list[str]) -> Iterator[list[str]]:
    start = 0
    for index in range(1, len(sentence) - SHORTEST_CLAUSE):
        enough = SHORTEST_CLAUSE if sentence[index - 1] in ",;:" else LONGEST_CLAUSE
        if sentence[index] == " " and index - start >= enough:
            yield sentence[start:index]
            start = index + 1
    if sentence:
        yield sentence[start:]

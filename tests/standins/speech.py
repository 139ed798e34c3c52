"""The recognisers and voices behind the stand-ins.

A recogniser is `async (audio at 16 kHz) -> text`. A voice is `async (text, rate) -> audio`.
"""

import asyncio
import zlib

import numpy as np

from sayback.audio import RATE, from_pcm, to_pcm

WORD_S = 0.25


class Script:
    """Recognises the clips that it has been taught, sample for sample, so lost or doubled audio shows."""

    def __init__(self):
        self._marks = []

    def teach(self, text, audio):
        """Spread the words evenly over the clip's loud parts, and return the clip as 16-bit audio."""
        audio = from_pcm(to_pcm(audio))
        loud = np.flatnonzero(np.abs(audio[:-8]) > 0.15 * np.abs(audio).max())
        words = text.split()
        for index, word in enumerate(words):
            at = loud[int((index + 0.5) / len(words) * len(loud))]
            self._marks.append((to_pcm(audio[at : at + 8]), word))
        return audio

    def say(self, text):
        """A burst of noise that stands for `text`."""
        random = np.random.default_rng(zlib.crc32(f"{len(self._marks)} {text}".encode()))
        samples = int(len(text.split()) * WORD_S * RATE)
        return self.teach(text, random.uniform(-0.3, 0.3, samples).astype(np.float32))

    async def __call__(self, audio):
        pcm = to_pcm(audio)
        found = []
        for mark, word in self._marks:
            at = -1
            while (at := pcm.find(mark, at + 1)) >= 0:
                found.append((at, word))
        return " ".join(word for _, word in sorted(found))


async def tone(text, rate):
    """440 Hz, a quarter of a second a word."""
    time = np.arange(int(len(text.split()) * WORD_S * rate)) / rate
    return (0.3 * np.sin(2 * np.pi * 440 * time)).astype(np.float32)


async def whisper(audio):
    from sayback.speech.local import local_recogniser

    return (await asyncio.to_thread(lambda: local_recogniser().hear(audio))).text


async def piper(text, rate):
    from sayback.speech.local import local_voice

    return await asyncio.to_thread(lambda: local_voice().say(text, rate))

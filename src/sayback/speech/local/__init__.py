"""Speech on this machine: Silero, Whisper with the speller, and Piper, loaded once and shared by all calls."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

from sayback.speech.interfaces import Stack
from sayback.speech.local.models import models_present
from sayback.speech.local.recogniser import Recogniser
from sayback.speech.local.vad import Vad
from sayback.speech.local.voice import PiperVoice

__all__ = [
    "PiperVoice",
    "Recogniser",
    "Vad",
    "local_recogniser",
    "local_stack",
    "local_vad",
    "local_voice",
    "models_present",
]

local_vad = cache(Vad)
local_recogniser = cache(Recogniser)
local_voice = cache(PiperVoice)


def local_stack() -> Stack:
    """Blocks while the models load, and on first use while they download."""
    with ThreadPoolExecutor(1) as pool:
        voice = pool.submit(local_voice)
        recogniser, vad = local_recogniser(), local_vad()
    return Stack(vad.detector, recogniser.listener, voice.result())

"""One connection to a streaming recogniser."""

import asyncio
from collections.abc import Sequence
from typing import Any

from livekit import rtc
from livekit.agents import stt

from sayback.audio import RATE, Audio, to_pcm
from sayback.heard import Expectation
from sayback.speech.remote.faults import ONCE
from sayback.speech.remote.tap import Tap
from sayback.speech.remote.transcript import Piece

STALL_S = 6.0
PACKET = RATE // 20 * 2
"""The bytes in 50 ms, which is what the vendors' plugins send at a time."""


class Feed:
    """What any LiveKit plugin can do."""

    answer = stt.SpeechEventType.FINAL_TRANSCRIPT
    """The event that ends the reply to `force`."""
    speed = 4.0
    """How much faster than real time it works through replayed audio."""

    def __init__(self, plugin: stt.STT[Any]) -> None:
        self.stream = plugin.stream(conn_options=ONCE)
        self._pushed = 0
        self._spare = b""

    def push(self, audio: Audio) -> None:
        """What is left over at a pause is silence, so it can wait for the next packet."""
        self._spare += to_pcm(audio)
        while len(self._spare) >= PACKET:
            self.stream.push_frame(frame_of(self._spare[:PACKET]))
            self._spare, self._pushed = self._spare[PACKET:], self._pushed + PACKET

    def steer(self, expectation: Expectation) -> bool:
        """Pass on what is expected. False if only a new connection could."""
        return True

    async def drain(self) -> None:
        """Wait until the audio so far is on its way."""

    async def force(self) -> None:
        """Ask for a final now. It is cancelled when the answer comes."""
        if not hasattr(self.stream, "force_endpoint"):
            self.stream.flush()
            return
        while True:  # unlike a flush, this can overtake audio that is still queued
            self.stream.force_endpoint()
            await asyncio.sleep(0.3)

    def stalled(self, wordless_s: float) -> bool:
        """Whether it has stopped working, given the seconds of speech since it last sent a word."""
        return wordless_s > STALL_S


class TappedFeed(Feed):
    """A vendor that we know, and that says something every few seconds even in silence."""

    answer = stt.SpeechEventType.END_OF_SPEECH

    def __init__(self, plugin: stt.STT[Any], tap: Tap) -> None:
        super().__init__(plugin)
        self.tap = tap

    async def drain(self) -> None:
        await self.tap.sent(self._pushed)

    def stalled(self, wordless_s: float) -> bool:
        return self.tap.quiet_s > STALL_S


def frame_of(pcm: bytes) -> rtc.AudioFrame:
    return rtc.AudioFrame(pcm, RATE, 1, len(pcm) // 2)


def key_terms(terms: Sequence[str], most: int) -> list[str]:
    return [term for term in dict.fromkeys(terms) if 0 < len(term) <= 50][:most]


def piece_of(data: stt.SpeechData, origin: float = 0.0) -> Piece:
    """A value is only as sure as its weakest word. A plugin gives zero for what it does not know."""
    words = data.words or []
    sure = [word.confidence for word in words if isinstance(word.confidence, float | int) and word.confidence]
    confidence = min(sure, default=data.confidence or None)
    if data.end_time < 0.01:
        return Piece(data.text.strip(), confidence)
    middles = tuple(
        origin + (word.start_time + word.end_time) / 2
        for word in words
        if word.start_time is not None and word.end_time and word.end_time > 0.01
        if isinstance(word.start_time, float | int)
    )
    return Piece(data.text.strip(), confidence, origin + data.start_time, origin + data.end_time, middles)

"""The local models as LiveKit plugins: `AgentSession(vad=VAD(), stt=STT(), tts=TTS())`.

Making one blocks while its model loads. Every instance in a process shares that model.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import aclosing

import numpy as np
import soxr
from livekit import rtc
from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    NOT_GIVEN,
    APIConnectOptions,
    LanguageCode,
    NotGivenOr,
    stt,
    tts,
    utils,
    vad,
)

from sayback.audio import FRAME, RATE, Audio, from_pcm, to_pcm
from sayback.heard import Expectation
from sayback.speech.local import local_recogniser, local_vad, local_voice
from sayback.speech.local.recogniser import ANYTHING

STEP_S = FRAME / RATE
SHORTEST_SPEECH_S = 0.05
LEAD_IN_S = 0.4
LONGEST_SPEECH_S = 60


def _mono(frame: rtc.AudioFrame) -> Audio:
    mixed: Audio = from_pcm(bytes(frame.data)).reshape(-1, frame.num_channels).mean(axis=1)
    return mixed


class STT(stt.STT[None]):
    """Set `expectation` before each turn to steer it."""

    def __init__(self, expectation: Expectation = ANYTHING) -> None:
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))
        self.expectation = expectation
        self._recogniser = local_recogniser()

    async def _recognize_impl(
        self,
        buffer: utils.AudioBuffer,
        *,
        language: NotGivenOr[str] = NOT_GIVEN,
        conn_options: APIConnectOptions,
    ) -> stt.SpeechEvent:
        frame = rtc.combine_audio_frames(buffer)
        audio = await asyncio.to_thread(soxr.resample, _mono(frame), frame.sample_rate, RATE)
        heard = await self._recogniser.hear_soon(audio, self.expectation)
        words = stt.SpeechData(LanguageCode("en"), heard.text, confidence=heard.confidence or 0.0)
        return stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[words])


class TTS(tts.TTS[None]):
    def __init__(self, sample_rate: int = 24_000) -> None:
        super().__init__(
            capabilities=tts.TTSCapabilities(streaming=False), sample_rate=sample_rate, num_channels=1
        )
        local_voice()

    def synthesize(
        self, text: str, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.ChunkedStream:
        return _Speech(tts=self, input_text=text, conn_options=conn_options)


class _Speech(tts.ChunkedStream):
    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        rate = self._tts.sample_rate
        output_emitter.initialize(
            request_id=utils.shortuuid(), sample_rate=rate, num_channels=1, mime_type="audio/pcm"
        )
        async with aclosing(local_voice().speak(self.input_text, rate)) as clauses:
            async for audio in clauses:
                output_emitter.push(to_pcm(audio))


class VAD(vad.VAD):
    """Speech ends after `silence_s` of silence."""

    def __init__(self, silence_s: float = 0.25, threshold: float = 0.5) -> None:
        super().__init__(capabilities=vad.VADCapabilities(update_interval=STEP_S))
        self.silence_s, self.threshold = silence_s, threshold
        local_vad()

    def stream(self) -> vad.VADStream:
        return _Detection(self)


class _Detection(vad.VADStream):
    def __init__(self, owner: VAD) -> None:
        super().__init__(owner)
        self._owner = owner
        self._samples = 0

    async def _main_task(self) -> None:
        while not (self._input_ch.closed and self._input_ch.empty()):
            await self._segment()

    async def _segment(self) -> None:
        detector, kept = local_vad().detector(), deque[rtc.AudioFrame](maxlen=int(LONGEST_SPEECH_S / STEP_S))
        speaking, speech_s, silence_s, state_s = False, 0.0, 0.0, 0.0

        def send(kind: vad.VADEventType, frames: list[rtc.AudioFrame]) -> None:
            spoken_s, silent_s = (state_s, silence_s) if speaking else (0.0, state_s)
            if kind is vad.VADEventType.END_OF_SPEECH:
                spoken_s, silent_s = state_s - silence_s, silence_s
            timing = self._samples, self._samples / RATE, spoken_s, silent_s
            self._event_ch.send_nowait(
                vad.VADEvent(kind, *timing, frames, chance, took_s, speaking, silence_s, speech_s)
            )

        async for step in self._steps():
            began = time.perf_counter()
            chance = await detector.speech(step)
            took_s, state_s = time.perf_counter() - began, state_s + STEP_S
            self._samples += FRAME
            kept.append(rtc.AudioFrame(to_pcm(step), RATE, 1, FRAME))
            voiced = chance >= self._owner.threshold * (0.7 if speaking else 1)
            speech_s, silence_s = (speech_s + STEP_S, 0.0) if voiced else (0.0, silence_s + STEP_S)
            send(vad.VADEventType.INFERENCE_DONE, [kept[-1]])
            if not speaking and speech_s >= SHORTEST_SPEECH_S:
                speaking, state_s = True, speech_s
                send(vad.VADEventType.START_OF_SPEECH, list(kept))
            elif speaking and silence_s >= self._owner.silence_s:
                speaking = False
                send(vad.VADEventType.END_OF_SPEECH, list(kept))
                state_s = silence_s
            while not speaking and len(kept) * STEP_S > LEAD_IN_S:
                kept.popleft()

    async def _steps(self) -> AsyncIterator[Audio]:
        """The input at our rate, a `FRAME` at a time, up to the next flush."""
        resampler, held = None, np.zeros(0, np.float32)
        async for frame in self._input_ch:
            if not isinstance(frame, rtc.AudioFrame):
                return
            resampler = resampler or soxr.ResampleStream(frame.sample_rate, RATE, 1, quality="LQ")
            held = np.concatenate([held, resampler.resample_chunk(_mono(frame))])
            while len(held) >= FRAME:
                yield held[:FRAME]
                held = held[FRAME:]

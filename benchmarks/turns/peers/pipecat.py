"""Pipecat. Stock is the pipeline that its own project generator writes."""

import json
import os
import sys
from contextlib import aclosing

from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.services.cartesia.tts import CartesiaTTSService
from pipecat.services.deepgram.stt import DeepgramSTTService
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_service import SegmentedSTTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.utils.time import time_now_iso8601
from pipecat.workers.runner import WorkerRunner

from benchmarks.turns.peers.serving import GREETING, NO_MARK, OUT_RATE, REPLIES, serve
from sayback.audio import RATE, from_pcm, to_pcm
from sayback.speech.local import local_recogniser, local_voice
from sayback.speech.local.recogniser import ANYTHING

TUNED_VAD = VADParams(start_secs=0.1, stop_secs=0.1)
sounds = {}


class Serializer(FrameSerializer):
    async def serialize(self, frame):
        if isinstance(frame, frames.OutputAudioRawFrame):
            return NO_MARK + frame.audio
        return '{"type": "clear"}' if isinstance(frame, frames.InterruptionFrame) else None

    async def deserialize(self, data):
        return frames.InputAudioRawFrame(data, RATE, 1)


class LocalSTT(SegmentedSTTService):
    wants_wav_segments = False

    def __init__(self):
        super().__init__(trailing_silence_secs=0, settings=STTSettings(model=None, language=None))

    async def run_stt(self, audio):
        heard = await local_recogniser().hear_soon(from_pcm(audio), ANYTHING)
        if heard.text:
            yield frames.TranscriptionFrame(heard.text, "", time_now_iso8601())


class LocalTTS(TTSService):
    """With `keeps`, it makes the sound of each sentence only once."""

    def __init__(self, *, keeps):
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(
            push_start_frame=True, push_stop_frames=True, stop_frame_timeout_s=30, settings=settings
        )
        self._keeps = keeps

    async def run_tts(self, text, context_id):
        if self._keeps and text in sounds:
            yield frames.TTSAudioRawFrame(sounds[text], OUT_RATE, 1, context_id=context_id)
            return
        made = b""
        async with aclosing(local_voice().speak(text, OUT_RATE)) as clauses:
            async for audio in clauses:
                made += (pcm := to_pcm(audio))
                yield frames.TTSAudioRawFrame(pcm, OUT_RATE, 1, context_id=context_id)
        sounds[text] = made


class Scripted(FrameProcessor):
    """Stands where the model would, and answers every turn at once with one line."""

    def __init__(self, line):
        super().__init__()
        self._line = line

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frames.LLMFullResponseStartFrame())
            await self.push_frame(frames.LLMTextFrame(self._line))
            await self.push_frame(frames.LLMFullResponseEndFrame())
        else:
            await self.push_frame(frame, direction)


def speech(setup):
    if setup.stack == "local":
        return LocalSTT(), LocalTTS(keeps=setup.tuned and setup.reply != "llm")
    stt = DeepgramSTTService(
        api_key=os.environ["DEEPGRAM_API_KEY"], base_url=os.environ["SAYBACK_DEEPGRAM_URL"]
    )
    return stt, CartesiaTTSService(
        api_key=os.environ["CARTESIA_API_KEY"],
        url=f"{os.environ['SAYBACK_CARTESIA_URL'].replace('http', 'ws')}/tts/websocket",
        settings=CartesiaTTSService.Settings(voice="stand-in"),
    )


def turn_taking(tuned):
    if not tuned:
        return LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    strategies = UserTurnStrategies(stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0)])
    return LLMUserAggregatorParams(
        vad_analyzer=SileroVADAnalyzer(params=TUNED_VAD), user_turn_strategies=strategies
    )


async def take_call(socket, setup):
    params = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=Serializer())
    transport, (stt, tts) = FastAPIWebsocketTransport(socket, params), speech(setup)
    if setup.reply == "llm":
        llm = OpenAILLMService(base_url=os.environ["SAYBACK_OPENAI_URL"])
    else:
        llm = Scripted(REPLIES[setup.reply])
    user, assistant = LLMContextAggregatorPair(LLMContext(), user_params=turn_taking(setup.tuned))
    worker = PipelineWorker(
        Pipeline([transport.input(), stt, user, llm, tts, transport.output(), assistant]),
        params=PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=OUT_RATE),
    )

    @transport.event_handler("on_client_connected")
    async def greet(*_):
        await worker.queue_frame(frames.TTSSpeakFrame(GREETING))

    @transport.event_handler("on_client_disconnected")
    async def hang_up(*_):
        await worker.cancel()

    @assistant.event_handler("on_assistant_turn_stopped")
    async def report_its_end(_, message):
        await socket.send_text(json.dumps({"type": "agent", "interrupted": message.interrupted}))

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    logger.remove()
    logger.add(sys.stderr, level="ERROR")
    serve(take_call)

"""livekit-agents. Stock is its defaults on a machine with no LiveKit Cloud key."""

import asyncio
import logging
import os
from contextlib import suppress

import aiohttp
from fastapi import WebSocketDisconnect
from livekit.agents import Agent, AgentSession, StopResponse, inference
from livekit.plugins import cartesia, deepgram, openai

from benchmarks.turns.peers import dnsmos
from benchmarks.turns.peers.livekit_socket import Input, Output
from benchmarks.turns.peers.serving import GREETING, INSTRUCTIONS, OUT_RATE, REPLIES, serve
from sayback.speech.local import plugins

TUNED = {
    "turn_detection": "vad",
    "endpointing": {"min_delay": 0.0},
    "interruption": {"mode": "vad", "min_duration": 0.1},
    "preemptive_generation": {"preemptive_tts": True},
}
TUNED_SILENCE_S = 0.1
sounds = {}


class Scripted(Agent):
    """Answers every turn at once with one line. Tuned, it keeps that line's sound."""

    def __init__(self, setup):
        super().__init__(instructions=INSTRUCTIONS)
        self._setup, self._line = setup, REPLIES[setup.reply]

    async def prepare(self, tts):
        key = self._setup.stack, self._line
        if self._setup.tuned and key not in sounds:
            async with tts.stream() if tts.capabilities.streaming else tts.synthesize(self._line) as stream:
                if tts.capabilities.streaming:
                    stream.push_text(self._line)
                    stream.end_input()
                sounds[key] = [made.frame async for made in stream]

    async def llm_node(self, chat_ctx, tools, model_settings):
        yield self._line

    async def on_user_turn_completed(self, turn_ctx, new_message):
        if self._setup.tuned:
            self.session.say(self._line, audio=self._sound())
            raise StopResponse

    async def _sound(self):
        for frame in sounds[self._setup.stack, self._line]:
            yield frame


def speech(stack, http):
    if stack == "local":
        return plugins.STT(), plugins.TTS(OUT_RATE)
    stt = deepgram.STT(base_url=f"{os.environ['SAYBACK_DEEPGRAM_URL']}/v1/listen", http_session=http)
    return stt, cartesia.TTS(base_url=os.environ["SAYBACK_CARTESIA_URL"], http_session=http)


def turn_taking(tuned):
    if tuned:
        return {"vad": inference.VAD(min_silence_duration=TUNED_SILENCE_S), "turn_handling": TUNED}
    detector = inference.TurnDetector(version="v1-mini")
    return {"turn_handling": {"turn_detection": detector, "interruption": {"mode": "vad"}}}


async def take_call(socket, setup):
    async with aiohttp.ClientSession() as http, asyncio.TaskGroup() as tasks:
        stt, tts = speech(setup.stack, http)
        llm = openai.LLM(base_url=os.environ["SAYBACK_OPENAI_URL"])
        session = AgentSession(
            stt=stt, llm=llm, tts=tts, aec_warmup_duration=None, **turn_taking(setup.tuned)
        )
        heard, played, judge = Input(), Output(), dnsmos.Judge() if setup.scored else None
        session.input.audio, session.output.audio = heard, played

        @session.on("speech_created")
        def report_its_end(event):
            event.speech_handle.add_done_callback(
                lambda speech: speech.scheduled and played.tell(type="agent", interrupted=speech.interrupted)
            )

        agent = Agent(instructions=INSTRUCTIONS) if setup.reply == "llm" else Scripted(setup)
        if isinstance(agent, Scripted):
            await agent.prepare(tts)
        await session.start(agent, record=False)
        session.say(GREETING)
        work = [tasks.create_task(job) for job in (write(socket, played), *([judge.run()] if judge else []))]
        while (message := await socket.receive())["type"] == "websocket.receive":
            heard.push(message["bytes"])
            if judge:
                judge.push(message["bytes"])
        for task in work:
            task.cancel()
        for opened in (session, stt, llm, tts):
            await opened.aclose()


async def write(socket, played):
    with suppress(WebSocketDisconnect, RuntimeError):
        while True:
            message = await played.outgoing.get()
            await (socket.send_text(message) if isinstance(message, str) else socket.send_bytes(message))


if __name__ == "__main__":
    logging.getLogger("livekit").setLevel(logging.ERROR)
    serve(take_call)

"""What the provider adapters cost, against stand-ins that answer at once from another process.

python -m benchmarks.providers [--calls 20] [--seconds 20] [--data FOLDER]
"""

import argparse
import asyncio
import io
import multiprocessing
import os
import time
from contextlib import aclosing
from pathlib import Path

import numpy as np
import soundfile
import soxr

from sayback.agent import Agent
from sayback.audio import FRAME, RATE, from_pcm, to_pcm
from sayback.corpus import read_corpus
from sayback.speech.stacks import StackSettings, open_stack
from sayback.transports.twilio_audio import PHONE_RATE, Mulaw
from tests.standins.vendors import open_vendors

STACKS = {
    "AssemblyAI": {"stack": "assemblyai"},
    "Nova-3, Cartesia": {"stack": "deepgram"},
    "Flux, Cartesia": {"stack": "deepgram", "stt": "flux"},
}
REPLY = "This reply has twelve words, so it lasts for about three seconds."
SPEECH_FRAMES, PAUSE_FRAMES, ROUND_FRAMES = 56, 4, 156
"""A round is five seconds: the caller talks for two, and the agent for three."""


def serve(pipe):
    async def recogniser(audio):
        return "some words"

    async def run():
        async with open_vendors(recogniser) as vendors:
            pipe.send(vendors.environment)
            await asyncio.Future()

    asyncio.run(run())


async def call(stack, seconds, offset_s, finals, sounds):
    async def answer():
        asked = time.perf_counter()
        assert (await listener.hear(np.zeros((SPEECH_FRAMES + PAUSE_FRAMES) * FRAME, np.float32))).text
        heard = time.perf_counter()
        listener.end_turn()
        times = [time.perf_counter() async for _ in stack.voice.speak(REPLY, PHONE_RATE)]
        finals.append(heard - asked)
        sounds.append(times[0] - heard)

    await asyncio.sleep(offset_s)
    speech = np.random.default_rng(0).uniform(-0.2, 0.2, FRAME).astype(np.float32)
    began = time.perf_counter()
    async with aclosing(stack.listener(lambda heard: None)) as listener, asyncio.TaskGroup() as answers:
        for index in range(int(seconds * RATE / FRAME)):
            listener.push(speech * (index % ROUND_FRAMES < SPEECH_FRAMES))
            if index % ROUND_FRAMES == SPEECH_FRAMES + PAUSE_FRAMES - 1:
                answers.create_task(answer())
            await asyncio.sleep(began + (index + 1) * FRAME / RATE - time.perf_counter())


async def measure(name, calls, seconds):
    finals, sounds = [], []
    async with open_stack(Agent(name="bench", greeting="Hi."), StackSettings.load(**STACKS[name])) as stack:
        cpu = time.process_time()
        await asyncio.gather(*(call(stack, seconds, 5 * n / calls, finals, sounds) for n in range(calls)))
        share = (time.process_time() - cpu) / calls / seconds
    print(f"| {name} | {share:.2%} | {np.median(finals) * 1000:.1f} ms | {np.median(sounds) * 1000:.1f} ms |")


def telephone_loss(folder):
    """The error that raising a phone call to 16 kHz adds in the telephone band, beside mu-law's own."""

    def ratio_db(true, given):
        size = min(len(true), len(given)) - 100
        band = (hertz := np.fft.rfftfreq(size, 1 / PHONE_RATE)) >= 300
        signal, error = (
            np.abs(np.fft.rfft(x))[band & (hertz <= 3400)] for x in (true[:size], true[:size] - given[:size])
        )
        return 20 * np.log10(np.linalg.norm(signal) / np.linalg.norm(error))

    ratios = []
    for clip in [clip for clip in read_corpus(folder, "test") if clip.kind == "alphanumeric"]:
        audio, rate = soundfile.read(clip.path, dtype="float32")
        said, line = soxr.resample(audio, rate, PHONE_RATE), Mulaw()
        sent = line.encode(said)
        as_it_is, _ = soundfile.read(
            io.BytesIO(sent), samplerate=PHONE_RATE, channels=1, format="RAW", subtype="ULAW"
        )
        raised = soxr.resample(from_pcm(to_pcm(line.decode(sent))), RATE, PHONE_RATE)
        ratios.append((ratio_db(said, as_it_is), ratio_db(said, raised)))
    as_it_is, raised = np.median(ratios, axis=0)
    print(
        f"Signal to error on {len(ratios)} recordings: {as_it_is:.1f} dB at 8 kHz, {raised:.1f} dB raised to 16."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    if options.data:
        telephone_loss(options.data)
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=serve, args=(theirs,), daemon=True).start()
    os.environ.update(ours.recv())
    print("| Stack | Share of a core a call | Pause to final | Text to first audio |\n|---|---|---|---|")
    for name in STACKS:
        asyncio.run(measure(name, options.calls, options.seconds))


if __name__ == "__main__":
    main()

"""A call on this machine's microphone and speaker."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from sayback.audio import RATE, Audio
from sayback.call import Call, Runtime, Transport
from sayback.context import LOCAL_USER
from sayback.errors import SaybackError
from sayback.events import Event
from sayback.resampling import Resampler
from sayback.transports.microphone_devices import Device, portaudio
from sayback.transports.microphone_echo import EchoCanceller

BLOCK_S = 0.02
BUFFER_S = 0.06
"""Enough for the sound card to ride out a busy interpreter, and short enough to stop when interrupted."""


class Microphone(Transport):
    """The sound card's threads call `fill` and `captured`. All the work is left to the event loop."""

    name = "microphone"
    marks = True

    def __init__(self, runtime: Runtime, in_rate: int, out_rate: int, show: Callable[[Event], None]) -> None:
        self.rate = out_rate
        self._show = show
        self._soon = asyncio.get_running_loop().call_soon_threadsafe
        self._canceller = EchoCanceller(in_rate, out_rate)
        self._resampler = Resampler(in_rate, RATE)
        self._queue: deque[tuple[Audio, str]] = deque()
        self._lock = threading.Lock()
        self.call = Call(runtime, self, caller=LOCAL_USER)

    def play(self, audio: Audio, mark: str) -> None:
        with self._lock:
            self._queue.append((audio, mark))

    def clear(self) -> None:
        with self._lock:
            self._queue.clear()

    def send(self, event: Event) -> None:
        self._show(event)

    def fill(self, block: Audio, *_: Any) -> None:
        block[:] = 0
        left = block.reshape(-1)
        with self._lock:
            while self._queue and len(left):
                audio, mark = self._queue.popleft()
                size = min(len(audio), len(left))
                left[:size], left = audio[:size], left[size:]
                if size < len(audio):
                    self._queue.appendleft((audio[size:], mark))
                else:
                    self._soon(self.call.played, mark)
        self._soon(self._canceller.played, block.flatten())

    def captured(self, block: Audio, *_: Any) -> None:
        self._soon(self._hear, block.flatten())

    def _hear(self, block: Audio) -> None:
        self.call.hear(self._resampler.push(self._canceller.clean(block)))


async def talk(runtime: Runtime, microphone: Device, speaker: Device, show: Callable[[Event], None]) -> None:
    sound, loop = portaudio(), asyncio.get_running_loop()
    transport = Microphone(runtime, microphone.rate, speaker.rate, show)
    faults: list[str] = []

    def fail(fault: str) -> None:
        faults.append(fault)
        transport.call.hung_up()

    def stopped(device: Device) -> None:
        loop.call_soon_threadsafe(fail, f"The device {device.name} has stopped.")

    with ExitStack() as streams:
        for device, kind, callback in (
            (microphone, sound.InputStream, transport.captured),
            (speaker, sound.OutputStream, transport.fill),
        ):
            try:
                stream = kind(
                    device=device.index,
                    samplerate=device.rate,
                    blocksize=round(device.rate * BLOCK_S),
                    latency=BUFFER_S,
                    channels=1,
                    dtype="float32",
                    callback=callback,
                    finished_callback=partial(stopped, device),
                )
                streams.enter_context(stream)
            except sound.PortAudioError as error:
                fail(f"The device {device.name} cannot be opened ({error.args[0]}).")
        await transport.call.run()
        if faults:
            raise SaybackError(f"{faults[0]} Check it, or choose another from `sayback talk --devices`.")

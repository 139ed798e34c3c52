"""A WebSocket as an AgentSession's audio input and output."""

import asyncio
import json
import time
from collections import deque

from livekit import rtc
from livekit.agents.voice import io

from benchmarks.turns.peers.serving import NO_MARK, OUT_RATE
from sayback.audio import RATE

AHEAD_S = 0.3


class Input(io.AudioInput):
    def __init__(self):
        super().__init__(label="socket")
        self._frames = asyncio.Queue()

    def push(self, pcm):
        self._frames.put_nowait(rtc.AudioFrame(pcm, RATE, 1, len(pcm) // 2))

    async def __anext__(self):
        return await self._frames.get()


class Output(io.AudioOutput):
    """It can pause, as a room's output can, so that a false interruption is resumed."""

    def __init__(self):
        super().__init__(
            label="socket", capabilities=io.AudioOutputCapabilities(pause=True), sample_rate=OUT_RATE
        )
        self.outgoing = asyncio.Queue()
        self._waiting, self._sent = deque(), deque()
        self._played_s = 0.0
        self._open = self._flushed = self._paused = False
        self._timer = None

    def tell(self, **message):
        self.outgoing.put_nowait(json.dumps(message))

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        if not self._open:
            self._open, self._flushed, self._played_s = True, False, 0.0
            self.on_playback_started(created_at=time.time())
        self._waiting.append(frame)
        self._pump()

    def flush(self):
        super().flush()
        self._flushed = True
        self._pump()

    def clear_buffer(self):
        self._recall()
        self._waiting.clear()
        self._finish(interrupted=True)

    def pause(self):
        self._paused = True
        self._recall()

    def resume(self):
        self._paused = False
        self._pump()

    def _recall(self):
        if self._sent:
            self.tell(type="clear")
        while self._sent:
            self._waiting.appendleft(self._sent.pop()[1])

    def _pump(self):
        if self._timer:
            self._timer.cancel()
        now = time.monotonic()
        while self._sent and self._sent[0][0] <= now:
            self._played_s += self._sent.popleft()[1].duration
        while self._waiting and not self._paused:
            free_at = self._sent[-1][0] if self._sent else now
            if free_at - now > AHEAD_S:
                break
            frame = self._waiting.popleft()
            self._sent.append((free_at + frame.duration, frame))
            self.outgoing.put_nowait(NO_MARK + bytes(frame.data))
        if self._sent:
            self._timer = asyncio.get_running_loop().call_later(self._sent[0][0] - now, self._pump)
        elif self._flushed and not self._waiting:
            self._finish(interrupted=False)

    def _finish(self, *, interrupted):
        if self._open:
            self._open = False
            self.on_playback_finished(playback_position=self._played_s, interrupted=interrupted)

"""The telephone's 8 kHz mu-law, to and from a call's audio."""

import av
import numpy as np

from sayback.audio import RATE, Audio, from_pcm, to_pcm
from sayback.resampling import Resampler

PHONE_RATE = 8000


class Mulaw:
    def __init__(self) -> None:
        self._decoder = av.CodecContext.create("pcm_mulaw", "r")
        self._encoder = av.CodecContext.create("pcm_mulaw", "w")
        for codec in (self._decoder, self._encoder):
            codec.sample_rate, codec.layout, codec.format = PHONE_RATE, "mono", "s16"
        self._resampler = Resampler(PHONE_RATE, RATE)

    def decode(self, data: bytes) -> Audio:
        """At the call's rate."""
        frames = self._decoder.decode(av.Packet(data)) if data else []
        return self._resampler.push(from_pcm(b"".join(frame.to_ndarray().tobytes() for frame in frames)))

    def encode(self, audio: Audio) -> bytes:
        """From the telephone's rate."""
        if not len(audio):
            return b""
        frame = av.AudioFrame.from_ndarray(np.frombuffer(to_pcm(audio), np.int16)[None], "s16", "mono")
        frame.sample_rate = PHONE_RATE
        return b"".join(map(bytes, self._encoder.encode(frame)))

"""Changing the rate of live sound."""

import av
import numpy as np

from sayback.audio import Audio


class Resampler:
    """One stream. FFmpeg's resampler holds back about 2 ms of it, where soxr's holds back tens."""

    def __init__(self, in_rate: int, out_rate: int) -> None:
        self._in_rate = in_rate
        self._resampler = av.AudioResampler("flt", "mono", out_rate)

    def push(self, audio: Audio) -> Audio:
        if not len(audio):
            return audio
        frame = av.AudioFrame.from_ndarray(audio[None], "flt", "mono")
        frame.sample_rate = self._in_rate
        return self._through(frame)

    def flush(self) -> Audio:
        return self._through(None)

    def _through(self, frame: av.AudioFrame | None) -> Audio:
        pieces = [made.to_ndarray()[0] for made in self._resampler.resample(frame)]
        return np.concatenate([np.zeros(0), *pieces], dtype=np.float32)

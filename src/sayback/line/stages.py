"""The steps of a simulated line. Each takes chunks of any length and returns as many samples."""

from collections.abc import Iterator
from functools import cache
from typing import cast

import av
import numpy as np
from numpy.random import Generator

from sayback.audio import RATE, Audio, to_pcm

PACKET = RATE // 50


class Tape:
    """Cuts an endless run of pieces into the lengths asked for."""

    def __init__(self, pieces: Iterator[Audio]) -> None:
        self._pieces = pieces
        self._left: Audio = np.zeros(0, np.float32)

    def take(self, length: int) -> Audio:
        parts, held = [self._left], len(self._left)
        while held < length:
            parts.append(next(self._pieces))
            held += len(parts[-1])
        joined = np.concatenate(parts) if len(parts) > 1 else self._left
        self._left = joined[length:]
        return joined[:length]


class Filter:
    def __init__(self, taps: Audio) -> None:
        self._taps = taps
        self._spectrum = cache(lambda size: np.fft.rfft(taps, size))
        self._tail: Audio = np.zeros(len(taps) - 1, np.float32)

    def __call__(self, chunk: Audio) -> Audio:
        length = len(chunk) + len(self._tail)
        full: Audio
        if len(self._taps) < 200:
            full = np.convolve(chunk, self._taps)
        else:
            size = 1 << (length - 1).bit_length()
            full = np.fft.irfft(np.fft.rfft(chunk, size) * self._spectrum(size))[:length].astype(np.float32)
        full[: len(self._tail)] += self._tail
        self._tail = full[len(chunk) :]
        return full[: len(chunk)]


def _low_pass(hz: float) -> Audio:
    taps = np.sinc(2 * hz / RATE * np.arange(-64, 65)) * np.kaiser(129, 7)
    return np.asarray(taps / taps.sum(), dtype=np.float32)


def _frame(audio: Audio, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.frombuffer(to_pcm(audio), np.int16)[None], "s16", "mono")
    frame.sample_rate = rate
    return frame


class _RoundTrip:
    """Encodes and decodes with one of FFmpeg's codecs."""

    def __init__(self, name: str, rate: int, bits_per_s: int, **options: str) -> None:
        self._encoder = cast(av.AudioCodecContext, av.CodecContext.create(name, "w"))
        self._decoder = cast(av.AudioCodecContext, av.CodecContext.create(name, "r"))
        for side in (self._encoder, self._decoder):
            side.sample_rate, side.layout, side.format = rate, "mono", "s16"
        self._encoder.bit_rate, self._encoder.options = bits_per_s, {**options}
        # Left to itself it drops the encoder's lead-in, and a stream would come up short.
        self._decoder.options = {"flags2": "+skip_manual"}

    def __call__(self, audio: Audio) -> list[Audio]:
        rate = self._encoder.sample_rate
        return [
            frame.to_ndarray()[0, :: frame.sample_rate // rate].astype(np.float32) / np.float32(32768)
            for packet in self._encoder.encode(_frame(audio, rate))
            for frame in self._decoder.decode(packet)
        ]


@cache
def _companded(law: str) -> Audio:
    """What G.711 makes of each 16-bit sample."""
    every = np.arange(-32768, 32768, dtype=np.float32) / np.float32(32768)
    return np.concatenate(_RoundTrip(f"pcm_{law}", 8000, 64_000)(every))


class G711:
    delay = 128
    _BAND, _SMOOTH = _low_pass(3500) - _low_pass(250), 2 * _low_pass(3750)

    def __init__(self, law: str) -> None:
        self._table = _companded(law)
        self._band, self._smooth = Filter(self._BAND), Filter(self._SMOOTH)
        self._phase = 0

    def __call__(self, chunk: Audio) -> Audio:
        narrow = self._band(chunk)[self._phase :: 2]
        wide = np.zeros_like(chunk)
        wide[self._phase :: 2] = self._table[np.clip(np.rint(narrow * 32768) + 32768, 0, 65535).astype(int)]
        self._phase = (self._phase + len(chunk)) % 2
        return self._smooth(wide)


class Opus:
    delay = PACKET + 104

    def __init__(self, kbps: float) -> None:
        self._codec = _RoundTrip("libopus", RATE, int(kbps * 1000), application="voip", compression_level="3")
        self._ready: Audio = np.zeros(PACKET, np.float32)

    def __call__(self, chunk: Audio) -> Audio:
        ready = np.concatenate([self._ready, *self._codec(chunk)])
        self._ready = ready[len(chunk) :]
        return ready[: len(chunk)]


class Loss:
    """Drops runs of 20 ms packets."""

    def __init__(self, rng: Generator, share: float, gap_ms: float, conceal: bool) -> None:
        self._ages = Tape(self._runs(rng, min(share, 0.95), max(1.0, gap_ms / 20)))
        self._conceal = conceal
        self._last: Audio = np.zeros(PACKET // 2, np.float32)
        self.lost = np.zeros(0, bool)
        """Which samples of the latest chunk were lost."""

    @staticmethod
    def _runs(rng: Generator, share: float, gap: float) -> Iterator[Audio]:
        """For each sample, how far into a gap it is."""
        while True:
            yield np.zeros(PACKET * round(min(rng.exponential(gap * (1 - share) / share), 3000)), np.float32)
            yield np.arange(1, PACKET * rng.geometric(1 / gap) + 1, dtype=np.float32)

    def __call__(self, chunk: Audio) -> Audio:
        age = self._ages.take(len(chunk)).astype(int)
        self.lost = age > 0
        if not self._conceal:
            return np.where(self.lost, np.float32(0), chunk)
        period = len(self._last)
        sound = np.concatenate([self._last, chunk])
        for at in np.split(lost := np.flatnonzero(age), np.flatnonzero(np.diff(lost) > 1) + 1):
            if len(at):
                sound[at + period] = np.resize(sound[at[0] : at[0] + period], len(at))
        self._last = sound[-period:]
        return np.asarray(sound[period:] * np.exp(-age / (2 * PACKET)), dtype=np.float32)

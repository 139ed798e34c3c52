"""Audio files of any usual format, rate and number of channels, read as mono samples."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
import soxr

from sayback.audio import RATE, Audio
from sayback.errors import SaybackError

SUFFIXES = frozenset({".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".webm", ".aiff"})
BLOCK = 32_768


def read_recording(path: Path | str, rate: int = RATE) -> Audio:
    return np.concatenate(list(stream_recording(path, rate)))


def stream_recording(path: Path | str, rate: int = RATE) -> Iterator[Audio]:
    """The file's sound a few seconds at a time, so that memory does not grow with its length."""
    samples = 0
    try:
        if Path(path).is_file() and not Path(path).stat().st_size:
            raise SaybackError(f"{path} is empty.")
        for block in _decode(path, rate):
            samples += len(block)
            yield block
    except av.FFmpegError as error:
        raise SaybackError(
            f"{path} is damaged, or is not audio ({error.strerror}). Use WAV, FLAC, MP3, Ogg or M4A."
        ) from None
    except OSError as error:
        raise SaybackError(f"{path} cannot be read ({error.strerror}).") from None
    if not samples:
        raise SaybackError(f"{path} holds no audio.")


def recordings_in(folder: Path) -> list[Path]:
    """Every audio file under a folder, hidden ones aside."""
    found = folder.rglob("[!.]*")
    return sorted(path for path in found if path.suffix.lower() in SUFFIXES and path.is_file())


def _decode(path: Path | str, rate: int) -> Iterator[Audio]:
    # With no protocol allowed, a playlist cannot make FFmpeg open other files or addresses.
    with open(path, "rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
        if not container.streams.audio:
            return
        track = container.streams.audio[0]
        if not track.cctx or not (source_rate := track.cctx.sample_rate):
            return
        to_float = av.AudioResampler("flt", rate=source_rate, frame_size=BLOCK)
        resampler = soxr.ResampleStream(source_rate, rate, 1)
        for frame in container.decode(track):
            for block in to_float.resample(frame):
                yield resampler.resample_chunk(_mono(block))
        for block in to_float.resample(None):
            yield resampler.resample_chunk(_mono(block))
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _mono(block: av.AudioFrame) -> Audio:
    channels = np.nan_to_num(block.to_ndarray(), posinf=0, neginf=0).reshape(block.samples, -1)
    mixed, first = channels.mean(axis=1), channels[:, 0]
    cancelled = np.abs(mixed).max() < np.abs(first).max() / 20  # one channel is wired the wrong way round
    return np.ascontiguousarray(first if cancelled else mixed, dtype=np.float32)

"""Takes the speaker's sound out of the microphone's, with WebRTC's echo canceller."""

from collections.abc import Callable

from livekit import rtc

from sayback.audio import Audio, from_pcm, to_pcm


class EchoCanceller:
    """Give it blocks of whole hundredths of a second, as they are played and as they are captured.

    Noise suppression and gain control stay off: the line's score should describe the real room.
    """

    def __init__(self, in_rate: int, out_rate: int) -> None:
        self._in_rate, self._out_rate = in_rate, out_rate
        self._module = rtc.AudioProcessingModule(echo_cancellation=True, high_pass_filter=True)

    def played(self, block: Audio) -> None:
        _process(self._module.process_reverse_stream, block, self._out_rate)

    def clean(self, block: Audio) -> Audio:
        return _process(self._module.process_stream, block, self._in_rate)


def _process(step: Callable[[rtc.AudioFrame], None], block: Audio, rate: int) -> Audio:
    size = rate // 100
    frames = [rtc.AudioFrame(to_pcm(part), rate, 1, size) for part in block.reshape(-1, size)]
    for frame in frames:
        step(frame)
    return from_pcm(b"".join(frame.data for frame in frames))

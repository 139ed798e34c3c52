"""A seeded, simulated line: the room, the sounds around the caller, the microphone, codec and network."""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from sayback.audio import Audio
from sayback.line.conditions import LINES, Line, named_line, random_line
from sayback.line.sounds import Sounds, speech_level
from sayback.line.stages import G711, Filter, Loss, Opus, Tape

__all__ = ["LINES", "Line", "LineSimulator", "Sounds", "degrade", "named_line", "random_line", "speech_level"]


GENERATED = Sounds()
USUAL_LEVEL = 0.05
"""The RMS of speech on a telephone line, -26 dBFS."""
CREST = 6.0
"""How far the peaks of speech stand above its RMS."""


def _gain(db: float) -> float:
    return float(10 ** (db / 20))


class LineSimulator:
    """Degrades a stream at `RATE`, chunk by chunk. Set `line` or `level` at any time to change it.

    `level` is the RMS of the caller's speech, which every SNR refers to. The same seed gives the same
    sound, however the stream is cut into chunks.
    """

    def __init__(
        self, line: Line, sounds: Sounds = GENERATED, seed: int = 0, level: float = USUAL_LEVEL
    ) -> None:
        self.line, self.level = line, level
        self._sounds, self._seed = sounds, seed
        self._stages: dict[str, tuple[object, Any]] = {}
        self.added: dict[str, Audio] = {}
        """The noise, burst, voice and radio that were mixed into the latest chunk."""
        self.lost = np.zeros(0, bool)
        """Which samples of the latest chunk were lost."""

    @property
    def delay(self) -> int:
        """Samples by which the codec holds the sound back."""
        return {"none": 0, "opus": Opus.delay}.get(self.line.codec, G711.delay)

    def process(self, chunk: Audio) -> Audio:
        if not len(chunk):
            return chunk
        return self._network(self._microphone(self._surroundings(np.asarray(chunk, np.float32))))

    def whole(self, clip: Audio) -> Audio:
        """Degrade a last chunk, and line it up with the input."""
        return self.process(np.pad(clip, (0, self.delay)))[self.delay :]

    def _surroundings(self, sound: Audio) -> Audio:
        line, sounds = self.line, self._sounds
        if line.reverb_snr_db is not None:
            echoes = self._stage("room", (), lambda rng: Filter(sounds.room(rng)))(sound)
            wet = _gain(-line.reverb_snr_db)
            sound = np.asarray((sound + wet * echoes) / np.float32(np.hypot(1, wet)), dtype=np.float32)
        self.added = {}
        for name, snr_db, kinds, tape in (
            ("noise", line.noise_snr_db, line.noises, lambda rng: Tape(sounds.noise(rng, line.noises))),
            ("burst", line.burst_snr_db, (), lambda rng: Tape(sounds.bangs(rng))),
            ("voice", line.voice_snr_db, (), lambda rng: Tape(sounds.passenger(rng))),
            ("radio", line.radio_snr_db, (), lambda rng: Tape(sounds.radio(rng))),
        ):
            if snr_db is not None:
                self.added[name] = self._stage(name, kinds, tape).take(len(sound)) * (
                    self.level / _gain(snr_db)
                )
                sound = sound + self.added[name]
        return sound

    def _microphone(self, sound: Audio) -> Audio:
        if self.line.clip_db:
            ceiling = CREST * self.level
            sound = np.clip(sound * _gain(self.line.clip_db), -ceiling, ceiling)
        return np.asarray(np.clip(sound * _gain(self.line.gain_db), -1, 1), dtype=np.float32)

    def _network(self, sound: Audio) -> Audio:
        line = self.line
        if line.codec == "opus":
            sound = self._stage("codec", line.opus_kbps, lambda _: Opus(line.opus_kbps))(sound)
        elif line.codec != "none":
            sound = self._stage("codec", line.codec, lambda _: G711(line.codec))(sound)
        self.lost = np.zeros(len(sound), bool)
        if line.loss:
            setting = line.loss, line.gap_ms, line.conceal
            loss = self._stage("loss", setting, lambda rng: Loss(rng, *setting))
            sound, self.lost = loss(sound), loss.lost
        return np.clip(sound, -1, 1)

    def _stage[T](self, name: str, setting: object, build: Callable[[Generator], T]) -> T:
        """A stage keeps its state until its own setting changes."""
        if name not in self._stages or self._stages[name][0] != setting:
            self._stages[name] = (
                setting,
                build(np.random.default_rng([self._seed, zlib.crc32(name.encode())])),
            )
        stage: T = self._stages[name][1]
        return stage


def degrade(clip: Audio, line: Line, sounds: Sounds = GENERATED, seed: int = 0) -> Audio:
    """A whole clip as it sounds over the line, with the SNRs set against the clip's own speech."""
    return LineSimulator(line, sounds, seed, speech_level(clip) or USUAL_LEVEL).whole(clip)

"""The sounds that a simulated line mixes in: recordings where there are some, generated ones otherwise."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import Self

import numpy as np
from numpy.random import Generator

from sayback.audio import RATE, Audio
from sayback.corpus import Split, read_corpus
from sayback.errors import SaybackError
from sayback.line import synthetic
from sayback.line.synthetic import shaped, unit
from sayback.recordings import read_recording, recordings_in

BURST_KINDS = frozenset({"bursts", "dog_bark", "sneeze", "baby_cry"})
OWN_NOISE = "recorded"
"""The kind of a plain folder's noises, which stand in for every kind."""


def pick[T](rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def speech_level(audio: Audio) -> float:
    """The RMS of an utterance from its first sound to its last, so that silence around it does not count."""
    power = np.square(audio[: len(audio) // 320 * 320]).reshape(-1, 320).mean(axis=1)
    if not power.any():
        return 0.0
    loud = np.flatnonzero(power > power.max() / 1000)
    return float(np.sqrt(power[loud[0] : loud[-1] + 1].mean()))


@dataclass(frozen=True)
class Sounds:
    """Recordings at `RATE`, at any level. Each method yields pieces without end, at a level of one."""

    noises: Mapping[str, Sequence[Audio]] = field(default_factory=dict)
    bursts: Sequence[Audio] = ()
    rooms: Sequence[Audio] = ()
    voices: Sequence[Audio] = ()

    @classmethod
    def load(cls, folder: Path | None, split: Split | None = None) -> Self:
        """Read a data folder's split, or a plain folder of recordings.

        In a plain folder, files under `rooms`, `voices` and `bursts` are those, and any other is noise.
        """
        if folder is None:
            return cls()
        found: defaultdict[str, list[Audio]] = defaultdict(list)
        for kind, path in _listed(folder, split):
            if (audio := read_recording(path)).any():
                found["bursts" if kind in BURST_KINDS else kind].append(audio)
        if not found:
            raise SaybackError(f"{folder} holds no recordings of noises, rooms or voices.")
        bursts, rooms, voices = (found.pop(kind, []) for kind in ("bursts", "rooms", "voices"))
        return cls(dict(found), bursts, rooms, voices)

    def noise(self, rng: Generator, kinds: Sequence[str]) -> Iterator[Audio]:
        kind = pick(rng, kinds or [*self.noises, *synthetic.NOISES, "static"])
        recordings = self.noises.get(kind) or self.noises.get(OWN_NOISE)
        if recordings and (kinds or kind not in synthetic.NOISES or rng.random() < 0.5):
            sound = pick(rng, recordings)
        elif kind in synthetic.NOISES:
            sound = unit(synthetic.NOISES[kind](rng))
        else:
            known = ", ".join(sorted({*self.noises, *synthetic.NOISES}))
            raise SaybackError(f"There is no noise called {kind!r}. Choose from {known}.")
        return repeat(np.roll(unit(sound), rng.integers(len(sound))))

    def bangs(self, rng: Generator) -> Iterator[Audio]:
        yield _silence(rng.uniform(0, 2))
        while True:
            if self.bursts and rng.random() < 0.5:
                sound = pick(rng, self.bursts)
                start = max(0, int(np.abs(sound).argmax()) - RATE // 5)
                sound = sound[start : start + int(rng.uniform(0.4, 0.9) * RATE)]
                yield unit(sound * np.hanning(len(sound)) ** 0.2)
            else:
                yield unit(synthetic.burst(rng))
            yield _silence(rng.uniform(1, 4))

    def passenger(self, rng: Generator) -> Iterator[Audio]:
        """Phrases with pauses between them, from across a car."""
        cabin = synthetic.room(rng, rng.uniform(0.05, 0.15))
        cabin[0] += 2 * np.linalg.norm(cabin)
        for phrase in self._phrases(rng):
            size = 1 << (len(phrase) - 1).bit_length()
            yield unit(np.fft.irfft(np.fft.rfft(phrase, size) * np.fft.rfft(cabin, size))[: len(phrase)])
            yield _silence(rng.uniform(0.2, 1.5))

    def radio(self, rng: Generator) -> Iterator[Audio]:
        """Unbroken, compressed speech over a bed of music, through a small loudspeaker."""
        low_hz, high_hz, bed = rng.uniform(150, 500), rng.uniform(2500, 5000), rng.uniform(0.15, 0.6)
        music = next(self.noise(rng, ("music",)))
        for phrase in self._phrases(rng):
            show = unit(np.tanh(unit(phrase) / 2)) + bed * np.resize(music, len(phrase))
            music = np.roll(music, -len(phrase))
            yield shaped(show, lambda hz: hz**2 / (hz**2 + low_hz**2) / (1 + (hz / high_hz) ** 4))

    def room(self, rng: Generator) -> Audio:
        """A second at most of a room's echoes, without the direct sound, with an energy of one."""
        response = pick(rng, self.rooms) if self.rooms else synthetic.room(rng, rng.uniform(0.4, 2.0))
        echoes = np.pad(response[np.abs(response).argmax() :][40:RATE], (40, 0))
        return np.asarray(echoes / (np.linalg.norm(echoes) + 1e-12), dtype=np.float32)

    def _phrases(self, rng: Generator) -> Iterator[Audio]:
        """The first is under way already."""
        start = rng.uniform(0, 0.5)
        while True:
            phrase = pick(rng, self.voices) if self.voices else synthetic.voice(rng)
            yield phrase[int(start * len(phrase)) :]
            start = 0


def _silence(seconds: float) -> Audio:
    return np.zeros(int(seconds * RATE), np.float32)


def _listed(folder: Path, split: Split | None) -> Iterator[tuple[str, Path]]:
    if (folder / "manifest.csv").exists():
        kinds = {"impulse_response": "rooms", "read_speech": "voices", "music": "music"}
        for clip in read_corpus(folder, split):
            if kind := clip.path.parent.name if clip.kind == "noise" else kinds.get(clip.kind):
                yield kind, clip.path
    else:
        for path in recordings_in(folder):
            top = path.relative_to(folder).parts[0]
            yield top if top in ("rooms", "voices", "bursts", "music") else OWN_NOISE, path

"""The scorer's network, from 8 kHz samples to risk, speech and causes."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from sayback.line.builtin import NARROW, STEP
from sayback.line.score import Cause

HOP = STEP // 2
BINS = 120
FLOOR = 1e-10
HZ = np.arange(BINS) * NARROW / STEP
FEATURES, WIDTH = 50, 112
STEP_TARGETS = 4
"""Whether each step holds speech, another voice and a gap, and its share of noise. They speed up learning."""
VOICES = [list(Cause).index(cause) for cause in (Cause.INTERFERING_SPEECH, Cause.MEDIA_SPEECH)]
IN_DOUBT = 0.3
"""Taken off the log odds when a second voice is as likely as not: far fewer real lines have one than training's."""


def _averages(weights: np.ndarray) -> np.ndarray:
    return (weights / weights.sum(axis=1, keepdims=True)).T


def triangles(count: int) -> np.ndarray:
    edges = np.geomspace(700 + 30, 700 + HZ[-1], count + 2) - 700
    return _averages(np.array([np.interp(HZ, edges[at : at + 3], (0, 1, 0)) for at in range(count)]))


class Features(nn.Module):
    """Every 16 ms: levels against the loudest frame, then the shape of the harmonics and of the waveform.

    Nothing here is learned. With an hour of speech to train on, raw spectra would teach the speakers.
    """

    def __init__(self) -> None:
        super().__init__()
        waves = np.fft.rfft(np.diag(np.hanning(STEP + 1)[:-1]))[:, :BINS] / STEP**0.5
        pitches = np.geomspace(75, 400, 96)
        for name, matrix in {
            "fourier": np.hstack([waves.real, waves.imag]),
            "fine": triangles(28),
            "coarse": triangles(6),
            "envelope": _averages(np.exp(-(((HZ[:, None] - HZ) / 220) ** 2))),
            "combs": np.cos(2 * np.pi * HZ[:, None] / pitches) * np.exp(-HZ[:, None] / 1000) / 15,
        }.items():
            self.register_buffer(name, torch.tensor(matrix, dtype=torch.float32).contiguous())

    def power(self, audio: Tensor) -> Tensor:
        hops = audio.unflatten(1, (-1, HOP))
        parts = torch.cat([hops[:, :-1], hops[:, 1:]], 2) @ self.fourier
        parts = parts * parts
        return parts[..., :BINS] + parts[..., BINS:] + FLOOR

    def forward(self, audio: Tensor) -> Tensor:
        power = self.power(audio)
        top = power.mean(2, keepdim=True).amax(1, keepdim=True).log()
        log_power = power.log()
        ripple = (log_power - log_power @ self.envelope).clamp(-5, 5)
        salience = ripple @ self.combs
        pitch = salience.argmax(2, keepdim=True)
        middle = (audio * audio)[:, HOP // 2 : -HOP // 2].unflatten(1, (-1, 4, HOP // 4))
        quarters = middle.mean(3) + FLOOR
        columns = (
            ((power @ self.fine).log() - top).clamp(min=-16) / 4 + 1.5,
            (quarters.log() - top).clamp(min=-16) / 4 + 1,
            (power @ self.coarse).log() - log_power @ self.coarse - 1,
            (ripple * _earlier(ripple)) @ self.coarse / 2,
            salience.gather(2, pitch),
            _earlier(salience).gather(2, pitch),
            pitch / 48 - 1,
            (pitch - _earlier(pitch)).float().abs().clamp(max=24) / 12,
            ((middle.flatten(2).amax(2, keepdim=True) + FLOOR) / quarters.mean(2, keepdim=True)).log() - 2,
            top.expand(-1, power.shape[1], -1) / 4 + 1,
        )
        return torch.cat(columns, 2).transpose(1, 2)


def _earlier(frames: Tensor) -> Tensor:
    return torch.cat([frames[:, :2], frames[:, :-2]], 1)


def _layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv1d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(outputs), nn.ReLU())


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(_layer(FEATURES, 64), _layer(64, WIDTH, stride=2))
        self.near = _layer(WIDTH, WIDTH)
        self.context = nn.Linear(2 * WIDTH, WIDTH)
        self.middle, self.far = _layer(WIDTH, WIDTH, dilation=3), _layer(WIDTH, WIDTH, dilation=7)
        self.steps = nn.Conv1d(WIDTH, STEP_TARGETS, 1)
        self.head = nn.Sequential(nn.Linear(3 * WIDTH, 128), nn.ReLU(), nn.Linear(128, 2 + len(Cause)))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Logits for the window (risk, the causes and the share of letters) and for each step."""
        x = self.stem(features)
        x = x + self.near(x)
        x = relu(x + self.context(torch.cat([x.mean(2), x.amax(2)], 1))[..., None])
        x = x + self.middle(x)
        x = x + self.far(x)
        steps = self.steps(x)
        speech = steps[:, :1].detach().sigmoid() + 0.01
        pooled = torch.cat([(x * speech).sum(2) / speech.sum(2), x.mean(2), x.amax(2) / 2], 1)
        return self.head(pooled), steps


class Shipped(nn.Module):
    """Features, networks and the calibration of risk, in the order that `Builtin` reads.

    One network alone has its own odd dislikes among clean voices. The mean of two has fewer. Under a
    second of speech holds less than a whole code, and less can go wrong in it.
    """

    def __init__(self, networks: Sequence[Network], offsets: Tensor) -> None:
        """`offsets` is what each cause adds to the log odds of an error. A clean line has none."""
        super().__init__()
        self.features, self.networks = Features(), nn.ModuleList(networks)
        self.register_buffer("offsets", offsets[:, None])

    def forward(self, audio: Tensor) -> Tensor:
        features = self.features(audio)
        outputs = zip(*(network(features) for network in self.networks), strict=True)
        window, steps = (torch.stack(each).mean(0) for each in outputs)
        speech = (steps[:, :1].sigmoid() * 2 - 0.5).clamp(0, 1).mean(2)
        causes = window[:, 1:-1].sigmoid()
        voices = causes[:, VOICES].amax(1, keepdim=True)
        seconds = torch.ones_like(audio).sum(1, keepdim=True) / NARROW
        odds = (
            window[:, :1] + causes @ self.offsets - IN_DOUBT * 4 * voices * (1 - voices) - relu(1 - seconds)
        )
        return torch.cat([odds.sigmoid(), speech, causes], 1)

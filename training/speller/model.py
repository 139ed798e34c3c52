"""The speller's network."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sayback.speech.local.mel import BANDS
from sayback.speech.local.vocabulary import WORDS

FEATURES = 512
WIDTH = 256
MEL_WIDTH = 96


class Convolution(nn.Linear):
    """Three taps along time. As one matrix product it trains faster on a CPU than `nn.Conv1d`."""

    def __init__(self, inputs: int, outputs: int, reach: int = 1) -> None:
        super().__init__(3 * inputs, outputs)
        self.reach = reach

    def forward(self, x: Tensor) -> Tensor:
        padded = F.pad(x, (0, 0, self.reach, self.reach))
        return super().forward(torch.cat([padded[:, : -2 * self.reach], x, padded[:, 2 * self.reach :]], -1))


class Block(nn.Module):
    def __init__(self, reach: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.mix = Convolution(WIDTH, WIDTH, reach)

    def forward(self, x: Tensor) -> Tensor:
        return x + thinned(F.relu(self.mix(self.norm(x))), 0.15 * self.training)


class Network(nn.Module):
    """Whisper's features and the log-mel frames in; a score for each of `WORDS`, 25 times a second, out."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(FEATURES))
        self.register_buffer("spread", torch.ones(FEATURES))
        self.from_features = nn.Linear(2 * FEATURES, WIDTH)
        self.from_mel = nn.Sequential(
            nn.Linear(4 * BANDS, MEL_WIDTH), nn.ReLU(), Convolution(MEL_WIDTH, WIDTH), nn.ReLU()
        )
        self.blocks = nn.Sequential(*(Block(reach) for reach in (1, 2, 1, 3, 5)))
        self.to_words = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, len(WORDS)))

    def forward(self, mel: Tensor, features: Tensor) -> Tensor:
        mean = self.mean
        if self.training:  # so that it cannot tell the few speakers apart by their averages
            mean = mean + 0.3 * self.spread * torch.randn(len(features), 1, FEATURES, dtype=mean.dtype)
        features = thinned((features - mean) / self.spread, 0.25 * self.training)
        x = self.from_features(features.reshape(features.shape[0], -1, 2 * FEATURES))
        x = x + thinned(self.from_mel(2 * mel.reshape(mel.shape[0], -1, 4 * BANDS)), 0.25 * self.training)
        return self.to_words(self.blocks(x))


def thinned(x: Tensor, share: float) -> Tensor:
    """Dropout of whole channels, which needs few random numbers."""
    if not share:
        return x
    return x * ((torch.rand(len(x), 1, x.shape[2]) > share) / (1 - share)).to(x.dtype)

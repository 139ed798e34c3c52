"""The chance of a Whisper error, given all that is known of how a mix was made.

Recognising a mix costs twenty times what making it does. So a few thousand real verdicts fit this small
model, which then labels every window that the network trains on.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

HAZARDS = 8
EXCUSED, LEAST_HAZARD = 0.13, 0.05
"""Whisper gets a third of spelled words wrong on a clean line, which must still be good. This much is let off."""


class Teacher(nn.Module):
    """Each hazard grows with the damage, and a code is right only if it escapes them all."""

    def __init__(self, measures: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(measures - 1, HAZARDS) - 1)
        self.thresholds = nn.Parameter(torch.full((HAZARDS,), -5.0))
        self.letters = nn.Parameter(torch.zeros(HAZARDS))
        self.floors = nn.Parameter(torch.tensor([-3.0, -1.5]))

    def forward(self, measures: Tensor) -> Tensor:
        """A logit."""
        hazard = self._hazard(measures)
        return hazard + torch.log(-torch.expm1(-hazard))

    def label(self, measures: Tensor) -> Tensor:
        hazard = self._hazard(measures) - EXCUSED * measures[:, -1] ** 2
        return -torch.expm1(-hazard.clamp(min=LEAST_HAZARD))

    def _hazard(self, measures: Tensor) -> Tensor:
        damage, letters = measures[:, :-1], measures[:, -1:]
        each = softplus(damage @ softplus(self.weights) + self.thresholds + letters * self.letters)
        return each.sum(1) + torch.cat([1 - letters, letters], 1) @ self.floors.exp()


def fit_teacher(measures: np.ndarray, wrong: np.ndarray) -> Teacher:
    inputs, targets = torch.from_numpy(measures), torch.from_numpy(wrong).float()
    teacher = Teacher(measures.shape[1])
    optimiser = torch.optim.Adam(teacher.parameters(), 0.05)
    for _ in range(1500):
        optimiser.zero_grad()
        penalty = 3e-5 * softplus(teacher.weights).square().sum()
        (binary_cross_entropy_with_logits(teacher(inputs), targets) + penalty).backward()
        optimiser.step()
    return teacher.requires_grad_(False)

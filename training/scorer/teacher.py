"""The chance of a Whisper error, given all that is known of how a mix was made.

Recognising a mix costs twenty times what making it does. So a few thousand real verdicts fit this small
model, which then labels every window that the network trains on.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

HAZARDS = 8


class Teacher(nn.Module):
    """Each hazard grows with the damage, and a code is right only if it escapes them all."""

    def __init__(self, measures: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(measures, HAZARDS) - 1)
        self.thresholds = nn.Parameter(torch.full((HAZARDS,), -5.0))
        self.floor = nn.Parameter(torch.tensor(-1.5))

    def forward(self, measures: Tensor) -> Tensor:
        """A logit."""
        hazard = softplus(measures @ softplus(self.weights) + self.thresholds).sum(1) + self.floor.exp()
        return hazard + torch.log(-torch.expm1(-hazard))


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

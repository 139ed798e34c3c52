"""Fit the network to labelled windows, and write it as ONNX."""

from collections.abc import Sequence
from dataclasses import astuple
from itertools import groupby
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from sayback.line.builtin import STEP
from sayback.line.score import Cause, Score
from sayback.speech.local.sessions import open_session
from training.scorer.network import Network, Shipped
from training.scorer.teacher import Teacher
from training.scorer.truth import Truth

BATCH = 64
WEIGHTS = torch.tensor([4.0, 0.7, 1, 1, 1.5, 1.5, 2, 1, 2])
"""Of risk, of each cause, and of the share of letters."""


def fit_network(examples: Sequence[Truth], teacher: Teacher, epochs: int) -> Network:
    groups = [_stacked(list(group), teacher) for _, group in groupby(sorted(examples, key=_length), _length)]
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    steps = epochs * sum(len(features) // BATCH for features, _, _ in groups)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.1)
    for epoch in range(epochs):
        batches = [
            (group, rows)
            for group in groups
            for rows in torch.randperm(len(group[0])).split(BATCH)
            if len(rows) == BATCH
        ]
        losses = []
        for index in torch.randperm(len(batches)):
            group, rows = batches[index]
            loss = _loss(network, *(part[rows].float() for part in group))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}", flush=True)
    return network.eval()


def fit_offsets(scores: Sequence[Score], wrong: np.ndarray) -> Tensor:
    """What each cause must add to the log odds, for whole recordings' risks to match Whisper's verdicts."""
    odds = torch.logit(torch.tensor([score.risk for score in scores]), 1e-3)
    causes = torch.tensor([list(score.causes.values()) for score in scores])
    offsets = torch.zeros(len(Cause), requires_grad=True)
    optimiser = torch.optim.Adam([offsets], 0.02)
    for _ in range(500):
        optimiser.zero_grad()
        cross_entropy(odds + causes @ offsets, torch.from_numpy(wrong).float()).backward()
        optimiser.step()
    return offsets.detach()


def export(model: Shipped, path: Path) -> None:
    torch.onnx.export(
        model.eval(),
        (torch.zeros(1, 93 * STEP),),
        path,
        input_names=["audio"],
        output_names=["chances"],
        dynamic_shapes=({1: torch.export.Dim.DYNAMIC},),
        external_data=False,
        optimize=False,  # the optimiser takes the features' small floor for zero, and drops it
        verbose=False,
    )
    graph = onnx.load(path)
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of whoever trained it
    onnx.save(graph, path)
    session, probe = open_session(path), torch.randn(1, 40 * STEP) / 20
    (sound,), (silence,) = (session.run(None, {"audio": audio.numpy()}) for audio in (probe, probe * 0))
    np.testing.assert_allclose(sound, model(probe).detach(), atol=0.01)
    assert np.isfinite(silence).all()


def _length(example: Truth) -> int:
    return example.features.shape[1]


def _stacked(examples: list[Truth], teacher: Teacher) -> tuple[Tensor, Tensor, Tensor]:
    features, measures, causes, steps = (
        torch.from_numpy(np.stack(part)) for part in zip(*map(astuple, examples), strict=True)
    )
    return features, torch.cat([teacher.label(measures)[:, None], causes, measures[:, -1:]], 1), steps


def _loss(network: Network, features: Tensor, targets: Tensor, step_targets: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        window, steps = network(features)
    spoken = (step_targets[:, 0].sum(1, keepdim=True) / 4).clamp(max=1)
    window_loss = (cross_entropy(window.float(), targets, reduction="none") * WEIGHTS * spoken).mean()
    return window_loss + 0.7 * cross_entropy(steps.float(), step_targets)

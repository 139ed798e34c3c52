"""Trains the network on the examples in the work folder, and exports it as ONNX."""

import argparse
import math
import multiprocessing
import time
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from sayback.speech.local.mel import BANDS
from sayback.speech.local.vocabulary import INDEX, OTHER
from training.speller.model import FEATURES, Network
from training.speller.utterances import Example, load

BATCH_STEPS = 3072
SILENT_MEL = -75


def batches(
    examples: list[Example], rng: Generator, stretch: float
) -> Iterator[tuple[list[Example], list[int]]]:
    """Examples of about one length, each with the number of steps that it is stretched to."""
    steps = [round(len(e.features) / 2 * math.exp(rng.uniform(-stretch, stretch))) for e in examples]
    found = []
    for size, group in groupby(np.argsort(steps + rng.random(len(steps))), lambda i: _padded(steps[i])):
        indexes, count = list(group), max(1, BATCH_STEPS // size)
        found += [indexes[start : start + count] for start in range(0, len(indexes), count)]
    for choice in rng.permutation(len(found)):
        yield [examples[i] for i in found[choice]], [steps[i] for i in found[choice]]


def _padded(steps: int) -> int:
    return -(-steps // 8) * 8


def inputs(batch: list[Example], steps: list[int], rng: Generator | None) -> tuple[Tensor, Tensor]:
    size = _padded(steps[0])
    mel = np.empty((len(batch), 4 * size, BANDS), np.int8)
    features = np.empty((len(batch), 2 * size, FEATURES), np.int8)
    for row, (example, length) in enumerate(zip(batch, steps, strict=True)):
        pace = len(example.features) / (2 * length)
        mel[row] = example.mel.take((np.arange(4 * size) * pace).astype(int), axis=0, mode="clip")
        features[row] = example.features.take((np.arange(2 * size) * pace).astype(int), axis=0, mode="clip")
        if rng:
            band = rng.integers(BANDS)
            mel[row, :, band : band + rng.integers(16)] = SILENT_MEL
            for start in rng.integers(2 * size, size=size // 12):
                features[row, start : start + rng.integers(4)] = 0
    scales = torch.from_numpy(np.array([example.scales for example in batch]))[:, None]
    return torch.from_numpy(mel).bfloat16() / 100, torch.from_numpy(features).bfloat16() * scales.bfloat16()


def run(
    network: Network, batch: list[Example], steps: list[int], rng: Generator | None
) -> tuple[Tensor, Tensor]:
    with torch.autocast("cpu", torch.bfloat16):
        scores = network(*inputs(batch, steps, rng))
    targets = torch.tensor([label for example in batch for label in example.labels], dtype=torch.long)
    chances = scores.float().log_softmax(-1).transpose(0, 1)
    sizes = [len(example.labels) for example in batch]
    return scores, F.ctc_loss(chances, targets, steps, sizes, reduction="sum", zero_infinity=True)


@torch.no_grad()
def report(network: Network, examples: list[Example]) -> str:
    right, total, loss = Counter(), Counter(), Counter()
    ignored = (0, INDEX[OTHER])
    for batch, steps in batches(examples, np.random.default_rng(0), 0):
        scores, batch_loss = run(network.eval(), batch, steps, None)
        loss["all"] += float(batch_loss) / len(examples)
        for example, length, best in zip(batch, steps, scores.argmax(-1).tolist(), strict=True):
            heard = [label for label, _ in groupby(best[:length]) if label not in ignored]
            right[example.source] += heard == [label for label in example.labels if label not in ignored]
            total[example.source] += 1
    return f"loss {loss['all']:.3f} " + " ".join(
        f"{name} {right[name] / total[name]:.3f}" for name in sorted(total)
    )


def train(
    network: Network, examples: list[Example], dev: list[Example], epochs: int, rate: float, seed: int
) -> None:
    """One worker's share. The workers update the same weights, in shared memory, without waiting."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    matrices = {name: p for name, p in network.named_parameters() if p.ndim == 2 and "to_words" not in name}
    others = [p for name, p in network.named_parameters() if name not in matrices]
    optimisers = (
        torch.optim.Muon(
            matrices.values(), weight_decay=0.1, momentum=0.9, ns_steps=4, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0, fused=True),
    )
    for epoch in range(epochs):
        began, total = time.process_time(), 0.0
        plan = list(batches(examples, rng, 0.2))
        for index, (batch, steps) in enumerate(plan):
            done = (epoch + index / len(plan)) / epochs
            _, loss = run(network.train(), batch, steps, rng)
            (loss / BATCH_STEPS).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(done / 0.03 + 0.01, 1, 1.3 * (1 - done))
                optimiser.step()
                optimiser.zero_grad()
            total += loss.item() / len(examples)
        print(f"epoch {epoch + 1}, {time.process_time() - began:.0f} s: loss {total:.3f}", flush=True)
        if seed == 0:
            print(f"dev {report(network, dev)}", flush=True)


def export(network: Network, path: Path) -> None:
    class Chances(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def forward(self, mel: Tensor, features: Tensor) -> Tensor:
            return self.network(mel, features).softmax(-1)

    torch.onnx.export(
        Chances().eval(),
        (torch.zeros(1, 80, BANDS), torch.zeros(1, 40, FEATURES)),
        path,
        input_names=["mel", "features"],
        dynamic_axes={"mel": {1: "mel_frames"}, "features": {1: "frames"}},
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True, help="the ONNX file; a checkpoint goes beside it")
    parser.add_argument("--resume", type=Path, help="a checkpoint to start from")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    examples, network = list(load(args.work / "train")), Network()
    if args.resume:
        network.load_state_dict(torch.load(args.resume))
    else:
        sample = torch.from_numpy(np.concatenate([e.features * e.scales for e in examples[:300]]))
        network.mean, network.spread = sample.mean(0), sample.std(0)
    network.mean, network.spread = network.mean.bfloat16(), network.spread.bfloat16()
    dev, fork = list(load(args.work / "dev")), multiprocessing.get_context("fork")
    shares = (examples[seed :: args.workers] for seed in range(args.workers))
    workers = [
        fork.Process(target=train, args=(network.share_memory(), share, dev, args.epochs, args.rate, seed))
        for seed, share in enumerate(shares)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    print(f"dev {report(network, dev)}")
    torch.save(network.float().state_dict(), args.out.with_suffix(".pt"))
    export(network, args.out)


if __name__ == "__main__":
    main()

"""Trains the speller, and the changes to Whisper's encoder that it reads through, on fresh mixes."""

import argparse
import multiprocessing
import time
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np
import onnx
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from sayback.speech.local.mel import BANDS
from sayback.speech.local.vocabulary import INDEX, OTHER
from training.plain_whisper import PlainWhisper
from training.speller.adapted import Adapted
from training.speller.batches import BATCH_FRAMES, Batch, batches
from training.speller.mix import Mixer
from training.speller.model import FEATURES, Network

ROUND = 2000
"""Examples that are mixed, and sorted by length, at a time."""
DEV_EXAMPLES = 500
WEIGHTS = torch.tensor([1.0, 0.8, 0.3])
"""Of the three losses."""
RATES = {"up": 6e-4, "down": 2e-4, "ending": 5e-3, "speller": 4e-4, "other": 1e-4}
KEPT = 0.3
"""The share of the resumed weights in the result. The blend hears new speakers better than either end."""


class Hearing(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        ending = PlainWhisper().ending
        self.whisper, self.speller, self.plain = Adapted(ending), Network(), Adapted(ending).encode

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The speller's scores, then its loss, the decoder's, and how far the features stray from plain Whisper's."""
        features = self.whisper.encode(batch.mel)
        with torch.autocast("cpu", torch.bfloat16):
            scores = self.speller(batch.mel, features)
        spelling = F.ctc_loss(
            scores.float().log_softmax(-1).transpose(0, 1),
            torch.tensor([label for example in batch.examples for label in example.labels], dtype=torch.long),
            [scores.shape[1]] * len(scores),
            [len(example.labels) for example in batch.examples],
            reduction="sum",
            zero_infinity=True,
        )
        writing = straying = torch.zeros(())
        if len(batch.tokens):
            writing = self.whisper.surprise(features[: len(batch.tokens)], batch.tokens, batch.scored)
        if batch.taught:
            with torch.no_grad():
                wanted = self.plain(batch.clean)
            straying = (
                ((features[batch.taught] - wanted) / self.speller.spread).float().square().mean(2).sum()
            )
        return scores, torch.stack([spelling, writing, straying])


@torch.no_grad()
def report(hearing: Hearing, dev: list[Batch]) -> str:
    right, total, losses = Counter(), Counter(), np.zeros(3)
    ignored = (0, INDEX[OTHER])
    for batch in dev:
        scores, loss = hearing.eval()(batch)
        losses += loss.numpy()
        for example, best in zip(batch.examples, scores.argmax(-1).tolist(), strict=True):
            heard = [label for label, _ in groupby(best) if label not in ignored]
            right[example.source] += heard == [label for label in example.labels if label not in ignored]
            total[example.source] += 1
    shares = " ".join(f"{name} {right[name] / total[name]:.3f}" for name in sorted(total))
    return f"losses {(losses / total.total()).round(3)} {shares}"


def train(hearing: Hearing, args: argparse.Namespace, worker: int) -> None:
    """One worker's share. The workers update the same weights, in shared memory, without waiting."""
    rng = np.random.default_rng([args.seed, worker])
    torch.manual_seed(int(rng.integers(2**31)))
    groups = {name: [] for name in RATES}
    for name, weights in hearing.named_parameters():
        groups[next((part for part in name.split(".") if part in RATES), "other")].append(weights)
    optimiser = torch.optim.AdamW(
        [{"params": group} for group in groups.values()], betas=(0.9, 0.98), weight_decay=0.02, fused=True
    )
    mixer, rounds = Mixer(args.data, args.work, "train", rng), args.examples // args.workers // ROUND
    dev = dev_batches(args) if worker == 0 else []
    for number in range(rounds):
        began, losses = time.process_time(), np.zeros(3)
        plan = list(batches(mixer.examples(ROUND), rng, vary=True))
        for index, batch in enumerate(plan):
            done = (number + index / len(plan)) / rounds
            _, loss = hearing.train()(batch)
            (loss @ WEIGHTS / BATCH_FRAMES).backward()
            nn.utils.clip_grad_norm_(hearing.parameters(), 0.3)
            for group, rate in zip(optimiser.param_groups, RATES.values(), strict=True):
                group["lr"] = args.pace * rate * min(done / 0.02 + 0.01, 1, 1.4 * (1 - done))
            optimiser.step()
            optimiser.zero_grad()
            losses += loss.detach().numpy() / ROUND
        print(
            f"round {number + 1}, {time.process_time() - began:.0f} s: losses {losses.round(3)}", flush=True
        )
        if dev:
            print(f"dev {report(hearing, dev)}", flush=True)
            export(hearing, args.out)


def dev_batches(args: argparse.Namespace) -> list[Batch]:
    rng = np.random.default_rng(0)
    return list(batches(Mixer(args.data, args.work, "dev", rng).examples(DEV_EXAMPLES), rng, vary=False))


def export(hearing: Hearing, folder: Path) -> None:
    class Chances(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = hearing.speller.float()

        def forward(self, mel: Tensor, features: Tensor) -> Tensor:
            return self.network(mel, features).softmax(-1)

    changes = {
        name: tensor.detach().half().contiguous() for name, tensor in hearing.whisper.changes().items()
    }
    save_file(changes, folder / "adapter.safetensors")
    torch.onnx.export(
        Chances().eval(),
        (torch.zeros(1, 80, BANDS), torch.zeros(1, 40, FEATURES)),
        folder / "speller.onnx",
        input_names=["mel", "features"],
        dynamic_axes={"mel": {1: "mel_frames"}, "features": {1: "frames"}},
        dynamo=False,
    )


@torch.no_grad()
def resume(hearing: Hearing, folder: Path) -> None:
    """Take up what `export` wrote."""
    changes = load_file(folder / "adapter.safetensors")
    for name, tensor in hearing.whisper.changes().items():
        tensor.copy_(changes[name])
    graph = onnx.load(folder / "speller.onnx").graph
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    # The exporter transposes each linear layer's weight, and drops its name.
    products = (stored[node.input[1]].T for node in graph.node if node.op_type == "MatMul")
    for name, tensor in hearing.speller.state_dict(prefix="network.").items():
        tensor.copy_(stored[name] if name in stored else next(products))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True, help="a folder for the two models")
    parser.add_argument("--resume", type=Path, help="a folder of models to start from")
    parser.add_argument("--examples", type=int, default=56_000)
    parser.add_argument("--pace", type=float, default=1.0, help="scales every learning rate")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    hearing, dev = Hearing(), dev_batches(args)
    with torch.no_grad():
        sample = torch.cat([hearing.whisper.encode(batch.mel).flatten(0, 1) for batch in dev[:20]])
    hearing.speller.mean, hearing.speller.spread = sample.mean(0), sample.std(0)
    resumed = {}
    if args.resume:
        resume(hearing, args.resume)
        resumed = {name: tensor.clone() for name, tensor in hearing.state_dict().items()}
    print(f"dev {report(hearing, dev)}", flush=True)
    fork = multiprocessing.get_context("fork")
    workers = [
        fork.Process(target=train, args=(hearing.share_memory(), args, n)) for n in range(args.workers)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    ended = hearing.state_dict()
    hearing.load_state_dict({name: ended[name].lerp(resumed[name], KEPT) for name in resumed}, strict=False)
    print(f"dev {report(hearing, dev)}")
    export(hearing, args.out)


if __name__ == "__main__":
    main()

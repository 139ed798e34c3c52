"""Train the built-in line scorer: `python -m training.scorer --data FOLDER --work FOLDER`."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path
from sklearn.metrics import roc_auc_score

from sayback.audio import Audio
from sayback.corpus import Split
from sayback.line.builtin import WEIGHTS, Builtin
from sayback.line.score import Cause
from training.scorer.examples import draw_windows
from training.scorer.fit import export, fit_network, fit_offsets
from training.scorer.labels import errors, letter_share, scored, transcribe
from training.scorer.mixes import code_mixes
from training.scorer.network import Shipped
from training.scorer.teacher import fit_teacher
from training.scorer.truth import truth_of

NETWORKS = 2
VERDICTS: dict[Split, tuple[int, int]] = {"train": (3200, 2200), "dev": (800, 500)}
"""Over random lines, and over named ones."""


def verdicts(data: Path, split: Split, store: Path) -> tuple[list[Audio], np.ndarray, np.ndarray]:
    """Mixes of spoken codes, their measures, and whether Whisper got each wrong."""
    said, heard, measures = zip(
        *(
            (text, mix.heard, truth_of(mix, letter_share(text)).measures)
            for text, mix in code_mixes(data, split, *VERDICTS[split])
        ),
        strict=True,
    )
    transcripts = transcribe(heard, store / "transcripts.jsonl")
    return list(heard), np.array(measures), np.array(list(map(errors, said, transcripts, strict=True))) > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="the speller's, for its synthetic voices")
    parser.add_argument("--store", type=Path, default=user_cache_path("sayback") / "scorer")
    parser.add_argument("--windows", type=int, default=120_000)
    parser.add_argument("--epochs", type=int, default=11)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    args.store.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)

    windows = draw_windows(args.data, args.work, args.store, args.windows)
    heard, measures, wrong = verdicts(args.data, "train", args.store)
    dev_heard, dev_measures, dev_wrong = verdicts(args.data, "dev", args.store)
    teacher = fit_teacher(measures, wrong)
    print(f"teacher: AUROC {roc_auc_score(dev_wrong, teacher(torch.from_numpy(dev_measures))):.3f} on dev")

    networks = [fit_network(windows, teacher, args.epochs) for _ in range(NETWORKS)]
    draft = args.store / "uncalibrated.onnx"
    export(Shipped(networks, torch.zeros(len(Cause))), draft)
    scores = list(map(partial(scored, Builtin(draft)), heard + dev_heard))
    print(
        f"network: AUROC {roc_auc_score(dev_wrong, [each.risk for each in scores[len(heard) :]]):.3f} on dev"
    )
    offsets = fit_offsets(scores, np.concatenate([wrong, dev_wrong]))
    print("offsets:", *(f"{cause} {offset:.2f}" for cause, offset in zip(Cause, offsets, strict=True)))
    export(Shipped(networks, offsets), args.out)


if __name__ == "__main__":
    main()

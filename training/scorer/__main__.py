"""Train the built-in line scorer: `python -m training.scorer --data FOLDER`."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from sayback.audio import Audio
from sayback.corpus import Split
from sayback.errors import SaybackError
from sayback.line.builtin import WEIGHTS, Builtin
from sayback.line.report import report_on
from training.scorer.examples import draw_windows
from training.scorer.fit import export, fit_network
from training.scorer.labels import errors, transcribe
from training.scorer.mixes import code_mixes
from training.scorer.network import Shipped
from training.scorer.teacher import fit_teacher
from training.scorer.truth import truth_of

VERDICTS: dict[Split, int] = {"train": 3200, "dev": 800}


def verdicts(data: Path, split: Split, store: Path) -> tuple[list[Audio], np.ndarray, np.ndarray]:
    """Mixes of spoken codes, their measures, and whether Whisper got each wrong."""
    said, heard, measures = zip(
        *(
            (text, mix.heard, truth_of(mix).measures)
            for text, mix in code_mixes(data, split, VERDICTS[split], 0)
        ),
        strict=True,
    )
    transcripts = transcribe(heard, store / "transcripts.jsonl")
    return list(heard), np.array(measures), np.array(list(map(errors, said, transcripts))) > 0


def risk_logit(model: Builtin, audio: Audio) -> float:
    try:
        risk = report_on("a mix", [audio], model).overall.risk
    except SaybackError:
        risk = 1.0
    return float(torch.logit(torch.tensor(risk), 1e-3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--store", type=Path, default=user_cache_path("sayback") / "scorer")
    parser.add_argument("--windows", type=int, default=48_000)
    parser.add_argument("--epochs", type=int, default=12)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    args.store.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)

    windows = draw_windows(args.data, args.store, args.windows)
    heard, measures, wrong = verdicts(args.data, "train", args.store)
    dev_heard, dev_measures, dev_wrong = verdicts(args.data, "dev", args.store)
    teacher = fit_teacher(measures, wrong)
    print(f"teacher: AUROC {roc_auc_score(dev_wrong, teacher(torch.from_numpy(dev_measures))):.3f} on dev")

    network = fit_network(windows, teacher, args.epochs)
    draft = args.store / "uncalibrated.onnx"
    export(Shipped(network), draft)
    logits = np.array(list(map(partial(risk_logit, Builtin(draft)), heard + dev_heard)))
    print(f"network: AUROC {roc_auc_score(dev_wrong, logits[len(heard) :]):.3f} on dev")
    line = LogisticRegression().fit(logits[:, None], np.concatenate([wrong, dev_wrong]))
    print(f"calibration: slope {line.coef_.item():.3f}, offset {line.intercept_.item():.3f}")
    export(Shipped(network, line.coef_.item(), line.intercept_.item()), args.out)


if __name__ == "__main__":
    main()

"""The built-in scorer beside DNSMOS P.808, on held-out data: `python -m benchmarks.scorer --data FOLDER`."""

import argparse
import asyncio
import json
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from platformdirs import user_cache_path

from benchmarks.scorer import accuracy, calls
from benchmarks.scorer.accuracy import NOISE_ALONE, Trials
from sayback.line.simulator import LINES

PARTS = ("risk", "causes", "clean", "dropouts", "crowded", "cost")


def show(name: str, figures: object) -> None:
    rounded = json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 4))
    print(json.dumps({name: rounded}), flush=True)


def plot(trials: Trials, path: Path) -> None:
    figure = Figure(figsize=(5, 4.6), layout="constrained")
    axes = figure.subplots()
    said, found, counts = accuracy.reliability(trials.risk, trials.wrong).T
    axes.plot((0, 1), (0, 1), "--", color="grey", label="perfect calibration")
    axes.plot(said, found, "o-", label="built-in scorer (utterances in each bin)")
    for x, y, count in zip(said, found, counts, strict=True):
        axes.annotate(f"{count:.0f}", (x, y), (4, -12), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Risk", ylabel="Share of codes that Whisper misheard", xlim=(0, 1), ylim=(0, 1))
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--store", type=Path, default=user_cache_path("sayback") / "scorer")
    parser.add_argument("--seeds", type=int, default=2, help="mixes of each utterance on each line")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--plot", type=Path, help="where to draw the reliability plot")
    args = parser.parse_args()
    args.store.mkdir(parents=True, exist_ok=True)
    if "risk" in args.only:
        trials = accuracy.run_trials(args.data, args.store, args.seeds)
        for name, in_band in (*product(LINES, [False]), *product(NOISE_ALONE[1:], [True])):
            at = (trials.lines == name) & (trials.in_band == in_band)
            means = {"misheard": trials.wrong, "risk": trials.risk, "dnsmos": trials.mos}
            show(name + "_in_band" * in_band, {key: values[at].mean() for key, values in means.items()})
        show("noise_alone", accuracy.prediction(trials, np.isin(trials.lines, NOISE_ALONE) & ~trials.in_band))
        show("noise_alone_in_band", accuracy.prediction(trials, trials.in_band))
        show("all_lines", accuracy.prediction(trials, ~trials.extra))
        if args.plot:
            plot(trials, args.plot)
    if "causes" in args.only:
        show("cause_auroc", accuracy.causes(args.data))
    if "clean" in args.only:
        show("clean_not_good", accuracy.false_alarms(args.data, args.store))
    if "dropouts" in args.only:
        show("dropout_200_ms", accuracy.dropouts(args.data))
    if "crowded" in args.only:
        for name in ("passenger", "radio", "clean", "storm"):
            show(f"crowded_{name}", asyncio.run(calls.crowded(args.data, name)))
    if "cost" in args.only:
        show("cost", asyncio.run(calls.cost(args.data)))


if __name__ == "__main__":
    main()

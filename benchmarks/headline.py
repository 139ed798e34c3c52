"""Wrong dispatches on six lines: Sayback against no gate, a line-only gate and always reading back.

    python -m benchmarks.headline --data DATA --results headline.jsonl --plot docs/img/wrong-dispatches.png

Results are appended as they come, and a second run carries on from them. The same callers ring on every line.
"""

import argparse
import json
import os
import time
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import asdict
from functools import cache, partial
from hashlib import sha1
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from benchmarks.headline_baselines import POLICIES, Baselines
from sayback.audio import Audio
from sayback.call import load_agent
from sayback.corpus import Split
from sayback.line.builtin import Builtin
from sayback.simulate.outcome import Outcome, interval
from sayback.simulate.pool import open_pool
from sayback.simulate.report import share
from sayback.simulate.simulator import Plan, Simulator, caller_voice
from sayback.speech.local.workers import CORES

POOLED = ("clean", "highway", "storm", "passenger", "dropouts")
LINES = (*POOLED, "gale")
SAYBACK = "Sayback"
HEADLINE = {
    "plate",
    "callback",
    "location.road",
    "location.exit",
    "location.mile marker",
    "location.cross street",
}
"""A wrong plate, number, road or exit. A mile marker or a cross street stands in for the exit."""
FIRST_SEED = {"dev": 0, "test": 21_000}

Row = dict[str, Any]


@cache
def _open(data: Path, split: Split, sounds: Path) -> tuple[Simulator, Builtin]:
    return Simulator(load_agent("roadside"), data, split, partial(_phrase, sounds)), Builtin()


def _phrase(folder: Path, text: str, speed: float) -> Audio:
    """The callers' phrases are kept on disk, for every line, policy and later run."""
    path = folder / f"{sha1(f'{text}{speed}'.encode()).hexdigest()}.npy"
    if not path.exists():
        np.save(
            draft := folder / f"{os.getpid()}.npy", caller_voice().say(text, speed=speed).astype(np.float16)
        )
        draft.replace(path)
    return np.load(path).astype(np.float32)


def _ring(args: argparse.Namespace, seed: int, wanted: list[tuple[str, str]]) -> list[Row]:
    simulator, scorer = _open(args.data, args.split, args.phrases)
    outcomes = simulator.calls([Plan(seed, line) for line, policy in wanted if policy == SAYBACK])
    rows = [asdict(each) | {"policy": SAYBACK, "dispatched": each.dispatched} for each in outcomes]
    for line in (line for line, policy in wanted if policy != SAYBACK):
        for policy, result in Baselines(simulator, scorer, Plan(seed, line)).results().items():
            rows.append(asdict(result) | {"policy": policy, "seed": seed, "line": line})
    return rows


def measure(args: argparse.Namespace, rows: list[Row]) -> None:
    done, jobs = {(row["seed"], row["line"], row["policy"]) for row in rows}, []
    policies = {"both": (SAYBACK, POLICIES[0]), "sayback": (SAYBACK,), "baselines": POLICIES[:1]}[
        args.policies
    ]
    for number in range(args.calls):
        seed, lines = FIRST_SEED[args.split] + number, LINES if number < args.gale_calls else POOLED
        if wanted := [
            (line, policy) for line in lines for policy in policies if (seed, line, policy) not in done
        ]:
            jobs.append((seed, wanted))
    deadline, running = time.monotonic() + 60 * args.minutes, set()
    with open_pool(args.workers) as pool, args.results.open("a", encoding="utf-8") as file:
        while True:
            while jobs and len(running) < args.workers and time.monotonic() < deadline:
                running.add(pool.submit(_ring, args, *jobs.pop(0)))
            if not running:
                return
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for row in (row for job in finished for row in job.result()):
                print(json.dumps(row), file=file, flush=True)
                rows.append(row)


def select(rows: list[Row], policy: str, *lines: str) -> list[Row]:
    return [row for row in rows if row["policy"] == policy and row["line"] in lines]


def wrong(rows: list[Row]) -> tuple[int, int]:
    dispatched = [row for row in rows if row["dispatched"]]
    return sum(bool(HEADLINE & {*row["wrong"]}) for row in dispatched), len(dispatched)


def tables(rows: list[Row]) -> None:
    groups = {line: (line,) for line in POOLED} | {"all five": POOLED, "gale": ("gale",)}
    print(f"| Line | {' | '.join((*POLICIES, SAYBACK))} |\n{'|---' * 5}|")
    for name, lines in groups.items():
        counts = (wrong(select(rows, policy, *lines)) for policy in (*POLICIES, SAYBACK))
        print(
            f"| {name} | {' | '.join(f'{count}/{total}, {share(count, total)}' for count, total in counts)} |"
        )
    columns = "Calls", "No person needed", "Plate given up", "Misreadings put right", "Other value wrong"
    print(f"\n| Line | {' | '.join(columns)} | Median call | Median confirming |\n{'|---' * 8}|")
    for name, lines in groups.items():
        calls = [
            Outcome(**{k: row[k] for k in Outcome.__annotations__}) for row in select(rows, SAYBACK, *lines)
        ]
        if calls:
            shares = (
                share(sum(call.dispatched and not call.handoff for call in calls), len(calls)),
                share(sum("plate" in call.given_up for call in calls), len(calls)),
                share(sum(len(call.repaired) for call in calls), sum(len(call.misread) for call in calls)),
                share(
                    sum(bool({*call.wrong} - HEADLINE) for call in calls),
                    sum(call.dispatched for call in calls),
                ),
            )
            seconds = median(call.seconds for call in calls), median(call.confirming_s for call in calls)
            print(
                f"| {name} | {len(calls)} | {' | '.join(shares)} | {seconds[0]:.0f} s | {seconds[1]:.0f} s |"
            )


def plot(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(8.5, 4.2), dpi=140, layout="constrained")
    noise, other = figure.subplots(1, 2, sharey=True, width_ratios=(4, 2))
    panels = {
        noise: {"clean": "clean", "highway": "highway\n10 dB", "storm": "storm\n5 dB", "gale": "gale\n0 dB"},
        other: {"passenger": "a passenger\ntalking", "dropouts": "10% of\npackets lost"},
    }
    colours = ("#8a93a0", "#d9822b", "#3f7cc4", "#17864f")
    for axes, lines in panels.items():
        for index, (policy, colour) in enumerate(zip((*POLICIES, SAYBACK), colours, strict=True)):
            counts = [wrong(select(rows, policy, line)) for line in lines]
            shares = [count / total if total else np.nan for count, total in counts]
            spread = [
                [abs(edge - at) for edge in interval(*each)] for at, each in zip(shares, counts, strict=True)
            ]
            places = [place + (index - 1.5) * 0.05 for place in range(len(lines))]
            style = "o-" if axes is noise else "o"
            axes.errorbar(
                places, shares, list(zip(*spread, strict=True)), fmt=style, color=colour, label=policy
            )
        axes.set_xticks(range(len(lines)), lines.values())
        axes.set(xlim=(-0.4, len(lines) - 0.6), ylim=(-0.02, 1.02))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
    noise.yaxis.set_major_formatter(PercentFormatter(1))
    noise.legend(frameon=False, loc="upper left")
    figure.suptitle("Dispatches with a wrong plate, number, road or exit (simulated calls, 95% intervals)")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--phrases", type=Path, default=user_cache_path("sayback") / "phrases")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--split", choices=FIRST_SEED, default="test")
    parser.add_argument("--policies", choices=("both", "sayback", "baselines"), default="both")
    parser.add_argument("--calls", type=int, default=200, help="on each line")
    parser.add_argument("--gale-calls", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="begin no caller after this long")
    parser.add_argument("--workers", type=int, default=CORES)
    args = parser.parse_args()
    args.phrases.mkdir(parents=True, exist_ok=True)
    earlier = args.results.read_text(encoding="utf-8").splitlines() if args.results.exists() else []
    measure(args, rows := [*map(json.loads, earlier)])
    tables(rows)
    if args.plot:
        plot(rows, args.plot)


if __name__ == "__main__":
    main()

"""Risk and its causes over time, a panel a recording."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sayback.errors import SaybackError
from sayback.line.report import Report
from sayback.line.score import BAD, WARN, band_of

FORMATS = (".png", ".svg", ".pdf")
MOST_PANELS = 30


def check_plot(path: Path, recordings: int) -> None:
    """Refuse before the scoring, not after it."""
    if path.suffix.lower() not in FORMATS or not path.parent.is_dir():
        raise SaybackError(f"Cannot draw {path}. Name a PNG, SVG or PDF file in a folder that exists.")
    if recordings > MOST_PANELS:
        raise SaybackError(f"A plot holds at most {MOST_PANELS} recordings. Name fewer, or leave out --plot.")


def plot_reports(reports: Sequence[Report], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 0.8 + 2.2 * len(reports)), layout="constrained")
    for axes, report in zip(figure.subplots(len(reports), squeeze=False)[:, 0], reports, strict=True):
        spans = np.array([(window.start, window.end) for window in report.windows])
        values = np.array([(window.score.risk, *window.score.causes.values()) for window in report.windows])
        middles = spans.mean(axis=1)
        pauses = np.flatnonzero(np.diff(middles) > 1.5) + 1
        times, values = np.insert(middles, pauses, np.nan), np.insert(values, pauses, np.nan, axis=0)
        axes.axhspan(WARN, BAD, color="gold", alpha=0.12, linewidth=0)
        axes.axhspan(BAD, 1.03, color="red", alpha=0.07, linewidth=0)
        marker = "o" if len(times) < 100 else ""
        axes.plot(times, values[:, 0], color="black", marker=marker, linewidth=2, label="risk", zorder=3)
        labels = [name.replace("_", " ") for name in report.overall.causes]
        axes.plot(times, values[:, 1:], marker=marker, markersize=3, linewidth=1, label=labels)
        name, risk = report.input.encode(errors="replace").decode(), report.overall.risk
        axes.set_title(f"{name}: {band_of(risk)}, risk {risk:.2f}", loc="left", parse_math=False)
        axes.set(xlim=(0, report.seconds), ylim=(-0.03, 1.03), xlabel="seconds")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    try:
        figure.savefig(path)
    except OSError as error:
        raise SaybackError(f"Cannot write {path} ({error.strerror}).") from None

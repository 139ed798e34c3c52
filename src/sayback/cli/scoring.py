"""The work behind `sayback score`, apart so that `--help` need not import it."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import Progress
from rich.table import Column, Table
from rich.text import Text

from sayback.errors import SaybackError
from sayback.line.plot import check_plot, plot_reports
from sayback.line.report import Report, report_on
from sayback.line.score import Band, band_of
from sayback.line.scorers import open_scorer
from sayback.recordings import recordings_in, stream_recording

COLOURS = {Band.GOOD: "green", Band.WARN: "yellow", Band.BAD: "red"}
BARS = "▁▂▃▄▅▆▇█"
TIMELINE_CELLS = 20
NOTABLE = 0.5


def score_files(files: Sequence[str], *, as_json: bool, plot: Path | None, scorer: str | None) -> bool:
    """Whether every file could be scored."""
    names = list(_expanded(files))
    if plot:
        check_plot(plot, len(names))
    model = open_scorer(scorer).model
    table = Table(Column("Input", overflow="fold"), "Risk", "Band", "Causes", "Timeline", box=None)
    table.columns[-1].no_wrap = True
    stderr, plotted, failed = Console(stderr=True), [], False
    hidden = len(names) == 1 or not stderr.is_terminal or (as_json and Console().is_terminal)
    with Progress(console=stderr, transient=True, redirect_stdout=False, disable=hidden) as progress:
        for name in progress.track(names, description="Scoring"):
            try:
                report = report_on(name, stream_recording(name), model)
            except SaybackError as error:
                failed = True
                stderr.print(Text(f"sayback: {error}"), soft_wrap=True)
                continue
            if as_json:
                print(json.dumps(report.to_json()), flush=True)
            else:
                table.add_row(*_row(report))
            if plot:
                plotted.append(report)
    if table.row_count:
        Console().print(table)
    if plot and plotted:
        plot_reports(plotted, plot)
    return not failed


def _expanded(files: Sequence[str]) -> Iterator[str]:
    """A folder with no recordings stays, to be named as a fault."""
    for name in files:
        yield from [str(path) for path in recordings_in(Path(name))] or [name]


def _row(report: Report) -> list[Text]:
    band = band_of(report.overall.risk)
    causes = sorted(report.overall.causes.items(), key=lambda cause: -cause[1])
    shown = max(sum(strength >= NOTABLE for _, strength in causes), band != Band.GOOD)
    notable = (f"{name.replace('_', ' ')} {strength:.2f}" for name, strength in causes[:shown])
    return [
        Text(report.input.encode(errors="replace").decode()),
        Text(f"{report.overall.risk:.2f}"),
        Text(band, COLOURS[band]),
        Text("\n".join(notable)),
        _timeline(report),
    ]


def _timeline(report: Report) -> Text:
    """A bar for the worst risk in each part of the recording, and a dot where nobody speaks."""
    cells = min(TIMELINE_CELLS, max(1, round(report.seconds)))
    worst: dict[int, float] = {}
    for window in report.windows:
        first, last = (round(t / report.seconds * cells) for t in (window.start, window.end))
        for cell in range(min(first, cells - 1), max(last, first + 1)):
            worst[cell] = max(worst.get(cell, 0), window.score.risk)
    bars = (
        (BARS[min(int(worst[cell] * 8), 7)], COLOURS[band_of(worst[cell])]) if cell in worst else "·"
        for cell in range(cells)
    )
    return Text.assemble(*bars)

"""One HTML file: totals, plots and the transcript of each failed call."""

from collections import Counter
from collections.abc import Sequence
from io import StringIO
from pathlib import Path

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sayback.errors import SaybackError
from sayback.simulate.outcome import Outcome, interval, summarise

ENDINGS = {"right": "#2b8a5b", "a value given up": "#d9a521", "not finished": "#7c8796", "wrong": "#c8372d"}


def write_report(
    path: Path, agent: str, outcomes: Sequence[Outcome], failures: Sequence[Sequence[str]]
) -> None:
    """`failures` holds, for each call, what was amiss with it."""
    lines = {
        line: [each for each in outcomes if each.line == line]
        for line in dict.fromkeys(o.line for o in outcomes)
    }
    page = Environment(loader=PackageLoader("sayback.simulate", "."), autoescape=True).get_template(
        "report.html"
    )
    text = page.render(
        agent=agent,
        rows={line: summarise(some) for line, some in lines.items()},
        share=share,
        plots=_plots(lines),
        failed=[(outcome, amiss) for outcome, amiss in zip(outcomes, failures, strict=True) if amiss],
    )
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise SaybackError(f"Cannot write {path} ({error.strerror}).") from None


def share(count: int, total: int) -> str:
    low, high = interval(count, total)
    return f"{count / total:.1%} ({low * 100:.1f}-{high * 100:.1f})" if total else "-"


def _ending(outcome: Outcome) -> str:
    if outcome.wrong:
        return "wrong"
    if outcome.handoff or not outcome.dispatched:
        return "not finished"
    return "a value given up" if outcome.given_up else "right"


def _plots(lines: dict[str, list[Outcome]]) -> str:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    endings, lengths = figure.subplots(1, 2)
    counts = [Counter(map(_ending, some)) for some in lines.values()]
    left = [0] * len(lines)
    for ending, colour in ENDINGS.items():
        widths = [count[ending] for count in counts]
        endings.barh(list(lines), widths, left=left, height=0.6, color=colour, label=ending)
        left = [a + b for a, b in zip(left, widths, strict=True)]
    endings.set(title="How calls ended", xlabel="calls")
    endings.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside lower left", ncols=len(ENDINGS), frameon=False)
    for line, some in lines.items():
        lengths.scatter(
            [each.seconds for each in some], [each.confirming_s for each in some], alpha=0.6, label=line
        )
    lengths.set(title="Time on the call", xlabel="seconds in all", ylabel="seconds confirming")
    lengths.set(xlim=(0, None), ylim=(0, None))
    lengths.legend(frameon=False)
    figure.savefig(drawn := StringIO(), format="svg", metadata={"Creator": None, "Date": None})
    return drawn.getvalue()[drawn.getvalue().index("<svg") :]

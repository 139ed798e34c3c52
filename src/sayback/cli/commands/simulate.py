import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from sayback.cli.options import AgentName, Json
from sayback.errors import SaybackError


def simulate(
    agent: AgentName = "roadside",
    calls: Annotated[int, typer.Option(min=1, max=10_000, help="How many callers ring on each line.")] = 20,
    line: Annotated[
        str, typer.Option(help="Such as clean, highway or storm; several with commas.")
    ] = "highway",
    json_lines: Json = False,
    seed: Annotated[int, typer.Option(min=0, help="The number of the first caller.")] = 0,
    scenarios: Annotated[Path | None, typer.Option(help="Make the calls in this YAML file instead.")] = None,
    data: Annotated[Path | None, typer.Option(help="A data folder of real voices and noises.")] = None,
    report: Annotated[Path, typer.Option(dir_okay=False, help="Where to write the report.")] = Path(
        "simulation.html"
    ),
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes to use. By default, one a core.")
    ] = None,
) -> None:
    """Ring an agent with simulated callers over a simulated line, and report what it got right."""
    from contextlib import redirect_stdout

    from rich.console import Console
    from rich.progress import track

    from sayback.call import load_agent
    from sayback.line.conditions import named_line
    from sayback.simulate.facts import goal_of
    from sayback.simulate.outcome import summarise
    from sayback.simulate.pool import run_calls
    from sayback.simulate.report import write_report
    from sayback.simulate.scenarios import complaints, load_scenarios
    from sayback.simulate.simulator import Plan

    if not report.parent.is_dir():
        raise SaybackError(f"Cannot write {report}. Name a file in a folder that exists.")
    lines = [name.strip() for name in line.split(",") if named_line(name.strip())]
    with redirect_stdout(sys.stderr):
        goal_of(loaded := load_agent(agent))
    written = load_scenarios(scenarios) if scenarios else []
    plans = [each.plan for each in written] or [Plan(seed + n, name) for n in range(calls) for name in lines]

    outcomes, failures, console = [], [], Console(stderr=True)
    running = run_calls(agent, plans, data, workers)
    for index, outcome in enumerate(track(running, "Calling", len(plans), console=console, transient=True)):
        outcomes.append(outcome)
        failures.append(complaints(loaded, written[index], outcome) if written else outcome.failures)
        if json_lines:
            names = "name", "line", "seed", "facts", "stored", "seconds"
            record = {name: getattr(outcome, name) for name in names} | {"failures": failures[-1]}
            print(json.dumps(record), file=sys.__stdout__, flush=True)
        elif failures[-1]:
            console.print(
                f"{outcome.name} ({outcome.line}): {' '.join(failures[-1])}", markup=False, highlight=False
            )

    write_report(report, loaded.name, outcomes, failures)
    total = summarise(outcomes) | {"failed": sum(map(bool, failures)), "report": str(report)}
    print(json.dumps(total) if json_lines else _SUMMARY.format(**total))
    if written and total["failed"]:
        raise typer.Exit(1)


_SUMMARY = """\
Calls: {calls}. Dispatched: {dispatched}, of which wrong: {wrong}. To a person: {handoffs}.
The median call took {seconds_p50} s, with {confirming_seconds_p50} s of confirming. The report is {report}"""

from pathlib import Path
from typing import Annotated

import typer

from sayback.cli.options import Json, Scorer


def score(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Recordings, or folders of them.")],
    as_json: Json = False,
    plot: Annotated[
        Path | None, typer.Option(help="Also draw the timelines: a PNG, SVG or PDF file.")
    ] = None,
    scorer: Scorer = None,
) -> None:
    """Rate the line quality of recordings: how likely their speech is to be misheard, and why."""
    from sayback.cli.scoring import score_files

    if not score_files(files, as_json=as_json, plot=plot, scorer=scorer):
        raise typer.Exit(1)

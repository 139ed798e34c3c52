"""`sayback download`: fetches the models ahead of time."""

from typing import Annotated

import typer

from sayback.cli.options import Scorer
from sayback.errors import SaybackError

Callers = Annotated[bool, typer.Option("--callers", help="Also fetch the voice of simulated callers.")]


def download(scorer: Scorer = None, callers: Callers = False) -> None:
    """Fetch the models, so that Sayback starts with no network."""
    from sayback.line import tyto
    from sayback.line.scorers import ScorerSettings
    from sayback.minds.router import embedder
    from sayback.speech.local.models import CALLER_VOICE, voice_files, whisper_folder

    name = ScorerSettings.load(scorer=scorer).scorer
    if name not in ("builtin", "tyto"):
        raise SaybackError(f"There is no scorer called {name!r}. Choose builtin or tyto.")
    typer.echo(f"Recogniser: {whisper_folder()}")
    typer.echo(f"Voice: {voice_files()[0]}")
    typer.echo(f"Router: {embedder.download()[0]}")
    if callers:
        typer.echo(f"Callers' voice: {voice_files(CALLER_VOICE)[0]}")
    if name == "tyto":
        typer.echo(f"Scorer: {tyto.download()}")

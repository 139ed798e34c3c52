"""`sayback hear`: the value in each recording, or in each line of text."""

import json as jsonlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from sayback.cli.options import Json
from sayback.errors import SaybackError

if TYPE_CHECKING:
    from sayback.heard import Guess, Heard
    from sayback.hearing import Question

Kind = Annotated[
    str, typer.Argument(metavar="KIND", help="plate, phone, digits, code, email, yesno, vehicle or location.")
]
Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="Recordings. With none, each line of standard input is read."),
]


def hear(kind: Kind, files: Files = None, json: Json = False) -> None:
    """Find a value in each recording, or in each line of text."""
    from sayback.hearing import Question
    from sayback.settings import CallSettings

    question = Question(kind.lower(), CallSettings.load().region)
    failed = False
    for name, heard in _recordings(files, question) if files else _lines():
        if isinstance(heard, SaybackError):
            failed = True
            typer.echo(f"sayback: {heard}", err=True)
        else:
            values = question.values(heard)
            typer.echo(_as_json(name, heard, values) if json else _as_text(name, values))
    if failed:
        raise typer.Exit(1)


def _lines() -> Iterator[tuple[str, Heard]]:
    from sayback.heard import Heard, Source

    with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as lines:
        for line in lines:
            yield line.rstrip("\n"), Heard(line.strip(), source=Source.TYPED)


def _recordings(files: list[str], question: Question) -> Iterator[tuple[str, Heard | SaybackError]]:
    from sayback.hearing import load_models
    from sayback.recordings import read_recording
    from sayback.speech.local.workers import LIVE

    def listen(file: str) -> Heard | SaybackError:
        try:
            return question.listen(read_recording(file))
        except SaybackError as error:
            return error

    load_models()
    yield from zip(files, LIVE.map(listen, files), strict=True)


def _as_json(name: str, heard: Heard, values: tuple[Guess, ...]) -> str:
    return jsonlib.dumps(
        {
            "input": name,
            "value": values[0].value if values else None,
            "confidence": round(values[0].probability, 4) if values else 0.0,
            "alternatives": [guess.value for guess in values[1:]],
            "text": heard.text,
        }
    )


def _as_text(name: str, values: tuple[Guess, ...]) -> str:
    likely = [guess for guess in values[1:] if guess.probability >= 0.01]
    found = ", or ".join(f"{guess.value} ({guess.probability:.0%})" for guess in (*values[:1], *likely))
    return f"{name}: {found or 'no value'}"

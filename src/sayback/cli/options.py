"""Arguments and flags that several commands share."""

from typing import Annotated

import typer

AgentName = Annotated[str, typer.Argument(metavar="[AGENT]", help="roadside, assistant or a Python file.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line, and nothing else.")]
Db = Annotated[str | None, typer.Option(help="A database URL, such as sqlite:///calls.db.")]
StackName = Annotated[str | None, typer.Option(help="local (the default), assemblyai or deepgram.")]
Stt = Annotated[str | None, typer.Option(help="The recogniser, set apart from the stack.")]
Llm = Annotated[str | None, typer.Option(help="The language model, or an OpenAI-compatible URL.")]
Tts = Annotated[str | None, typer.Option(help="The voice, set apart from the stack.")]
Scorer = Annotated[str | None, typer.Option(help="builtin (the default) or tyto.")]
Record = Annotated[bool | None, typer.Option("--record", help="Store each call's audio, and say so.")]

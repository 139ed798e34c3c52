"""The `sayback` command."""

import pkgutil
import sys
from importlib import import_module

import typer

from sayback.cli import commands
from sayback.errors import SaybackError

app = typer.Typer(
    help="Voice agents that never act on what they misheard.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(lambda: None)
for module in pkgutil.iter_modules(commands.__path__):
    app.command()(getattr(import_module(f"{commands.__name__}.{module.name}"), module.name))


def main() -> None:
    try:
        app(prog_name="sayback")
    except SaybackError as error:
        sys.exit(f"sayback: {error}")

"""Finding an agent by its name or its file."""

import runpy
import sys
import traceback
from importlib import import_module
from pathlib import Path

from sayback.agent import Agent
from sayback.errors import SaybackError

BUNDLED = ("roadside", "assistant")


def load_agent(name: str) -> Agent:
    if name in BUNDLED:
        bundled: Agent = import_module(f"sayback.agents.{name}").agent
        return bundled
    path = Path(name)
    if not path.is_file():
        raise SaybackError(
            f"There is no agent {name}. Give {', '.join(BUNDLED)} or the path of a Python file."
        )
    sys.path.insert(0, str(path.resolve().parent))
    try:
        names = runpy.run_path(str(path), run_name=f"sayback_agent_{path.stem}")
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
        where = f"{path}, line {line}" if line else str(path)
        cause = str(error) if isinstance(error, SaybackError) else f"{type(error).__name__}: {error}"
        raise SaybackError(f"The agent cannot be loaded. Mend {where}. {cause}") from None
    found = {id(value): value for value in names.values() if isinstance(value, Agent)}
    agent = names.get("agent") if len(found) != 1 else next(iter(found.values()))
    if not isinstance(agent, Agent):
        raise SaybackError(
            f"{path} must make one agent: add `agent = Agent(name=..., greeting=..., tools=[...])`."
        )
    return agent

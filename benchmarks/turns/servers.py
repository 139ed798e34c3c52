"""Starts each system in a process of its own."""

import asyncio
import os
import shutil
import subprocess
import sys
import zlib
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from platformdirs import user_cache_path

from sayback.errors import SaybackError
from tests.standins.speech import Script
from tests.standins.vendors import open_vendors

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
PIPECAT = HERE / "peers" / "pipecat.txt"
AGENTS = {"form": "roadside", "overlap": str(HERE / "asker.py"), "open": str(HERE / "talker.py")}
DELAYS = {"stt_s": 0.15, "llm_s": 0.4, "tts_s": 0.15}
MODEL_REPLY = "Good question. Stay in the car."


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@asynccontextmanager
async def providers(recordings, reply=MODEL_REPLY):
    """Their recogniser knows each word of the `recordings`, once the last of its sound has come."""
    script = Script()
    for said in recordings:
        words, loud = said.text.split(), np.flatnonzero(np.abs(said.audio) > np.abs(said.audio).max() / 10)
        for word, stretch in zip(words, np.array_split(loud, len(words)), strict=True):
            script.teach(word, said.audio[stretch[-1] - 40 : stretch[-1] + 9])
    async with open_vendors(script, lambda request: reply, **DELAYS) as vendors:
        vendors.deepgram.loudness = 0.003
        yield vendors


def sayback(vendors, stack, agent="roadside"):
    flags = ("--stack", "deepgram") if stack == "providers" else ()
    flags += ("--llm", "openai") if agent == AGENTS["open"] else ()
    command = "sayback", "serve", agent, "--port", "0", "--db", "sqlite:///calls.db", *flags
    limits = {"SAYBACK_IDLE_S": "120", "SAYBACK_MAX_CALLS": "1000", "SAYBACK_LOG_LEVEL": "warning"}
    return _serving(command, vendors.environment | limits)


def peer(vendors, name):
    paths = [str(ROOT), *([str(install_pipecat())] if name == "pipecat" else [])]
    return _serving(
        [f"benchmarks.turns.peers.{name}"], vendors.environment | {"PYTHONPATH": os.pathsep.join(paths)}
    )


def install_pipecat():
    """The folder that holds it. It stands before this environment on the peer's path."""
    version = f"{zlib.crc32(PIPECAT.read_bytes()):x}-{sys.implementation.cache_tag}"
    folder = user_cache_path("sayback", ensure_exists=True) / f"pipecat-{version}"
    if not folder.exists():
        uv = os.environ.get("UV") or shutil.which("uv")
        installer = (
            [uv, "pip", "install", "--python", sys.executable]
            if uv
            else [sys.executable, "-m", "pip", "install"]
        )
        print(f"Installing Pipecat in {folder}.", file=sys.stderr)
        with TemporaryDirectory(dir=folder.parent) as staging:
            command = [*installer, "--quiet", "--target", f"{staging}/new", "-r", str(PIPECAT)]
            if subprocess.run(command, cwd=staging, stdout=sys.stderr).returncode:
                raise SaybackError(
                    "Pipecat could not be installed. To go without it: python -m benchmarks.turns --peers livekit"
                )
            Path(staging, "new").rename(folder)
    return folder


@asynccontextmanager
async def _serving(command, environment):
    """It runs in an empty folder, with none of the user's settings or keys."""
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("SAYBACK_", "LIVEKIT_"))
    }
    quiet = {"HF_HUB_OFFLINE": "1", "ORT_DISABLE_TELEMETRY": "1", "NO_PROXY": "*", "no_proxy": "*"}
    with TemporaryDirectory() as folder:
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", *command, env=kept | quiet | environment, cwd=folder, stdout=subprocess.PIPE
        )
        try:
            if not (line := (await process.stdout.readline()).decode()):
                raise SaybackError(f"{command[0]} did not start.")
            yield Server(f"{line.split()[-1].rstrip('/').replace('http', 'ws')}/call", process.pid)
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()

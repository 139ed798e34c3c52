"""How long each command keeps a user waiting, with the models downloaded and the bytecode compiled.

python -m benchmarks.commands [--repeats 5]
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import chdir
from functools import partial
from statistics import median_low
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
import soundfile

from benchmarks.turns.speech import Studio
from sayback.audio import RATE

SAYBACK = (sys.executable, "-m", "sayback")
DB = ("--db", "sqlite:///calls.db")
CHAT = "Yes\nI-95 northbound at exit 12, flat tire\nA blue Honda Civic\n4TRX882\n202 555 0123\nYes\nNo\n"
MANY = 50
COMMANDS = {
    "`--help`": (["--help"], ""),
    "`chat`, a whole call": (["chat", *DB], CHAT),
    "`hear`, a line of text": (["hear", "plate"], "four tango romeo x-ray eight eight two\n"),
    "`hear`, 10,000 lines": (["hear", "plate"], "four tango romeo x-ray eight eight two\n" * 10_000),
    "`hear`, a recording": (["hear", "plate", "plate.wav"], ""),
    f"`hear`, {MANY} recordings": (["hear", "plate", *["plate.wav"] * MANY], ""),
    "`score`, a recording": (["score", "plate.wav"], ""),
    "`score`, an hour of speech": (["score", "hour.wav"], ""),
    "`simulate`, a call": (["simulate", "--calls", "1"], ""),
    "`simulate`, 10 calls": (["simulate", "--calls", "10"], ""),
}


def cpu_s():
    return sum(psutil.Process().cpu_times()[2:4])


def run(arguments, typed):
    done = subprocess.run([*SAYBACK, *arguments], input=typed, text=True, capture_output=True)
    if not done.stdout:
        sys.exit(f"sayback {arguments[0]} failed: {done.stderr}")


def start():
    with subprocess.Popen(
        [*SAYBACK, "serve", "--port", "0", *DB], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1].rstrip("/")
            build_opener(ProxyHandler({})).open(f"{url}/healthz").close()
        finally:
            server.kill()


def report(name, work, repeats):
    """The median, which leaves out the run that compiles, or the only run of a command over 8 s."""
    times = []
    while len(times) < repeats and not (times and times[-1][0] > 8):
        began, used = time.perf_counter(), cpu_s()
        work()
        times.append((time.perf_counter() - began, cpu_s() - used))
    wall_s, used_s = map(median_low, zip(*times, strict=True))
    print(f"| {name} | {wall_s:.2f} s | {used_s:.2f} s |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    plate = Studio().say("plate", ("It's four tango romeo x-ray, eight eight two.",), 0).audio
    os.environ["SAYBACK_LOG_LEVEL"] = "warning"
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/bytecode"
        soundfile.write("plate.wav", plate, RATE)
        soundfile.write("hour.wav", np.resize(plate, 3600 * RATE), RATE)
        print("| Command | Wait | CPU |\n|---|---|---|")
        report("`serve`, until `/healthz` answers", start, repeats)
        for name, command in COMMANDS.items():
            report(name, partial(run, *command), repeats)


if __name__ == "__main__":
    main()

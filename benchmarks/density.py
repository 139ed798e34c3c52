"""How many calls a machine holds: CPU and memory a call on providers, and reply times on local models.

python -m benchmarks.density [--systems providers livekit local] [--calls 12] [--data FOLDER]
"""

import argparse
import asyncio
import sys
from contextlib import aclosing
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import psutil

from benchmarks.turns import servers
from benchmarks.turns.client import call, now
from benchmarks.turns.report import figures
from benchmarks.turns.scenes import Diary, Tally, roadside_call, turn
from benchmarks.turns.speech import Studio

SYSTEMS = ("providers", "livekit", "local")
MODEL_REPLY = "Thanks. I have that written down now. Could you please tell me the next detail?"
"""About as long as Sayback's prompts, so that the calls have as many turns a minute."""
CALLERS = 6
RAMP_S = 8.0
SAMPLES = 30


class Load:
    """Keeps a number of calls going, each replaced as it ends."""

    def __init__(self, server, make_call):
        self.tally = Tally()
        self._process, self._make_call, self._lines = psutil.Process(server.pid), make_call, []

    async def raise_to(self, calls):
        for _ in range(added := calls - len(self._lines)):
            self._lines.append(asyncio.create_task(self._line(len(self._lines))))
            await asyncio.sleep(RAMP_S / added)

    async def hold(self, seconds):
        """The cores that the server uses, and its median megabytes in the last third of the time."""
        began, used_s, sizes = now(), self._cpu_s(), []
        for _ in range(SAMPLES):
            failed, _ = await asyncio.wait(self._lines, timeout=seconds / SAMPLES)
            await asyncio.gather(*failed)
            sizes.append(self._process.memory_info().rss / 1e6)
        return (self._cpu_s() - used_s) / (now() - began), median(sizes[-SAMPLES // 3 :])

    async def aclose(self):
        for line in self._lines:
            line.cancel()
        await asyncio.wait(self._lines)

    async def _line(self, number):
        while True:
            await self._make_call(number, self.tally)
            number += 1

    def _cpu_s(self):
        return sum(self._process.cpu_times()[:2])


def roadside(server, callers):
    return lambda number, tally: roadside_call(server.url, *callers[number % CALLERS], tally, Diary(0))


def scripted(url, callers):
    async def make_call(number, tally):
        async with call(url) as client:
            for takes in callers[number % CALLERS][0].values():
                for said in takes:
                    await turn(client, said, tally, Diary(0))

    return make_call


async def weigh(name, server, make_call, options):
    """Memory is the step from a third of the calls to all, which leaves out what the first call loads."""
    async with aclosing(Load(server, make_call)) as load:
        await load.raise_to(few := options.calls // 3)
        _, before = await load.hold(options.seconds / 2)
        await load.raise_to(options.calls)
        load.tally.replies.clear()
        cores, after = await load.hold(options.seconds)
    timed = figures(load.tally)
    print(
        f"| {name} | {options.calls} | {cores / options.calls:.2%} | {(after - before) / (options.calls - few):.1f} MB "
        f"| {timed['replies']} | {timed['reply_p50_ms']} ms | {timed['reply_p95_ms']} ms |",
        flush=True,
    )


async def measure(options):
    studio = Studio(options.data)
    callers = [(studio.answers(seed, pausing=()), studio.written(seed)) for seed in range(CALLERS)]
    print("| System | Calls | Core a call | Each further call | Replies | p50 | p95 |\n" + "|---" * 7 + "|")
    async with servers.providers(studio.recorded, MODEL_REPLY) as vendors:
        for stack in (system for system in options.systems if system != "livekit"):
            async with servers.sayback(vendors, stack) as server:
                await weigh(f"Sayback, {stack}", server, roadside(server, callers), options)
        if "livekit" in options.systems:
            async with servers.peer(vendors, "livekit") as server:
                url = f"{server.url}?stack=providers&reply=llm&scored=1"
                await weigh("livekit-agents with DNSMOS, providers", server, scripted(url, callers), options)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--calls", type=int, default=12)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    if options.calls < 3:
        parser.error("--calls must be at least 3")
    if "livekit" in options.systems and not find_spec("speechmos"):
        sys.exit("DNSMOS is not installed. Run: uv run --group benchmarks python -m benchmarks.density")
    asyncio.run(measure(options))


if __name__ == "__main__":
    main()

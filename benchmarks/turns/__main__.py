"""Sayback against livekit-agents and Pipecat, stock and tuned, timed on the audio at the client.

python -m benchmarks.turns [--json] [--calls 2] [--data FOLDER]
"""

import argparse
import asyncio
import sys
from collections import defaultdict
from contextlib import AsyncExitStack
from itertools import starmap
from pathlib import Path

from benchmarks.turns import report, servers
from benchmarks.turns.client import call
from benchmarks.turns.scenes import Diary, Tally, overlapping_call, roadside_call, scripted_call
from benchmarks.turns.speech import QUESTIONS, Studio
from sayback.errors import SaybackError
from sayback.speech.local.models import VOICE, voice_files, whisper_folder

PEERS = ("livekit", "pipecat")
GAPS_S = {"local": 0.55, "providers": 0.1}
PAUSING = (("callback", "location"), ("plate", "callback"), ("plate", "vehicle"))
BACKCHANNELS = ("Yeah.", "Okay.", "Right.", "Yes.", "Sure.", "I see.")
INTERRUPTIONS = ("Wait, hold on a moment.", "Sorry, hang on a second.", "No, wait a minute.")
CALLS_AT_ONCE = 4


class Race:
    def __init__(self, options):
        self.tallies = defaultdict(Tally)
        """By stack, kind of turn and system."""
        self._options, studio, seeds = options, Studio(options.data), range(options.calls)
        self._callers = [(studio.answers(seed, PAUSING[seed % 3]), studio.written(seed)) for seed in seeds]
        self._questions = [studio.say("open", (QUESTIONS[n % 6],), n) for n in range(3 * options.calls)]
        self._openers = [studio.say("", (text,), 0) for text in ("Yes I'm safe.", "Please say that again.")]
        self._pairs = [
            (studio.say("", (BACKCHANNELS[n % 6],), n), studio.say("", (INTERRUPTIONS[n % 3],), n))
            for n in range(2 * options.calls)
        ]
        self._recordings = studio.recorded

    async def run(self):
        async with servers.providers(self._recordings) as self._vendors, AsyncExitStack() as held:
            starts = (
                held.enter_async_context(servers.peer(self._vendors, name)) for name in self._options.peers
            )
            self._peers = dict(zip(self._options.peers, await asyncio.gather(*starts), strict=True))
            for stack in self._options.stacks:
                await asyncio.gather(*map(self._warm, self._rivals(stack, "llm", "short").values()))
                for scene in self._options.scenes:
                    if stack == "local" or scene != "overlap":
                        print(f"Timing {scene} turns on {stack} speech.", file=sys.stderr)
                        async with servers.sayback(self._vendors, stack, servers.AGENTS[scene]) as ours:
                            play = {"form": self._form, "open": self._open, "overlap": self._overlap}[scene]
                            await play(stack, ours.url, Diary(GAPS_S[stack]))

    async def _warm(self, url):
        async with call(url) as client:
            await client.listen(client.begin(self._openers[0]).end)

    def _rivals(self, stack, stock_reply, tuned_reply=None):
        urls = {}
        for name, server in self._peers.items():
            urls[name] = f"{server.url}?peer={name}&stack={stack}&reply={stock_reply}"
            urls[f"{name} tuned"] = (
                f"{server.url}?peer={name}&stack={stack}&reply={tuned_reply or stock_reply}&tuned=1"
            )
        return urls

    async def _form(self, stack, url, diary):
        """Sayback's questions decide what is said, and each peer is then told the same."""
        at_once = min(len(self._callers), CALLS_AT_ONCE)
        script, lines = [], asyncio.Semaphore(at_once)

        async def lead(caller):
            async with lines:
                await roadside_call(
                    url, *caller, self.tallies[stack, "form", "sayback"], diary, script.append
                )

        async def follow(name, address):
            turns, tally = iter(script), self.tallies[stack, "form", name]
            await asyncio.gather(*(scripted_call(address, turns, tally, diary) for _ in range(at_once)))

        await asyncio.gather(*map(lead, self._callers))
        if stack == "local":  # Side by side, each would be timed on the cores that the others had left.
            for name, address in self._rivals(stack, "short").items():
                await follow(name, address)
        else:
            await asyncio.gather(*starmap(follow, self._rivals(stack, "llm", "short").items()))

    async def _open(self, stack, url, diary):
        async with asyncio.TaskGroup() as calls:
            for name, address in ({"sayback": url} | self._rivals(stack, "llm")).items():
                tally = self.tallies[stack, "open", name]
                calls.create_task(scripted_call(address, self._questions, tally, diary))

    async def _overlap(self, stack, url, diary):
        async with asyncio.TaskGroup() as calls:
            for name, address in ({"sayback": url} | self._rivals(stack, "long")).items():
                tally = self.tallies[stack, "form", name]
                for pairs in (self._pairs[::2], self._pairs[1::2]):
                    calls.create_task(overlapping_call(address, self._openers, pairs, tally, diary))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--json", action="store_true", help="a line for each row, and then the headline")
    parser.add_argument("--calls", type=int, default=2, help="roadside calls; the other trials grow with it")
    parser.add_argument("--data", type=Path, help="real recordings, for all that they have the words for")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--stacks", nargs="+", choices=GAPS_S, default=list(GAPS_S))
    parser.add_argument("--scenes", nargs="+", choices=servers.AGENTS, default=list(servers.AGENTS))
    options = parser.parse_args()
    if options.calls < 1:
        parser.error("--calls must be at least 1")
    try:
        whisper_folder()
        voice_files(VOICE)
        race = Race(options)
        asyncio.run(race.run())
    except* SaybackError as errors:
        sys.exit(str(errors.exceptions[0]))
    (report.as_json if options.json else report.as_tables)(race.tallies)


if __name__ == "__main__":
    main()

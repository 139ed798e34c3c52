"""How often Sayback speaks inside a value that is said with pauses. Real models, on a virtual clock.

python -m benchmarks.turns.pauses [--callers 50] [--data FOLDER] [--line clean]
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks.turns.client import call, now
from benchmarks.turns.scenes import Diary, Tally, turn
from benchmarks.turns.speech import Studio
from benchmarks.turns.virtual import switchboard
from sayback.line.simulator import LineSimulator, Sounds, named_line
from sayback.simulate.clock import run_virtual

TYPED = {
    "location": "Yes.",
    "vehicle": "I'm on I-95 northbound at exit 12 with a flat tire.",
    "plate": "A blue Honda Civic.",
    "callback": "4TRX882",
}
"""What is typed to make the agent ask for each value, after all that is above it."""


async def trial(address, said, tally):
    async with call(address) as client:
        for topic, text in TYPED.items():
            await client.type(text)
            await client.listen(now())
            if topic == said.topic:
                await turn(client, said, tally, Diary(0))
                return client.events
    return None


async def measure(options):
    studio, tallies = Studio(options.data, options.split), defaultdict(Tally)
    sounds = Sounds.load(options.data, options.split)
    first = 0 if options.split == "test" else 10_000
    async with switchboard() as address:
        for seed in range(first, first + options.callers):
            for topic, speech in studio.details(seed, pausing=TYPED).items():
                line = (
                    LineSimulator(named_line(options.line), sounds, seed) if options.line != "clean" else None
                )
                await trial(address(line), studio.say(topic, speech, seed), tallies[topic])
    return tallies


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--callers", type=int, default=50, help="each gives four values")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--line", default="clean")
    outcomes = {topic: tally.cut_offs for topic, tally in run_virtual(measure(parser.parse_args())).items()}
    outcomes["all"] = [each for group in outcomes.values() for each in group]
    print("| Value | Said | Cut off | Share |\n|---|---|---|---|")
    for topic, cut in outcomes.items():
        print(f"| {topic} | {len(cut)} | {sum(cut)} | {sum(cut) / len(cut):.1%} |")


if __name__ == "__main__":
    main()

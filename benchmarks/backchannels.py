"""What a sound over the agent's speech does to its reply. Real models, on a virtual clock.

python -m benchmarks.backchannels --data FOLDER [--split test] [--line clean] [--every 1]
"""

import argparse
import asyncio
import csv
import re
import zlib
from collections import defaultdict
from functools import partial
from itertools import count, groupby
from pathlib import Path

import numpy as np

from benchmarks.turns.client import call, now
from benchmarks.turns.report import percentile_ms
from benchmarks.turns.scenes import talk_over
from benchmarks.turns.servers import AGENTS
from benchmarks.turns.speech import Studio
from benchmarks.turns.virtual import switchboard
from sayback.audio import RATE
from sayback.corpus import read_corpus
from sayback.line.simulator import USUAL_LEVEL, LineSimulator, Sounds, named_line, speech_level
from sayback.recordings import read_recording
from sayback.simulate.clock import run_virtual
from sayback.words import phrases, plain

LISTENING = phrases(
    "ok|okay|yeah|yes|yep|yup|aye|right|all right|alright|sure|exactly|absolutely|perfect|good|great|fine|cool",
    "m+|mh|hm+|uh huh|uh|um|oh+|thank you|thanks|i see|thats",
)
"""Model-labelled: the words in these transcripts that only show that someone is listening."""
INSIDE_S, LONGEST_OVERLAP_S, FIRST_WORDS = 0.5, 0.8, 8
EARLIEST_S, SPREAD_S = 0.4, 1.2
"""A sound's real place in the other's turn is folded into this stretch of the agent's question."""
NOISES = ("sneeze", "dog_bark", "baby_cry", "chainsaw")
NOISY_LINES, NOISY_CALLS = ("highway", "storm", "gale", "bursts"), 10


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [
            row | {"start": float(row["start"]), "end": float(row["end"])} for row in csv.DictReader(file)
        ]


def transcribed(data, split, studio):
    """Turns that began while the other person was talking, in a synthetic voice."""
    for name, rows in groupby(rows_of(data / "text" / "timed_turns.csv"), lambda row: row["call"]):
        turns = list(rows) if ("dev", "test")[zlib.crc32(name.encode()) % 2] == split else []
        for seed, turn in enumerate(turns):
            others = (other for other in turns if other["role"] != turn["role"])
            host = next(
                (
                    each
                    for each in others
                    if each["start"] + INSIDE_S < turn["start"] < each["end"] - INSIDE_S
                ),
                None,
            )
            if host is None or re.search("<UNIN|<INAUD", turn["text"]):
                continue
            text = " ".join(re.sub("<.*?>", "", turn["text"]).split()[:FIRST_WORDS])
            listens = not LISTENING.sub("", plain(text)).strip()
            if not listens or turn["end"] < host["end"]:
                said = partial(studio.say, "", (_sayable(text),), seed)
                yield (
                    "transcribed backchannels" if listens else "transcribed interruptions",
                    said,
                    turn["start"] - host["start"],
                )


def _sayable(text):
    """The voice would spell out a hum."""
    text = re.sub(r"(?i)\bm[mh]+[- ]h?m+\b", "um hum", text.replace("OK", "okay"))
    return re.sub(r"(?i)\bmm+\b", "hmm", text)


def recorded(data, split, studio):
    def keep(audio):
        return partial(studio.keep, "", (), audio * np.float32(USUAL_LEVEL / speech_level(audio)))

    for index, clip in enumerate(read_corpus(data, split)):
        if clip.source == "speech_commands" and (word := plain(clip.text)) in ("yes", "no", "stop"):
            yield (
                'real "yes"' if word == "yes" else 'real "no" and "stop"',
                keep(read_recording(clip.path)),
                index / 7,
            )
        elif clip.path.parent.name in NOISES:
            audio = read_recording(clip.path)
            peak = int(np.abs(audio).argmax())
            yield (
                "real sneezes, barks, cries and saws",
                keep(audio[max(peak - RATE // 2, 0) :][:RATE]),
                index / 7,
            )
    for turn in rows_of(data / "conversation" / "turns.csv") if split == "test" else ():
        if turn["end"] - turn["start"] <= LONGEST_OVERLAP_S:
            audio = read_recording(data / turn["path"])[int(turn["start"] * RATE) : int(turn["end"] * RATE)]
            yield "real short turns in meetings", keep(audio), turn["start"]


async def trial(address, said, into_s):
    async with call(address) as client:
        await client.type("Yes.")
        return await talk_over(client, now(), said, EARLIEST_S + into_s % SPREAD_S)


async def stutters(address):
    """How often the agent falls silent, and for how long it talks, when there is only noise."""
    async with call(address) as client:
        for text in ("Yes.", *["Say that again."] * 5):
            await client.type(text)
            await client.listen(now())
            await asyncio.sleep(1)
        return len(client.clears), sum(line["end"] - line["start"] for line in client.ends(0))


async def measure(options):
    studio, outcomes = Studio(split=options.split), defaultdict(list)
    sounds, counts = Sounds.load(options.data, options.split), defaultdict(count)
    async with switchboard(AGENTS["overlap"]) as address:
        for source in (transcribed, recorded):
            for seed, (group, said, into_s) in enumerate(source(options.data, options.split, studio)):
                line = (
                    LineSimulator(named_line(options.line), sounds, seed) if options.line != "clean" else None
                )
                if next(counts[group]) % options.every == 0:
                    outcomes[group].append(await trial(address(line), said(), into_s))
        print("| Sound | Trials | Reply given up | Yield p50 | Yield p95 |\n|---|---|---|---|---|")
        for group, trials in sorted(outcomes.items()):
            ended = [yield_s for given_up, yield_s in trials if given_up]
            times = " | ".join(f"{percentile_ms(ended, rank)} ms" if ended else "" for rank in (50, 95))
            print(f"| {group} | {len(trials)} | {len(ended)} ({len(ended) / len(trials):.1%}) | {times} |")
        print("\n| Noise alone | Minutes of agent speech | Pauses in it |\n|---|---|---|")
        for name in NOISY_LINES:
            lines = (
                LineSimulator(named_line(name), sounds, seed) for seed in range(0, NOISY_CALLS, options.every)
            )
            pauses, talk_s = np.sum([await stutters(address(line)) for line in lines], axis=0)
            print(f"| {name} | {talk_s / 60:.1f} | {pauses:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--every", type=int, default=1, help="take one sound in this many")
    parser.add_argument("--line", default="clean")
    run_virtual(measure(parser.parse_args()))


if __name__ == "__main__":
    main()

"""How fast the kinds parse, and how they do on real transcripts: python -m benchmarks.fields [--data DIR]"""

import argparse
import csv
import re
import time
import zlib
from pathlib import Path
from statistics import median

from sayback.fields import KINDS, Code, Location, Phone, Plate, Vehicle

TURN = "I'm on I-95 north at exit 12 in a 2015 blue Honda Civic, plate 4TRX882, call me on 202 555 0123. "
ROADSIDE = (
    Location("I-95 northbound near exit 12"),
    Vehicle("blue Honda Civic"),
    Plate("4TRX882"),
    Phone("+12025550123"),
)


def milliseconds(text: str, repeats: int) -> float:
    """CPU time for every kind to read one turn that none has seen before."""
    times = []
    for padding in range(repeats):
        turn, start = text + " " * padding, time.process_time()
        for kind in KINDS.values():
            kind.parse(turn, asked=True)
        times.append(1000 * (time.process_time() - start))
    return median(times)


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def report_conversations(data: Path) -> None:
    """Calls with odd numbers were used to write the rules; those with even numbers are reported."""
    held_out = [row for row in rows(data / "text/timed_turns.csv") if int(row["call"][-1]) % 2 == 0]
    turns = [re.sub(r"<.*?>", "", row["text"]) for row in held_out]
    for value in ROADSIDE:
        filled = sum(value.parse(turn, asked=False) is not None for turn in turns)
        edited = sum(value.edit(turn) not in (None, value) for turn in turns)
        print(f"{value.kind()}: of {len(turns)} unrelated turns, {filled} fill it and {edited} edit it")


def report_postcodes(data: Path) -> None:
    """Half of the speakers were used to write the rules; the other half is reported."""
    attempts = [
        row for row in rows(data / "text/callers_postcodes.csv") if zlib.crc32(row["speaker"].encode()) % 2
    ]
    read = stripped = 0
    for row in attempts:
        truth, reading = row["truth"].replace(" ", ""), Code.parse(row["stt_best"], asked=True)
        read += reading is not None and reading.value == truth
        stripped += re.sub(r"\W", "", row["stt_best"]).upper() == truth
    total = len(attempts)
    print(
        f"postcodes: of {total} attempts, Code reads {read / total:.1%}; removing spaces {stripped / total:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a data folder with text/")
    data = parser.parse_args().data
    for copies, repeats in ((1, 101), (10, 21), (100, 5)):
        print(f"{len(TURN) * copies} characters, all kinds: {milliseconds(TURN * copies, repeats):.1f} ms")
    if data:
        report_conversations(data)
        report_postcodes(data)


if __name__ == "__main__":
    main()

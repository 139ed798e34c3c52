"""How often fusing a caller's attempts gives the right postcode, from a cloud recogniser's plain text.

    python benchmarks/postcodes.py --data DATA

DATA/text/callers_postcodes.csv holds real calls from EVI (PolyAI, CC BY 4.0), three attempts each.
Half of the speakers were used for tuning, and the other half were not.
"""

import argparse
import csv
import json
import re
import time
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from sayback.fields import Code, Reading
from sayback.heard import Heard
from sayback.verify.belief import Belief

AREAS = """
    AB AL B BA BB BD BH BL BN BR BS BT CA CB CF CH CM CO CR CT CV CW DA DD DE DG DH DL DN DT DY E EC EH EN EX FK
    FY G GL GU GY HA HD HG HP HR HS HU HX IG IM IP IV JE KA KT KW KY L LA LD LE LL LN LS LU M ME MK ML N NE NG NN
    NP NR NW OL OX PA PE PH PL PO PR RG RH RM S SA SE SG SK SL SM SN SO SP SR SS ST SW SY TA TD TF TN TQ TR TS TW
    UB W WA WC WD WF WN WR WS WV YO ZE
"""
FORMAT = re.compile(r"([A-Z]{1,2})\d[A-Z\d]?\d[A-Z]{2}")
ISSUED = re.compile(r"([A-Z]\d[A-HJKPS-UW\d]?|[A-Z]{2}\d[ABEHMNPRV-Y\d]?)\d[ABD-HJLNP-UW-Z]{2}")
"""The letters that Royal Mail uses at each place."""


class Postcode(Code):
    label = "postcode"
    names = ("postcode", "post code")
    areas = frozenset(AREAS.split())

    @classmethod
    def prior(cls, value: str) -> float:
        if not (match := FORMAT.fullmatch(value)):
            return 0.0003
        return (1.0 if match[1] in cls.areas else 0.03) * (1.0 if ISSUED.fullmatch(value) else 0.03)

    @property
    def enough(self) -> bool:
        return len(self) >= 5


@dataclass(frozen=True)
class Outcome:
    tuned_on: bool
    truth: str
    last_alone: bool
    fused: bool
    confidence: float
    seconds: float


def attempts_by_call(data: Path) -> list[list[dict[str, str]]]:
    calls = defaultdict(list)
    with (data / "text/callers_postcodes.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            calls[row["call"]].append(row)
    return [sorted(rows, key=lambda row: int(row["attempt"])) for rows in calls.values()]


def fuse(rows: list[dict[str, str]]) -> Outcome:
    belief, truth, started = Belief(Postcode), rows[0]["truth"].replace(" ", ""), time.process_time()
    reading: Reading | None = None
    for row in rows:
        heard = Heard(row["stt_best"], alternatives=tuple(json.loads(row["stt_nbest"])[1:]))
        reading = Postcode.parse(heard.text, asked=True)
        belief = belief.hear(heard, reading)
    return Outcome(
        tuned_on=zlib.crc32(rows[0]["speaker"].encode()) % 2 == 0,
        truth=truth,
        last_alone=reading is not None and reading.value == truth,
        fused=belief.best == truth,
        confidence=belief.confidence,
        seconds=(time.process_time() - started) / len(rows),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    outcomes = [fuse(rows) for rows in attempts_by_call(parser.parse_args().data)]
    print("| Speakers | Calls | Last attempt alone | Fused | Mean confidence |\n|---|---|---|---|---|")
    for name, wanted in {"Tuned on": (True,), "Held out": (False,), "All": (True, False)}.items():
        some = [each for each in outcomes if each.tuned_on in wanted]
        shares = (
            mean(getattr(each, column) for each in some) for column in ("last_alone", "fused", "confidence")
        )
        print(f"| {name} | {len(some)} | {' | '.join(f'{share:.1%}' for share in shares)} |")
    print(
        f"\nParsing and fusing: {median(each.seconds for each in outcomes) * 1000:.1f} ms an attempt (median)"
    )


if __name__ == "__main__":
    main()

"""First-try exact match of spoken codes, with the speller and with Whisper alone.

python -m benchmarks.hearing --data FOLDER
"""

import argparse
import json
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import hearing_sets
from benchmarks.hearing_sets import Spoken
from benchmarks.in_band import degrade_in_band
from sayback.audio import Audio
from sayback.corpus import Split
from sayback.heard import Heard
from sayback.hearing import Question, load_models
from sayback.line.simulator import LINES, Sounds, degrade
from sayback.speech.local.context import context
from sayback.speech.local.workers import LIVE
from training.plain_whisper import PlainWhisper

NOISY = ("clean", "highway", "storm")
ALL = (*NOISY, "gale", "passenger", "dropouts")
_plain = cache(PlainWhisper)


@dataclass(frozen=True, slots=True)
class Try:
    right: bool
    listed: bool
    whisper_right: bool
    confidence: float


def sets(data: Path, split: Split, count: int) -> dict[str, Callable[[], Iterable[Spoken]]]:
    return {
        "an4": lambda: hearing_sets.recorded(data, split),
        "fsdd": lambda: hearing_sets.joined(data, "fsdd", ("digit",), count),
        "asterisk": lambda: hearing_sets.joined(data, "asterisk", ("letter", "digit"), count),
        "nato": lambda: hearing_sets.joined(data, "asterisk", ("nato", "digit"), count),
        "piper": lambda: hearing_sets.synthetic(split, count),
    }


def judge(spoken: Spoken, heard: Heard, plain: Heard) -> Try:
    """`plain` is from Whisper alone, prompted with the question and the field's terms."""
    question = Question(spoken.kind)
    guesses, alone = question.values(heard), question.values(plain)
    values = [guess.value for guess in guesses]
    return Try(
        right=values[:1] == [spoken.value],
        listed=spoken.value in values,
        whisper_right=bool(alone) and alone[0].value == spoken.value,
        confidence=guesses[0].probability if guesses else 0.0,
    )


def hear(spoken: Spoken, audio: Audio) -> Heard:
    return Question(spoken.kind).listen(audio)


def hear_plainly(kind: str, clips: list[Audio]) -> Iterator[Heard]:
    return map(Heard, _plain().transcribe(clips, context(Question(kind).expectation, spelling_words=True)))


def summary(tries: list[Try]) -> dict[str, float | None]:
    right, confidence = np.array([(each.right, each.confidence) for each in tries]).T
    figures = {
        "codes": len(tries),
        "exact": right.mean(),
        "among_five": np.mean([each.listed for each in tries]),
        "whisper_alone": np.mean([each.whisper_right for each in tries]),
        "mean_confidence": confidence.mean(),
        "auroc": roc_auc_score(right, confidence) if 0 < right.mean() < 1 else None,
    }
    return {name: figure and round(figure, 3) for name, figure in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--sets", nargs="+", default=["an4", "fsdd", "asterisk", "nato", "piper"])
    parser.add_argument("--lines", nargs="+", choices=LINES, help="in place of each set's usual lines")
    parser.add_argument("--count", type=int, default=40, help="codes in each set that is made up")
    parser.add_argument("--mixes", type=int, default=2, help="noise mixes of each AN4 code at 10 and 5 dB")
    parser.add_argument("--in-band", action="store_true", help="set each SNR within the telephone band")
    args = parser.parse_args()
    send = degrade_in_band if args.in_band else degrade
    sounds, everything = Sounds.load(args.data, args.split), []
    load_models()
    for name in args.sets:
        codes, pooled = list(sets(args.data, args.split, args.count)[name]()), []
        for line in args.lines or (ALL if name == "an4" else NOISY):
            mixes = codes * (args.mixes if name == "an4" and line in NOISY[1:] else 1)
            clips = [send(code.audio, LINES[line], sounds, seed) for seed, code in enumerate(mixes)]
            began = time.process_time()
            heard = list(LIVE.map(hear, mixes, clips))
            cpu_ms = round(1000 * (time.process_time() - began) / len(mixes))
            tries = list(map(judge, mixes, heard, hear_plainly(codes[0].kind, clips), strict=True))
            pooled += tries
            print(json.dumps({"set": name, "line": line, **summary(tries), "cpu_ms": cpu_ms}), flush=True)
        print(json.dumps({"set": name, "line": "all", **summary(pooled)}), flush=True)
        everything += pooled
    print(json.dumps({"set": "all", "line": "all", **summary(everything)}))


if __name__ == "__main__":
    main()

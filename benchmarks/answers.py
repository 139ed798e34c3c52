"""How often yes and no are heard rightly, and how often a no, a noise or a bystander is taken for a yes.

python -m benchmarks.answers --data FOLDER
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sayback.audio import RATE, Audio
from sayback.corpus import Split, read_corpus
from sayback.hearing import Question, load_models
from sayback.line.simulator import LINES, Line, LineSimulator, Sounds, degrade
from sayback.recordings import read_recording
from sayback.speech.local.workers import LIVE

QUESTION = Question("yesno")
SURE = 0.9
ANSWER_LINES = {
    "clean": LINES["clean"],
    "10 dB": LINES["highway"],
    "5 dB": LINES["storm"],
    "radio at 5 dB": replace(LINES["radio"], radio_snr_db=5),
    "passenger at 5 dB": replace(LINES["passenger"], voice_snr_db=5),
}
BACKGROUNDS = {
    "noise": Line(noise_snr_db=0, noises=()),
    "bursts": Line(burst_snr_db=0, noise_snr_db=25),
    "music": Line(noise_snr_db=0, noises=("music",)),
    "radio": Line(radio_snr_db=0),
    "passenger": Line(voice_snr_db=0, noise_snr_db=15),
}


def spoken(data: Path, split: Split, word: str) -> list[Audio]:
    return [read_recording(clip.path) for clip in read_corpus(data, split) if clip.text.lower() == word]


def nobody(line: Line, sounds: Sounds, count: int) -> Iterator[Audio]:
    """Between half a second and four seconds of the line with no caller on it."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        silence = np.zeros(int(rng.uniform(1.5, 5) * RATE), np.float32)
        sound = LineSimulator(replace(line, codec="mulaw"), sounds, seed, rng.uniform(0.01, 0.08)).whole(
            silence
        )
        yield sound[RATE:]


def tally(clips: list[Audio]) -> dict[str, int]:
    """`sure_yes` counts those of the yeses that are strong enough to confirm a value alone."""
    counts = Counter(clips=len(clips), yes=0, sure_yes=0, no=0)
    for heard in LIVE.map(QUESTION.listen, clips):
        for guess in QUESTION.values(heard):
            counts[str(guess.value)] += 1
            counts["sure_yes"] += guess.value == "yes" and guess.probability >= SURE
    return dict(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--noes", type=int, default=300, help="mixes of a no on each line at 5 dB")
    parser.add_argument("--others", type=int, default=100, help="mixes in each other row of yeses and noes")
    parser.add_argument("--backgrounds", type=int, default=1000, help="clips with no caller, in all")
    parser.add_argument("--words", nargs="*", default=["yes", "no"], help="the answers to try")
    args = parser.parse_args()
    sounds = Sounds.load(args.data, args.split)
    load_models()
    for word in args.words:
        said = spoken(args.data, args.split, word)
        for name, line in ANSWER_LINES.items():
            count = (
                len(said) if name == "clean" else args.noes if word == "no" and "5" in name else args.others
            )
            clips = [degrade(said[seed % len(said)], line, sounds, seed) for seed in range(count)]
            print(json.dumps({"said": word, "line": name, **tally(clips)}), flush=True)
    for name, line in BACKGROUNDS.items():
        clips = list(nobody(line, sounds, args.backgrounds // len(BACKGROUNDS)))
        print(json.dumps({"said": None, "line": name, **tally(clips)}), flush=True)


if __name__ == "__main__":
    main()

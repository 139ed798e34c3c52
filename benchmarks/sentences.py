"""Word error rate on ordinary read speech, with Sayback's changes to Whisper and without.

python -m benchmarks.sentences --data FOLDER
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from sayback.corpus import Clip, read_corpus
from sayback.line.simulator import LINES, Sounds, degrade
from sayback.recordings import read_recording
from sayback.speech.local import local_recogniser
from sayback.speech.local.workers import LIVE
from sayback.words import plain
from training.plain_whisper import PlainWhisper


def error_rate(clips: list[Clip], texts: Iterable[str]) -> float:
    """A transcript that runs on costs no more than one that is all wrong."""
    said = [plain(clip.text).split() for clip in clips]
    errors = (
        min(Levenshtein.distance(words, plain(text).split()), len(words))
        for words, text in zip(said, texts, strict=True)
    )
    return round(sum(errors) / sum(map(len, said)), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    args = parser.parse_args()
    clips = [clip for clip in read_corpus(args.data, args.split) if clip.kind == "read_speech"]
    sounds, recogniser, whisper = Sounds.load(args.data, args.split), local_recogniser(), PlainWhisper()
    for line in ("wideband", "clean", "storm", "passenger"):
        heard = [
            degrade(read_recording(clip.path), LINES[line], sounds, seed) for seed, clip in enumerate(clips)
        ]
        ours = error_rate(clips, (each.text for each in LIVE.map(recogniser.hear, heard)))
        theirs = error_rate(clips, whisper.transcribe(heard, ""))
        print(
            json.dumps({"line": line, "sentences": len(clips), "sayback": ours, "whisper": theirs}),
            flush=True,
        )


if __name__ == "__main__":
    main()

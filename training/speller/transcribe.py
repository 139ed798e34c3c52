"""Gathers the clean speech, and gives each utterance the text that the decoder should write for it."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

from rapidfuzz import fuzz

from sayback.audio import RATE
from sayback.speech.local.workers import LIVE
from sayback.words import plain
from training.plain_whisper import PlainWhisper
from training.speller.labels import written
from training.speller.utterances import Utterance, load, recorded, save


def transcribed(whisper: PlainWhisper, utterance: Utterance) -> Utterance:
    """A read sentence takes plain Whisper's own punctuation, if it has the words right."""
    if utterance.source != "librispeech":
        return replace(utterance, text=utterance.text or written(utterance.words))
    text = whisper.decode(whisper.encode(utterance.audio, len(utterance.audio) / RATE + 1)).text
    return replace(
        utterance, text=text if fuzz.ratio(plain(text), plain(" ".join(utterance.words))) >= 96 else None
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    args = parser.parse_args()
    write = partial(transcribed, PlainWhisper())
    save(args.work / "dev" / "speech.pickle", LIVE.map(write, recorded(args.data, "dev")))
    speech = (*recorded(args.data, "train"), *load(args.work / "synthetic"))
    save(args.work / "train" / "speech.pickle", LIVE.map(write, speech))


if __name__ == "__main__":
    main()

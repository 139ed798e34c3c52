"""Makes one file of examples: clean speech, in a new voice, over a random line, as Whisper encodes it."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator

from sayback.audio import RATE, Audio
from sayback.corpus import Split
from sayback.line.simulator import Line, LineSimulator, Sounds, random_line, speech_level
from sayback.line.sounds import pick
from sayback.line.synthetic import shaped, unit
from sayback.speech.local.speller import spoken_part
from sayback.speech.local.whisper import Whisper
from training.speller.splice import Splicer
from training.speller.utterances import Example, Utterance, load, recorded, save

SHARES = {
    "an4": 28,
    "spliced an4": 24,
    "speech_commands": 12,
    "spliced speech_commands": 6,
    "librispeech": 3,
    "kokoro": 7,
    "spliced kokoro": 5,
    "piper": 8,
    "flite": 6,
    "espeak": 3,
    "nobody": 4,
}
LEVEL = 0.05


def revoiced(audio: Audio, rng: Generator) -> Audio:
    """Another size of speaker, and another microphone."""
    if rng.random() < 0.85:
        audio = soxr.resample(audio, RATE * rng.uniform(0.86, 1.16), RATE, "MQ")
    if rng.random() < 0.6:
        knots_db = rng.normal(0, 4, 7)
        audio = shaped(audio, lambda hz: 10 ** (np.interp(hz, np.geomspace(150, 8000, 7), knots_db) / 20))
    return audio * np.float32(LEVEL / speech_level(audio))


def richer(sounds: Sounds, talkers: list[Audio], rng: Generator) -> Sounds:
    """Few noises are recorded, so each is retuned and recoloured, and crowds are made from the voices."""

    def retuned(sound: Audio) -> Audio:
        return revoiced(soxr.resample(sound[: 10 * RATE], RATE * 2 ** rng.uniform(-1, 1), RATE, "LQ"), rng)

    def crowd() -> Audio:
        voices = (unit(pick(rng, sounds.voices)) * rng.uniform(0.3, 1) for _ in range(rng.integers(5, 25)))
        hubbub = sum(np.roll(np.resize(voice, 8 * RATE), rng.integers(8 * RATE)) for voice in voices)
        room = LineSimulator(Line(reverb_snr_db=rng.uniform(-8, 8)), seed=int(rng.integers(2**31)))
        return revoiced(room.whole(unit(hubbub) * np.float32(LEVEL)), rng)

    noises = {kind: [retuned(pick(rng, found)) for _ in range(20)] for kind, found in sounds.noises.items()}
    noises["babble"] = [crowd() for _ in range(40)]
    voices = [*sounds.voices, *(pick(rng, talkers) for _ in range(len(sounds.voices) // 3))]
    return replace(sounds, noises=noises, voices=[revoiced(voice, rng) for voice in voices])


def hard_line(rng: Generator) -> Line:
    line, draw = random_line(rng), rng.random()
    if draw < 0.42:
        noises = ("traffic", "wind", "rain", "babble", "babble", "static") if draw < 0.3 else ()
        return Line(noise_snr_db=rng.uniform(-1, 15), noises=noises, codec=pick(rng, ("mulaw", line.codec)))
    return Line(voice_snr_db=rng.uniform(5, 15), codec="mulaw") if draw < 0.47 else line


def examples(data: Path, work: Path, split: Split, count: int, rng: Generator) -> Iterator[Example]:
    pools: defaultdict[str, list[Utterance]] = defaultdict(list)
    for utterance in (*recorded(data, split), *load(work / "synthetic")):
        if split == "train" or utterance.source in ("an4", "speech_commands", "librispeech"):
            pools[utterance.source].append(utterance)
    pools["nobody"].append(Utterance(np.zeros(RATE, np.float32), (), "nobody", ""))
    splicer = Splicer(load(work / "words") if split == "train" else ())
    shares = {name: share for name, share in SHARES.items() if name in pools or name in splicer.sources}
    sounds = richer(Sounds.load(data, split), [utterance.audio for utterance in pools["an4"]], rng)
    whisper = Whisper()
    for source in rng.choice(list(shares), count, p=np.array([*shares.values()]) / sum(shares.values())):
        said = pick(rng, pools[source]) if source in pools else splicer.string(source, rng)
        audio = revoiced(said.audio, rng) if said.words else said.audio
        audio = np.pad(audio, [int(RATE * max(0, rng.uniform(-0.25, 0.5))) for _ in "<>"])
        line = hard_line(rng)
        if not said.words:
            line = replace(line, voice_snr_db=None, radio_snr_db=None, burst_snr_db=pick(rng, (None, 0)))
        heard = LineSimulator(line, sounds, int(rng.integers(2**31)), LEVEL).whole(audio)
        yield Example.of(*spoken_part(whisper.encode(heard)), said.words, str(source))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--split", choices=("train", "dev"), default="train")
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    made = examples(args.data, args.work, args.split, args.count, np.random.default_rng(args.seed))
    save(args.work / args.split / f"{args.seed}.pickle", made)


if __name__ == "__main__":
    main()

"""Has one family of synthetic voices read random scripts."""

import argparse
import io
import json
import re
import subprocess
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import soundfile
import soxr

from sayback.audio import RATE, Audio
from sayback.speech.local import PiperVoice
from sayback.speech.local.models import fetch
from sayback.speech.local.sessions import open_session
from sayback.speech.local.vocabulary import LETTERS, NUMBERS
from training.speller.scripts import script
from training.speller.sentences import sentence
from training.speller.utterances import Utterance, save

Reader = Callable[[str, Random], tuple[Audio, str]]
"""Reads a script aloud, and names the voice that it chose."""

KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_SOUNDS = {"eɪ": "A", "aɪ": "I", "oʊ": "O", "aʊ": "W", "ɔɪ": "Y", "dʒ": "ʤ", "tʃ": "ʧ"}  # noqa: RUF001
ESPEAK_ACCENTS = ("en-us", "en-us", "en-us-nyc", "en-gb", "en-gb-x-rp", "en-gb-scotland", "en-029")
ESPEAK_VARIANTS = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "f5", "klatt", "klatt2", "klatt3")


def _run(*command: str) -> Audio:
    wav = subprocess.run(command, capture_output=True, check=True).stdout
    audio, rate = soundfile.read(io.BytesIO(wav), dtype="float32")
    return soxr.resample(audio, rate, RATE)


def _name_a(text: str, spelling: str = "eigh") -> str:
    """Keeps the letter A from being read as the article."""
    return re.sub(r"\bA\b", spelling, text)


def espeak(text: str, rng: Random) -> tuple[Audio, str]:
    voice = f"{rng.choice(ESPEAK_ACCENTS)}+{rng.choice(ESPEAK_VARIANTS)}"
    manner = f"-s{rng.randint(120, 185)}", f"-p{rng.randint(25, 70)}", f"-g{rng.choice((0, 0, 3, 8))}"
    return _run("espeak-ng", "--stdout", "-v", voice, *manner, _name_a(text)), voice


def flite(text: str, rng: Random) -> tuple[Audio, str]:
    voice = rng.choice(("kal16", "awb", "rms", "slt"))
    pace = f"duration_stretch={rng.uniform(0.85, 1.35)}"
    return _run(
        "flite", "-voice", voice, "--setf", pace, "-t", _name_a(text, "ay"), "-o", "/dev/stdout"
    ), voice


def piper(name: str) -> Reader:
    voice = PiperVoice(name)
    return lambda text, rng: (voice.say(_name_a(text), speed=rng.uniform(0.8, 1.15)), name)


def kokoro(folder: Path) -> Reader:
    """Each reading blends an English voice with another, often a foreign one, for a new speaker."""
    session = open_session(fetch(KOKORO, "onnx/model.onnx"))
    from piper_tts.phonemize_espeak import EspeakPhonemizer

    phonemizer = EspeakPhonemizer()
    vocabulary = json.loads(fetch(KOKORO, "tokenizer.json").read_bytes())["model"]["vocab"]
    styles = {
        path.stem: np.fromfile(path, np.float32).reshape(-1, 256) for path in sorted(folder.glob("*.bin"))
    }
    english = [name for name in styles if name[0] in "ab"]

    def read(text: str, rng: Random) -> tuple[Audio, str]:
        name, other, blend = rng.choice(english), rng.choice(list(styles)), rng.uniform(0, 0.6)
        sentences = phonemizer.phonemize("en-us" if name[0] == "a" else "en-gb-x-rp", _name_a(text))
        sounds = " ".join(map("".join, sentences))
        for pair, sound in KOKORO_SOUNDS.items():
            sounds = sounds.replace(pair, sound)
        ids = [vocabulary[sound] for sound in sounds if sound in vocabulary]
        style = (1 - blend) * styles[name][len(ids)] + blend * styles[other][len(ids)]
        speed = np.array([rng.uniform(0.85, 1.15)], np.float32)
        (audio,) = session.run(None, {"input_ids": [[0, *ids, 0]], "style": style[None], "speed": speed})
        return soxr.resample(audio.ravel(), 24_000, RATE), name

    return read


def spelling(rng: Random) -> tuple[str, None]:
    return script(rng).replace(",,", ",").replace(",.", ".").replace(",?", "?"), None


WRITERS = {"codes": spelling, "sentences": sentence}
"""Each gives a script, and how it is written if that is known."""


def utterances(read: Reader, source: str, scripts: str, count: int, rng: Random) -> Iterator[Utterance]:
    for _ in range(count):
        said, written = WRITERS[scripts](rng)
        audio, speaker = read(said, rng)
        yield Utterance(audio, words_of(said, pronouns=written is not None), source, speaker, written)


def words_of(said: str, *, pronouns: bool) -> tuple[str, ...]:
    """Lower case, but for the names of letters. With `pronouns`, an I is a letter only before a number."""
    spaced = re.sub(r"\b[A-Z]{2,4}\b", lambda letters: " ".join(letters[0]), said)
    words = re.findall(r"(?i)x-ray|[\w']+", spaced)
    return tuple(
        word
        if word in LETTERS and (word != "I" or not pronouns or after in (*NUMBERS, "as"))
        else word.lower()
        for word, after in pairwise([*words, ""])
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=("espeak", "flite", "piper", "kokoro"))
    parser.add_argument("scripts", choices=WRITERS)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kokoro-voices", type=Path, help="a folder of Kokoro's voices, as NAME.bin")
    args = parser.parse_args()
    read = {
        "espeak": lambda: espeak,
        "flite": lambda: flite,
        "piper": lambda: piper("en_US-ljspeech-medium"),
        "kokoro": lambda: kokoro(args.kokoro_voices),
    }[args.engine]()
    name = f"{args.engine}-{args.scripts}-{args.seed}"
    made = utterances(read, args.engine, args.scripts, args.count, Random(name))
    save(args.work / "synthetic" / f"{name}.pickle", made)


if __name__ == "__main__":
    main()

"""Whether plain Whisper mishears a spoken code: the truth that risk is trained and judged on."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from sayback.audio import Audio, to_pcm
from sayback.corpus import Clip, Split, read_corpus
from sayback.errors import SaybackError
from sayback.line.report import report_on
from sayback.line.score import Cause, Model, Score
from training.plain_whisper import PlainWhisper

PROMPT = "Spell it out, one letter or digit at a time."
DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
WORDS = {word: str(digit) for digit, word in enumerate(DIGITS)} | {"OH": "0"}
USUAL_LETTERS = 0.55
"""Speech that is no code is scored as a code with this share of letters would be."""


def characters(text: str) -> str:
    """The letters and digits in a text. O and zero count as one, since both are said "oh"."""
    words = re.findall(r"[A-Z0-9]+", text.upper())
    return "".join(WORDS.get(word, word) for word in words).replace("O", "0")


def letter_share(text: str) -> float:
    """How much of what was said is letters, which are misheard far more often than digits."""
    words = text.upper().split()
    if all(len(word) == 1 or word in WORDS for word in words):
        return sum(len(word) == 1 for word in words) / len(words)
    return USUAL_LETTERS


def spoken_codes(data: Path, split: Split) -> list[Clip]:
    """Recordings of 5 to 10 letters and digits, said one by one."""
    return [
        clip
        for clip in read_corpus(data, split)
        if clip.kind != "read_speech" and 5 <= len(clip.text.split()) == len(characters(clip.text)) <= 10
    ]


def errors(truth: str, heard: str) -> int:
    return Levenshtein.distance(characters(truth), characters(heard))


def transcribe(clips: Sequence[Audio], store: Path, prompt: str = PROMPT) -> list[str]:
    """Transcripts are kept in `store` under a hash of their sound, so that no clip is recognised twice."""
    store.parent.mkdir(parents=True, exist_ok=True)
    store.touch()
    known = dict(json.loads(line) for line in store.read_text().splitlines())
    names = [hashlib.sha256(prompt.encode() + to_pcm(audio)).hexdigest()[:16] for audio in clips]
    keys = dict(zip(names, clips, strict=True))
    if new := [key for key in keys if key not in known]:
        with store.open("a") as file:
            for key, text in zip(
                new, PlainWhisper().transcribe([keys[key] for key in new], prompt), strict=True
            ):
                known[key] = text
                print(json.dumps([key, text]), file=file, flush=True)
    return [known[key] for key in names]


def scored(model: Model, audio: Audio) -> Score:
    """A clip in which the scorer finds no speech has no score, which the gate takes as a rough line."""
    try:
        return report_on("a clip", [audio], model).overall
    except SaybackError:
        return Score(1.0, dict.fromkeys(Cause, 0.0))

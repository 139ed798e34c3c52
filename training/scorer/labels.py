"""Whether plain Whisper mishears a spoken code: the truth that risk is trained and judged on."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from sayback.audio import Audio, to_pcm
from sayback.corpus import Clip, Split, read_corpus
from training.plain_whisper import PlainWhisper

PROMPT = "Spell it out, one letter or digit at a time."
DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
WORDS = {word: str(digit) for digit, word in enumerate(DIGITS)} | {"OH": "0"}


def characters(text: str) -> str:
    """The letters and digits in a text. O and zero count as one, since both are said "oh"."""
    words = re.findall(r"[A-Z0-9]+", text.upper())
    return "".join(WORDS.get(word, word) for word in words).replace("O", "0")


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

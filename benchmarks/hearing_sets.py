"""Spoken codes with known values, from real speakers and from voices that the speller never met."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_uppercase, digits

import numpy as np

from sayback.audio import RATE, Audio
from sayback.corpus import Clip, Split, read_corpus
from sayback.fields import read_characters
from sayback.line.simulator import speech_level
from sayback.recordings import read_recording
from sayback.speech.local import PiperVoice
from sayback.speech.local.vocabulary import NATO, NUMBERS, ONES

SHORTEST, LONGEST = 5, 10
PIPER = {"dev": "en_GB-cori-high", "test": "en_US-john-medium"}
SHAPES = ("9AAA999", "AAA9999", "AAA999", "999AAA", "AA99AAA", "A99AAA")
OPENINGS = ("", "", "It's ", "My plate is ", "Um, the plate number is ")


@dataclass(frozen=True, slots=True)
class Spoken:
    audio: Audio
    kind: str
    value: str
    speaker: str


def value_of(clip: Clip) -> str | None:
    """The characters in a transcript, or None if it has words that no code has."""
    text = re.sub(r"^(ENTER|ERASE|RUBOUT) ", "", clip.text.upper()).replace("ZED", "Z")
    spelling = dict(zip(ascii_uppercase, NATO, strict=True)) | {
        "OH": "zero",
        "NINER": "nine",
        "XRAY": "x-ray",
    }
    words = [spelling.get(word, word.lower()) for word in text.split() if word != "AND"]
    if not all(word in NUMBERS or word in NATO for word in words):
        return None
    return "".join(character.text for character in read_characters(" ".join(words)))


def recorded(data: Path, split: Split) -> Iterator[Spoken]:
    """AN4 speakers spelling names and giving numbers, as recorded."""
    for clip in read_corpus(data, split):
        if clip.source == "an4" and SHORTEST <= len(value := value_of(clip) or "") <= LONGEST:
            yield Spoken(read_recording(clip.path), "code", value, clip.speaker)


def joined(data: Path, source: str, kinds: tuple[str, ...], count: int) -> Iterator[Spoken]:
    """Strings made by joining one speaker's recordings of single characters."""
    rng, speakers = Random(0), defaultdict(list)
    for clip in read_corpus(data, "test"):
        if clip.source == source and clip.kind in kinds and (value := value_of(clip)) and value != "O":
            speakers[clip.speaker].append((clip, value))
    for _ in range(count):
        speaker = rng.choice(sorted(speakers))
        clips, values = zip(*rng.choices(speakers[speaker], k=rng.randint(SHORTEST, LONGEST)), strict=True)
        sounds = [read_recording(clip.path) for clip in clips]
        parts = [np.pad(s * (0.05 / speech_level(s)), int(rng.uniform(0.02, 0.1) * RATE)) for s in sounds]
        yield Spoken(np.concatenate(parts), "code", "".join(values), speaker)


def synthetic(split: Split, count: int) -> Iterator[Spoken]:
    """Plates in a sentence, a third of them in spelling words."""
    rng, voice = Random(0), PiperVoice(PIPER[split], steady=True)
    for index in range(count):
        letters = ascii_uppercase.replace("O", "")
        plate = "".join(rng.choice(digits if mark == "9" else letters) for mark in rng.choice(SHAPES))
        names = ("eigh", *ascii_uppercase[1:]) if index % 3 else NATO
        words = [ONES[int(c)] if c.isdigit() else names[ascii_uppercase.index(c)] for c in plate]
        audio = voice.say(f"{rng.choice(OPENINGS)}{rng.choice((' ', ', ')).join(words)}.", speed=0.9)
        yield Spoken(np.pad(audio / 2, RATE // 5), "plate", plate, PIPER[split])

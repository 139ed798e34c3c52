"""A data folder of recordings listed in `manifest.csv`, split by speaker and by recording."""

import csv
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sayback.errors import SaybackError

Split = Literal["train", "dev", "test"]

HELD_OUT_SOURCES = ("asterisk", "fsdd", "ami")
"""Whole corpora that no model is trained or tuned on."""
HELD_OUT_FOLDERS = ("noise/traffic", "noise/wind", "noise/babble")
"""Roadside noises, kept for testing however few recordings there are."""


@dataclass(frozen=True, slots=True)
class Clip:
    path: Path
    kind: str
    speaker: str
    """Who speaks; for noise and rooms, which recording it was cut from."""
    text: str
    source: str
    split: Split


def split_of(speaker: str) -> Split:
    bucket = zlib.crc32(speaker.encode()) % 100
    return "test" if bucket < 22 else "dev" if bucket < 34 else "train"


def read_corpus(folder: Path, split: Split | None = None) -> list[Clip]:
    try:
        with (folder / "manifest.csv").open(encoding="utf-8-sig", newline="") as file:
            clips = [_clip(folder, row) for row in csv.DictReader(file)]
    except (OSError, KeyError, UnicodeError) as error:
        raise SaybackError(
            f"{folder} is not a data folder ({error}). "
            "It needs a manifest.csv with the columns path, kind, speaker, text and source."
        ) from None
    return [clip for clip in clips if split in (None, clip.split)]


def _clip(folder: Path, row: dict[str, str]) -> Clip:
    held_out = row["source"] in HELD_OUT_SOURCES or row["path"].startswith(HELD_OUT_FOLDERS)
    split = "test" if held_out else split_of(row["speaker"])
    return Clip(folder / row["path"], row["kind"], row["speaker"], row["text"], row["source"], split)

"""A data folder of recordings listed in `manifest.csv`, split by speaker and by recording."""

import csv
import zlib
from dataclasses import dataclass
from itertools import cycle, groupby
from pathlib import Path
from typing import Literal

from sayback.errors import SaybackError

Split = Literal["train", "dev", "test"]

DEAL: tuple[Split, ...] = ("train", "test", "train", "train", "dev", "test", "train", "train")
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


def read_corpus(folder: Path, split: Split | None = None) -> list[Clip]:
    try:
        with (folder / "manifest.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        splits = _deal(rows)
        clips = [
            Clip(folder / row["path"], row["kind"], row["speaker"], row["text"], row["source"], dealt)
            for row, dealt in zip(rows, splits, strict=True)
        ]
    except (OSError, KeyError, UnicodeError) as error:
        raise SaybackError(
            f"{folder} is not a data folder ({error}). "
            "It needs a manifest.csv with the columns path, kind, speaker, text and source."
        ) from None
    return [clip for clip in clips if split in (None, clip.split)]


def _deal(rows: list[dict[str, str]]) -> list[Split]:
    """Shuffle each source's speakers by a hash of their names, and deal them out in turn."""
    speakers = sorted(
        {(row["source"], row["speaker"]) for row in rows},
        key=lambda pair: (pair[0], zlib.crc32(pair[1].encode())),
    )
    dealt = {
        pair: split
        for _, group in groupby(speakers, key=lambda pair: pair[0])
        for pair, split in zip(group, cycle(DEAL), strict=False)
    }
    return [
        "test"
        if row["source"] in HELD_OUT_SOURCES or row["path"].startswith(HELD_OUT_FOLDERS)
        else dealt[row["source"], row["speaker"]]
        for row in rows
    ]

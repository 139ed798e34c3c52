"""The records that the steps of training pass on, and their files in the work folder."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sayback.audio import Audio
from sayback.corpus import Split, read_corpus
from sayback.recordings import read_recording


@dataclass(frozen=True, slots=True)
class Utterance:
    audio: Audio
    words: tuple[str, ...]
    source: str
    speaker: str
    text: str | None = None
    """What the decoder should write, where that is known."""


def recorded(data: Path, split: Split) -> Iterator[Utterance]:
    for clip in read_corpus(data, split):
        if clip.source in ("an4", "speech_commands", "librispeech"):
            spells = clip.source == "an4"
            words = tuple(word if spells and len(word) == 1 else word.lower() for word in clip.text.split())
            yield Utterance(read_recording(clip.path), words, clip.source, clip.speaker)


def save(path: Path, records: Iterable[Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    with draft.open("wb") as file:
        for record in records:
            pickle.dump(record, file)
    draft.rename(path)


def load(folder: Path) -> Iterator[Any]:
    for path in sorted(folder.glob("*.pickle")):
        with path.open("rb") as file:
            while file.peek(1):
                yield pickle.load(file)

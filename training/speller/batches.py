"""Examples of about one length, as tensors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

import numpy as np
import torch
from numpy.random import Generator
from tokenizers import Tokenizer
from torch import Tensor

from sayback.audio import Audio
from sayback.fields import KINDS
from sayback.line.sounds import pick
from sayback.speech.local.mel import BANDS, log_mel
from sayback.speech.local.models import WHISPER, fetch
from sayback.speech.local.whisper import START
from training.speller.mix import Example

BATCH_FRAMES = 2400
SILENCE = float(log_mel(np.zeros(0, np.float32), 1)[0, 0])
FORMANTS = (4, 14, 28, 40, 50, 58)
"""The bands about which the voice is warped. The outer two, the telephone's edges, stay."""
PROMPTED = 0.3
QUESTIONS = ("Where are you?", "What's the license plate?", "Is that right?", "What's the number?", "")


@dataclass(frozen=True)
class Batch:
    examples: list[Example]
    """Those that have a text come first."""
    mel: Tensor
    tokens: Tensor
    scored: Tensor
    taught: list[int]
    """The rows that `clean` has frames for."""
    clean: Tensor


def batches(examples: Iterable[Example], rng: Generator, *, vary: bool) -> Iterator[Batch]:
    examples = sorted((varied(each, rng) if vary else each for each in examples), key=window)
    found = []
    for frames, group in groupby(examples, window):
        alike, count = list(group), max(1, BATCH_FRAMES // frames)
        found += [alike[start : start + count] for start in range(0, len(alike), count)]
    for index in rng.permutation(len(found)):
        yield stacked(sorted(found[index], key=lambda each: each.text is None), rng)


def window(example: Example) -> int:
    """In frames, with a little silence after the sound. There are few sizes, since each is compiled."""
    step = 24 if len(example.mel) < 400 else 48
    return -(-(len(example.mel) + 8) // step) * step


def varied(example: Example, rng: Generator) -> Example:
    """At another, uneven pace, often with each formant moved on its own, and at times with a few bands dulled."""
    count = len(example.mel)
    sway = np.interp(
        np.arange(2 * count), np.arange(0, 2 * count, 15), rng.normal(0, 0.12, -(-2 * count // 15))
    )
    times = np.cumsum(np.exp(rng.uniform(-0.15, 0.2) + sway))
    shifts = np.interp(np.arange(BANDS), FORMANTS, np.pad(rng.normal(0, 1.1, len(FORMANTS) - 2), 1))
    pitches = np.arange(BANDS) + shifts * (rng.random() < 0.5)
    mel, clean = (
        None if frames is None else _sampled(_sampled(frames, times[times < count - 1]).T, pitches).T
        for frames in (example.mel, example.clean)
    )
    if rng.random() < 0.3:
        bands = slice(start := rng.integers(BANDS - 8), start + rng.integers(1, 8))
        mel[:, bands] = mel[:, bands].mean()
    return replace(example, mel=mel, clean=clean)


def _sampled(rows: Audio, places: np.ndarray) -> Audio:
    before, share = places.astype(int), (places % 1)[:, None].astype(np.float32)
    return rows[before] * (1 - share) + rows[np.minimum(before + 1, len(rows) - 1)] * share


def stacked(examples: list[Example], rng: Generator) -> Batch:
    def padded(turns: list[Audio]) -> Tensor:
        mel = torch.full((len(turns), window(examples[0]), BANDS), SILENCE)
        for row, turn in zip(mel, turns, strict=True):
            row[: len(turn)] = torch.from_numpy(turn)
        return mel.bfloat16()

    prompted = rng.random() < PROMPTED
    written = [_tokens(each.text, _prompt(rng) * prompted) for each in examples if each.text is not None]
    length = -(-max((len(start + text) for start, text in written), default=0) // 4) * 4
    tokens, scored = (torch.zeros(len(written), length, dtype=kind) for kind in (torch.long, torch.bool))
    for row, (start, text) in enumerate(written):
        tokens[row, : len(start + text)] = torch.tensor(start + text)
        scored[row, len(start) : len(start + text)] = True
    taught = [row for row, each in enumerate(examples) if each.clean is not None]
    mel, clean = padded([each.mel for each in examples]), padded([examples[row].clean for row in taught])
    return Batch(examples, mel, tokens, scored, taught, clean)


def _prompt(rng: Generator) -> str:
    """It seldom fits what is said, so that the sound must outweigh it."""
    terms = KINDS[pick(rng, ("location", "vehicle", "plate", "phone"))].terms[: rng.integers(9)]
    return f"{', '.join(terms)}. {pick(rng, QUESTIONS)}".removeprefix(". ").strip()


def _tokens(text: str, prompt: str) -> tuple[list[int], list[int]]:
    def ids(words: str) -> list[int]:
        return _tokenizer().encode(f" {words}", add_special_tokens=False).ids if words else []

    name = _tokenizer().token_to_id
    before = [name("<|startofprev|>"), *ids(prompt)] if prompt else []
    return [*before, *map(name, START)], [*ids(text), name("<|endoftext|>")]


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(fetch(WHISPER, "tokenizer.json"))).compile()

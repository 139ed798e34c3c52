"""Whisper on a window little longer than the speech, with its encoder's output open to the speller."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sayback.audio import RATE, Audio
from sayback.speech.local.mel import HOP, log_mel
from sayback.speech.local.models import ADAPTER, whisper_folder
from sayback.speech.local.sessions import open_session
from sayback.speech.local.transcript import Token, Transcript
from sayback.speech.local.workers import ENCODING_THREADS

LONGEST_S = 30
PADDING, STEP = 20, 4
"""In mel frames: the silence put after a turn, and one step of the speller."""
PROMPT_TOKENS = 64
UNLIKELY = 10.0
"""A token whose log chance is this far under the best one's is not considered."""
START = ("<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>")


@dataclass(frozen=True, slots=True)
class Encoded:
    """A turn and the silence put after it."""

    seconds: float
    mel: Audio
    """80 bands by 100 frames a second."""
    features: Audio
    """50 frames a second by 512 features."""


class Whisper:
    def __init__(self, adapter: Path | None = ADAPTER) -> None:
        self._folder = folder = whisper_folder(adapter)
        from tokenizers import Tokenizer

        self._encoder, self._memory = (
            open_session(folder / f"{name}.onnx", threads=ENCODING_THREADS) for name in ("encoder", "memory")
        )
        self._decoder = open_session(folder / "decoder.onnx")
        self._embeddings, self._places, self._written, self._senses = (
            np.load(folder / f"{name}.npy", mmap_mode="r").view(np.ndarray)
            for name in ("tokens", "places", "written", "senses")
        )
        self._tokens: Any = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    @cached_property
    def ending(self) -> Audio:
        """The decoder stops by attending to the end of a 30 s window. These frames stand in for it."""
        ending: Audio = np.load(self._folder / "ending.npy")
        return ending

    def encode(self, audio: Audio, least_s: float = 0.0) -> Encoded:
        frames = min(max(len(audio) // HOP + PADDING, round(least_s * RATE / HOP)), LONGEST_S * RATE // HOP)
        mel = log_mel(audio, frames // STEP * STEP)
        return Encoded(len(audio) / RATE, mel, self._encoder.run(None, {"mel": mel[None]})[0])

    def decode(
        self,
        encoded: Encoded,
        prompt: str = "",
        *,
        draft: str = "",
        patient: bool = False,
        abandoned: Callable[[], bool] = lambda: False,
    ) -> Transcript:
        """Greedily. When `patient` it is lent no ending, so it goes on past pauses and may repeat itself.

        As much of the `draft` as it would have written anyway takes one step, and not one a token.
        """
        features = encoded.features if patient else np.concatenate([encoded.features, self.ending])
        sound = self._memory.run(None, {"features": features})
        inputs = {f"sound{n}": each for n, each in enumerate(sound)}
        pasts = [each[:, :0] if n % 2 else each[..., :0] for n, each in enumerate(sound)]
        newest, place, guesses = self._start(prompt), 0, self._ids(draft)
        written: list[Token] = []
        while len(written) < min(8 + round(7 * encoded.seconds), 224) and not abandoned():
            fed = newest + guesses
            end = place + len(fed)
            inputs |= {f"past{n}": each for n, each in enumerate(pasts)}
            inputs["tokens"] = self._embeddings[fed] + self._places[place:end]
            inputs["mask"] = np.triu(np.full((len(fed), end), -np.inf, np.float32), place + 1)
            inputs["chosen"] = np.eye(len(fed), dtype=np.float32)[len(newest) - 1 :]
            steps, *pasts = self._decoder.run(None, inputs)
            place += len(newest)
            for scores in steps:
                best = int((scores if written else scores[:-1]).argmax())
                written.append(self._token(scores, best))
                if best == len(scores) - 1:
                    return Transcript.of(written)
                newest = [int(self._written[best])]
                if guesses[:1] != newest:
                    break
                place, guesses = place + 1, guesses[1:]
            guesses = guesses[1:] if self._senses[best] else guesses  # a comma takes no word's place
            pasts = [each[:, :place] if n % 2 else each[..., :place] for n, each in enumerate(pasts)]
        return Transcript.of(written)

    def knows(self, word: str) -> bool:
        """Whether a word or a name is common enough to be one token."""
        return any(len(self._ids(written)) == 1 for written in (word.lower(), word.capitalize()))

    def _ids(self, text: str) -> list[int]:
        return list(self._tokens.encode(f" {text}", add_special_tokens=False).ids) if text else []

    def _start(self, prompt: str) -> list[int]:
        context = self._ids(prompt)[-PROMPT_TOKENS:]
        before = [self._tokens.token_to_id("<|startofprev|>"), *context] if prompt else []
        return [*before, *map(self._tokens.token_to_id, START)]

    def _token(self, scores: Audio, best: int) -> Token:
        """Punctuation, capitals and spacing are no matter for doubt."""
        likely = np.flatnonzero(scores > scores[best] - UNLIKELY)
        senses, chances, own = self._senses[likely], np.exp(scores[likely]), self._senses[best]
        others = (senses != own) & (senses != 0)
        if not own or not others.any():
            return Token(self._text(best))
        rival = self._text(likely[others][chances[others].argmax()])
        return Token(self._text(best), float(chances[others].sum() / chances[senses != 0].sum()), rival)

    def _text(self, index: int) -> str:
        return str(self._tokens.decode([int(self._written[index])], skip_special_tokens=True))

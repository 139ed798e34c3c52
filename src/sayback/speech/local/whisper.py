"""Whisper on a window little longer than the speech, with its encoder's output open to the speller."""

from dataclasses import dataclass

import numpy as np

from sayback.audio import RATE, Audio
from sayback.speech.local.lengths import unloop
from sayback.speech.local.mel import HOP, log_mel
from sayback.speech.local.models import whisper_folder
from sayback.speech.local.workers import THREADS

LONGEST_S = 30
SHORTEST_WINDOW_S = 4
PADDING_S = 1
PROMPT_TOKENS = 64
START = ("<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>")


@dataclass(frozen=True, slots=True)
class Encoded:
    """A turn and the silence put after it."""

    seconds: float
    mel: Audio
    """80 bands by 100 frames a second."""
    features: Audio
    """50 frames a second by 512 features."""


@dataclass(frozen=True, slots=True)
class Transcript:
    text: str
    log_probability: float
    no_speech: float


class Whisper:
    def __init__(self) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        folder = whisper_folder()
        self._view = ctranslate2.StorageView.from_array
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=1, inter_threads=THREADS
        )
        self._tokens = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._ending = np.load(folder / "ending.npy")

    def encode(self, audio: Audio) -> Encoded:
        seconds = len(audio) / RATE
        half_seconds = round(2 * min(max(seconds + PADDING_S, SHORTEST_WINDOW_S), LONGEST_S))
        mel = log_mel(audio, half_seconds * RATE // HOP // 2)
        features = self._model.encode(self._view(mel[None]))
        return Encoded(seconds, mel, np.array(features)[0])

    def decode(self, encoded: Encoded, prompt: str = "", *, patient: bool = False) -> Transcript:
        # The decoder stops by attending to the end of a 30 s window. Without one it repeats itself, so it
        # is lent the last two seconds of a silent one, unless it should be `patient` and go on past pauses.
        features = encoded.features if patient else np.concatenate([encoded.features, self._ending])
        context = self._tokens.encode(f" {prompt}", add_special_tokens=False).ids[-PROMPT_TOKENS:]
        start = [self._tokens.token_to_id(token) for token in START]
        if prompt:
            start = [self._tokens.token_to_id("<|startofprev|>"), *context, *start]
        most = min(8 + round(7 * encoded.seconds), 224)
        (result,) = self._model.generate(
            self._view(features[None]),
            [start],
            beam_size=1,
            length_penalty=0,
            max_length=max(2 * most, len(start) + most),
            return_scores=True,
            return_no_speech_prob=True,
        )
        text = self._tokens.decode(result.sequences_ids[0]).strip()
        return Transcript(unloop(text), result.scores[0], result.no_speech_prob)

"""Sentence embeddings from all-MiniLM-L6-v2 (Apache-2.0), in 8-bit ONNX."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sayback.speech.local.models import cached, fetch
from sayback.speech.local.sessions import open_session

REPO = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


def download() -> list[Path]:
    return [fetch(REPO, name) for name in FILES]


def present() -> bool:
    return all(cached(REPO, name) for name in FILES)


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each text. Each is run alone, since 8-bit scales would let one text sway another."""
    session, tokenizer = _model()
    vectors = []
    for text in texts:
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, feed)[0][0].mean(axis=0)
        vectors.append(mean / np.linalg.norm(mean))
    return np.array(vectors, dtype=np.float32)


@cache
def _model() -> tuple[Any, Any]:
    from tokenizers import Tokenizer

    model, vocabulary = download()
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.padding = None
    return open_session(model), tokenizer.compile()

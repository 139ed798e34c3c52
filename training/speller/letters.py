"""Counts which letters follow which in English words, from Whisper's vocabulary."""

import json
import re

import numpy as np

from sayback.speech.local.models import WHISPER, fetch
from sayback.speech.local.wordlike import TABLE, codes

COMMONEST = 30_000


def main() -> None:
    tokens = json.loads(fetch(WHISPER, "tokenizer.json").read_bytes())["model"]["vocab"]
    counts = np.zeros((27, 27, 27))
    for token, rank in tokens.items():
        if rank < COMMONEST and re.fullmatch(
            "\N{LATIN CAPITAL LETTER G WITH DOT ABOVE}[A-Za-z][a-z]{3,}", token
        ):
            word = codes(token[1:].upper())
            np.add.at(
                counts, (word[:-2], word[1:-1], word[2:]), 3 if token[1].isupper() else 1
            )  # names count more
    singles = (counts.sum((0, 1)) + 1) / counts.sum()
    pairs = (counts.sum(0) + 30 * singles) / (counts.sum((0, 2))[:, None] + 30)
    triples = (counts + 30 * pairs) / (counts.sum(2, keepdims=True) + 30)
    np.save(TABLE, np.log(27 * triples).astype(np.float16))


if __name__ == "__main__":
    main()

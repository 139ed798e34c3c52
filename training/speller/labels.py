"""The speller's name for each word that was said."""

from collections.abc import Sequence

from sayback.speech.local.vocabulary import INDEX, KIN, LETTERS, LINK, OTHER

_HEARD_AS = {word: name for name, words in KIN.items() for word in words}


def labels(words: Sequence[str]) -> list[int]:
    names: list[str] = []
    for word in words:
        before = names[-1] if names else ""
        if word in ("as", "for", "like") and before in LETTERS:
            names.append(LINK)
        elif (before, word) != (LINK, "in"):
            names.append(_HEARD_AS.get(word, word))
    return [INDEX.get(name, INDEX[OTHER]) for name in names]

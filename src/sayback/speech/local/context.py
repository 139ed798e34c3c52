"""The text that Whisper is given to go on from."""

import re

from sayback.heard import Expectation
from sayback.speech.local.vocabulary import NATO, NUMBERS

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_SPELLS = re.compile(rf"\d|\b[B-HJ-Z]\b|(?i:\b(?:{'|'.join((*NUMBERS, *NATO))})\b)")
_OFFERS = re.compile(r"(?i)\b(?:yes|no|or|did you say|was that)\b")


def context(expectation: Expectation, *, spelling_words: bool) -> str:
    """The expected terms and the agent's question, with no value in it: Whisper parrots what it is shown.

    Spelling words cost time, and are among the terms only with `spelling_words`.
    """
    question = _SENTENCE_END.split(expectation.prompt.strip())[-1]
    if _SPELLS.search(question) or _OFFERS.search(question):
        question = ""
    terms = [term for term in expectation.terms if spelling_words or term.lower() not in NATO]
    return f"{', '.join(terms)}. {question}".removeprefix(". ").strip()

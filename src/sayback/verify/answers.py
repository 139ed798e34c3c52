"""Whether a turn says yes or no. A "no" taken for a "yes" is the worst error, so a yes must be the whole turn."""

from dataclasses import dataclass
from enum import StrEnum

from sayback.heard import Heard, Source
from sayback.words import FILLER, phrases, plain


class Verdict(StrEnum):
    YES = "yes"
    NO = "no"


@dataclass(frozen=True, slots=True)
class Answer:
    verdict: Verdict | None
    strength: float = 0.0
    """The chance that the caller really said it."""


_KEYS = {"1": Verdict.YES, "2": Verdict.NO}
_HARMLESS = phrases(
    r"no (?:problem|worries|doubt|changes?|mistakes?|corrections?)",
    r"not a problem",
    r"nothing (?:to change|else|wrong|is wrong)",
    r"why not",
    r"right (?:away|now)",
    r"as soon as (?:possible|you can)",
)
_NO = phrases(
    r"no+|nope|nah|naw|negative|not|never|wrong|incorrect|isnt|aint|dont|doesnt|didnt|wasnt|uh uh|nuh uh|mistaken?"
)
_YES = phrases(
    r"yes+|yeah?|yah|ya|yep|yup|aye|affirmative|correct|right|exactly|absolutely|definitely|certainly",
    r"sure|perfect|confirm(?:ed)?|ok(?:ay)?|alright|fine|good|great|spot on|of course|agreed?|roger",
    r"go (?:ahead|for it)|(?:please )?do it|please do|send (?:it|them|help|someone|(?:a|the) truck)|book it",
    r"thats (?:it|the one)|that works|you(?:ve)? got it|^(?:it is|it is indeed|indeed)$|^y$",
)
_MURMURED_YES = phrases(r"uh huh|mm? ?hm+")
_PADDING = phrases(
    FILLER,
    r"that|thats|this|it|its|is|was|are|all|both|everything|everythings|those|the|my|one|and|so|well|then|now|just",
    r"sounds?|looks?|seems|very|much|quite|totally|really|to me|i said|i|do|am|we|you|youre|have|got|can|will",
    r"would|be|please|thanks?|cheers|sir|maam|mate|man|hurry|up|quickly|indeed|asap|bye|goodbye",
    r"number|phone|callback|plate|car|vehicle|location|address|email|code|details",
)
_SPELLER_KNOWS = phrases(r"yes+|yeah?|yep|yup|right|correct|ok(?:ay)?|sure")
_TRACE, _TRACE_IF_SURE, _TRACE_IN_PHRASE = 0.0004, 0.01, 0.05
"""The chance of a no that vetoes a yes. "That's correct" always holds a little of "incorrect"."""
_SURE_WORDS, _SURE_YES = 0.85, 0.9
_SPELLER_SLIPS = 0.02
"""How often the speller is sure about a yes, and wrong."""


def read_answer(heard: Heard) -> Answer:
    words = plain(heard.text)
    text = _HARMLESS.sub(" ", words).strip()
    if heard.source is not Source.SPEECH and text in _KEYS:
        return Answer(_KEYS[text], 1.0)
    chances = {guess.value: guess.probability for guess in heard.answers}
    yes, no = chances.get(Verdict.YES, 0.0), chances.get(Verdict.NO, 0.0)
    said = _trust_in_words(heard)
    if _NO.search(text) or text == "n":
        return Answer(Verdict.NO, max(said, no))
    if _NO.search(words):
        no = 0.0  # the speller heard the "no" of "no problem"
    if no > 0.5 and len(text.split()) <= 2:
        is_both = yes > 0.5 and text == "yes"  # One was somebody else's. "Yeah, no" is a no.
        return Answer(None) if is_both else Answer(Verdict.NO, no)
    rest, murmurs = _MURMURED_YES.subn(" ", text)
    rest, agreements = _YES.subn(" ", rest)
    if not (agreements or murmurs) or _PADDING.sub("", rest).strip():
        return Answer(None)
    if heard.source is not Source.SPEECH:
        return Answer(Verdict.YES, 1.0)
    if chances and yes < 0.8 and (heard.confidence or 0.0) < 0.5:
        return Answer(None)  # neither recogniser is sure: Whisper makes "Great!" of a bark
    if (
        chances
        and len(words.split()) <= 2
        and _may_be_a_no(heard, yes, no, _SPELLER_KNOWS.search(text) is not None)
    ):
        return Answer(None)
    if not agreements:
        said *= 0.8  # "uh-huh" and "uh-uh" differ by one breath
    if chances and (yes > 0.5 or _SPELLER_KNOWS.search(text)):
        support = said * (yes + _SPELLER_SLIPS)
        said = support / (support + (1 - said) * (1 - yes + _SPELLER_SLIPS))
    # Beside a yes that both heard, a faint "no" is some other word. In its place, it is a rival.
    strength = said * (1 - (no**3 if yes > 0.9 else no))
    return Answer(Verdict.YES, strength) if strength >= 0.5 else Answer(None)


def _may_be_a_no(heard: Heard, yes: float, no: float, is_known: bool) -> bool:
    """The speller and the decoder share an encoder and its mistakes, so the least trace of a no is heeded."""
    is_sure, is_phrase = (heard.confidence or 0.0) >= _SURE_WORDS, " " in plain(heard.text)
    trace = _TRACE if not is_sure else _TRACE_IN_PHRASE if is_phrase else _TRACE_IF_SURE
    return no > trace or (is_known and yes < _SURE_YES)


def _trust_in_words(heard: Heard) -> float:
    if heard.source is not Source.SPEECH:
        return 1.0
    line = 0.7 if heard.risk is None else heard.risk
    doubt = 0.4 if heard.confidence is None else 1 - heard.confidence
    return 1 - doubt * (0.1 + 0.5 * line)

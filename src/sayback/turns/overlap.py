"""What a sound over the agent's speech means."""

from rapidfuzz import fuzz

from sayback.heard import Heard
from sayback.turns.endpoint import hesitates
from sayback.words import FILLER, phrases, plain

_LISTENING = phrases(
    r"m+ ?h+m+|uh ?huh|huh|a ?ha|(?:all ?)?right|ye+a?h?|yes|ya|yep|yup|ok(?:ay)?|kay|sure|got ?(?:it|cha)|i see",
    r"good|great|fine|cool|nice|wow|thanks|thank you|you|of course|exactly|correct|thats|true|please",
    r"perfect|absolutely|aye|go ahead|go on|yay|m+|[aou]h?m+|h[ua]m+",
    FILLER,
)
_HELLO = phrases(r"hello|hi|hey")
_FIRM = phrases(r"no|nope|stop|wait|wrong|hold on|hang on|cancel|help")
_PHANTOMS = phrases(r"^(?:\w|you|thanks?(?: you)?(?: for watching)?|bye|so|the|okay)$")
FIRM_WORDS, CRY_WORDS = 4, 6
LONGEST_BACKCHANNEL_S = 1.8
MURMUR_S, MURMUR_CONFIDENCE = 0.9, 0.25
GUESS_CONFIDENCE = 0.5


def is_backchannel(heard: Heard) -> bool:
    """A few words that only show listening. "Yeah, okay, um" is a caller who is about to speak."""
    words = plain(heard.text)
    wants_the_floor = heard.end - heard.start > LONGEST_BACKCHANNEL_S or (
        words.count(" ") > 1 and hesitates(words)
    )
    return not wants_the_floor and not _besides_listening(words)


def is_hello(text: str) -> bool:
    return bool(_HELLO.search(plain(text))) and not _besides_listening(_HELLO.sub("", plain(text)))


def is_murmur(heard: Heard) -> bool:
    """A short sound for which the recogniser has had to guess at a word."""
    may_deny = is_firm(heard.text) or any(
        each.value == "no" and each.probability > 0.5 for each in heard.answers
    )
    return (
        is_guess(heard, MURMUR_CONFIDENCE)
        and len(_besides_listening(plain(heard.text))) <= 1
        and heard.end - heard.start <= MURMUR_S
        and not may_deny
    )


def is_guess(heard: Heard, under: float = GUESS_CONFIDENCE) -> bool:
    return heard.confidence is not None and heard.confidence < under


def is_cry(text: str) -> bool:
    """Whether it is as short as a cry for help, and not a radio's story about a fire."""
    return len(text.split()) <= CRY_WORDS


def is_firm(text: str) -> bool:
    """A short "no" or "stop": what still interrupts while somebody else is talking nearby."""
    return bool(_FIRM.search(" ".join(plain(text).split()[:FIRM_WORDS])))


def is_echo(text: str, agent_line: str) -> bool:
    words = plain(text)
    return len(words.split()) >= 3 and fuzz.partial_ratio(words, plain(agent_line)) >= 90


def is_phantom(heard: Heard) -> bool:
    """Whether words that came with no detected speech are of the sort that recognisers make out of noise."""
    words = plain(heard.text)
    return (
        not words or bool(_PHANTOMS.match(words)) or (heard.confidence is not None and heard.confidence < 0.7)
    )


def _besides_listening(words: str) -> list[str]:
    return _LISTENING.sub("", words).split()

"""What a caller can ask for on any turn, whatever the question was."""

import re
from enum import Enum, auto

from sayback.words import FILLER, phrases, plain


class Intent(Enum):
    WHO = auto()
    PERSON = auto()
    CANCEL = auto()
    REPEAT = auto()
    HOLD = auto()
    RING_BACK = auto()
    GOODBYE = auto()


_SOMEONE = (
    r"(?:(?:a|an|the|your|some) )?(?:(?:real|live|actual) )?"
    r"(?:person|human(?: being)?|operator|agent|representative|rep|dispatcher|supervisor|manager|someone|somebody)"
)
_STAFF = r"(?:a|an|the) (?:(?:real|live|actual) )?(?:person|human|operator|agent|representative|dispatcher)"
SHORT_TURN = 9
"""Words. In a longer turn, "repeat" or "hold on" is part of something else."""
_INTENTS = {
    Intent.WHO: phrases(
        r"(?:are you|is this|am i (?:talking|speaking) (?:to|with)) (?:an? )?(?:(?:real|live|actual) )?"
        r"(?:robot|bot|machine|computer|ai|recording|person|human|real$)"
    ),
    Intent.PERSON: phrases(
        rf"(?:speak|talk|speaking|talking|through|connect me|transfer me) (?:to|with) {_SOMEONE}",
        rf"(?:want|need|get|get me|give me|like|have|is there) {_STAFF}",
        r"transfer me|put me through|customer service",
        r"^(?:(?:no|just|a|real|live|please) )*(?:person|human|operator|agent|representative)(?: please| now)?$",
    ),
    Intent.CANCEL: phrases(
        r"cancel|call it off|^(?:(?:oh|ok|okay|actually) )*(?:never ?mind|forget (?:about )?it)(?: thanks)?$",
        r"(?:dont|do not) need (?:(?:a|the|any|your) )?(?:help|truck|tow|it|you|anyone) (?:any ?more|now|after all)",
        r"no longer need|(?:dont|do not) send (?:any(?:one|body)|(?:a|the) truck)",
    ),
    Intent.REPEAT: phrases(
        r"(?<!ill )(?<!me )(?<!i )(?:repeat|say (?:that|it) again)|say again|come again|one more time|pardon",
        r"what (?:did you say|was that)|didnt (?:catch|hear|get) (?:that|you|it)|read (?:that|it) (?:back|again)",
        r"^(?:sorry )?(?:what|huh|sorry|again|excuse me)$|what(?:s| is| was) (?:the|my) reference",
    ),
    Intent.HOLD: phrases(
        r"(?:hold|hang) on|bear with me|(?:one|a|just a) (?:sec|second|moment|minute)(?! (?:ago|from|away))",
        r"let me (?:go )?(?:and )?(?:check|look|see|think|find|get|grab)|^(?:(?:no|oh|yeah) )?(?:wait|stop)(?: wait)?$",
    ),
    Intent.RING_BACK: phrases(
        r"reference|i (?:just )?(?:called|rang|phoned) (?:you )?(?:earlier|before|already)|already (?:called|rang)"
    ),
    Intent.GOODBYE: phrases(r"(?:good ?)?bye(?: now| then)?$|^(?:no )?thats (?:all|everything)|nothing else"),
}
_NOT_MEANT = phrases(
    r"(?:dont|do not|not|never) (?:(?:want|need|have) to )?(?:cancel|speak|talk|transfer)",
    r"(?:dont|do not) (?:want|need) an? (?:person|human|operator|agent)",
    r"(?:if|how (?:do|can|would)) i (?:(?:need|want|have) to )?cancel|cancel (?:it )?later",
)
_CANNOT_GIVE = phrases(
    r"(?:dont|do not|cant|cannot|can not|couldnt) (?:really |quite )?(?:know|remember|recall|see|read|find|get to)",
    r"(?:dont|do not|doesnt|does not) have|havent got|no (?:idea|clue|plates?|tags?)|not sure|dunno|unknown",
    r"(?:there is|theres|it has) no(?:ne)?|there isnt one|(?:i )?forg[eo]t|skip|unavailable|rather not|^none$",
)
_NO_KEYPAD = phrases(
    r"(?:cant|cannot|dont|no|not able to|unable to)(?: \w+){0,3} (?:key ?pad|keys|press|type|dial)"
)
_CORRECTS = phrases(
    r"no|nope|not|actually|sorry|wait|wrong|correction|correct (?:the|my|that)|change|update|meant?|instead",
    r"mistake|should (?:be|have)|make (?:that|it)|but|oops|moved",
)
_NO_FAULT = phrases(
    r"(?:no|nothing(?: is)?|nothing to|no need to|dont) (?:wrong|mistakes?|changes?)|(?:tire|tyre) change"
)
_FAULT = phrases(
    r"wrong|incorrect|(?:not|isnt) (?:right|correct)|mistake|change|update|fix|correct (?:the|my)"
)
_SECOND_THOUGHTS = phrases(r"wait|actually|sorry|i meant?|oops|one more thing|i forgot")
_ASKS = re.compile(
    r"^(?:(?:and|so|but|ok|okay|well|yes|yeah|um|uh|sorry|hey) )*(?:how|what|whats|when|where|why|who|"
    r"(?:can|could|will|would|do|does|are|is|am|should) (?:you|i|it|this|that|there|they|we|the))\b"
)
_DENIAL = re.compile(
    r"^(?:\W*(?:no+|nope|nah|sorry|actually|wait|i said|i meant?|(?:(?:that|it)(?:.?s| is) )?"
    r"(?:wrong|incorrect|not (?:quite )?(?:right|correct|it)|not quite)|it(?:.?s| is| should be))\b)+\W*",
    re.IGNORECASE,
)
_SAYS_NOTHING = phrases(
    FILLER, r"ok(?:ay)?|well|so|hi|hello|hey|thanks?|you|sure|yes|yeah|right|alright|im (?:back|here)"
)


def intent_of(text: str) -> Intent | None:
    words = _NOT_MEANT.sub(" ", plain(text))
    return next((intent for intent, pattern in _INTENTS.items() if pattern.search(words)), None)


def cannot_give(text: str) -> bool:
    return bool(_CANNOT_GIVE.search(plain(text)))


def has_no_keypad(text: str) -> bool:
    return bool(_NO_KEYPAD.search(plain(text)))


def corrects(text: str) -> bool:
    return bool(_CORRECTS.search(plain(text)))


def finds_fault(text: str) -> bool:
    return bool(_FAULT.search(_NO_FAULT.sub("", plain(text))))


def has_second_thoughts(text: str) -> bool:
    return finds_fault(text) or bool(_SECOND_THOUGHTS.search(plain(text)))


def wants_more(text: str) -> bool:
    """After "Is there anything else?"."""
    return has_second_thoughts(text) or plain(text) in ("yes", "yeah", "yes there is")


def is_short(text: str) -> bool:
    return len(text.split()) <= SHORT_TURN


def is_question(text: str) -> bool:
    return bool(_ASKS.match(plain(text)))


def says_nothing(text: str) -> bool:
    return not _SAYS_NOTHING.sub("", plain(text)).strip()


def after_denial(text: str) -> str:
    """What follows "no, that's wrong, it's"."""
    return _DENIAL.sub("", text)

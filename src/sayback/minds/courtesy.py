"""Things that callers say around a request. Each pattern is matched against a whole `bare` turn."""

import re


def bare(text: str) -> str:
    """Lower case, with no punctuation."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", text.lower())))


_PADDING = (
    r"(?:oh|ok|okay|um+|uh+|well|so|alright|all right|great|good|cool|perfect|nice|lovely|awesome|actually"
    r"|then|and|just|now|for now|for today|again|there|please|sorry|very much|so much|a lot|i think"
    r"|assistant|sayback)"
)
_THANKS = r"(?:many )?thanks|thank you|cheers|(?:i )?appreciate it|much appreciated|for (?:your|the) help"


def _turn(core: str, beside: str = _PADDING) -> re.Pattern[str]:
    around = f"(?:{beside}|{_PADDING})"
    return re.compile(rf"(?=.{{,120}}$)(?:{around} ){{,6}}(?:{core})(?: (?:{core}|{around})){{,6}}")


_DONE = (
    r"that(?:s| is|ll be| will be| was) (?:all|it|everything)(?: i need(?:ed)?)?|nothing (?:else|more)"
    r"|(?:im|i am|were|we are) (?:all )?(?:done|finished|set)|all done"
)
GOODBYE = _turn(
    r"good ?bye|bye|see (?:you|ya)(?: later| soon)?|good ?night|(?:you can )?hang up|end (?:the )?call"
    r"|take care|talk (?:to you )?(?:later|soon)|have a (?:good|nice|great) (?:day|one|night)"
    r"|(?:i )?(?:gotta|have to) go",
    rf"{_THANKS}|{_DONE}|no|nope",
)
DONE = _turn(_DONE, rf"{_THANKS}|no|nope")
THANKS = _turn(_THANKS, r"that(?:s| is| was)|helpful|that helps|got it")
_HELLO = r"hello|hi|hey|hiya|howdy|(?:good )?(?:morning|afternoon|evening)"
HELLO = _turn(
    rf"{_HELLO}|how are you(?: doing)?(?: today)?|hows it going|whats up|are you (?:still )?there"
    r"|can you hear me"
    r"|anyone there"
)
HELP = _turn(
    r"help(?: me)?|i need (?:some )?help|can you help(?: me)?|what (?:else )?(?:can|do) you (?:do"
    r"|help(?: me)? with)(?: for me)?|what can i (?:ask|say|do)(?: you)?|what are (?:my|the) options"
    r"|how does this work",
    _HELLO,
)
WHO = _turn(
    r"(?:who|what) are you|who(?:s| is) this|what(?:s| is) your name|who am i (?:talking|speaking) (?:to"
    r"|with)|(?:are you|is this|am i (?:talking|speaking) to) (?:an? )?(?:real )?(?:real|person|human"
    r"|robot|bot|ai|machine)",
    _HELLO,
)
GO_ON = _turn(r"go on|carry on|continue|keep going|go ahead|you were saying")
NEVER_MIND = _turn(
    r"never ?mind|forget (?:about )?it|cancel(?: that| it)?|stop|nothing|(?:it )?doesnt matter|leave it"
    r"|skip it",
    rf"no|{_THANKS}",
)
YES = _turn(
    r"yes|yeah|yep|yup|sure|ok|okay|please|correct|(?:thats )?right|go ahead|do it|i do|please do", _THANKS
)
NO = _turn(r"no|nope|nah|not really|(?:i )?dont|not that", _THANKS)
NOD = _turn(
    r"ok|okay|great|good|cool|nice|perfect|alright|all right|i see|got it|wow|hm+|mhm|uh huh|interesting"
)

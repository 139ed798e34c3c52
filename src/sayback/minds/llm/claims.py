"""Catch a model that announces an action, an arrival time or a price that nothing has reported.

This is a net of English phrases behind the gate, not the gate: no action depends on it.
"""

import re

_DONE = (
    r"dispatched|sent|booked|confirmed|scheduled|ordered|placed|cancell?ed|paid|transferred|reserved|refunded"
    r"|submitted|arranged|called|notified|saved|processed|completed?"
)
_ACTION = re.compile(
    rf"(?:\b(?:is|are|was|were|been|I|we|have|has)|'ve|'s|'re|^)\s*(?:(?:now|just|already|all"
    rf"|successfully) )*\b(?P<word>{_DONE}|done|all set)\b|\b(?P<coming>on (?:its|the|their|his|her) way"
    r"|en route)\b",
    re.I,
)
_AMOUNT = (
    r"\d+(?:[.,]\d+)?|(?:half )?an?(?: few| couple of)?|one|two|three|four|five|six|ten|fifteen|twenty|thirty"
    r"|forty|fifty|sixty|ninety|hundred"
)
_FIGURE = re.compile(
    rf"[$£€]\s?(?P<price>\d+(?:[.,]\d+)?)|\b(?P<amount>{_AMOUNT})[ -](?:min(?:ute)?s?|hours?|dollars?"
    r"|pounds|euros)\b",
    re.I,
)
_NOT_A_CLAIM = re.compile(
    r"\b(?:once|when|after|until|before|if|whether|nothing|nobody|no one|no help)\b", re.I
)


def unfounded(sentence: str, *, reported: str, instructions: str) -> bool:
    """Actions need support in what tools `reported`; figures may also come from the agent's instructions."""
    reported = reported.lower()
    for claim in _ACTION.finditer(sentence):
        word = claim["word"][:4] if claim["word"] else claim["coming"]
        if word.lower() not in reported and not _NOT_A_CLAIM.search(sentence, 0, claim.start()):
            return True
    known = f"{reported} {instructions.lower()}"
    for figure in _FIGURE.finditer(sentence.lower()):
        amount = figure["price"] or figure["amount"]
        if not re.search(rf"\b{re.escape(amount if amount[0].isdigit() else figure[0])}\b", known):
            return True
    return False

"""Whether a caller needs the emergency services rather than a truck. In doubt, they are told to call."""

import re

_DEPENDANT = (
    r"(?:child|children|kids?|bab(?:y|ies)|toddler|infant|newborn|son|daughter|year old|"
    r"dogs?|pupp(?:y|ies)|cats?|pets?)"
)
_DANGER = re.compile(
    r"\b(?:"
    + "|".join(
        [
            r"injur\w+|hurts?|hurting|bleeding|blood|unconscious|passed out|unresponsive|in pain|chest pains?",
            r"(?:not|cant|cannot|isnt|trouble|stopped) breath\w+|heart attack|stroke|seizure|in labou?r|ambulance",
            r"broken? (?:my |his |her |their )?(?:arm|leg|neck|ribs?|wrist)|hit (?:my|his|her) head|trapped|pinned",
            r"fire(?! (?:station|house|hall|hydrant|department|road|lane|up))|flames?|smoke(?! shop)|smoking|burning",
            r"smell (?:of )?(?:gas|fuel|petrol)|(?:gas|fuel|petrol) (?:is )?leak\w*|leaking (?:gas|fuel|petrol)",
            r"(?:live|active|travel|traffic|driving|running|fast|slow|middle|cent(?:er|re)|passing) lanes?",
            r"(?:in|blocking) (?:the |a )?(?:far )?(?:left |right )?(?:hand )?lane|blocking (?:the )?(?:traffic|road)",
            r"middle of (?:the |an? )?(?:road|highway|freeway|motorway|interstate|intersection|street|traffic)",
            r"on the (?:train |railroad |railway )?tracks|swerving around|rolled over|upside down|water is rising",
            r"threatening|attack\w*|(?:a|his|her) (?:gun|knife)|in danger|unsafe|dangerous",
            r"(?:not|dont feel|isnt) (?:\w+ ){0,2}safe",
            rf"{_DEPENDANT}s? (?:\w+ ){{0,5}}(?:locked|stuck|shut) (?:in|inside)",
            rf"locked\b.*\b{_DEPENDANT}s? (?:\w+ ){{0,4}}(?:in|inside)",
            rf"{_DEPENDANT}s? (?:\w+ ){{0,3}}(?:in|inside)\b.*\blocked",
        ]
    )
    + r")\b"
)
_DENIED = re.compile(
    r"\b(?:no ?one|nobody|none of us|no|not|never|isnt|arent|wasnt|werent|dont|nothing|without|out of|off)s?"
    r"(?: (?:is|was|are|were|has|been|got|am|else|here|see|smell|think|any|anyone|anybody|really|badly|seriously|"
    r"in|on|a|the|its|im|sign|of|(?:\w+ )?or))* $"
)
_A_NO = re.compile(
    r"(?:(?:um|uh|well|oh) )*(?:no|nope|not really|not sure|im not(?: sure)?|i dont (?:know|think so))\b"
)
_SAFE_AFTER_ALL = re.compile(r"\b(?:safe|fine|ok|okay|alright|problem|worries|hurt|injur\w+|one|danger)\b")


def in_danger(turn: str, agent_line: str) -> bool:
    clauses = [
        re.sub(r"[^a-z0-9]+", " ", re.sub("['\u2019]", "", part)).strip()
        for part in re.split(r"[.,;!?]", turn.lower())
    ]
    words = " ".join(filter(None, clauses))
    if agent_line.endswith("safe?") and _A_NO.match(words) and not _SAFE_AFTER_ALL.search(words):
        return True
    # A denial reaches only to the end of its clause: "no, smoke is pouring out" denies nothing.
    marked = (
        "  ".join(filter(None, clauses))
        if not re.search(rf"\blocked\b.*\b{_DEPENDANT}|{_DEPENDANT}.*\blocked\b", words)
        else words
    )
    return any(
        not _DENIED.search(marked[max(found.start() - 60, 0) : found.start()])
        for found in _DANGER.finditer(marked)
    )

"""What recognisers make of the words of a highway on a noisy line, and other ways of naming its parts."""

import re

_POINT = r"(?:north|south|east|west)"
_UNIT = r"(?:one|two|three|four|five|six|seven|eight|nine)"
_NUMBER = r"(?=[\s,.-]*(?:\d|(?:one|two|three|four|five|six|seven|eight|nine|ten)\b))"
_NUMBERED = r"\b(?:I|interstate|route|highway|US|exit|marker)(?: is)?(?:,? u[hm]+,?)?[ -]"
_NO_DISTANCE = r"\b(?! ?(?:miles?|minutes?|blocks?|\d|\.\d))"
_MILE = r"(?:mi[a-z]{1,3}|my(?: ?own| old|[eo]l?)?|mayo|nile|while|mall|mild?|bio|lion)"
_SLIPS = tuple(
    (re.compile(pattern, re.IGNORECASE), meant)
    for pattern, meant in (
        (
            rf"\b{_MILE}[\s,-]+(?:mar[a-z]{{0,5}}|mast[a-z]{{0,3}}|must[a-z]{{0,3}})\b{_NUMBER}[\s,.-]*",
            "mile marker ",
        ),
        (r"\b(?:the|my) cross street is\b", "near"),
        (r"\b(?:the|my) (?:road|street|highway) is (?=(?-i:[A-Z\d]))", "on "),
        (r"(?<=marker )(\d)\.(\d\d)\b", r"\1\2"),
        (rf"\b(I|route|highway|exit|marker)[ -](?:six|6) to (?={_UNIT}\b)", r"\1 sixty "),
        (rf"({_NUMBERED}[68]) to (\d)\b", r"\1\2"),
        (rf"({_NUMBERED}[6-9]) [dte] (\d){_NO_DISTANCE}", r"\1\2"),
        (rf"({_NUMBERED}\d),? oh,? (\d)\b", r"\g<1>0\2"),
        (rf"({_NUMBERED}\d) (\d)(?: ?(\d))?{_NO_DISTANCE}", r"\1\2\3"),
        (rf"({_NUMBERED}\d?[2-9])0[ -]([1-9]){_NO_DISTANCE}", r"\1\2"),
        (rf"({_NUMBERED}\d\d)-(\d){_NO_DISTANCE}", r"\1\2"),
        (r"(?<=\d) (?=sorry\b|i mean\b)", ", "),
        (r"\bsixty (\d)\b", r"6\1"),
        (r"\bthat'?s (?=mile marker|exit)", "at "),
        (rf"\b({_POINT})[\s,-]*(?:sound|found|down|town|round|ground|bounds|mound|spound)\b", r"\1bound"),
        (rf"\b({_POINT})bound(?:,? (?:\1|on|off)?bound\b)+", r"\1bound"),
        (r"\bthe exit is(?= \d)", "exit"),
        (r"(?<=\d),? (?:is|he's|ease) ?(?:found|bound)\b", " eastbound"),
        (r"(?<=\b(?:by|at) )x[ -]?(?=\d{1,3}\b)", "exit "),
        (r"\b(?:ruth|rooch|roots?|roof|rude|rout|routes)[\s,]+(?=\d)", "Route "),
        (rf"\b(Route|Highway),? (\d+)(?:th)?(?=,? {_POINT})", r"\1 \2"),
        (r"\b(?:[fp]?ast[ -]x|eggs?[ -]it|exist)[ -]?(?=\d{1,3}\b)", "exit "),
        (r"\bI[ -]?(?:for|four)[ -]?(?:0|oh[ -]?)(\d)\b", r"I-40\1"),
        (rf"\b(?:an?|my|hi|high)[ -]?(?=\d{{1,3}},?[ -]{_POINT})", ""),
    )
)


def mended(text: str) -> str:
    for pattern, meant in _SLIPS:
        text = pattern.sub(meant, text)
    return text

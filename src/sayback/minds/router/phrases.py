"""Which of the caller's words belong to an argument that is plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from sayback.minds.courtesy import bare
from sayback.minds.router.wording import SMALL_WORDS, name_words, own_words, stem
from sayback.tools import Parameter, Tool

_PROSE = {
    "note",
    "text",
    "message",
    "query",
    "question",
    "about",
    "body",
    "fact",
    "comment",
    "task",
    "reason",
    "topic",
}
_PLACES = {"city", "town", "place", "location", "country", "region", "address", "loc"}
_CUES = {
    "from": {"origin", "source", "start", "from", "departure"},
    "to": {"destination", "target", "end", "to", "recipient"},
    "by": {"author", "artist"},
    "called": {"name", "title", "label"},
    "named": {"name", "title", "label"},
    "for": {"name"},
}
_PREPOSITIONS = {"in", "at", "near", "for", "of", "on", "about", "to", "from", "by", "with", "around"}
_FEW = 3
"""Among more runs than this, picking one would be a guess."""
_PASSED_OVER = {"the", "a", "an", "my", "some", "our", "is", "'", '"'}
# What may be joined on to a run: "Paris, Texas", "Bank of America", "milk, eggs and bread".
_NAME = r"(?!I\b)[A-Z][\w'-]*"
_WORD = rf"(?!(?:{'|'.join(sorted(SMALL_WORDS))})\b)\w+"
_MORE_NAMES = re.compile(rf"(?:(?:,|,? and| of| del?| d[ao]| la| am| upon)(?: {_NAME})+)+")
_MORE_WORDS = re.compile(rf"(?:(?:,|,? and| de)(?: {_WORD})+)+")
_WHEN = re.compile(
    r"(?:[ ,]+(?:like|(?:for )?(?:today|tomorrow|tonight)|(?:right )?now|at the moment|currently|for me"
    r"|thanks|instead|then|this (?:morning|afternoon|evening|week(?:end)?))){1,3}$",
    re.I,
)
_ANSWER_LEAD = re.compile(
    r"^(?:(?:it'?s|it is|that'?s|i'?m|i am|i live|my \w+ is|in|for|at|near|to|from|the) )+", re.I
)


@dataclass(frozen=True)
class _Run:
    """Words in a row that are neither small words nor the tool's own."""

    words: str
    start: int
    before: str
    after: str

    @property
    def proper(self) -> bool:
        return self.words[0].isupper()


def is_prose(parameter: Parameter) -> bool:
    return bool(_name(parameter) & _PROSE)


def trim(parameter: Parameter, words: str, *, answer: bool) -> str:
    words = words.strip(' ,;:"\u201c\u201d')
    if is_prose(parameter):
        vague = bare(words).removesuffix(" for me") in (
            "this",
            "that",
            "it",
            "something",
            "a note",
            "one thing",
            "things",
            "stuff",
            "anything",
            "me",
        )
        return "" if vague else re.sub(r"(?i)^that ", "", words)
    words = _WHEN.sub("", _ANSWER_LEAD.sub("", words) if answer else words)
    unsure = re.search(r"(?i)\b(?:don'?t know|dunno|not sure|no idea)\b", words)
    vague = set(bare(words).split()) <= SMALL_WORDS | {
        "area",
        "city",
        "town",
        "morning",
        "evening",
        "afternoon",
    }
    return "" if unsure or vague else words


def assign(tool: Tool, parameters: list[Parameter], text: str) -> Iterator[tuple[Parameter, str]]:
    own = own_words(tool)
    prose = [each for each in parameters if is_prose(each)]
    opener = re.search(r'\b(?:that|saying|to say|about) |[:"\u201c]', text) if len(prose) == 1 else None
    head = text[: opener.start()] if opener else text
    runs = _runs(head, own)
    open_ = []
    for parameter in (each for each in parameters if each not in prose):
        if run := _cued(parameter, runs):
            runs.remove(run)
            if words := trim(parameter, _whole(parameter, run), answer=False):
                yield parameter, words
        elif parameter.required:
            open_.append(parameter)
    if len(open_) == 1 and len(runs) <= _FEW and (run := _only(open_[0], runs, own)):
        runs.remove(run)
        yield open_[0], _whole(open_[0], run)
    if len(prose) == 1 and (opener or (runs and len(parameters) == 1)):
        start = opener.end() if opener and not (runs and len(parameters) == 1) else _prose_start(text, own)
        if words := trim(prose[0], text[start:].split(" ; ")[0], answer=False):
            yield prose[0], words


def _name(parameter: Parameter) -> set[str]:
    return set(name_words(parameter.name).split())


def _runs(text: str, own: set[str]) -> list[_Run]:
    tokens = list(re.finditer(r"\w+(?:(?:['&@.^/-]|:/*)\w+)*#?|[^\w\s]", text))

    def sort(index: int) -> str:
        word = tokens[index][0]
        if not word[0].isalnum() or bare(word) in SMALL_WORDS:
            return ""
        if word[0].isupper() and (index or stem(word) not in own):
            return "name"
        return "" if stem(word) in own else "name" if word[0].isdigit() else "common"

    runs, end = [], 0
    for keep, group in groupby(range(len(tokens)), sort):
        first, *_, last = 2 * list(group)
        start = tokens[first].start()
        if keep and start >= end:
            joined = (_MORE_NAMES if text[start].isupper() else _MORE_WORDS).match(text, tokens[last].end())
            end = joined.end() if joined else tokens[last].end()
            earlier = [word for token in tokens[:first] if (word := token[0].lower()) not in _PASSED_OVER]
            after = next((token[0].lower() for token in tokens if token.start() >= end), "")
            runs.append(_Run(text[start:end], start, earlier[-1] if earlier else "", after))
    return runs


def _cued(parameter: Parameter, runs: list[_Run]) -> _Run | None:
    name = _name(parameter)
    cues = {cue for cue, names in _CUES.items() if name & names} | {
        cue.split()[-1] for cue in parameter.ask.cues
    }
    cues = cues or ({"in", "at", "near", "around"} if name & _PLACES else set())
    cued = [run for run in runs if run.before in cues and (run.proper or run.before != "for")]
    cued = cued or [run for run in runs if run.before in name and not run.words.islower()]
    return cued[0] if len(cued) == 1 else None


def _only(parameter: Parameter, runs: list[_Run], own: set[str]) -> _Run | None:
    """The one run that could be it: a name, else the object of a preposition or of the tool's own words."""
    likely = [run for run in runs if run.proper and run.start]
    if _name(parameter) & _PLACES:
        likely = likely or [
            run for run in runs if run.before == "for" or (run.proper and stem(run.after) in own)
        ]
    elif not likely:
        likely = [
            run for run in runs if run.start and {stem(run.before), stem(run.after)} & (own | _PREPOSITIONS)
        ]
    return likely[0] if len(likely) == 1 else None


def _whole(parameter: Parameter, run: _Run) -> str:
    """The room is the "living room", though "room" is the tool's own word."""
    compound = run.words.endswith("ing") and run.after in _name(parameter)
    return f"{run.words} {run.after}" if compound else run.words


def _prose_start(text: str, own: set[str]) -> int:
    """Where the words that ask for the tool end."""
    start = 0
    for token in re.finditer(r"[\w']+", text):
        if stem(token[0]) in own or (
            start and token[0] in ("that", "about", "for", "down", "up", "of", "to")
        ):
            start = token.end()
        elif bare(token[0]) not in SMALL_WORDS and start:
            break
    return start

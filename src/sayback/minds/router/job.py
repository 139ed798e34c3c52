"""A request whose tool is chosen, while its arguments are gathered."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time

from sayback.minds import courtesy
from sayback.minds.arguments import BadArgument, convert_one, options
from sayback.minds.courtesy import bare
from sayback.minds.results import listing
from sayback.minds.router.choice import Choice
from sayback.minds.router.phrases import is_prose
from sayback.minds.router.reading import Found, read_answer, read_request
from sayback.minds.router.wording import name_words
from sayback.tools import Parameter, Tool

MAX_NAME_WORDS = 7
_NOT_ANSWERS = (courtesy.YES, courtesy.NO, courtesy.HELP, courtesy.THANKS, courtesy.HELLO)
_HINTS = {
    date: "Which day?",
    time: "What time, with a.m. or p.m.?",
    datetime: "Which day and time, with a.m. or p.m.?",
}


@dataclass
class Job:
    tool: Tool
    found: dict[str, Found] = field(default_factory=dict)
    agreed: bool = True
    """False while the caller has yet to say that this is the tool they meant."""
    tries: int = 0

    @property
    def missing(self) -> Parameter | None:
        return next(
            (each for each in self.tool.parameters if each.required and each.name not in self.found), None
        )


def job_for(choice: Choice, request: str) -> Job:
    job = Job(choice.tool, read_request(choice.tool, request, choice.slots), agreed=choice.sure)
    for parameter in choice.tool.parameters:
        if parameter.name in job.found:
            keep_if_valid(job, parameter)
    return job


def take_answer(job: Job, request: str, other: Choice | None) -> bool:
    """Take the turn as the answer to the job's question, unless it is plainly something else."""
    parameter, words = job.missing, bare(request)
    assert parameter is not None
    job.tries += 1
    asking = words.startswith(("what", "where", "when", "who", "how", "do you"))
    if (
        other
        and other.sure
        and ((other.slots and other.tool is job.tool) or (asking and other.tool is not job.tool))
    ):
        return False
    if parameter.type is str and not is_prose(parameter):
        length = len(words.split())
        if length > MAX_NAME_WORDS or (other and other.sure and length > 3):
            return False
    if parameter.type is not bool and any(chat.fullmatch(words) for chat in _NOT_ANSWERS):
        return False
    unknown = parameter.nullable and re.search(r"\b(?:dont (?:know|have)|not sure|none|no idea)\b", words)
    if found := Found(None, request) if unknown else read_answer(parameter, request):
        job.found[parameter.name] = found
        if keep_if_valid(job, parameter):
            job.tries = 0
    return job.tries == 0


def keep_if_valid(job: Job, parameter: Parameter) -> bool:
    """Drop a value that the argument's type refuses, so that it is asked for."""
    try:
        if (value := job.found[parameter.name].value) is not None:
            convert_one(job.tool, parameter, value, said=())
    except BadArgument:
        del job.found[parameter.name]
    return parameter.name in job.found


def label_of(parameter: Parameter) -> str:
    return parameter.ask.label or name_words(parameter.name)


def question_for(parameter: Parameter) -> str:
    if parameter.ask.question:
        return parameter.ask.question
    label = label_of(parameter)
    if choices := [name_words(str(option)) for option in options(parameter.type)]:
        return f"Which {label}: {listing(choices, 'or')}?"
    if parameter.type is bool:
        return f"{label.capitalize()}: yes or no?"
    if parameter.type in (int, float) and re.search(r"(?:[^us]s|people|children)$", label):
        return f"How many {label}?"
    return _HINTS.get(parameter.type) or f"What's the {label}?"

"""One call's open turns without a language model: pick a tool, gather its arguments, say its result."""

import asyncio
import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time

from sayback.heard import Heard
from sayback.minds import courtesy
from sayback.minds.arguments import BadArgument, convert, convert_one, options
from sayback.minds.courtesy import bare
from sayback.minds.interface import Host
from sayback.minds.results import listing, report
from sayback.minds.router.choice import Choice, Chooser
from sayback.minds.router.phrases import is_prose
from sayback.minds.router.reading import Found, read_answer, read_request
from sayback.minds.router.wording import name_words, purpose, request_in
from sayback.minds.running import Runner
from sayback.minds.speakable import sentences
from sayback.minds.tasks import Tasks
from sayback.tools import Parameter, Tool

MAX_REQUEST_CHARACTERS = 1000
MAX_TRIES = 2
MAX_LISTED = 6
MAX_NAME_WORDS = 7
STILL_WORKING = "I'm still working on it."
_NOT_ANSWERS = (courtesy.YES, courtesy.NO, courtesy.HELP, courtesy.THANKS, courtesy.HELLO)
_FOLLOW_UP = re.compile(
    r"(?:(?:what|how) about|i meant?|i said|and(?= \w+(?: \w+){,2}\W*$)) (?P<words>.+)", re.I
)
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


class RouterMind:
    def __init__(self, host: Host, chooser: Chooser, runner: Runner, *, excuse: str | None = None) -> None:
        """Standing in for a model that is down, it gives the `excuse` for whatever it cannot do."""
        self._host, self._chooser, self._runner, self._excuse = host, chooser, runner, excuse
        self._tasks = Tasks(host)
        self._turn = asyncio.Lock()
        self._busy = 0
        self._job: Job | None = None
        self._last_job: Job | None = None
        self._reply: list[str] = []
        self._unheard: list[str] = []

    @property
    def asking(self) -> bool:
        return self._job is not None

    def prepare(self, text: str) -> None:
        """Choosing takes a few milliseconds, so there is nothing to start early."""

    def respond(self, heard: Heard) -> None:
        self._busy += 1
        self._runner.begin_turn()
        self._tasks.start(self._answer(heard.text))

    def interrupt(self) -> None:
        """A reply is queued whole, and a result that comes later is still worth saying."""

    def overheard(self, text: str) -> None:
        if self._chooser.beside_goal:
            self._job = None

    def played(self, text: str, *, cut: bool) -> None:
        if not cut and text in self._unheard:
            self._unheard.remove(text)
            if not self._unheard and not self._excuse:
                self._runner.reported()

    def settled(self, tool: Tool, outcome: str) -> None:
        """The gate has told the caller, and the router keeps no history."""

    async def aclose(self) -> None:
        await self._tasks.aclose()
        await self._runner.aclose()

    def _say(self, *lines: str) -> None:
        self._reply, self._unheard = list(lines), list(lines)
        for line in lines:
            self._host.say(line)

    async def _answer(self, text: str) -> None:
        try:
            async with self._turn:
                job = await self._understand(text)
            if job:
                await self._pursue(job)
        finally:
            self._busy -= 1
        if not self._busy:
            self._host.rest()

    async def _understand(self, text: str) -> Job | None:
        """The job that this turn starts or furthers. Any other turn is answered here."""
        job, self._job = self._job, None
        if len(text) > MAX_REQUEST_CHARACTERS:
            self._decline("Sorry, that was too long for me. Please say it in a sentence or two.")
            return None
        words, request = bare(text), request_in(text)
        if job and (courtesy.NEVER_MIND.fullmatch(words) or courtesy.GOODBYE.fullmatch(words)):
            job = None
        if job and courtesy.AGAIN.fullmatch(words):
            return job
        if job and not job.agreed and courtesy.YES.fullmatch(words):
            return replace(job, agreed=True)
        choice = await asyncio.to_thread(self._chooser.choose, request)
        if job and job.agreed and _answers(job, request, choice):
            return job
        if self._chat(words):
            return None
        if not (choice and choice.slots) and (again := self._follow_up(text)):
            return again
        if job and job.agreed and not (choice and choice.sure) and job.tries < MAX_TRIES:
            return job
        if choice:
            return _job_for(choice, request)
        excuse = (
            "I still didn't get that, so I've left it" if job and job.agreed else "I can't help with that"
        )
        self._decline(f"Sorry, {excuse}. {self._abilities()}")
        return None

    def _follow_up(self, text: str) -> Job | None:
        """Such as "what about London?", after a tool with one required argument."""
        job = self._last_job
        follow = _FOLLOW_UP.match(request_in(text)) or _FOLLOW_UP.match(text)
        required = [each for each in job.tool.parameters if each.required] if job else []
        if not (job and follow and len(required) == 1) or is_prose(required[0]):
            return None
        found = read_answer(required[0], request_in(follow["words"]))
        again = Job(job.tool, job.found | {required[0].name: found}) if found else None
        return again if again and _valid(again, required[0]) else None

    def _chat(self, words: str) -> bool:
        if self._chooser.beside_goal:
            return False
        if courtesy.GOODBYE.fullmatch(words) or courtesy.DONE.fullmatch(words):
            self._host.finish()
            return True
        if courtesy.AGAIN.fullmatch(words) and self._reply:
            self._say(*self._reply)
            return True
        if courtesy.GO_ON.fullmatch(words):
            self._say(*self._unheard or [STILL_WORKING if self._busy > 1 else "That was all."])
            return True
        for pattern, answer in (
            (courtesy.THANKS, "You're welcome."),
            (courtesy.HELP, self._abilities()),
            (courtesy.WHO, f"I'm an automated assistant. {self._abilities()}"),
            (courtesy.HELLO, "Hello. What can I do for you?"),
            (courtesy.NEVER_MIND, "Okay."),
            (courtesy.NO, "Okay. What would you like to do?"),
            (courtesy.NOD, "What else can I do for you?"),
            (courtesy.YES, "What can I do for you?"),
        ):
            if pattern.fullmatch(words):
                self._say(*sentences(answer))
                return True
        return False

    def _decline(self, line: str) -> None:
        if self._excuse or not self._chooser.beside_goal:
            self._say(*sentences(self._excuse or line))

    def _abilities(self) -> str:
        tools = self._chooser.tools
        if not tools:
            return "I have no tools to use."
        named = [purpose(tool) for tool in tools[:MAX_LISTED]] + ["more"] * (len(tools) > MAX_LISTED)
        return f"Here is what I can do: {listing(named)}."

    async def _pursue(self, job: Job) -> None:
        tool = job.tool
        if not job.agreed:
            self._job = job
            self._say(*sentences(f"Is this what you want: {purpose(tool)}?"))
        elif tool.confirm:
            self._host.request(tool, {name: found.words for name, found in job.found.items()})
        elif parameter := job.missing:
            self._job = job
            self._say(*sentences(("Sorry, I didn't get that. " if job.tries else "") + _question(parameter)))
        else:
            self._last_job = job
            arguments = convert(tool, {name: found.value for name, found in job.found.items()}, said=())
            if self._runner.is_running(tool, arguments):
                self._say(STILL_WORKING)
            else:
                self._say(*report(await self._runner.run(tool, arguments)))


def _job_for(choice: Choice, request: str) -> Job:
    job = Job(choice.tool, read_request(choice.tool, request, choice.slots), agreed=choice.sure)
    for parameter in choice.tool.parameters:
        if parameter.name in job.found:
            _valid(job, parameter)
    return job


def _answers(job: Job, request: str, other: Choice | None) -> bool:
    """Take the turn as the answer to the job's question, unless it is plainly something else."""
    parameter, words = job.missing, bare(request)
    assert parameter is not None
    job.tries += 1
    if other and other.sure and other.slots and other.tool is job.tool:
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
        if _valid(job, parameter):
            job.tries = 0
    return job.tries == 0


def _valid(job: Job, parameter: Parameter) -> bool:
    """Drop a value that the argument's type refuses, so that it is asked for."""
    try:
        if (value := job.found[parameter.name].value) is not None:
            convert_one(job.tool, parameter, value, said=())
    except BadArgument:
        del job.found[parameter.name]
    return parameter.name in job.found


def _question(parameter: Parameter) -> str:
    if parameter.ask.question:
        return parameter.ask.question
    label = parameter.ask.label or name_words(parameter.name)
    if choices := [name_words(str(option)) for option in options(parameter.type)]:
        return f"Which {label}: {listing(choices, 'or')}?"
    if parameter.type is bool:
        return f"{label.capitalize()}: yes or no?"
    if parameter.type in (int, float) and re.search(r"(?:[^us]s|people|children)$", label):
        return f"How many {label}?"
    return _HINTS.get(parameter.type) or f"What's the {label}?"

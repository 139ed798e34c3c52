"""One call's open turns without a language model: pick a tool, gather its arguments, say its result."""

import asyncio
import re
from dataclasses import replace

from sayback.heard import Heard
from sayback.minds import courtesy
from sayback.minds.arguments import convert
from sayback.minds.courtesy import bare
from sayback.minds.interface import Host
from sayback.minds.results import listing, report
from sayback.minds.router.choice import Chooser
from sayback.minds.router.job import Job, job_for, keep_if_valid, label_of, question_for, take_answer
from sayback.minds.router.phrases import is_prose
from sayback.minds.router.reading import read_answer
from sayback.minds.router.wording import purpose, request_in
from sayback.minds.running import Runner
from sayback.minds.speakable import sentences
from sayback.minds.tasks import Tasks
from sayback.tools import Tool

MAX_REQUEST_CHARACTERS = 1000
MAX_TRIES = 2
MAX_LISTED = 6
STILL_WORKING = "I'm still working on it."
_FOLLOW_UP = re.compile(
    r"(?:(?:what|how) about|i meant?|i said|and(?= \w+(?: \w+){,2}\W*$)) (?P<words>.+)", re.I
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
        self._unheard: list[str] = []
        self._owed: list[str] = []
        """A result of which the caller has not heard a word."""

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
        """Code has dealt with it, and the router keeps no history."""

    def played(self, text: str, *, cut: bool) -> None:
        if text and self._owed and self._owed[0].startswith(text):
            self._owed = []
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
        self._unheard = [*(line for line in self._owed if line not in lines), *lines]
        for line in tuple(self._unheard):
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
        if job and not job.agreed and courtesy.YES.fullmatch(words):
            return replace(job, agreed=True)
        choice = await asyncio.to_thread(self._chooser.choose, request)
        if job and job.agreed and take_answer(job, request, choice):
            return job
        if self._chat(words):
            return None
        if not (choice and choice.slots) and (again := self._follow_up(text)):
            return again
        if job and job.agreed and not (choice and choice.sure) and job.tries < MAX_TRIES:
            return job
        if choice:
            return job_for(choice, request)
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
        return again if again and keep_if_valid(again, required[0]) else None

    def _chat(self, words: str) -> bool:
        if self._chooser.beside_goal:
            return False
        if courtesy.GOODBYE.fullmatch(words) or courtesy.DONE.fullmatch(words):
            self._host.finish()
            return True
        if courtesy.GO_ON.fullmatch(words) or (self._busy > 1 and courtesy.HELLO.fullmatch(words)):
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
        elif (parameter := job.missing) and self._chooser.beside_goal:
            # The next turn will go to the goal's own question, so there is no asking one here.
            self._say(f"Please ask me that again, and say the {label_of(parameter)} too.")
        elif parameter:
            self._job = job
            self._say(
                *sentences(("Sorry, I didn't get that. " if job.tries else "") + question_for(parameter))
            )
        else:
            # Beside a goal, "I said Main Street" is for the goal.
            self._last_job = None if self._chooser.beside_goal else job
            arguments = convert(tool, {name: found.value for name, found in job.found.items()}, said=())
            if self._runner.is_running(tool, arguments):
                self._say(STILL_WORKING)
            else:
                lines = report(await self._runner.run(tool, arguments))
                self._owed = lines
                self._say(*lines)

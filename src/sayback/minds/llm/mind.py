"""One call's loop of model requests and tool rounds."""

import asyncio
import json
from collections import deque

from livekit.agents import llm

from sayback.heard import Heard
from sayback.minds.arguments import BadArgument, convert
from sayback.minds.courtesy import GOODBYE, bare
from sayback.minds.interface import Host
from sayback.minds.llm.claims import unfounded
from sayback.minds.llm.history import CUT_OFF, History, Line, Round
from sayback.minds.llm.model import Model, ModelDown, Request
from sayback.minds.results import report
from sayback.minds.router.choice import Chooser
from sayback.minds.router.mind import RouterMind
from sayback.minds.running import Ending, Outcome, Runner
from sayback.minds.speakable import Sentences
from sayback.minds.tasks import Tasks
from sayback.tools import Tool

MAX_ROUNDS_A_TURN = 5
MAX_REPLY_CHARACTERS = 20_000
TROUBLE = "Sorry, I'm having trouble answering right now. Please try again in a moment."
NO_ANSWER = "Sorry, I don't have an answer to that."
LOOPING = "Sorry, I'm going round in circles, so I've stopped before finishing that."
UNFOUNDED = "I can't confirm that."


class LlmMind:
    def __init__(self, host: Host, model: Model, chooser: Chooser | None) -> None:
        self._host, self._model = host, model
        self._history = History()
        self._runner = Runner(host)
        self._fallback = chooser and RouterMind(host, chooser, self._runner, excuse=TROUBLE)
        self._tasks = Tasks(host)
        self._early: tuple[str, Request] | None = None
        self._reply: asyncio.Task[None] | None = None
        self._rounds = 0
        self._running = 0
        self._news: list[Round] = []
        """Finished rounds that the model has yet to see."""
        self._untold: list[Outcome] = []
        self._handed: dict[Tool, tuple[Round, int]] = {}
        """Where each request that is with the gate stands in the history."""
        self._reported: deque[str] = deque(maxlen=40)
        self._hushed = self._cut_off = self._stumbled = False

    def prepare(self, text: str) -> None:
        if self._model.agent.goal or (self._early and self._early[0] == bare(text)):
            return
        self._drop_early()
        self._early = bare(text), self._request(text)

    def respond(self, heard: Heard) -> None:
        self._stop_reply()
        if not self._cut_off:
            self._runner.reported()
        self._runner.begin_turn()
        early = self._early[1] if self._early and self._early[0] == bare(heard.text) else None
        if early:
            self._early = None
        self._drop_early()
        self._history.add(Line("user", heard.text))
        self._rounds, self._news, self._untold = 0, [], []
        self._hushed = self._cut_off = self._stumbled = False
        if self._fallback and self._fallback.asking:
            self._fallback.respond(heard)
        elif not self._model.agent.goal and GOODBYE.fullmatch(bare(heard.text)):
            self._host.finish()
        else:
            self._begin(early or self._request(), heard)

    def interrupt(self) -> None:
        self._stop_reply()
        self._hushed = True

    def overheard(self, text: str) -> None:
        self._drop_early()
        self._history.add(Line("user", text))
        self._hushed = False
        if self._news:
            self._advance()

    def played(self, text: str, *, cut: bool) -> None:
        self._drop_early()
        self._cut_off |= cut
        self._history.played(text, cut=cut)
        if self._fallback:
            self._fallback.played(text, cut=cut)

    def settled(self, tool: Tool, outcome: str) -> None:
        self._drop_early()
        self._history.facts.append(f"How a request for {tool.name} ended: {outcome}")
        if handed := self._handed.pop(tool, None):
            handed[0].outputs[handed[1]] = outcome
        self._reported.append(outcome)

    async def aclose(self) -> None:
        await self._tasks.aclose()
        await (self._fallback or self._runner).aclose()

    def _request(self, next_turn: str | None = None) -> Request:
        request = Request(self._model, self._history, next_turn)
        self._tasks.adopt(request.task)
        return request

    def _drop_early(self) -> None:
        if self._early:
            self._early[1].task.cancel()
            self._early = None

    def _stop_reply(self) -> None:
        if self._reply or self._news or self._history.queued:
            self._cut_off = True
            self._drop_early()
        if self._reply:
            self._reply.cancel()
            self._reply = None
        self._history.drop_queued()

    def _say(self, *sentences: str) -> None:
        for sentence in sentences:
            self._history.add(Line("assistant", sentence, queued=True))
            self._host.say(sentence)

    def _advance(self) -> None:
        """Take the next step, unless the model is mid-reply or the caller has the floor."""
        if self._reply or self._hushed:
            return
        news, self._news = self._news, []
        if news:
            for tools in news:
                self._history.bring_forward(tools)
            self._begin(self._request())
            return
        if not self._running:
            self._host.rest()

    def _begin(self, request: Request, turn: Heard | None = None) -> None:
        self._reply = self._tasks.start(self._answer(request, turn))
        self._reply.add_done_callback(lambda _: request.task.cancel())

    async def _answer(self, request: Request, turn: Heard | None) -> None:
        try:
            spoke, calls = await self._speak(request)
        except ModelDown:
            if turn and self._fallback and not self._history.queued:
                self._reply = None
                self._fallback.respond(turn)
                return
            self._say(*self._own_words() or [TROUBLE])
        else:
            if calls:
                self._start(Round(calls))
            elif not spoke and not (turn and self._model.agent.goal):
                self._say(*self._own_words() or [NO_ANSWER])
        self._reply = None
        self._advance()

    def _own_words(self) -> list[str]:
        """The turn's results as code puts them, for when the model does not."""
        untold, self._untold = self._untold, []
        return [sentence for outcome in untold for sentence in report(outcome)]

    async def _speak(self, request: Request) -> tuple[bool, list[llm.FunctionToolCall]]:
        """Stream the reply, unless it could announce what has not happened: then see it all first."""
        wary = self._model.gated or self._stumbled
        splitter, length = Sentences(first_clause=not wary), 0
        sentences: list[str] = []
        calls: list[llm.FunctionToolCall] = []
        async for delta in request:
            calls += delta.tool_calls
            whole = splitter.feed((delta.content or "").replace(CUT_OFF, ""))
            sentences += whole
            if not wary:
                self._say(*whole)
            length += len(delta.content or "") + 1000 * len(delta.tool_calls)
            if length > MAX_REPLY_CHARACTERS:
                break
        sentences += (last := splitter.flush())
        if not wary:
            self._say(*last)
        elif not any(tool and tool.confirm for tool in (self._model.tools.get(call.name) for call in calls)):
            self._say(*self._founded(sentences))
        return bool(sentences), calls

    def _founded(self, sentences: list[str]) -> list[str]:
        reported, instructions = " ".join(self._reported), self._model.agent.instructions
        if any(unfounded(sentence, reported=reported, instructions=instructions) for sentence in sentences):
            return self._own_words() or [UNFOUNDED]
        return sentences

    def _start(self, tools: Round) -> None:
        self._rounds += 1
        if self._rounds > MAX_ROUNDS_A_TURN:
            self._say(LOOPING)
            return
        self._history.add(tools)
        self._running += 1
        self._tasks.start(self._run(tools))

    async def _run(self, tools: Round) -> None:
        gated: set[Tool] = set()
        try:
            for_model = await asyncio.gather(*(self._call(tools, n, gated) for n in range(len(tools.calls))))
        finally:
            self._running -= 1
        self._drop_early()
        if any(for_model):
            self._news.append(tools)
        await asyncio.sleep(0)  # Rounds that shared a run end together, and get one answer.
        self._advance()

    async def _call(self, tools: Round, place: int, gated: set[Tool]) -> bool:
        """Carry out one call, and tell whether its output is for the model to answer."""
        call = tools.calls[place]
        tool = self._model.tools.get(call.name)
        try:
            given = json.loads(call.arguments or "{}")
        except ValueError:
            given = None
        try:
            if tool is None or not isinstance(given, dict):
                raise BadArgument(
                    call.name, "its arguments are not a JSON object" if tool else "no such tool"
                )
            if tool.confirm:
                tools.outputs[place] = "Not done yet. The caller is now being asked to check the details."
                if tool not in gated:
                    gated.add(tool)
                    self._handed[tool] = tools, place
                    names = (parameter.name for parameter in tool.parameters)
                    self._host.request(
                        tool, {n: str(given[n]) for n in names if given.get(n) not in (None, "")}
                    )
                return False
            arguments = convert(tool, given, self._history.said)
        except BadArgument as fault:
            tools.outputs[place] = f"Not run. {fault}. Correct the call, or ask the caller."
            self._stumbled = True
            return True
        outcome = await self._runner.run(tool, arguments)
        tools.outputs[place] = output = _output(outcome)
        self._stumbled |= outcome.ending is not Ending.RETURNED
        if outcome.apology:
            self._say(outcome.apology)
            return False
        if not outcome.repeated:
            self._untold.append(outcome)
        if outcome.ending is Ending.RETURNED:
            self._reported.append(f"{tool.name} done: {output}")
        return True


def _output(outcome: Outcome) -> str:
    note = "It had run already, so it was not run again. " if outcome.repeated else ""
    if outcome.ending is not Ending.RETURNED:
        return f"{note}Error: {outcome.error}"
    if outcome.empty:
        return f"{note}It ran and returned nothing. Do not make up a result."
    result = outcome.result
    return note + (result if isinstance(result, str) else json.dumps(result, ensure_ascii=False))

"""A host that plays every line at once, a scripted model for the virtual clock, and a weather service."""

import asyncio
import json
from contextlib import asynccontextmanager
from itertools import count

from aiohttp import web
from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, APIStatusError, llm

from sayback import Agent
from sayback.context import Caller, CallInfo
from sayback.heard import Heard
from sayback.minds import open_minds
from tests.standins.chat import Reply
from tests.standins.server import StandIn


class Notes(list):
    async def add(self, text):
        self.append(text)

    async def all(self):
        return list(self)

    async def remove(self, text):
        super().remove(text)


class Host:
    def __init__(self, *, plays=True, sample=False):
        self.info = CallInfo("call", Caller(), Notes(), sample=sample)
        self.plays = plays
        self.lines, self.times, self.ran, self.requests = [], [], [], []
        self.rested = asyncio.Event()
        self.finished = False

    def say(self, sentence):
        self.lines.append(sentence)
        self.times.append(asyncio.get_running_loop().time())
        if self.plays:
            asyncio.get_running_loop().call_soon(lambda: self.mind.played(sentence, cut=False))

    def emit(self, event):
        self.ran.append(event)

    def request(self, tool, pointers):
        self.requests.append((tool.name, dict(pointers)))

    def rest(self):
        self.rested.set()

    def finish(self):
        self.finished = True
        self.rested.set()

    def begin(self, text):
        self.rested.clear()
        self.mind.interrupt()
        self.mind.respond(Heard(text))

    async def turn(self, text):
        before = len(self.lines)
        self.begin(text)
        await asyncio.wait_for(self.rested.wait(), 120)
        await asyncio.sleep(0)
        return " ".join(self.lines[before:])


def agent_with(*tools, **options):
    return Agent(name="test", greeting="Hello.", tools=tools, **options)


@asynccontextmanager
async def hosted(agent, model=None, **options):
    host = Host(**options)
    async with open_minds(agent, model) as make:
        host.mind = make(host)
        try:
            yield host
        finally:
            await host.mind.aclose()


class Scripted(llm.LLM):
    """Gives its replies in order, and the last one for ever. `requests` holds each one's OpenAI messages."""

    def __init__(self, *replies, token_s=0.01):
        super().__init__()
        self.replies, self.token_s = list(replies), token_s
        self.requests, self.ids = [], count()

    def chat(self, *, chat_ctx, tools=None, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        self.requests.append(chat_ctx.to_provider_format("openai")[0])
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        stream = _Stream(self, chat_ctx=chat_ctx, tools=tools, conn_options=conn_options)
        stream.reply = Reply(reply) if isinstance(reply, str) else reply
        return stream

    def last(self, role):
        return [message.get("content") for message in self.requests[-1] if message["role"] == role]


class _Stream(llm.LLMStream):
    async def _run(self):
        reply = self.reply
        await asyncio.sleep(reply.delay_s)
        if reply.status != 200:
            raise APIStatusError("refused", status_code=reply.status)
        for word in reply.text.split(" ") if reply.text else ():
            await asyncio.sleep(self._llm.token_s)
            self._send(content=f" {word}")
        for name, arguments in reply.calls:
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            call = llm.FunctionToolCall(name=name, arguments=text, call_id=f"call_{next(self._llm.ids)}")
            self._send(tool_calls=[call])

    def _send(self, **delta):
        self._event_ch.send_nowait(llm.ChatChunk(id="chunk", delta=llm.ChoiceDelta(**delta)))


def calls(name, text="", **arguments):
    return Reply(text, calls=[(name, arguments)])


PLACES = [
    {"name": name, "latitude": n, "longitude": n, "country_code": code, "country": country, "admin1": region}
    for n, (name, code, country, region) in enumerate(
        [
            ("Paris", "FR", "France", "Île-de-France"),
            ("Paris", "US", "United States", "Texas"),
            ("London", "GB", "United Kingdom", "England"),
            ("New York", "US", "United States", "New York"),
            ("São Paulo", "BR", "Brazil", "São Paulo"),
            ("Rio de Janeiro", "BR", "Brazil", "Rio de Janeiro"),
        ]
    )
]


class WeatherServer(StandIn):
    """Open-Meteo's two routes. It is -3.4 Celsius and snowing everywhere."""

    status = 200

    def routes(self):
        return [web.get("/v1/search", self._search), web.get("/v1/forecast", self._forecast)]

    @property
    def settings(self):
        return {
            "SAYBACK_GEOCODING_URL": f"{self.http}/v1/search",
            "SAYBACK_FORECAST_URL": f"{self.http}/v1/forecast",
        }

    async def _search(self, request):
        found = [place for place in PLACES if place["name"].lower() == request.query["name"].lower()]
        return web.json_response({"results": found} if found else {}, status=self.status)

    async def _forecast(self, request):
        degrees = 25.9 if request.query["temperature_unit"] == "fahrenheit" else -3.4
        return web.json_response(
            {"current": {"temperature_2m": degrees, "weather_code": 73, "wind_speed_10m": 9.2}}
        )

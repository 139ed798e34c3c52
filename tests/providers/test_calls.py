"""Whole spoken calls in real time, all at once: real voice detection and line scoring, and every vendor."""

import asyncio
import json
import sqlite3
from contextlib import AsyncExitStack, closing, suppress

import numpy as np

from sayback import events
from sayback.audio import FRAME, RATE
from sayback.call import Call, Transport, load_agent, open_runtime
from sayback.context import Caller
from sayback.speech import local
from sayback.speech.remote import listener
from tests.minds.support import WeatherServer
from tests.providers.conftest import until
from tests.standins.chat import Reply
from tests.standins.speech import Script
from tests.standins.vendors import open_vendors

ROADSIDE = {
    "safe": "Yes.",
    "where are you": "Route 9 north at exit 12.",
    "wrong": "A flat tire.",
    "make and model": "A red Honda Civic.",
    "license plate": "4 T R X 8 8 2.",
    "": "Correct.",
}
WEATHER, INTERRUPTION = "What's the weather in London?", "Wait, stop, that's enough."
LONG = "It is minus three and snowing in London, " + "and it goes on snowing " * 40 + "all day."


async def brisk(text, rate):
    """A hum, at thirty words a second, so that the calls are short."""
    return 0.1 * np.sin(np.arange(len(text.split()) * rate // 30, dtype=np.float32) * 2000 / rate)


def assistant_model(body):
    last = body["messages"][-1]
    if last["role"] == "tool":
        return LONG
    if "weather" in last["content"]:
        return Reply(calls=[("get_weather", {"city": "London"})])
    return "All right."


class Phone(Transport):
    name, rate = "test", 8000

    def __init__(self, runtime, clips):
        self.events, self._clips = [], clips
        self._to_say = np.zeros(0, np.float32)
        self.call = Call(runtime, self, caller=Caller(number="+12025550123"))

    def send(self, event):
        self.events.append(event)

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    async def carry(self):
        loop, hiss = (
            asyncio.get_running_loop(),
            np.random.default_rng(0).normal(0, 3e-4, FRAME).astype(np.float32),
        )
        due = loop.time()
        while True:
            frame, self._to_say = self._to_say[:FRAME], self._to_say[FRAME:]
            self.call.hear(np.concatenate([frame, hiss[len(frame) :]]))
            due += FRAME / RATE
            await asyncio.sleep(due - loop.time())

    def begin(self, text):
        self._to_say = self._clips[text]

    async def say(self, text):
        await asyncio.sleep(0.2)
        turns = len(self.of(events.CallerSaid))
        self.begin(text)
        await until(lambda: not len(self._to_say))
        with suppress(TimeoutError):  # a caller who gets no answer says it again
            await asyncio.wait_for(until(lambda: len(self.of(events.CallerSaid)) > turns), 4)


async def roadside(phone):
    while not phone.of(events.ToolRan):
        await phone.call.settled()
        asked = phone.of(events.AgentSaid)[-1]
        if phone.of(events.ToolRan):
            break
        question = asked.text.lower() if asked.purpose in ("greeting", "question") else ""
        await phone.say(next(answer for cue, answer in ROADSIDE.items() if cue in question))
    await phone.call.settled()


async def assistant(phone):
    await phone.call.settled()
    await phone.say(WEATHER)
    await until(lambda: "snowing" in phone.of(events.AgentSaying)[-1].text)
    await phone.say(INTERRUPTION)
    await until(lambda: phone.of(events.AgentSaid)[-1].text == "All right.")


async def converse(phone, caller):
    call, line = asyncio.create_task(phone.call.run()), asyncio.create_task(phone.carry())
    try:
        async with asyncio.timeout(90):
            await caller(phone)
    finally:
        print(
            *(event for event in phone.events if event.type in ("caller", "agent", "interruption", "end")),
            sep="\n",
        )
        phone.call.hung_up()
        await call
        line.cancel()


async def test_both_agents_take_whole_calls_on_each_vendor_stack(local_models, monkeypatch, tmp_path):
    monkeypatch.setattr(listener, "FINAL_S", 2.0)
    script, voice = Script(), local.local_voice()
    clips = {
        text: script.teach(text, voice.say(text, speed=1.2))
        for text in (*ROADSIDE.values(), WEATHER, INTERRUPTION)
    }
    calls = []
    async with AsyncExitStack() as held:
        for name, value in (await held.enter_async_context(WeatherServer())).settings.items():
            monkeypatch.setenv(name, value)
        for chosen in ({"stack": "assemblyai"}, {"stack": "deepgram"}, {"stack": "deepgram", "stt": "flux"}):
            for caller in (roadside, assistant):
                monkeypatch.setenv("SAYBACK_DB", f"sqlite:///{tmp_path}/{len(calls)}.db")
                vendors = await held.enter_async_context(
                    open_vendors(script, assistant_model, brisk, stt_s=0.05)
                )
                opening = open_runtime(load_agent(caller.__name__), stack_settings=vendors.settings(**chosen))
                calls.append((await held.enter_async_context(opening), caller, vendors))
        phones = [Phone(runtime, clips) for runtime, _, _ in calls]
        await asyncio.gather(*(converse(phone, call[1]) for phone, call in zip(phones, calls, strict=True)))

    for phone, (_, caller, vendors) in zip(phones, calls, strict=True):
        assert vendors.violations == []
        requests = vendors.gateway.requests + vendors.openai.requests
        (ran,) = phone.of(events.ToolRan)
        if caller is roadside:
            assert (ran.arguments["plate"], ran.arguments["callback"]) == ("4TRX882", "+12025550123")
            assert requests == []
            continue
        assert (ran.name, ran.error) == ("get_weather", None)
        assert "interrupted" in [overlap.verdict for overlap in phone.of(events.Overlapped)]
        played = [said.text for said in phone.of(events.AgentSaid)]
        assert "all day" not in json.dumps([played, requests[-1]])
        updates = vendors.assemblyai_stt.received("UpdateConfiguration")
        contexts = {update["agent_context"] for update in updates if "agent_context" in update}
        assert contexts - {played[-1]} == (set(played[:-1]) if vendors.assemblyai_stt.sessions else set())


async def test_with_nothing_to_fall_back_on_the_caller_is_told_and_the_call_is_saved(
    vendors, local_models, no_local_models
):
    async def caller(phone):
        await phone.call.settled()
        vendors.deepgram.down = True
        await vendors.deepgram.drop()
        phone.begin("Yes.")
        await until(lambda: phone.of(events.Ended))

    vendors.cartesia.voice = brisk
    async with open_runtime(
        load_agent("roadside"), stack_settings=vendors.settings(stack="deepgram")
    ) as runtime:
        phone = Phone(runtime, {"Yes.": local.local_voice().say("Yes, I am.")})
        await converse(phone, caller)
    assert any("call you back" in said.text for said in phone.of(events.AgentSaid))
    with closing(sqlite3.connect("calls.db")) as database:
        assert database.execute("select handoff from calls").fetchall() == [("failure",)]

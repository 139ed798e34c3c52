"""Calls written to a store as a server would write them, for the views to show."""

import io
import uuid

import numpy as np
import soundfile

from sayback import Agent, events, tool
from sayback.call.actions import Actions
from sayback.context import Caller, CallInfo
from sayback.fields import Phone, Plate
from sayback.line.score import Cause, band_of

MARKUP = "<img src=x onerror=alert(1)><b>Elm</b>"
FORMULA = '=HYPERLINK("x","Elm")'
PLACE = "I-95 north, exit 12"


@tool(confirm=True)
async def dispatch(location: str, plate: Plate | None, callback: Phone, trucks: int = 1):
    return "sent"


AGENT = Agent(name="towing", greeting="Hello.", goal=dispatch)


class Story:
    def __init__(self, store, *, number=None, transport="browser", sample=False):
        self.id, self.t, self.values = uuid.uuid4().hex, 0.0, {}
        caller = Caller(number)
        self.log = store.begin(self.id, agent=AGENT.name, transport=transport, caller=caller, sample=sample)
        self.actions = Actions(store, CallInfo(self.id, caller, store.memories(None), sample), self.add)
        self.add(events.Started(call=self.id, agent=AGENT.name, transport=transport, sample=sample))
        for name in ("location", "plate", "callback"):
            self.field(name, None, "missing", "opened")
        self.add(events.GateChanged(name="dispatch", locked="the plate is missing"))
        self.agent("Hello, this is an automated line. Where are you?", "greeting")

    def add(self, event):
        self.log.add(type(event)(**vars(event) | {"t": self.t}))

    def field(self, name, value, state, step, **more):
        self.add(events.FieldChanged(name=name, value=value, state=state, step=step, **more))

    def speak(self, text):
        start = self.t + 0.5
        self.t = start + 0.5 + len(text) / 15
        return {"start": start, "end": self.t}

    def agent(self, text, purpose):
        stages = {"pause": 200, "recognise": 180, "think": 10, "voice": 60}
        self.add(events.Timed(total_ms=450, stages_ms=stages))
        span = self.speak(text)
        self.add(events.AgentSaid(text=text, purpose=purpose, **span))
        return span

    def caller(self, text, risk=0.1):
        span = self.speak(text)
        causes = dict.fromkeys(Cause, 0.04) | {Cause.NOISE: risk}
        for self.t in np.arange(span["start"] + 0.5, span["end"]).tolist():
            self.add(events.LineScored(risk=risk, raw=risk, band=band_of(risk), causes=causes))
        self.t = span["end"]
        self.add(events.CallerSaid(text=text, risk=risk, **span))
        return span | {"words": text, "risk": risk, "source": "speech"}

    def give(self, name, value, words, risk=0.1, doubtful=()):
        self.values[name] = value
        state, sure = ("needs_confirmation", 0.55) if doubtful else ("clean", 0.97)
        self.field(
            name, value, state, "heard", confidence=sure, doubtful=doubtful, **self.caller(words, risk)
        )

    def check(self, names, question, answer):
        span = self.agent(question, "read_back")
        for name in names:
            self.field(name, self.values[name], "needs_confirmation", "read_back", words=question, **span)
        heard = self.caller(answer)
        state, step = ("confirmed", "agreed") if answer == "Yes." else ("needs_confirmation", "rejected")
        for name in names:
            self.field(name, self.values[name], state, step, **heard)

    async def end(self, reason, recorded=False):
        self.add(events.Ended(reason=reason))
        await self.log.close(_tone(self.t) if recorded else None)
        return self


def _tone(seconds):
    flac = io.BytesIO()
    soundfile.write(flac, 0.1 * np.sin(np.arange(int(16_000 * seconds)) / 8), 16_000, format="FLAC")
    return flac.getvalue()


async def dispatched(store, *, location=PLACE, plate="4TRX882", recorded=False, **how):
    """The plate is misheard in noise, rejected, and put right."""
    story = Story(store, **how)
    story.give("location", location, f"I'm on {location}.")
    story.agent("What is your plate?", "question")
    story.give("plate", "4TRS882", "Four T R S eight eight two.", risk=0.62, doubtful=[3])
    story.check(["plate"], "I have four, T, R, S as in Sierra, eight eight two. Right?", "No.")
    story.add(events.Overlapped(verdict="interrupted", start=story.t - 1))
    story.agent("Please spell it again.", "repair")
    story.give("plate", plate, "Four tango romeo x-ray eight eight two.", risk=0.4)
    story.agent("And a number to call you on?", "question")
    story.give("callback", "+12025550123", "Two oh two, five five five, oh one two three.")
    story.check(list(story.values), "Here is what I have. Is all of that right?", "Yes.")
    story.reference = (await story.actions.run(dispatch, story.values | {"trucks": 1})).reference
    story.agent("Your request is recorded. Goodbye.", "goodbye")
    return await story.end("completed", recorded)


async def in_danger(store):
    story = Story(store, number="+13035550188", transport="twilio")
    story.give("location", "Route 9, mile 40", "Route 9 at mile 40, and the engine is on fire.")
    story.add(events.HandedOff(reason="danger", urgent=True))
    return await story.end("handoff")


async def dropped(store):
    story = Story(store, number="+14155550142", transport="twilio")
    story.give("plate", "7BDP310", "Seven B D P three one oh.", risk=0.7, doubtful=[1, 2])
    return await story.end("hung_up")


async def live(store):
    story = Story(store, transport="livekit")
    story.give("location", "Elm Street and 5th", "Elm Street and 5th.", risk=0.38)
    await story.log.flush()
    return story


async def a_shift(store):
    """One call of each sort, the most urgent being the oldest."""
    return {
        "danger": await in_danger(store),
        "dropped": await dropped(store),
        "live": await live(store),
        "sample": await dispatched(store, sample=True, plate="8KWM204"),
        "job": await dispatched(store, recorded=True),
    }

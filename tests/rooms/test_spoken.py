"""A call with real sound both ways, through the local models and a real LiveKit server."""

import asyncio

from sayback.audio import RATE
from sayback.speech.local import PiperVoice
from sayback.store import schema
from sayback.transports.room_tokens import caller_token
from tests.rooms.support import calling, working
from tests.store.support import rows

SCRIPT = {
    "right": "Yes that is right.",
    "else": "No thank you.",
    "number": "It is 2 0 2 5 5 5 0 1 2 3.",
}


async def test_a_spoken_call_completes(project):
    voice = await asyncio.to_thread(PiperVoice, "en_US-john-medium")
    sounds = {cue: await asyncio.to_thread(voice.say, text, RATE) for cue, text in SCRIPT.items()}

    async def answer(caller):
        while True:
            await caller.turn()
            question = caller.of("agent")[-1]["text"].lower()
            if "goodbye" not in question:
                caller.say(sounds[next((cue for cue in SCRIPT if cue in question), "number")])

    async with working(project) as worker:
        async with calling(project, caller_token(project, "user:7")[1], microphone=True) as caller:
            answering = asyncio.create_task(answer(caller))
            await caller.until_hung_up(120)
            answering.cancel()
        (job,) = await rows(worker.store, schema.actions)
    assert (job.arguments, job.identity) == ({"callback": "+12025550123"}, "user:7")
    assert {turn["source"] for turn in caller.of("caller")} == {"speech"}
    assert caller.of("end")[0]["reason"] == "completed"
    said_s = sum(line["end"] - line["start"] for line in caller.of("agent"))
    assert caller.seconds_heard() > 0.5 * said_s

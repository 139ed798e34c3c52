"""Phone calls with real sound, through the local models."""

import asyncio

import numpy as np
import pytest

from sayback.line.simulator import Line, LineSimulator, speech_level
from sayback.speech.local import PiperVoice
from sayback.store import schema
from tests.server.support import PHONE_LINE, event_in, events_of, serving
from tests.server.twilio_line import NUMBER, RATE, TwilioLine
from tests.store.support import rows, until

CUES = {
    "where": "location",
    "location": "location",
    "vehicle": "vehicle",
    "plate": "plate",
    "number": "number",
}


@pytest.fixture
async def site():
    async with serving(**PHONE_LINE) as site:
        yield site


def line_to(site, number="anonymous", **options):
    return TwilioLine(site.http, site.url, number, **options)


async def up_to_the_goodbye(site, line):
    await event_in(site, line.id, "agent", purpose="greeting")
    await line.press("2025550123#")
    await event_in(site, line.id, "field", step="read_back")
    await line.press("1#")
    await event_in(site, line.id, "agent", text="Is there anything else?")


async def test_keys_stop_a_prompt_and_what_was_cleared_is_not_recorded_as_heard(site):
    async with line_to(site).call() as line:
        await event_in(site, line.id, "agent", purpose="greeting")
        await line.press("2025550123#")
        played = len(line.played)
        await until(lambda: len(line.played) > played + RATE)
        await line.press("3035550177#")
        cut = await event_in(site, line.id, "agent", interrupted=True)
    assert line.count("clear") >= 1 and "one two three" not in cut["text"]
    assert [turn["text"] for turn in await events_of(site, line.id, "caller")] == ["2025550123", "3035550177"]
    assert not any(
        event["step"] == "read_back" and event["value"] == NUMBER
        for event in await events_of(site, line.id, "field")
    )


@pytest.mark.parametrize("marks", [True, False], ids=["marks come", "marks withheld"])
async def test_the_goodbye_plays_out_and_then_the_call_really_ends(site, marks):
    async with line_to(site, instant=True).call() as line:
        await up_to_the_goodbye(site, line)
        line.instant, line.echo_marks = False, marks
        await line.press("2#")
        await line.ended
    assert line.unplayed_at_end == line.count("clear") == 0
    assert (await events_of(site, line.id, "agent"))[-1]["text"] == "Goodbye."
    assert [verb.tag for verb in await line.after()] == ["Hangup"]


async def test_a_hang_up_at_any_stage_keeps_the_record(site, tmp_path):
    async def hang_up(stage, number):
        async with line_to(site, instant=stage != "speaking").call() as line:
            await event_in(site, line.id, "agent", purpose="greeting")
            await line.press(f"{number}#")
            await event_in(site, line.id, "field", step="heard" if stage == "speaking" else "read_back")
            if stage == "acting":
                (hold := tmp_path / f"hold+1{number}").touch()
                await line.press("1#")
                await until((tmp_path / "runs.txt").exists)
            await line.send("stop", {})
            if stage == "acting":
                hold.unlink()
            await line.ended

    await asyncio.gather(
        *(hang_up(stage, f"202555010{n}") for n, stage in enumerate(["listening", "speaking", "acting"]))
    )
    calls = sorted(await rows(site.store, schema.calls), key=lambda call: call.fields["callback"]["value"])
    assert [(call.status, call.attention) for call in calls] == [("ended", "dropped")] * 2 + [("ended", None)]
    assert [job.result for job in await rows(site.store, schema.actions)] == ["Recorded."]


async def test_a_noisy_spoken_call_with_a_barge_in_and_a_keyed_number_sends_one_truck():
    voice = await asyncio.to_thread(PiperVoice, steady=True)
    script = {
        "safe": "I am safe.",
        "location": "I have a flat tire on Highway 9 northbound near exit 7.",
        "vehicle": "It is a blue Honda Civic.",
        "plate": "The plate is 4, tango, romeo, x-ray, 8, 8, 2.",
        "yes": "Yes that's right.",
        "no": "No thank you.",
    }
    sounds = {cue: await asyncio.to_thread(voice.say, text, RATE) for cue, text in script.items()}
    road = LineSimulator(Line(noise_snr_db=15), seed=1, level=speech_level(np.repeat(sounds["location"], 2)))

    async with serving("roadside", real_voice=True, **PHONE_LINE) as site:
        line = line_to(site)
        line.degrade = lambda frame: road.process(np.repeat(frame, 2))[::2]
        async with line.call():
            await event_in(site, line.id, "agent", purpose="greeting")
            line.say(sounds["safe"])
            await until(lambda: saying(site, line, "Where are you"))
            line.say(sounds["location"])
            await event_in(site, line.id, "interruption", verdict="interrupted")
            line.instant = True
            await asyncio.wait_for(answer_each_question(site, line, sounds), 120)
        (job,) = await rows(site.store, schema.actions)
        turns = await events_of(site, line.id, "caller")
    assert line.count("clear") >= 1
    assert "2025550123" in [turn["text"] for turn in turns if turn["source"] == "keypad"]
    assert (job.arguments["plate"], job.arguments["callback"]) == ("4TRX882", NUMBER)
    assert "Honda Civic" in job.arguments["vehicle"] and "exit 7" in job.arguments["location"]


async def saying(site, line, words):
    return any(words in event["text"] for event in await events_of(site, line.id, "saying"))


async def answer_each_question(site, line, sounds):
    """Any check that is not a plain read-back gets the whole detail again."""
    answered, detail = None, "location"
    while not line.ended.done():
        await asyncio.sleep(0.1)
        events = await events_of(site, line.id)
        state, asked = (next(e for e in reversed(events) if e["type"] == kind) for kind in ("state", "agent"))
        if line.speaking or state["state"] != "listening" or asked == answered or asked["interrupted"]:
            continue
        if asked["purpose"] in ("goodbye", "outcome"):
            continue
        answered, question = asked, asked["text"].lower()
        print(question)
        detail = next((name for cue, name in CUES.items() if cue in question), detail)
        if "press 1 for yes" in question:
            await line.press("1")
        elif "anything else" in question:
            line.say(sounds["no"])
        elif "that right" in question or "yes" in question:
            line.say(sounds["yes"])
        elif detail == "number":
            await line.press("2025550123#")
        else:
            line.say(sounds[detail])

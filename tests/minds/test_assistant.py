import pytest

from sayback.agents.assistant import agent
from tests.minds.support import hosted

pytestmark = pytest.mark.usefixtures("weather")


@pytest.mark.parametrize(
    ("turns", "reply"),
    [
        ("What's the weather in Paris?", "In Paris, France, it's minus 3 degrees Celsius and snowing"),
        ("what's it like in Paris, Texas", "In Paris, Texas, it's 26 degrees Fahrenheit"),
        ("is it chilly in london uk today", "In London"),
        ("London weather", "In London"),
        ("How's the weather looking in Rio de Janeiro right now?", "In Rio de Janeiro"),
        ("tell me the temperature in São Paulo in Fahrenheit please", "In São Paulo, Brazil, it's 26"),
        ("do I need an umbrella|I'm in New York", "In New York"),
        ("weather for Paris|what about London?", "In London"),
        ("weather in Atlantis", "I couldn't find a place called Atlantis."),
        ("weather in Paris, Ohio", "I found Paris, but not in Ohio."),
    ],
)
async def test_weather(turns, reply):
    async with hosted(agent) as host:
        for turn in turns.split("|"):
            said = await host.turn(turn)
    assert said.startswith(reply)


async def test_a_weather_service_that_refuses_is_owned_up_to(weather):
    weather.status = 429
    async with hosted(agent) as host:
        assert "can't reach the weather service" in await host.turn("weather in Paris")


@pytest.mark.parametrize(
    ("turns", "note"),
    [
        ("Remember that my door code is 4417.", "my door code is 4417"),
        ("I parked on level 3, remember that", "I parked on level 3"),
        ("Can you make a note that Sam is waiting for me?", "Sam is waiting for me"),
        ("remember that the weather in Paris is ok", "the weather in Paris is ok"),
        ("don't forget I owe Sam ten dollars", "I owe Sam ten dollars"),
        ("remember something for me|what a day it was", "what a day it was"),
    ],
)
async def test_a_note_is_kept_in_the_callers_own_words(turns, note):
    async with hosted(agent) as host:
        for turn in turns.split("|"):
            await host.turn(turn)
    assert host.info.memories == [note]


NOTES = ["my door code is 4417", "my gate code is 9120", "I parked on level 3"]


@pytest.mark.parametrize(
    ("turn", "reply"),
    [
        ("What's my door code?", f"You told me: {NOTES[0]}."),
        ("what's the gate code", f"You told me: {NOTES[1]}."),
        ("do you remember where I parked", f"You told me: {NOTES[2]}."),
        ("what do you remember", f"You told me: {'. Before that: '.join(NOTES[::-1])}."),
        (
            "what's my shoe size",
            f"I have nothing on that. You told me: {'. Before that: '.join(NOTES[::-1])}.",
        ),
    ],
)
async def test_recall(turn, reply):
    async with hosted(agent) as host:
        host.info.memories.extend(NOTES)
        assert await host.turn(turn) == reply
    assert host.info.memories == NOTES


@pytest.mark.parametrize(
    ("turn", "kept"),
    [
        ("forget my door code", NOTES[1:]),
        ("delete the last note", NOTES[:2]),
        ("forget where I parked", NOTES[:2]),
        ("forget everything", []),
        ("forget everything about the gate", [NOTES[0], NOTES[2]]),
        ("forget everything except the gate code", NOTES),
        ("forget the code", NOTES),
        ("forget my door colour", NOTES),
        ("forget it", NOTES),
        ("do not delete my door code", NOTES),
    ],
)
async def test_only_the_note_that_was_plainly_meant_is_forgotten(turn, kept):
    async with hosted(agent) as host:
        host.info.memories.extend(NOTES)
        await host.turn(turn)
    assert host.info.memories == kept

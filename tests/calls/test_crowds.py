"""Turns while a quieter passenger talks."""

import asyncio

import pytest

from sayback.audio import RATE
from tests.calls.rig import DETAILS, Sound, run_call

CALLER, SOFT, PASSENGER = 0.1, 0.045, 0.03


async def crowded(rig):
    """Up to the question about the plate."""
    await rig.listen()
    await rig.say(DETAILS[0])
    await rig.begins("")
    for _ in range(3):
        await rig.say("", 1.2, PASSENGER)
        await asyncio.sleep(0.4)
    await rig.listen()
    await rig.answer(DETAILS[1])
    assert rig.said().endswith("license plate?")


@pytest.mark.parametrize(
    ("level", "gap_s", "rest", "plate"),
    [
        (SOFT, 0.5, "uniform papa juliet five two seven", "9UPJ527"),
        (PASSENGER, 0.6, "uniform papa juliet five two seven eight", "UPJ5278"),
    ],
)
def test_a_soft_first_character_is_kept_and_the_passengers_is_left_out(level, gap_s, rest, plate):
    async def script(rig):
        await crowded(rig)
        await rig.say("nine", 0.4, level)
        await asyncio.sleep(gap_s)
        await rig.say(rest)
        await rig.listen()

    assert run_call(script).field("plate").value == plate


@pytest.mark.parametrize("seconds", [3.4, 4.0, 5.2])
def test_a_value_that_seems_whole_does_not_end_the_turn_while_the_caller_talks(seconds):
    async def script(rig):
        await crowded(rig)
        await rig.answer(DETAILS[2])
        rig.began = rig.now
        await rig.say(DETAILS[3], seconds)
        await rig.listen()

    rig = run_call(script)
    (turn,) = [each for each in rig.of("caller") if each.t > rig.began]
    assert turn.t > rig.began + seconds


def test_no_sound_is_heard_in_two_turns():
    async def script(rig):
        await rig.listen()
        await rig.answer(*DETAILS[:3])
        rig.ear.takes_s, hear, rig.spans = 0.01, rig.ear.hear, []

        async def noting(turn):
            rig.spans.append((rig.now - len(turn) / RATE, rig.now))
            return await hear(turn)

        rig.ear.hear = noting
        await rig.say("202 555 0124", 2)
        rig.ended = rig.now
        rig.sounds.append(Sound(rig.now + 0.16, rig.now + 1.0, "thank you", CALLER))
        await asyncio.sleep(3)

    rig = run_call(script)
    first, second = rig.spans[0], rig.spans[-1]
    assert first[1] < rig.ended + 0.16
    assert second[0] >= rig.ended - 0.04

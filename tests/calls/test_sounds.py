"""Which sounds are made before a caller needs them."""

import asyncio
from collections import Counter

from sayback import Agent, tool
from sayback.call.sounds import Sounds
from sayback.dialogue.lines import likely
from sayback.fields import Phone
from sayback.simulate.clock import run_virtual
from tests.calls.rig import tone


def test_only_results_that_hold_nothing_of_the_callers_are_made_ahead():
    @tool(confirm=True)
    def book(callback: Phone) -> str:
        """Book a table."""
        state = "not a result"
        if callback.endswith("0"):
            return "We are full. "
        if callback.endswith("1"):
            return f"We will ring {callback}."
        return state

    parts = list(likely(Agent(name="tables", greeting="Hello.", goal=book)))
    assert "We are full." in parts
    assert not [part for part in parts if "ring" in part or "result" in part or "Book" in part]


def test_a_sound_that_one_call_is_making_is_not_made_by_another():
    made = Counter()

    class Voice:
        async def speak(self, text, rate):
            made[text] += 1
            await asyncio.sleep(0.1)
            yield tone(0.2)

    async def main():
        sounds = Sounds(Voice())
        given_up = asyncio.create_task(sounds.make_ahead("Goodbye.", 16000))
        await asyncio.sleep(0.01)
        given_up.cancel()
        await asyncio.gather(*(sounds.make_ahead("Thanks.", 16000) for _ in range(4)))
        await sounds.make_ahead("Thanks.", 16000)
        await sounds.make_ahead("Goodbye.", 16000)

    run_virtual(main())
    assert made == {"Thanks.": 1, "Goodbye.": 2}

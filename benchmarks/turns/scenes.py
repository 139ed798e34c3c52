"""What is said to each system, and what is timed."""

import asyncio
from bisect import insort
from dataclasses import dataclass, field
from itertools import cycle

from benchmarks.turns.client import call, now
from benchmarks.turns.speech import topic_of

MOST_TURNS = 12
OVERLAP_AFTER_S = 0.6


@dataclass
class Tally:
    replies: list = field(default_factory=list)
    """For each turn that was not cut off, what was said and the seconds to the reply."""
    cut_offs: list = field(default_factory=list)
    """For each value with pauses in it, whether the agent spoke before it was over."""
    spoken_over: int = 0
    unanswered: list = field(default_factory=list)
    yields_s: list = field(default_factory=list)
    lost: list = field(default_factory=list)
    missed: list = field(default_factory=list)


class Diary:
    """Keeps the ends of turns `gap_s` apart, so that no system waits for a core that another is using."""

    def __init__(self, gap_s):
        self._gap_s, self._booked = gap_s, []

    async def wait_to_say(self, said):
        end = now() + said.end_s
        for booked in self._booked:
            if abs(booked - end) < self._gap_s:
                end = booked + self._gap_s
        insort(self._booked, end)
        await asyncio.sleep(end - said.end_s - now())


async def turn(client, said, tally, diary):
    await diary.wait_to_say(said)
    spoke = client.begin(said)
    answered = await client.listen(spoke.end)
    replied = client.first_sound(spoke.start)
    cut_off = replied is not None and replied < spoke.end
    if said.paused:
        tally.cut_offs.append(cut_off)
    if replied is None:
        tally.unanswered.append(said)
    elif cut_off:
        tally.spoken_over += 1
    else:
        tally.replies.append((said, replied - spoke.end))
    return answered


async def roadside_call(url, answers, written, tally, diary, passed_on=lambda said: None):
    """Answer Sayback up to the yes that sends the truck. What no recording answers is typed, and not timed."""
    takes, value, told = {topic: cycle(takes) for topic, takes in answers.items()}, "safe", set()
    async with call(url) as client:
        for _ in range(MOST_TURNS):
            line = client.ends(0)[-1]
            topic = topic_of(line["text"]) or value
            if line["purpose"] == "repair" or topic in told:
                await client.type(written[topic])
                answered = await client.listen(now())
            else:
                passed_on(said := next(takes[topic]))
                answered = await turn(client, said, tally, diary)
            if not answered or any(event["type"] in ("tool", "handoff") for _, event in client.events):
                return
            if topic != "yes":
                value = topic
                told.add(topic)


async def scripted_call(url, turns, tally, diary):
    """Calls may share an iterator of `turns`."""
    async with call(url) as client:
        for said in turns:
            await turn(client, said, tally, diary)


async def overlapping_call(url, openers, pairs, tally, diary):
    """Draw out a long reply, and talk over it: first a backchannel, then an interruption."""
    openers = iter([openers[0], *[openers[1]] * 2 * len(pairs)])
    async with call(url) as client:
        for backchannel, interruption in pairs:
            if outcome := await talk_over(client, await _draw_out(client, next(openers), diary), backchannel):
                tally.lost.append(outcome[0])
            if outcome := await talk_over(
                client, await _draw_out(client, next(openers), diary), interruption
            ):
                tally.missed.append(not outcome[0])
                tally.yields_s.append(outcome[1])


async def _draw_out(client, opener, diary):
    await diary.wait_to_say(opener)
    return client.begin(opener).end


async def talk_over(client, asked, said, after_s=OVERLAP_AFTER_S):
    """Speak into the next reply. Whether it was given up, and how long it took to fall silent."""
    if not await client.until(lambda: client.first_sound(asked)):
        return None
    await asyncio.sleep(client.first_sound(asked) + after_s - now())
    spoke = client.begin(said)
    await client.until(lambda: client.ends(spoke.start))
    stopped = next((at for at in client.clears if at > spoke.start), now())
    given_up = all(line["interrupted"] for line in client.ends(spoke.start)[:1])
    await client.listen(spoke.start)
    return given_up, stopped - spoke.start

"""A streaming LiveKit recogniser as a call's listener."""

import asyncio
import logging
import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from livekit.agents import stt

from sayback.audio import RATE, Audio
from sayback.heard import Expectation, Heard
from sayback.speech.interfaces import SpeechFailed
from sayback.speech.remote.faults import Fault, fault_of
from sayback.speech.remote.feed import Feed, piece_of
from sayback.speech.remote.link import JITTER_S, Link, now
from sayback.speech.remote.transcript import Piece, Transcript

log = logging.getLogger(__name__)

FINAL_S = 0.9
"""How long a forced final may take, before the partial stands in for it."""
GRACE_S = 0.1
"""With nothing new to hear, some recognisers never answer. Then the wait is their usual one, and this."""
BLIP_S = 0.5
"""A pause that comes this soon after a final is most likely the end of its last word."""
STALE_S = 1.3
"""How long a partial that nobody asked for may stand unchanged before it is reported as it is."""
DOUBTFUL = 0.4
"""The most confidence that a turn gets when it never became final, or came over a broken connection."""
PAUSE_S = 0.25
"""Too short to hold both a word and the silence after it."""
LOOK_BACK_S = 2.0
"""How long speech can go on before its first partial."""
KEPT_S = 40.0
RETRIES_S = (0.0, 0.2, 1.0, 3.0, 15.0)
DOWN_AFTER = 3
MOST_LINKS = 5
"""The connections that one pause may go through."""
SOUND_S = 5.0
"""A connection that has lasted this long was a good one, however it ends."""

TRANSCRIPTS = (stt.SpeechEventType.INTERIM_TRANSCRIPT, stt.SpeechEventType.FINAL_TRANSCRIPT)


class StreamListener:
    """Keeps a feed open, and replays unfinished audio to the next if it drops. Times are seconds of audio."""

    def __init__(
        self, name: str, connect: Callable[[Expectation], Feed], on_words: Callable[[Heard], None]
    ) -> None:
        self._name, self._connect, self._on_words = name, connect, on_words
        self._expectation = Expectation()
        self._transcript = Transcript()
        self._told = Heard("")
        self._frames: deque[tuple[float, Audio]] = deque()
        self._now = self._final_until = self._asked_until = self._wordless_s = 0.0
        self._turn_start = self._replayed_from = math.inf
        self._broke_at = -math.inf
        self._asking = 0
        self._link: Link | None = None
        self._stale: asyncio.TimerHandle | None = None
        self._down: Fault | None = None
        self._relinked = asyncio.Event()
        self._keeper = asyncio.create_task(self._keep_linked())

    def push(self, frame: Audio) -> None:
        self._frames.append((self._now, frame))
        self._now += len(frame) / RATE
        while self._frames and self._frames[0][0] < max(self._now - KEPT_S, self._final_until - PAUSE_S):
            self._frames.popleft()
        if self._link:
            with suppress(RuntimeError):  # the stream has just failed, and its reader is about to find out
                self._link.feed.push(frame)

    def expect(self, expectation: Expectation) -> None:
        self._expectation = expectation
        if self._link and not self._link.feed.steer(expectation) and not self._transcript.partial:
            self._link.end(None)

    async def hear(self, turn: Audio) -> Heard:
        self._turn_start = min(self._turn_start, self._now - len(turn) / RATE)
        self._wordless_s += self._now - max(self._turn_start, self._asked_until)
        self._asked_until = self._now
        self._asking += 1
        try:
            just_ended = self._link and self._link.volunteered and self._final_until >= self._now - PAUSE_S
            settled = just_ended or await self._settle()
        finally:
            self._asking -= 1
        heard = self._told = self._transcript.heard()
        if heard.text and (not settled or self._transcript.partial or self._broke_at >= self._turn_start):
            return replace(heard, confidence=min(heard.confidence or DOUBTFUL, DOUBTFUL))
        return heard

    def end_turn(self) -> None:
        self._transcript.end_turn()
        self._told, self._turn_start = Heard(""), math.inf
        self._final_until = max(self._final_until, self._asked_until)
        if self._link:
            self._link.volunteered = False

    async def aclose(self) -> None:
        if self._stale:
            self._stale.cancel()
        self._keeper.cancel()
        await asyncio.wait([self._keeper])

    def _tell(self) -> None:
        if not self._asking and (heard := self._transcript.heard()) != self._told:
            self._told = heard
            self._on_words(heard)

    def _tell_when_stale(self) -> None:
        if self._stale:
            self._stale.cancel()
        self._stale = asyncio.get_running_loop().call_later(STALE_S, self._tell)

    async def _settle(self) -> bool:
        """Whether the recogniser has had its say on all the speech so far."""
        stalled_before = False
        for _ in range(MOST_LINKS):
            link = await self._linked()
            blip = self._asked_until - self._final_until < BLIP_S and bool(self._transcript.heard().text)
            brief = link.volunteered or (blip and not self._transcript.partial)
            patience_s = min(1.5 * link.usual_s + GRACE_S, FINAL_S) if brief else FINAL_S
            drained = await link.ask(self._asked_until, patience_s)
            if link.ended.done():
                continue
            silent = self._wordless_s > 0 and link.forced is not None
            if drained and not (silent and (stalled_before or link.feed.stalled(self._wordless_s))):
                return brief or link.forced is None
            if stalled_before:
                break
            stalled_before = True
            link.end(Fault("it stopped answering"))
        raise SpeechFailed(f"{self._name} has stopped answering.")

    async def _linked(self) -> Link:
        while not self._link or self._link.ended.done():
            if self._down:
                raise SpeechFailed(f"{self._name} has failed ({self._down.cause}).")
            self._relinked.clear()
            await self._relinked.wait()
        return self._link

    async def _keep_linked(self) -> None:
        failures = 0
        while True:
            began, final_until = now(), self._final_until
            fault = await self._run_link()
            if now() - began > SOUND_S or self._final_until > final_until:
                failures, self._replayed_from = 0, math.inf
            if fault is None:
                continue
            self._broke_at = self._now
            log.warning("The connection to %s broke (%s).", self._name, fault.cause)
            pause_s = RETRIES_S[-1 if fault.lasting else min(failures, len(RETRIES_S) - 1)]
            failures += 1
            self._down = fault if fault.lasting or failures >= DOWN_AFTER else None
            if self._down:
                self._replayed_from = math.inf
            self._relinked.set()
            await asyncio.sleep(pause_s)

    async def _run_link(self) -> Fault | None:
        try:
            feed = self._connect(self._expectation)
        except Exception as error:
            return fault_of(error)
        partial = self._transcript.partial
        began = partial.start if partial and partial.start is not None else math.inf
        unfinished = min(self._turn_start, self._replayed_from, began - PAUSE_S, self._now - LOOK_BACK_S)
        start = self._replayed_from = max(self._final_until, unfinished)
        replay = [(at, frame) for at, frame in self._frames if at >= start - 1e-6]
        origin = replay[0][0] if replay else self._now
        for _, frame in replay:
            feed.push(frame)
        self._transcript.restart()
        link = self._link = Link(feed, origin, self._now - origin)
        self._down = None
        self._relinked.set()
        reader = asyncio.create_task(self._read(link))
        try:
            return await link.ended
        finally:
            self._link = None
            reader.cancel()
            await feed.stream.aclose()

    async def _read(self, link: Link) -> None:
        try:
            async for event in link.feed.stream:
                self._take(link, event)
        except Exception as error:
            link.end(fault_of(error))
        else:
            link.end(Fault("it closed"))

    def _take(self, link: Link, event: stt.SpeechEvent) -> None:
        if event.type in TRANSCRIPTS and event.alternatives:
            final = event.type == stt.SpeechEventType.FINAL_TRANSCRIPT
            self._take_words(link, piece_of(event.alternatives[0], link.origin), final)
        if event.type == link.feed.answer:
            self._take_answer(link)

    def _take_words(self, link: Link, piece: Piece, final: bool) -> None:
        if piece.end and link.final_end and piece.end <= link.final_end + JITTER_S:
            return  # the last final over again, perhaps with other punctuation
        before = self._transcript.heard().text
        self._transcript.take(piece, final=final)
        if piece.text:
            self._wordless_s, link.volunteered = 0.0, False
        if final:
            link.final_end = piece.end or link.final_end
            if piece.text:
                self._final_until = max(self._final_until, piece.end or self._now - 2 * PAUSE_S)
            self._tell()
        elif self._transcript.heard().text != before:
            self._tell_when_stale()

    def _take_answer(self, link: Link) -> None:
        if link.forced is None or not self._asking:
            link.volunteered = bool(self._transcript.heard().text)
        self._final_until = max(self._final_until, link.answer() or 0.0)

"""The record of what the caller has really heard of one prompt."""

from collections import deque
from dataclasses import dataclass

from sayback.verify.prompts import Played, Prompt

FINISH_S = 0.2
"""A value this near its end is played out before yielding, so that a yes which overlaps it can count."""
REWIND_CHUNKS = 6


@dataclass(frozen=True, slots=True)
class Chunk:
    seconds: float
    level_db: float


@dataclass(frozen=True, slots=True)
class _Sent:
    mark: str
    index: int
    due: float


class Playout:
    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt
        self.chunks: list[Chunk] = []
        self.next = 0
        """The chunk to send next."""
        self.started: float | None = None
        self.answerable_at: float | None = None
        self._part_ends: list[int] = []
        self._flight: deque[_Sent] = deque()
        self._heard = 0
        self._heard_at = 0.0
        self._failed = False

    @property
    def sounding(self) -> bool:
        return bool(self._flight)

    @property
    def finished(self) -> bool:
        made = self._failed or len(self._part_ends) == len(self.prompt.parts)
        return made and self.next == len(self.chunks) and not self._flight

    def fail(self) -> None:
        """The rest of its sound will never come."""
        self._failed = True

    def end_part(self) -> None:
        self._part_ends.append(len(self.chunks))
        self._note_answerable()

    def free_at(self, t: float) -> float:
        """When all that has been sent will have played."""
        return max(t, self._flight[-1].due) if self._flight else t

    def send(self, t: float, mark: str) -> None:
        self.started = t if self.started is None else self.started
        self._flight.append(_Sent(mark, self.next, self.free_at(t) + self.chunks[self.next].seconds))
        self.next += 1

    def confirm(self, t: float, mark: str) -> None:
        """A mark that was flushed by `halt` is unknown here, so it proves nothing."""
        while any(sent.mark == mark for sent in self._flight):
            self._hear(t)

    def assume(self, t: float, grace_s: float) -> None:
        """Go by the clock for chunks that were due more than `grace_s` ago."""
        while self._flight and self._flight[0].due + grace_s <= t:
            self._hear(self._flight[0].due + grace_s)

    def about_to_be_answerable(self, t: float) -> bool:
        last = self._answerable_chunks() if self.prompt.takes_a_yes else None
        return any(sent.index + 1 == last and abs(sent.due - t) <= FINISH_S for sent in self._flight)

    def halt(self) -> None:
        """Playback was cut. It will go on from the start of the part, if near, or from a quiet point."""
        self._flight.clear()
        part_start = max((end for end in self._part_ends if end <= self._heard), default=0)
        if self._heard - part_start <= REWIND_CHUNKS:
            self.next = part_start
        else:
            recent = range(self._heard - REWIND_CHUNKS, self._heard)
            self.next = min(recent, key=lambda index: self.chunks[index].level_db)

    def report(self, t: float) -> Played:
        whole = sum(end <= self._heard for end in self._part_ends)
        said = list(self.prompt.parts[:whole])
        if whole < len(self.prompt.parts):
            start = self._part_ends[whole - 1] if whole else 0
            words = self.prompt.parts[whole].split()
            # Voices give no word times: share the words out evenly, or at a slow pace if the end is unknown.
            known = whole < len(self._part_ends)
            chunks = (
                self._part_ends[whole] - start if known else max(len(self.chunks) - start, 4 * len(words))
            )
            said += words[: len(words) * (self._heard - start) // max(chunks, 1)]
        start_t = t if self.started is None else self.started
        return Played(
            self.prompt, whole, " ".join(said), start_t, max(self._heard_at, start_t), self.answerable_at
        )

    def _hear(self, t: float) -> None:
        self._heard, self._heard_at = max(self._heard, self._flight.popleft().index + 1), t
        self._note_answerable()

    def _note_answerable(self) -> None:
        last = self._answerable_chunks()
        if self.answerable_at is None and last is not None and self._heard >= last:
            self.answerable_at = self._heard_at

    def _answerable_chunks(self) -> int | None:
        parts = self.prompt.answerable
        return self._part_ends[parts - 1] if parts and parts <= len(self._part_ends) else None

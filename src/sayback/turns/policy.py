"""Who has the floor. One policy for every stack.

The agent yields as soon as there is speech, and decides afterwards. The words are recognised in each pause,
and they say how long that pause must last to end the turn. A sound that turns out to be noise or a
backchannel gives the floor back, and the agent goes on where it left off.
"""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

from sayback.heard import Heard
from sayback.turns import overlap
from sayback.turns.endpoint import INSIDE_A_WORD_S, Progress, longest_gap_s

FRAME_S = 0.032
ONSET_FRAMES, WARY_ONSET_FRAMES = 2, 8
"""Frames of speech that open a turn, and that yield to it just after a noise was taken for speech."""
WARY_S = 8.0
PAUSE_S = 0.045
"""The silence after which the words so far are recognised."""
RELEASE_FRAMES = 3
"""A last sound no longer than this is the T of "eight": the gap inside the word has been and gone."""
NOISE_S, MUMBLE_S = 0.3, 0.5
"""The silence that ends a sound with no words, and the length from which it is asked about."""
LONGEST_TURN_S = 20.0
GOES_ON_S = 0.9
LAST_WORD_S = 0.3
"""Words that were looked at this soon after the caller's last loud sound may stop short of the end."""
CHATTER_S = 1.5
"""While others talk without a pause, how often their words are looked at."""


class Verdict(StrEnum):
    INTERRUPTED = "interrupted"
    BACKCHANNEL = "backchannel"
    NOISE = "noise"


@dataclass(frozen=True)
class Began:
    start: float


@dataclass(frozen=True)
class Yield:
    """Fall silent until the turn is taken or dropped."""


@dataclass(frozen=True)
class Recognise:
    start: float
    end: float
    revision: int


@dataclass(frozen=True)
class Resumed:
    """The caller has gone on, so the words that are being recognised are no longer wanted."""


@dataclass(frozen=True)
class Foreseen:
    """The turn may end with these words, which the recogniser gave before it was asked."""

    heard: Heard


@dataclass(frozen=True)
class Taken:
    heard: Heard


@dataclass(frozen=True)
class Dropped:
    verdict: Verdict
    heard: Heard


Decision = Began | Yield | Recognise | Resumed | Foreseen | Taken | Dropped


class Room(Protocol):
    """What the policy knows of the rest of the call."""

    @property
    def crowded(self) -> bool: ...

    @property
    def sounding(self) -> bool:
        """Whether the agent is speaking."""

    @property
    def line(self) -> str:
        """What the agent is saying, or has just said."""

    def talking_over(self, start: float) -> bool:
        """Whether a sound that began then came while the agent had more to say, rather than after a question."""

    def progress(self, heard: Heard) -> Progress: ...

    def alarms(self, heard: Heard) -> bool:
        """Whether the words would raise one of the agent's alerts."""


@dataclass
class _Turn:
    start: float
    end: float
    frames: int
    yielded: bool = False
    chatter: bool = False
    """Begun over the agent while others were talking."""
    goes_on: bool = False
    """Begun so soon after the caller's last turn that it is theirs, whoever else is talking."""
    asked: int | None = None
    asked_at: float = 0.0
    heard: Heard | None = None
    told: Heard | None = None
    """Words that came unasked, and have not been passed on."""
    answered: int | None = None
    progress: Progress = Progress.OPEN
    stretch: int = 0
    """The frames of sound since the latest gap."""
    longest_pause_s: float = 0.0
    capped: bool = False
    settled: bool = False
    """Whether two looks running found a whole answer, so that what goes on is somebody else."""


class TurnPolicy:
    def __init__(self, room: Room, *, streamed: bool = False) -> None:
        """A recogniser that is `streamed` to cannot take back a final, so it is never asked inside a word."""
        self._room, self._pause_s = room, INSIDE_A_WORD_S if streamed else PAUSE_S
        self._turn: _Turn | None = None
        self._run = 0
        self._revision = 0
        self._wary_until = 0.0
        self._unbroken_until = 0.0
        self.taken_at = -math.inf
        """When the last turn that was taken ended."""
        self._backchannel_at = -math.inf
        self._lingers = False
        self._loud_at: float | None = None

    @property
    def open(self) -> bool:
        return self._turn is not None

    @property
    def holding(self) -> bool:
        return self._turn is not None and self._turn.yielded

    @property
    def flowing(self) -> bool:
        """Whether the caller has the floor and is in mid-speech, so that more speech changes nothing."""
        return self.holding and self._run >= ONSET_FRAMES

    def frame(
        self,
        t: float,
        voiced: bool,
        *,
        fades: bool = False,
        lingers: bool = False,
        loud_at: float | None = None,
    ) -> list[Decision]:
        """`fades` if the sound is over by the middle of the frame.

        `lingers` while the sound has faded but the detector holds on, as it does inside a word.
        `loud_at` is when the caller was last heard, if the others who are talking are known to be quieter.
        """
        self._lingers, self._loud_at = lingers, loud_at
        self._run = self._run + 1 if voiced else 0
        if voiced and t < self._unbroken_until:
            self._unbroken_until = t + CHATTER_S
        decisions: list[Decision] = []
        if self._run >= ONSET_FRAMES:
            if self._turn is None:
                decisions = self._begin(t - min(self._run, ONSET_FRAMES) * FRAME_S, t)
            elif (
                self._run == ONSET_FRAMES and self._turn.asked != self._turn.answered and not self._looking(t)
            ):
                self._turn.asked = self._turn.answered
                decisions = [Resumed()]
            assert self._turn is not None
            pause_s = t - self._run * FRAME_S - self._turn.end
            self._turn.longest_pause_s = max(self._turn.longest_pause_s, pause_s)
            self._turn.end = t - fades * FRAME_S / 2
            self._turn.frames += 1
            self._turn.stretch = self._run
            self._revision += 1
        return decisions + self.tick(t)

    def words(self, t: float, heard: Heard) -> list[Decision]:
        """Words that the recogniser offers unasked. They may be a short answer that voice detection missed."""
        turn = self._turn
        if turn is not None:
            if turn.heard is not None and turn.heard.text != heard.text:
                self._revision += 1
            turn.told = heard
            return self.tick(t)
        if overlap.is_phantom(heard) or overlap.is_echo(heard.text, self._room.line):
            return [Dropped(Verdict.NOISE, replace(heard, text=""))]
        decisions = self._begin(t - 0.6, t - self._pause_s, frames=0)
        return decisions + self.tick(t)

    def recognised(self, t: float, revision: int, heard: Heard) -> list[Decision]:
        turn = self._turn
        if turn is None or revision != turn.asked:
            return []
        heard = replace(heard, longest_pause_s=turn.longest_pause_s)
        if not turn.frames:
            heard = replace(heard, confidence=0.0)  # Nobody was heard to speak: never a firm yes.
        turn.capped = turn.asked_at - turn.start >= LONGEST_TURN_S
        if turn.capped or t < self._unbroken_until:
            heard = replace(heard, risk=None)  # It may be a radio, however clear.
        progress = self._room.progress(heard) if heard.text else Progress.OPEN
        turn.settled = progress is turn.progress and progress.whole
        turn.heard, turn.answered, turn.progress, turn.told = heard, revision, progress, None
        return self.tick(t)

    def tick(self, t: float) -> list[Decision]:
        turn = self._turn
        if turn is None:
            return []
        decisions: list[Decision] = []
        needed = WARY_ONSET_FRAMES if t < self._wary_until and self._room.talking_over(turn.start) else 0
        stands_firm = turn.chatter or (self._crowded(t) and self._room.sounding and not turn.goes_on)
        if not turn.yielded and not stands_firm and turn.frames >= needed:
            turn.yielded = True
            decisions.append(Yield())
        if turn.told and t - turn.end >= PAUSE_S and not self._run:
            decisions.append(Foreseen(replace(turn.told, start=turn.start, end=turn.end)))
            turn.told = None
        return decisions + (self._decide(t, turn) or self._look(t, turn))

    def abandon(self) -> None:
        """The caller has typed or keyed something instead."""
        self._turn = None

    def _begin(self, start: float, end: float, frames: int = 1) -> list[Decision]:
        goes_on = self._loud_at is not None and start - self.taken_at <= GOES_ON_S
        chatter = self._crowded(end) and self._room.talking_over(start) and not goes_on
        self._turn = _Turn(start, end, frames, chatter=chatter, goes_on=goes_on, asked_at=start)
        return [Began(start)]

    def _crowded(self, t: float) -> bool:
        return self._room.crowded or t < self._unbroken_until

    def _looking(self, t: float) -> bool:
        """Whether words are wanted even though the sound goes on."""
        return self._crowded(t) or (self._turn is not None and t - self._turn.start >= LONGEST_TURN_S)

    def _look(self, t: float, turn: _Turn) -> list[Decision]:
        paused = t - turn.end >= self._pause_s and not self._run
        waiting = turn.asked != turn.answered
        overlong = t - turn.start >= LONGEST_TURN_S
        due = overlong or (self._crowded(t) and t - turn.asked_at >= CHATTER_S)
        if turn.asked == self._revision or not (paused or due) or (waiting and (overlong or not paused)):
            return []
        turn.asked, turn.asked_at = self._revision, t
        return [Recognise(turn.start, turn.end, self._revision)]

    def _decide(self, t: float, turn: _Turn) -> list[Decision]:
        over = self._room.talking_over(turn.start)
        if turn.chatter and not over:  # The agent has finished: listen afresh for the caller's answer.
            turn.chatter = False
            if t - turn.start > 0.6:
                return self._end(Dropped(Verdict.NOISE, Heard("", turn.start, turn.end)))
        heard = turn.heard
        if heard is None:
            return []
        if turn.chatter:
            is_urgent = overlap.is_firm(heard.text) or (
                overlap.is_cry(heard.text) and self._room.alarms(heard)
            )
            return self._end(Taken(heard) if is_urgent else Dropped(Verdict.NOISE, heard))
        if turn.capped:
            self._unbroken_until = t + CHATTER_S
            return self._end(Taken(heard))
        is_still_talking = self._loud_at is not None and self._loud_at > heard.end - LAST_WORD_S
        if turn.settled and self._crowded(t) and not is_still_talking:
            return self._end(Taken(heard))
        if turn.answered != self._revision or self._run or self._lingers:
            return []
        return self._after_silence(t, turn, heard, over=over)

    def _after_silence(self, t: float, turn: _Turn, heard: Heard, *, over: bool) -> list[Decision]:
        silence = t - turn.end
        if not heard.text or (over and overlap.is_echo(heard.text, self._room.line)):
            mumbled = not over and turn.frames * FRAME_S >= MUMBLE_S
            if silence < (Progress.OPEN.value if mumbled else NOISE_S):
                return []
            self._wary_until = t + WARY_S if over else self._wary_until
            return self._end(Taken(heard) if mumbled else Dropped(Verdict.NOISE, heard))
        listens = turn.progress is Progress.BESIDE_THE_POINT or (over and overlap.is_backchannel(heard))
        if not (listens or (over and self._is_murmur(turn, heard))):
            gap_s = 0.0 if 0 < turn.stretch <= RELEASE_FRAMES < turn.frames else longest_gap_s(heard.text)
            return self._end(Taken(heard)) if silence >= max(turn.progress.value, gap_s) else []
        if silence < Progress.BESIDE_THE_POINT.value:
            return []
        if listens:
            self._backchannel_at = turn.end
        else:
            self._wary_until = t + WARY_S
        return self._end(Dropped(Verdict.BACKCHANNEL, heard))

    def _is_murmur(self, turn: _Turn, heard: Heard) -> bool:
        """Not if it may be "Fire!", or if it comes on the heels of a "right" from a caller who has more to say."""
        goes_on = turn.start - self._backchannel_at <= GOES_ON_S
        return overlap.is_murmur(heard) and not goes_on and not self._room.alarms(heard)

    def _end(self, decision: Taken | Dropped) -> list[Decision]:
        self._turn = None
        if isinstance(decision, Taken):
            self.taken_at = decision.heard.end
        return [decision]

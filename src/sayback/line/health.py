"""A call's scores as a smoothed band for display, and the rare sentence that asks the caller for help."""

from collections import deque
from dataclasses import dataclass

from sayback.events import Intervened, LineScored
from sayback.line.score import WARN, Band, Cause, Score, band_of, leading_cause

SMOOTHING = 0.3
HIGH, LOW = 0.6, 0.35
"""A cause begins after two scores running at `HIGH`, and ends after two under `LOW`."""
COOLDOWN_S = 45.0
MOST_ADVICE = 3
BYSTANDER_DB = 6.0
"""How much quieter than the caller a voice must be to count as somebody else's."""

VOICES = (Cause.INTERFERING_SPEECH, Cause.MEDIA_SPEECH)
ADVICE: dict[tuple[Cause, ...], str] = {
    VOICES: "I can hear other voices, so if a radio is on, please turn it down.",
    (Cause.NOISE,): "It's noisy on the line, so please keep the phone close to your mouth.",
    (Cause.PACKET_LOSS,): "The line is cutting out, so I may miss a word here and there.",
    (Cause.REVERB,): "There's an echo, so if you're on speakerphone, please switch it off.",
    (Cause.LOUDNESS,): "You sound faint or distorted, so please speak normally, with the phone at your ear.",
    (Cause.CODEC,): "The connection is muffled, so please speak a little more slowly.",
}
"""A radio and a passenger share a sentence, since scorers confuse them. None asks the caller to move."""


@dataclass(slots=True)
class _Trouble:
    comes_and_goes: bool
    """People pause, so voices that return are no news."""
    present: bool = False
    mentioned: bool = False
    against: int = 0
    """Scores running that speak against `present`."""

    def add(self, strength: float) -> None:
        self.against = self.against + 1 if (strength < LOW if self.present else strength >= HIGH) else 0
        if self.against == 2:
            self.present, self.against = not self.present, 0
            self.mentioned &= self.comes_and_goes


class Health:
    def __init__(self) -> None:
        self._risk: float | None = None
        self._causes: dict[str, float] = {}
        self._troubles = {causes: _Trouble(causes == VOICES) for causes in ADVICE}
        self._levels: deque[float] = deque(maxlen=60)
        self._advised: list[float] = []

    def add(self, score: Score | None) -> LineScored:
        if score is None:
            self._risk, self._causes = None, {}
            return LineScored(risk=None, band=Band.UNKNOWN, causes={})
        self._risk = _smooth(self._risk, score.risk)
        self._causes = {name: _smooth(self._causes.get(name), raw) for name, raw in score.causes.items()}
        # Somebody else talking alone sounds like one clean voice, and says nothing of the caller's line.
        if not self._is_aside(score.level_db):
            for causes, trouble in self._troubles.items():
                trouble.add(max(score.causes.get(cause, 0.0) for cause in causes))
        self._levels.append(score.level_db)
        risk = round(self._risk, 3)
        return LineScored(
            risk=risk,
            band=band_of(risk),
            causes={name: round(strength, 3) for name, strength in self._causes.items()},
            cause=leading_cause(risk, self._causes),
            raw=round(score.risk, 3),
        )

    @property
    def crowded(self) -> bool:
        """Whether somebody else, or a radio, is talking near the caller."""
        return self._risk is not None and self._troubles[VOICES].present

    def advice(self, t: float) -> Intervened | None:
        """A sentence to say at this turn boundary, if one is due. It then counts as said."""
        if self._risk is None or self._risk < WARN or len(self._advised) >= MOST_ADVICE:
            return None
        if self._advised and t - self._advised[-1] < COOLDOWN_S:
            return None
        due = [
            (self._causes.get(cause, 0.0), cause, causes)
            for causes, trouble in self._troubles.items()
            if trouble.present and not trouble.mentioned
            for cause in causes
        ]
        if not due:
            return None
        _, cause, causes = max(due)
        self._troubles[causes].mentioned = True
        self._advised.append(t)
        return Intervened(t=t, cause=cause, text=ADVICE[causes])

    def _is_aside(self, level: float) -> bool:
        """The caller is taken to be the loudest of the last minute's speech, a shout or a horn apart."""
        loudest = sorted(self._levels, reverse=True)[:9]
        return self.crowded and level < loudest[len(loudest) // 2] - BYSTANDER_DB


def _smooth(before: float | None, now: float) -> float:
    return now if before is None else before + SMOOTHING * (now - before)

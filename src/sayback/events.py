"""What happens in a call, as frozen records. They feed the page, the store, the terminal and the tests."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Self, dataclass_transform

from sayback.heard import Heard


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
@dataclass(frozen=True, kw_only=True)
class Event:
    type: ClassVar[str]
    t: float = 0.0
    """Seconds into the call. The call sets it."""

    def __init_subclass__(cls, *, type: str) -> None:
        cls.type = type
        dataclass(frozen=True, kw_only=True)(cls)

    def to_json(self) -> dict[str, Any]:
        return {"t": self.t, "type": self.type, **asdict(self)}


class Started(Event, type="start"):
    call: str
    agent: str
    transport: str
    sample: bool = False
    recorded: bool = False


class StateChanged(Event, type="state"):
    state: str
    """listening, hearing, thinking or speaking."""


class CallerSaid(Event, type="caller"):
    text: str
    start: float = 0.0
    end: float = 0.0
    source: str = "speech"
    confidence: float | None = None
    risk: float | None = None

    @classmethod
    def of(cls, heard: Heard) -> Self:
        return cls(
            text=heard.text,
            start=round(heard.start, 3),
            end=round(heard.end, 3),
            source=heard.source.value,
            confidence=heard.confidence,
            risk=heard.risk,
        )


class AgentSaying(Event, type="saying"):
    """A line has begun to play."""

    text: str


class AgentSaid(Event, type="agent"):
    """A line has played. The text is cut to what the caller heard."""

    text: str
    start: float = 0.0
    end: float = 0.0
    interrupted: bool = False
    purpose: str = ""
    """greeting, question, read_back, repair, summary, outcome, notice, reply or goodbye."""


class FieldChanged(Event, type="field"):
    name: str
    value: str | None
    state: str
    """missing, needs_confirmation, clean, confirmed or unavailable."""
    step: str = "heard"
    """What changed it: opened, heard, read_back, agreed, rejected, given_up."""
    label: str = ""
    required: bool = True
    confidence: float | None = None
    doubtful: Sequence[int] = ()
    """Indexes into `value` of the characters in doubt."""
    alternatives: Sequence[str] = ()
    words: str = ""
    """What was said in this step: the caller's own words, or the read-back."""
    start: float | None = None
    end: float | None = None
    risk: float | None = None
    source: str | None = None


class GateChanged(Event, type="gate"):
    name: str
    """The tool behind the gate."""
    locked: str | None
    """Why it cannot run yet, in words; None once it can."""


class ToolRan(Event, type="tool"):
    name: str
    arguments: Mapping[str, Any]
    result: Any
    error: str | None = None
    reference: str | None = None
    seconds: float = 0.0


class Amended(Event, type="amend"):
    name: str
    arguments: Mapping[str, Any]
    changes: Mapping[str, Any] = field(default_factory=dict)
    result: Any = None
    reference: str | None = None


class Cancelled(Event, type="cancel"):
    name: str
    result: Any = None
    reference: str | None = None


class LineScored(Event, type="line"):
    risk: float | None
    """Smoothed for display. None when the scorer is down."""
    band: str
    """good, warn, bad or unknown."""
    causes: Mapping[str, float]
    cause: str | None = None
    """The leading cause, when the line is not good."""
    raw: float | None = None


class Intervened(Event, type="intervention"):
    cause: str
    text: str


class Overlapped(Event, type="interruption"):
    """The caller made a sound over the agent."""

    verdict: str
    """interrupted, backchannel or noise."""
    start: float = 0.0
    text: str = ""


class Timed(Event, type="timing"):
    """From the end of the caller's speech to the first audio of the reply."""

    total_ms: float
    stages_ms: Mapping[str, float]
    """pause, recognise, think and voice."""


class HandedOff(Event, type="handoff"):
    reason: str
    """danger, requested, unclear, late_change, duplicate, failure or too_long."""
    urgent: bool = False
    transferred: bool = False


class Ended(Event, type="end"):
    reason: str
    """completed, cancelled, hung_up, idle, too_long, handoff, transferred or failed."""

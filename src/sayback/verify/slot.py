"""One argument of a tool: what we believe it is, on what evidence, and how far it has been checked."""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import Any

from sayback.events import FieldChanged
from sayback.fields import Field, Reading, Vehicle, kind_for
from sayback.heard import Heard, Source
from sayback.tools import Parameter, Tool
from sayback.verify.belief import Belief

ROUGH = 0.30
"""The line's risk from which a value is read back at once."""
CLEAR_YES = 0.99
"""On a good line, a value waits for the summary if a yes of this strength would settle it."""
SURE = 0.994
"""The confidence that a value needs, its yes included, to be acted on."""
SURE_IF_ROUGH = 0.997
"""The same for speech on a rough line, where recognisers are surer than they should be."""
RECOGNISABLE, LIKELY = 0.97, 0.75
"""The same for a vehicle's description, and for a value that the action could do without."""
MOST_YESES = 3
"""After this many yeses to one value, asking again would tell nothing more."""


class State(StrEnum):
    MISSING = "missing"
    NEEDS_CONFIRMATION = "needs_confirmation"
    CLEAN = "clean"
    CONFIRMED = "confirmed"
    UNAVAILABLE = "unavailable"


class Step(Enum):
    """What the agent is waiting to hear."""

    OPENING = auto()
    ASK = auto()
    FOLLOW_UP = auto()
    REST = auto()
    READ_BACK = auto()
    DOUBT = auto()
    RETELL = auto()
    KEYPAD = auto()
    SUMMARY = auto()
    WHICH = auto()
    CANCEL = auto()
    ANYTHING_ELSE = auto()


def is_rough(risk: float | None) -> bool:
    return risk is None or risk >= ROUGH


@dataclass(frozen=True)
class Slot:
    parameter: Parameter
    kind: type[Field]
    label: str
    belief: Belief
    evidence: Heard | None = None
    """The turn that the value was last given in."""
    trusted: bool = False
    """Whether the value is sure enough to wait for the summary."""
    agreed: Field | None = None
    """The version of the value that was played aloud and agreed to."""
    given_up: bool = False
    piece: Heard | None = None
    """The start of a value whose rest is still to come."""
    steps: tuple[Step, ...] = ()
    """What has been tried since the value was last confirmed."""
    followed_up: bool = False
    """Whether its one side question has been asked."""
    news: tuple[FieldChanged, ...] = ()
    """Changes that have not been reported yet."""

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def value(self) -> Field | None:
        return None if self.given_up else self.belief.best

    @property
    def given_at(self) -> float:
        return self.evidence.end if self.evidence else 0.0

    @property
    def sure(self) -> float:
        if not self.parameter.required:
            return LIKELY
        if issubclass(self.kind, Vehicle):
            return RECOGNISABLE
        heard = self.evidence
        return SURE_IF_ROUGH if heard and heard.source is Source.SPEECH and is_rough(heard.risk) else SURE

    @property
    def state(self) -> State:
        if self.given_up:
            return State.UNAVAILABLE
        if self.value is None:
            return State.MISSING
        sure = min(self.sure, RECOGNISABLE) if self.belief.yeses >= MOST_YESES else self.sure
        if self.agreed == self.value and self.belief.confidence >= sure:
            return State.CONFIRMED
        return State.CLEAN if self.trusted and self.agreed != self.value else State.NEEDS_CONFIRMATION

    @property
    def waits(self) -> bool:
        """Whether the summary is to read it."""
        return self.trusted and self.state in (State.CLEAN, State.NEEDS_CONFIRMATION)

    @property
    def lacks_one_yes(self) -> bool:
        return self.belief.agree(CLEAR_YES).confidence >= self.sure

    def argument(self) -> Any:
        """What the tool is given. A guess is never passed on."""
        if self.value is not None and self.state is State.CONFIRMED:
            return self.value.typed()
        return None if self.parameter.required else self.parameter.default

    def hear(self, heard: Heard, reading: Reading | None) -> Slot:
        belief = self.belief.hear(heard, reading)
        if belief is self.belief:
            return self
        if self._takes_back(reading):
            return replace(self, agreed=None)._given(belief.unagreed(), heard)
        return self._given(belief, heard)

    def revise(self, value: Field, heard: Heard) -> Slot:
        """Apply an edit. The parts that it leaves alone are no better known than they were."""
        slot = self._given(self.belief.revise(value, heard), heard)
        if self.state is State.NEEDS_CONFIRMATION and is_rough(self.evidence.risk if self.evidence else None):
            return replace(slot, trusted=False, news=self.news).noted("heard", heard)
        return slot

    def repair(self, belief: Belief, heard: Heard) -> Slot:
        return replace(self, belief=belief, trusted=False).noted("heard", heard)

    def agree(self, strength: float, heard: Heard) -> Slot:
        slot = replace(self, belief=self.belief.agree(strength), agreed=self.value, trusted=False)
        return replace(slot, steps=() if slot.state is State.CONFIRMED else slot.steps).noted("agreed", heard)

    def reject(self, heard: Heard) -> Slot:
        if self.evidence and self.evidence.source is Source.CALLER_ID:  # Not misheard: start afresh.
            return replace(self.emptied(), steps=(), evidence=heard).noted("rejected", heard)
        return replace(self, belief=self.belief.reject(), agreed=None, trusted=False).noted("rejected", heard)

    def restored(self, stored: object) -> Slot:
        """With the value that was agreed to on an earlier call."""
        if stored is None:
            return self.give_up()
        earlier = Heard(str(stored), source=Source.TYPED, risk=0.0)
        return self.emptied().hear(earlier, Reading(self.kind(earlier.text))).agree(1.0, earlier)

    def put_off(self) -> Slot:
        return replace(self, trusted=True).tried(Step.SUMMARY)

    def distrust(self) -> Slot:
        return replace(self, trusted=False).noted("heard", self.evidence) if self.trusted else self

    def emptied(self) -> Slot:
        return replace(self, belief=Belief(self.kind), agreed=None, trusted=False, piece=None)

    def give_up(self, heard: Heard | None = None) -> Slot:
        return replace(self.emptied(), given_up=True).noted("given_up", heard)

    def tried(self, step: Step) -> Slot:
        return replace(self, steps=(*self.steps, step))

    def passed_over(self, step: Step) -> Slot:
        """The step was cut off, or the caller gave another detail instead, so it has not failed."""
        return replace(self, steps=self.steps[:-1]) if self.steps[-1:] == (step,) else self

    def noted(self, step: str, heard: Heard | None = None) -> Slot:
        known = self.value is not None
        event = FieldChanged(
            name=self.name,
            label=self.label,
            required=self.parameter.required,
            value=str(self.value) if known else None,
            state=self.state.value,
            step=step,
            confidence=round(self.belief.confidence, 4) if known else None,
            doubtful=self.belief.doubtful if known else (),
            alternatives=tuple(str(guess.value) for guess in self.belief.candidates[1:4]) if known else (),
        )
        if heard is not None:
            event = replace(event, words=heard.text, start=heard.start, end=heard.end, risk=heard.risk)
            event = replace(event, source=heard.source.value if step != "read_back" else None)
        return replace(self, news=(*self.news, event))

    def _takes_back(self, reading: Reading | None) -> bool:
        """Whether the caller, unasked, gives another value than the one that they agreed to."""
        if reading is None or self.agreed is None or self.steps[-1:] == (Step.RETELL,):
            return False
        old, new = self.agreed.parts(), reading.value.parts()
        if old or new:
            return any(old[name] != new[name] for name in old.keys() & new.keys())
        return reading.value.enough and reading.value != self.agreed

    def _given(self, belief: Belief, heard: Heard) -> Slot:
        is_pieced = self.piece is not None and heard.source is Source.SPEECH
        is_plain = not (is_rough(heard.risk) or belief.was_rejected or is_pieced)
        trusted = is_plain and belief.agree(CLEAR_YES).confidence >= max(self.sure, RECOGNISABLE)
        agreed = self.agreed if self.agreed == belief.best else None
        slot = replace(self, belief=belief, evidence=heard, trusted=trusted, agreed=agreed)
        return replace(slot, given_up=False, piece=None).noted("heard", heard)


def slots_for(tool: Tool, region: str = "US") -> dict[str, Slot]:
    slots = {}
    for parameter in tool.parameters:
        kind = kind_for(parameter.type, parameter.ask.phrases, region)
        label = parameter.ask.label or parameter.name.replace("_", " ")
        slots[parameter.name] = Slot(parameter, kind, label, Belief(kind)).noted("opened")
    return slots

"""The next thing to try for a value that is missing or in doubt: whichever is likely to finish soonest."""

from dataclasses import dataclass

from sayback.heard import Source
from sayback.verify.slot import Slot, Step

UNKNOWN_RISK = 0.5
WORTH_READING = 0.3
ALWAYS_READ = 0.99
"""A value this sure lacks only its yes, however many read-backs it took to get there."""
WORTH_A_CHECK = 0.5
"""After a yes, the share of the doubt left that a question must clear up to beat a second read-back."""
MOST_TRIES = {Step.READ_BACK: 6, Step.DOUBT: 5, Step.RETELL: 3, Step.REST: 3, Step.KEYPAD: 2}
MOST_STEPS, MOST_STEPS_OPTIONAL = 16, 4
SECONDS = {Step.READ_BACK: 8, Step.DOUBT: 14, Step.RETELL: 19, Step.KEYPAD: 20}
"""About how long each step takes, with the read-back that must follow it."""


@dataclass(frozen=True)
class Channels:
    """What the caller has besides a voice."""

    keypad: bool = False
    typing: bool = False
    caller_id: str | None = None

    def voice_only(self) -> Channels:
        return Channels(caller_id=self.caller_id)

    def can_key(self, slot: Slot) -> bool:
        return self.keypad and slot.kind.alphabet.lstrip("+").isdigit()


def next_step(slot: Slot, channels: Channels) -> Step | None:
    """None when there is nothing left to try."""
    if len(slot.steps) >= (MOST_STEPS if slot.parameter.required else MOST_STEPS_OPTIONAL):
        return None
    if slot.piece and slot.steps.count(Step.REST) < MOST_TRIES[Step.REST]:
        return Step.REST
    if slot.value is None and Step.ASK not in slot.steps and Step.RETELL not in slot.steps:
        return Step.ASK
    if slot.value is not None and slot.agreed != slot.value and slot.belief.confidence >= ALWAYS_READ:
        return Step.READ_BACK
    chances = {
        step: chance
        for step, chance in _chances(slot, channels).items()
        if chance > 0
        and slot.steps.count(step) < MOST_TRIES[step] - (slot.evidence is None and step is Step.RETELL)
    }
    return max(chances, key=lambda step: chances[step] / SECONDS[step], default=None)


def _chances(slot: Slot, channels: Channels) -> dict[Step, float]:
    """For each step, the chance that it ends with the right value."""
    risk = slot.evidence.risk if slot.evidence and slot.evidence.risk is not None else UNKNOWN_RISK
    chances = {
        Step.RETELL: (0.9 - (0.5 if slot.kind.alphabet else 0.75) * risk)
        * 0.6 ** slot.steps.count(Step.RETELL)
    }
    keyed = slot.evidence is not None and slot.evidence.source is Source.KEYPAD
    may_type = channels.typing and (Step.RETELL in slot.steps or Step.READ_BACK in slot.steps)
    if (channels.can_key(slot) or may_type) and (Step.KEYPAD not in slot.steps or keyed):
        chances[Step.KEYPAD] = 0.8
    if not slot.parameter.required:
        chances = {}  # Never asked for twice: it is checked, or dropped.
    agreed, confidence = slot.value is not None and slot.agreed == slot.value, slot.belief.confidence
    if (doubt := slot.belief.doubt()) and (slot.value or slot.parameter.required):
        is_keyed = channels.keypad and doubt.keyed != doubt.question
        clears_up = doubt.options and doubt.gain - confidence >= WORTH_A_CHECK * (1 - confidence)
        settles = doubt.gain >= slot.sure and (is_keyed or doubt.options)
        is_last = agreed and bool(clears_up or settles)  # No read-back need follow it.
        chances[Step.DOUBT] = doubt.gain * (1 if is_keyed or doubt.options else 0.8) * (1 + is_last)
    if slot.value is None:
        return chances
    if agreed:
        chances[Step.READ_BACK] = (
            0.7 if slot.belief.yeses == 1 else 0.15
        ) * confidence  # Another way of checking is better, where there is one.
    elif confidence >= WORTH_READING:
        chances[Step.READ_BACK] = confidence if set(slot.steps) & {Step.READ_BACK, Step.DOUBT} else 1.0
    elif confidence >= WORTH_READING / 4:
        chances[Step.READ_BACK] = confidence / 2
    return chances

"""The answers to "repeat that", "hold on", "cancel" and the other things that a caller can ask on any turn."""

from sayback.dialogue import lines
from sayback.dialogue.desk import Desk
from sayback.dialogue.said import Said
from sayback.dialogue.watchdog import Watchdog
from sayback.fields import Digits
from sayback.heard import Heard
from sayback.turns.overlap import is_guess
from sayback.verify.commands import Command, HandOff, HangUp, Reopen
from sayback.verify.gate import Gate
from sayback.verify.intents import Intent, intent_of, is_short
from sayback.verify.prompts import Prompt, Purpose, notice
from sayback.verify.slot import Step

HOLD_S = 90.0


def _sounds_like_an_answer(heard: Heard) -> bool:
    """In noise, "five" and "no" both come out as "bye"."""
    return any(guess.value and guess.probability > 0.5 for guess in (*heard.spelled, *heard.answers))


def _is_one_guessed_word(heard: Heard) -> bool:
    """A lone "stop" may be a "yes" in noise, and would leave both sides waiting."""
    return " " not in heard.text and is_guess(heard)


class Requests:
    def __init__(self, desk: Desk, said: Said, watchdog: Watchdog) -> None:
        self._desk, self._said, self._watchdog = desk, said, watchdog
        self._has_said_goodbye = False
        self.wants_reference = False

    def answer(self, heard: Heard, gate: Gate | None) -> list[Command] | None:
        """None if the turn is something else."""
        intent, short = intent_of(heard.text), is_short(heard.text)
        if (goal := self._new_goal()) and (self.wants_reference or intent is Intent.RING_BACK):
            return self._ring_back(goal, heard)
        match intent:
            case None:
                return None
            case Intent.PERSON if gate or short:
                return [*(gate.overhear(heard) if gate else []), HandOff("requested")]
            case Intent.CANCEL if gate and not (gate.question and gate.question.step is Step.CANCEL):
                return gate.cancel(heard)
            case Intent.WHO:
                return [notice(lines.AUTOMATED), *(gate.overhear(heard) + gate.resume() if gate else [])]
            case _ if not short or (gate and (gate.takes_a_yes(heard) or gate.take(heard).touched)):
                return None
            case Intent.REPEAT:
                return list(self._said.reply)
            case Intent.HOLD if not _is_one_guessed_word(heard):
                self._watchdog.reset(HOLD_S)
                return [notice(lines.TAKE_YOUR_TIME if gate else lines.OKAY)]
            case Intent.GOODBYE if gate and (gate.done or not _sounds_like_an_answer(heard)):
                return self._goodbye(gate)
        return None

    def _goodbye(self, gate: Gate) -> list[Command]:
        """A recogniser can make "bye" out of noise, so unfinished work gets a reminder first."""
        if gate.done or self._has_said_goodbye:
            return [HangUp("completed" if gate.done else "hung_up")]
        self._has_said_goodbye = True
        return [notice(lines.NOT_FINISHED), *gate.resume()]

    def _new_goal(self) -> Gate | None:
        """The goal's gate, while a "reference" can only be that of an earlier call."""
        goal = self._desk.goal
        if goal is None or goal.acted is not None or any("reference" in slot.label for slot in goal.form):
            return None
        return goal

    def _ring_back(self, goal: Gate, heard: Heard) -> list[Command] | None:
        asked, self.wants_reference = self.wants_reference, False
        _, named, after = heard.text.lower().rpartition("reference")
        if (asked or named) and (reading := Digits.parse(after, asked=True)):
            return [Reopen(goal.tool, reading.value)]
        if asked:
            return None
        self.wants_reference = True
        return [Prompt((lines.WHAT_REFERENCE,), Purpose.QUESTION, answerable=1, kind="digits")]

"""The gate: a tool runs only on values that the caller has heard and agreed to.

1. A value comes from the caller: their words, keys or caller ID (`form`, `support`).
2. Each value carries its evidence, and an unknown line is a rough one (`slot`).
3. A doubtful value is read back at once, alone; a clean one waits for the summary (`Gate._choose`).
4. Code writes the read-back, from the stored value (`questions`).
5. A yes counts only if it began after the value was played, and the whole turn agrees. It binds to that
   version of the value, and is evidence, not proof (`Gate._judge`, `answers`).
6. Tries add up, and a rejected value is not offered next (`belief`).
7. The ladder never repeats a prompt, and ends in a person or `unavailable`, never a guess (`ladder`).
8. The action runs once, and a later correction amends it (`Gate._act`).

Every attribute holds an immutable value, or one that is replaced whole, so a shallow copy is a snapshot.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sayback.events import Event, GateChanged
from sayback.fields import Location, Phone, Reading
from sayback.heard import Heard, Source
from sayback.tools import Tool
from sayback.verify import questions
from sayback.verify.answers import Verdict, read_answer
from sayback.verify.commands import Amend, Cancel, Command, HandOff, HangUp, Run
from sayback.verify.form import Take, named
from sayback.verify.intents import cannot_give, has_no_keypad
from sayback.verify.ladder import Channels, next_step
from sayback.verify.prompts import Once, Played, Prompt
from sayback.verify.questions import Question
from sayback.verify.slot import Slot, State, Step, is_rough, slots_for
from sayback.verify.support import pointed

OVERLAP_S = 0.3
"""How long before the end of a value a yes may begin."""
FIRM = 0.9
"""How sure we must be that a yes was a yes."""
MOST_MISSES = 4

_FOR_A_VALUE = (Step.ASK, Step.FOLLOW_UP, Step.REST, Step.RETELL, Step.KEYPAD)
_FOR_A_YES = (Step.READ_BACK, Step.SUMMARY, Step.CANCEL)


class Gate:
    def __init__(
        self,
        tool: Tool,
        *,
        region: str = "US",
        channels: Channels | None = None,
        caller_id: str | None = None,
    ) -> None:
        self.tool = tool
        self.slots: Mapping[str, Slot] = slots_for(tool, region)
        self.channels = channels or Channels()
        self.question: Question | None = None
        self.acted: Mapping[str, Any] | None = None
        """The arguments that the tool was run, or last amended, with."""
        self._caller_id = caller_id
        self._only: str | None = None
        self._played_at: float | None = None
        self._misses = 0
        self._refusals = 0
        self._faint_yes = 0.0
        self._edit: Heard | None = None
        self._followed_up: frozenset[str] = frozenset()
        self._said: frozenset[str] = frozenset()
        self._locked: str | None = ""

    # What happens

    def open(self, greeting: Prompt) -> list[Command]:
        self.question = Question(Step.OPENING, greeting)
        return self._report([])

    def point(self, pointers: Mapping[str, str], turns: Sequence[Heard]) -> bool:
        """Fill empty fields with what a model points at in the caller's turns. True if any was filled."""
        before = self.slots
        for name, words in pointers.items():
            if name in self.slots and self.slots[name].value is None:
                self._put(pointed(self.slots[name], words, turns))
        return any(before[name] is not slot for name, slot in self.slots.items())

    def played(self, played: Played) -> list[Event]:
        if self.question is None or played.prompt is not self.question.prompt or played.answerable_at is None:
            return []
        self._played_at = played.answerable_at
        if played.prompt.purpose in ("read_back", "summary"):
            for name in self.question.values:
                self._put(self.slots[name].noted("read_back", Heard(played.text, played.start, played.end)))
        return self._news()

    def hear(self, heard: Heard) -> list[Command] | None:
        """None if the turn says nothing that the gate can use."""
        question = self.question
        if question is None:
            return None
        if heard.source is Source.POSITION:
            return self._keep(self.take(heard), heard)
        if has_no_keypad(heard.text):
            self.channels = Channels()
            return self.resume()
        if question.doubt and question.name:
            slot = self.slots[question.name]
            if belief := slot.belief.resolve(question.doubt, heard):
                self._put(slot.repair(belief, heard))
                return self.advance()
        if question.step in _FOR_A_YES:
            return self._judge(question, heard)
        take = self.take(heard)
        slot_named = named(self.slots.values(), heard.text)
        if question.step in (Step.WHICH, Step.ANYTHING_ELSE) and slot_named and not take.changed:
            return self._change(slot_named, heard)
        return self._keep(take, heard)

    def overhear(self, heard: Heard) -> list[Command]:
        """Keep any unmistakable detail from a turn that is about something else."""
        self.slots = Take(self.slots, heard).slots
        return self._report([])

    def restore(self, snapshot: "Gate") -> list[Command]:
        """Go back to before the last turn, which turns out not to have been over."""
        later = self.slots
        vars(self).update(vars(snapshot), _locked=self._locked)
        for slot in self.slots.values():
            if (slot.value, slot.state) != (later[slot.name].value, later[slot.name].state):
                self._put(slot.noted("heard"))
        return self._report([])

    def close(self) -> None:
        """Take no more turns."""
        self.question = None

    def ask_which(self) -> list[Command]:
        return self._ask(questions.which([slot for slot in self.slots.values() if slot.value is not None]))

    def miss(self) -> list[Command]:
        """The answer was no use: try another way."""
        question = self.question
        if question is None:
            return []
        self._misses += 1
        if question.step is Step.KEYPAD:
            self.channels = Channels()
        if question.step in _FOR_A_YES and self._misses <= MOST_MISSES:
            if self._played_at is None:
                return self.resume()
            return self._ask(questions.plainer(question, self._misses, self.channels), same=True)
        if question.step in (Step.SUMMARY, Step.CANCEL):
            return self._report([HandOff("unclear")])
        if question.step is Step.WHICH:
            for slot in self.slots.values():
                self._put(slot.distrust())
        blocked = (
            question.name
            and question.step is not Step.FOLLOW_UP
            and self.slots[question.name].parameter.required
        )
        return self.advance("Sorry, I didn't get that.") if blocked else self.advance()

    def resume(self) -> list[Command]:
        """Come back to the question after talk of something else."""
        question = self.question
        if question is None:
            return []
        if question.step is Step.READ_BACK and question.name:
            return self._ask(questions.read_back(self.slots[question.name]))
        if question.step in (Step.OPENING, Step.FOLLOW_UP, Step.SUMMARY, Step.KEYPAD):
            return self.advance()
        return self._ask(question)

    def cancel(self, heard: Heard) -> list[Command]:
        """A spoken "cancel" can be misheard like anything else."""
        if heard.source is Source.TYPED and not is_rough(heard.risk):
            return self._cancel()
        return self._ask(questions.confirm_cancel())

    def reopen(self, stored: Mapping[str, Any]) -> list[Command]:
        """Take up a job that was confirmed on an earlier call."""
        for name, slot in self.slots.items():
            if stored.get(name) is None:
                self._put(slot.give_up())
                continue
            earlier = Heard(str(stored[name]), source=Source.TYPED, risk=0.0)
            self._put(slot.emptied().hear(earlier, Reading(slot.kind(earlier.text))).agree(1.0, earlier))
        self.acted = self._arguments()
        return self._ask(questions.anything_else("I've found your request. What would you like to change?"))

    def ask_only_for_a_number(self) -> list[Command] | None:
        """Before a call back, make sure that there is a number to call. None if there is no need or no way."""
        slot = self._phone()
        if slot is None or slot.state is State.CONFIRMED or self._caller_id or self._only:
            return None
        if next_step(slot, self.channels) is None:
            return None
        self._only = slot.name
        return self.advance()

    def advance(self, *lead: str) -> list[Command]:
        """Ask whatever comes next."""
        choice = self._choose()
        if not isinstance(choice, Question):
            self.question = None
            return self._report([choice])
        return self._ask(choice.after(*lead) if choice.step is not Step.SUMMARY else choice)

    # What it knows

    def take(self, heard: Heard) -> Take:
        """The fields as they would be after this turn."""
        question = self.question
        if heard.source is Source.POSITION:
            places = (slot.name for slot in self.slots.values() if issubclass(slot.kind, Location))
            return Take(self.slots, heard, asked=next(places, None))
        if question is None:
            return Take(self.slots, heard)
        slot = self.slots.get(question.name or "")
        blocks = slot is not None and slot.parameter.required and question.step is not Step.FOLLOW_UP
        missing = [slot.name for slot in self._missing()]
        return Take(
            self.slots,
            heard,
            asked=question.name
            if question.step in _FOR_A_VALUE and question.step is not Step.FOLLOW_UP
            else None,
            checked=question.name if question.step in (Step.READ_BACK, Step.DOUBT, Step.FOLLOW_UP) else None,
            due=missing[0] if missing and not blocks else None,
        )

    def takes_as_answer(self, heard: Heard) -> bool:
        """Whether the turn settles a yes-or-no or an either-or question."""
        question = self.question
        if question and question.doubt and question.name:
            return self.slots[question.name].belief.resolve(question.doubt, heard) is not None
        return question is not None and question.step in _FOR_A_YES and read_answer(heard).verdict is not None

    @property
    def asked(self) -> bool:
        """Whether the caller has heard enough of the question to answer it."""
        return self._played_at is not None

    @property
    def done(self) -> bool:
        """Whether the action has run, and nothing about it is being asked."""
        return self.acted is not None and (self.question is None or self.question.step is Step.ANYTHING_ELSE)

    @property
    def unsent_change(self) -> bool:
        """Whether the caller has changed something since the action that it has not been amended with."""
        return self.acted is not None and self._arguments() != self.acted

    @property
    def reachable(self) -> bool:
        """Whether there is a number to call back."""
        slot = self._phone()
        return bool(self._caller_id) or (slot is not None and slot.state is State.CONFIRMED)

    # The rules

    def _judge(self, question: Question, heard: Heard) -> list[Command] | None:
        answer, take = read_answer(heard), None
        if answer.verdict is not Verdict.YES and question.step is not Step.CANCEL:
            take = self.take(heard)
            if answer.verdict is None and take.changed:
                answer = read_answer(replace(heard, text=take.rest))
        if answer.verdict is Verdict.NO:
            return self._refused(question, heard)
        # "Yes, and my number is..." agrees to one value; anything but a plain yes holds up the action.
        changed = (
            [name for name in take.changed if take.slots[name].value != self.slots[name].value]
            if take
            else []
        )
        if answer.verdict is None or (
            changed and (question.step is Step.SUMMARY or question.name in changed)
        ):
            return self._keep(take, heard) if take else None
        if take:
            self.slots = take.slots
        if self._played_at is None or heard.start < self._played_at - OVERLAP_S:
            return self.miss()
        strength = 1 - (1 - answer.strength) * (1 - self._faint_yes)
        if strength < FIRM:
            self._faint_yes = strength if answer.strength >= 0.5 else self._faint_yes
            return self.miss()
        if question.step is Step.CANCEL:
            return self._cancel()
        for name, value in question.values.items():
            if self.slots[name].value == value:
                self._put(self.slots[name].agree(strength, heard))
        if question.step is Step.SUMMARY and self._reason_locked() is None:
            return self._act()
        return self.advance(questions.ACKNOWLEDGEMENTS[1])

    def _refused(self, question: Question, heard: Heard) -> list[Command]:
        if question.step is Step.CANCEL:
            return self.advance("All right.")
        take = self.take(replace(heard, text="") if heard.source is Source.KEYPAD else heard)
        if question.name:
            before, after = self.slots[question.name], take.slots[question.name]
            if after.value == before.value and (not take.changed or question.name in take.changed):
                after = before.reject(heard)
                if before.evidence and before.evidence.source is Source.CALLER_ID:
                    after = replace(after.emptied(), steps=())
                elif question.name in take.changed:
                    after = after.hear(heard, Reading(question.values[question.name]))
            self.slots = {**take.slots, question.name: after}
            return self.advance("Okay.")
        self._refusals += 1
        if self._refusals > MOST_MISSES:
            return self._report([HandOff("unclear")])
        if any(take.slots[name].value != self.slots[name].value for name in take.changed) or take.ambiguous:
            return self._keep(take, heard) or []
        if slot := named(self.slots.values(), heard.text):
            return self._change(slot, heard)
        given = [slot for slot in self.slots.values() if slot.value is not None]
        if len(given) > 1:
            return self._ask(questions.which(given))
        return self._change(given[0], heard) if given else self._cancel()

    def _keep(self, take: Take, heard: Heard) -> list[Command] | None:
        if take.ambiguous and not take.changed:
            commands = self._ask(questions.which([self.slots[name] for name in take.ambiguous]))
            self._edit = heard
            return commands
        if not take.changed:
            return self.miss() if cannot_give(heard.text) else None
        before, self.slots = self.slots, take.slots
        slot = self.slots[take.changed[0]]
        was, asked = before[slot.name].value, self.question and self.question.step is Step.FOLLOW_UP
        if slot.given_up:
            return self.advance("That's okay.")
        if slot.state is not State.CLEAN:
            return self.advance()
        if slot.value and was not in (None, slot.value) and not asked:
            return self.advance(f"I've changed the {slot.label} to", Once(f"{slot.value.say()}."))
        return self.advance(questions.ACKNOWLEDGEMENTS[len(self._said) % 2])

    def _change(self, slot: Slot, heard: Heard) -> list[Command]:
        """The caller has named a field that is wrong."""
        if self._edit and slot.value and (edited := slot.value.edit(self._edit.text)):
            self._put(slot.revise(edited, self._edit))
            return self.advance("Okay.")
        slot = slot.reject(heard) if slot.value else replace(slot, given_up=False)
        step = Step.RETELL if Step.ASK in slot.steps else Step.ASK
        self._put(slot.tried(step))
        return self._ask(questions.about(slot, step, self.channels).after("Okay."))

    def _choose(self) -> Question | HandOff | HangUp:
        slots = [self.slots[self._only].distrust()] if self._only else list(self.slots.values())
        open_slots = [slot for slot in slots if slot.state is State.NEEDS_CONFIRMATION or slot.piece]
        missing = [slot for slot in self._missing() if self._only in (None, slot.name)]
        if missing and not open_slots and not self._only and (aside := self._aside()):
            return aside
        for slot in (*open_slots, *missing)[:1]:
            slot = self._offer_caller_id(slot)
            if step := next_step(slot, self.channels):
                self._put(slot.tried(step))
                return questions.about(slot, step, self.channels)
            if self._only:
                return HangUp("handoff")
            if (slot.parameter.required and not slot.parameter.nullable) or self.acted is not None:
                return HandOff("unclear")
            self._put(slot.give_up())
            return self._choose()
        if self._only:
            return HangUp("handoff")
        if self.acted is not None and not self.unsent_change:
            return questions.anything_else()
        return questions.summary(slots, amending=self.acted is not None)

    def _aside(self) -> Question | None:
        """A question that is asked once, after the detail that it belongs to, and does not block."""
        values = {name: str(slot.value) for name, slot in self.slots.items() if slot.value is not None}
        earlier = ""
        for slot in self.slots.values():
            ask, required = slot.parameter.ask, slot.parameter.required
            if (
                required
                and slot.value
                and slot.name not in self._followed_up
                and (words := slot.value.follow_up())
            ):
                self._followed_up |= {slot.name}
                return questions.follow_up(slot, words)
            unasked = not required and slot.state is State.MISSING and not slot.steps
            if unasked and (ask.after or earlier) in {"", *values} and (ask.when is None or ask.when(values)):
                self._put(slot.tried(Step.ASK))
                return questions.ask(slot)
            earlier = slot.name
        return None

    def _offer_caller_id(self, slot: Slot) -> Slot:
        first = self._phone()
        if not self._caller_id or first is None or slot.name != first.name or slot.evidence or slot.steps:
            return slot
        reading = slot.kind.parse(self._caller_id, asked=True)
        if reading is None or not reading.value.enough:
            return slot
        return slot.hear(Heard(self._caller_id, source=Source.CALLER_ID), reading)

    def _act(self) -> list[Command]:
        arguments, amending = self._arguments(), self.acted is not None
        self.acted, self.question = arguments, None
        return self._report([Amend(self.tool, arguments) if amending else Run(self.tool, arguments)])

    def _cancel(self) -> list[Command]:
        self.question = None
        return self._report([Cancel(self.tool)])

    # Book-keeping

    def _ask(self, question: Question, *, same: bool = False) -> list[Command]:
        """With `same`, it is the last question in other words, so what we know of its answer stands."""
        variants = (question, *(question.after(lead) for lead in questions.AGAIN))
        question = next((variant for variant in variants if variant.prompt.text not in self._said), question)
        self._said |= {question.prompt.text}
        last = self.question
        if not same:
            self._played_at, self._faint_yes, self._edit = None, 0.0, None
            if last is None or (last.step, last.values) != (question.step, question.values):
                self._misses = 0
        self.question = question
        return self._report([question.prompt])

    def _put(self, slot: Slot) -> None:
        self.slots = {**self.slots, slot.name: slot}

    def _report(self, commands: list[Command]) -> list[Command]:
        return [*self._news(), *commands]

    def _news(self) -> list[Event]:
        events: list[Event] = [event for slot in self.slots.values() for event in slot.news]
        self.slots = {
            name: replace(slot, news=()) if slot.news else slot for name, slot in self.slots.items()
        }
        locked = self._reason_locked()
        if locked is None and (self.acted is None or self.unsent_change):
            locked = "Waiting for the caller to say yes."
        if locked != self._locked:
            self._locked = locked
            events.append(GateChanged(name=self.tool.name, locked=locked))
        return events

    def _reason_locked(self) -> str | None:
        for state, reason in (
            (State.NEEDS_CONFIRMATION, "Checking the {}."),
            (State.MISSING, "Still needs the {}."),
            (State.CLEAN, "Waiting for a yes to the {}."),
        ):
            slots = self._missing() if state is State.MISSING else self.slots.values()
            if labels := [slot.label for slot in slots if slot.state is state]:
                return reason.format(", ".join(labels))
        return None

    def _arguments(self) -> dict[str, Any]:
        return {name: slot.argument() for name, slot in self.slots.items()}

    def _missing(self) -> list[Slot]:
        return [
            slot for slot in self.slots.values() if slot.state is State.MISSING and slot.parameter.required
        ]

    def _phone(self) -> Slot | None:
        return next((slot for slot in self.slots.values() if issubclass(slot.kind, Phone)), None)

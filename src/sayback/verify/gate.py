"""The gate: a tool runs only on values that the caller has heard and agreed to.

1. A value comes from the caller: their words, keys or caller ID (`take`, `support`).
2. Each value carries its evidence, and an unknown line is a rough one (`slot`).
3. A doubtful value is read back at once, alone; a clean one waits for the summary (`agenda`).
4. Code writes the read-back, from the stored value (`questions`).
5. A yes counts only if it began after the value was played, and the whole turn agrees. It binds to that
   version of the value, and is evidence, not proof (`Gate._judge`, `answers`).
6. Tries add up, and a rejected value is not offered next (`belief`).
7. The ladder never repeats a prompt, and ends in a person or `unavailable`, never a guess (`ladder`).
8. The action runs once, and a later correction amends it (`Gate._agreed`).

Every attribute holds an immutable value, so a shallow copy is a snapshot.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sayback.events import Event, GateChanged
from sayback.fields import Phone
from sayback.heard import Heard, Source
from sayback.tools import Tool
from sayback.verify import questions
from sayback.verify.agenda import Stuck, next_question
from sayback.verify.answers import Verdict, read_answer
from sayback.verify.commands import Amend, Cancel, Command, HandOff, HangUp, Run
from sayback.verify.form import Form
from sayback.verify.intents import cannot_give, finds_fault, has_no_keypad
from sayback.verify.ladder import Channels
from sayback.verify.prompts import Once, Played, Prompt, Purpose
from sayback.verify.questions import Question
from sayback.verify.slot import Slot, State, Step, is_rough, slots_for
from sayback.verify.support import pointed
from sayback.verify.take import Take

OVERLAP_S = 0.3
"""How long before the end of a value a yes may begin."""
FIRM = 0.9
"""How sure we must be that a yes was a yes."""
MOST_MISSES = 4


@dataclass(frozen=True)
class _Wait:
    """What is known of the answer to the open question."""

    played_at: float | None = None
    begun: bool = False
    """Whether any of the value in a read-back has been played."""
    misses: int = 0
    faint_yes: float = 0.0


class Gate:
    def __init__(self, tool: Tool, *, region: str = "US", channels: Channels | None = None) -> None:
        self.tool = tool
        self.form = Form(slots_for(tool, region))
        self.question: Question | None = None
        self.acted: Mapping[str, Any] | None = None
        """The arguments that the tool was run, or last amended, with."""
        self._channels = channels or Channels()
        self._wait = _Wait()
        self._refusals = 0
        self._number_only = False
        self._said: frozenset[str] = frozenset()
        self._locked: str | None = ""

    @property
    def asked(self) -> bool:
        """Whether the caller has heard enough of the question to answer it."""
        return self._wait.played_at is not None

    @property
    def done(self) -> bool:
        """Whether the action has run, and nothing about it is being asked."""
        return self.acted is not None and (self.question is None or self.question.step is Step.ANYTHING_ELSE)

    @property
    def unsent_change(self) -> bool:
        return self.acted is not None and self.form.arguments != self.acted

    @property
    def reachable(self) -> bool:
        slot = self.form.first(Phone)
        return bool(self._channels.caller_id) or (slot is not None and slot.state is State.CONFIRMED)

    def take(self, heard: Heard) -> Take:
        """The form as it would be after this turn."""
        return Take(self.form, heard, self.question)

    def takes_a_yes(self, heard: Heard) -> bool:
        return (
            self.question is not None
            and self.question.wants_a_yes
            and read_answer(heard).verdict is Verdict.YES
        )

    def settled_by(self, heard: Heard) -> Slot | None:
        """The field after this turn, if it answers an either-or question about it."""
        question = self.question
        if question is None or question.doubt is None or question.name is None:
            return None
        slot = self.form[question.name]
        belief = slot.belief.resolve(question.doubt, heard)
        return slot.repair(belief, heard) if belief else None

    def open(self, greeting: Prompt) -> list[Command]:
        self.question = Question(Step.OPENING, greeting, blocks=False)
        return self._report()

    def reopen(self, stored: Mapping[str, Any]) -> list[Command]:
        """Take up a job that was confirmed on an earlier call."""
        self.form = self.form.put(*(slot.restored(stored.get(slot.name)) for slot in self.form))
        self.acted = self.form.arguments
        return self._ask(questions.anything_else("I've found your request. What would you like to change?"))

    def point(self, pointers: Mapping[str, str], turns: Sequence[Heard]) -> bool:
        """Fill empty fields with what a model points at in the caller's turns. True if any was filled."""
        given = len(self.form.given)
        empty = [slot for slot in self.form if slot.name in pointers and slot.value is None]
        self.form = self.form.put(*(pointed(slot, pointers[slot.name], turns) for slot in empty))
        return len(self.form.given) > given

    def played(self, played: Played) -> list[Event]:
        question = self.question
        if question is None or played.prompt is not question.prompt:
            return []
        if len(played.text) > len(" ".join(question.prompt.parts[: question.leads + 1])):
            self._wait = replace(self._wait, begun=True)
        if played.answerable_at is None:
            if question.name and not self.asked:
                self.form = self.form.put(self.form[question.name].passed_over(question.step))
            return []
        self._wait = replace(self._wait, played_at=played.answerable_at)
        if played.prompt.purpose in (Purpose.READ_BACK, Purpose.SUMMARY):
            said = Heard(played.text, played.start, played.end)
            self.form = self.form.put(*(self.form[name].noted("read_back", said) for name in question.values))
        return self._news()

    def hear(self, heard: Heard) -> list[Command] | None:
        """None if the turn says nothing that the gate can use."""
        question = self.question
        if question is None:
            return None
        if has_no_keypad(heard.text):
            self._channels = self._channels.voice_only()
            return self.advance() if question.doubt else self.resume()
        if slot := self.settled_by(heard):
            self.form = self.form.put(slot)
            return self.advance()
        if question.wants_a_yes and heard.source is not Source.POSITION:
            return self._judge(question, heard)
        return self._keep(self.take(heard), heard)

    def overhear(self, heard: Heard) -> list[Command]:
        """Keep any unmistakable detail from a turn that is about something else."""
        self.form = Take(self.form, heard).form
        return self._report()

    def restore(self, snapshot: Gate) -> list[Command]:
        """Go back to before the last turn, which turns out not to have been over."""
        later = {slot.name: (slot.value, slot.state) for slot in self.form}
        vars(self).update(vars(snapshot), _locked=self._locked)
        undone = [slot for slot in self.form if (slot.value, slot.state) != later[slot.name]]
        self.form = self.form.put(*(slot.noted("heard") for slot in undone))
        return self._report()

    def miss(self, lead: str = "Sorry, I didn't get that.") -> list[Command]:
        """The answer was no use: try another way."""
        question = self.question
        if question is None:
            return []
        self._wait = replace(self._wait, misses=self._wait.misses + 1)
        if question.wants_keys and self.asked:
            self._channels = self._channels.voice_only()
        if question.wants_a_yes and self._wait.misses <= (MOST_MISSES if question.blocks else 1):
            if not self.asked:
                return self.resume()
            return self._ask(questions.plainer(question, self._wait.misses, self._channels), self._wait)
        if question.step in (Step.SUMMARY, Step.CANCEL):
            return self._report(HandOff("unclear"))
        if question.step is Step.WHICH:
            self.form = self.form.put(*(slot.distrust() for slot in self.form))
        return self.advance(lead) if question.blocks and self.asked else self.advance()

    def ask_for_a_key(self) -> list[Command] | None:
        """In place of a spoken yes or no. None unless one is awaited, and the caller has a keypad."""
        if not (self.question and self.question.wants_a_yes and self.asked and self._channels.keypad):
            return None
        return self._ask(questions.by_key(self.question), self._wait)

    def resume(self) -> list[Command]:
        """Come back to the question after talk of something else."""
        question = self.question
        if question is None:
            return []
        if question.name and not self.asked:
            return self.advance()
        if question.step is Step.READ_BACK and question.name:
            return self._ask(questions.read_back(self.form[question.name]))
        if question.step in (Step.SUMMARY, Step.KEYPAD) or not question.blocks:
            return self.advance()
        return self._ask(questions.confirm_cancel() if question.step is Step.CANCEL else question.plain)

    def advance(self, *lead: str) -> list[Command]:
        """Ask whatever comes next."""
        phone = self.form.first(Phone)
        form = Form({phone.name: phone.distrust()}) if phone and self._number_only else self.form
        try:
            form, question = next_question(
                form, self._channels, amending=self.acted is not None, sums_up=not self._number_only
            )
        except Stuck:
            self.question = None
            return self._report(HangUp("handoff") if self._number_only else HandOff("unclear"))
        self.form = self.form.put(*form)
        if question:
            return self._ask(question.after(*lead))
        if self._number_only:
            self.question = None
            return self._report(HangUp("handoff"))
        if self.acted is not None and not self.unsent_change:
            return self._ask(questions.anything_else())
        return self._ask(questions.summary(list(self.form), amending=self.acted is not None).after(*lead))

    def ask_which(self) -> list[Command]:
        return self._ask(questions.which(self.form.given))

    def ask_only_for_a_number(self) -> list[Command] | None:
        """Before a call back, make sure that there is a number to call. None if there is no need."""
        if self.reachable or self._number_only or self.form.first(Phone) is None:
            return None
        self._number_only = True
        return self.advance()

    def cancel(self, heard: Heard) -> list[Command]:
        """A spoken "cancel" can be misheard like anything else."""
        if heard.source is not Source.TYPED or is_rough(heard.risk):
            return self._ask(questions.confirm_cancel())
        return self._end_with(Cancel(self.tool))

    def _judge(self, question: Question, heard: Heard) -> list[Command] | None:
        answer = read_answer(heard)
        plain_answer = answer.verdict is Verdict.YES or (answer.verdict and heard.source is Source.KEYPAD)
        take = self.take(replace(heard, text="") if plain_answer or question.step is Step.CANCEL else heard)
        if answer.verdict is None and take.touched:
            answer = read_answer(replace(heard, text=take.rest))
        is_unheard = question.step is Step.READ_BACK and not (self.asked or self._wait.begun)
        if answer.verdict is Verdict.NO and is_unheard and heard.source is Source.SPEECH and not take.touched:
            return self.resume()  # Nobody can refuse a value before they hear it.
        if answer.verdict is Verdict.NO or (answer.verdict is None and take.contradicts(question)):
            return self._refused(question, take, heard)
        # "Yes, and my number is..." agrees to the one value, but any change holds up the action.
        spoilt = take.altered if question.step is Step.SUMMARY else question.name in take.altered
        if answer.verdict is None or spoilt:
            return self._keep(take, heard)
        self.form, played_at = take.form, self._wait.played_at
        if played_at is None or heard.start < played_at - OVERLAP_S:
            return self.miss()
        strength = 1 - (1 - answer.strength) * (1 - self._wait.faint_yes)
        if strength >= FIRM:
            return self._agreed(question, strength, heard)
        if answer.strength >= 0.5:
            self._wait = replace(self._wait, faint_yes=strength)
        return self.miss()

    def _agreed(self, question: Question, strength: float, heard: Heard) -> list[Command]:
        if question.step is Step.CANCEL:
            return self._end_with(Cancel(self.tool))
        read = [slot for slot in self.form.given if question.values.get(slot.name) == slot.value]
        self.form = self.form.put(*(slot.agree(strength, heard) for slot in read))
        if question.step is not Step.SUMMARY or self.form.locked or self.form.arguments == self.acted:
            return self.advance("Thanks.")
        action = Run if self.acted is None else Amend
        self.acted = self.form.arguments
        return self._end_with(action(self.tool, self.acted))

    def _refused(self, question: Question, take: Take, heard: Heard) -> list[Command]:
        if question.step is Step.CANCEL:
            return self.advance("All right.")
        if name := question.name:
            slot, self.form = self.form[name], take.form
            if name in take.attempts or not take.touched:
                attempt, reading = take.attempts.get(name, (heard, None))
                slot = slot.reject(heard)
                self.form = self.form.put(slot.hear(attempt, reading) if attempt.spelled or reading else slot)
            return self.advance("Okay.")
        self._refusals += 1
        if self._refusals > MOST_MISSES:
            return self._report(HandOff("unclear"))
        if take.altered:
            return self._keep(take, heard) or []
        given = self.form.given
        if slot_named := take.mentioned or (given[0] if len(given) == 1 else None):
            return self._change(slot_named, heard)
        return self.ask_which() if given else self._end_with(Cancel(self.tool))

    def _keep(self, take: Take, heard: Heard) -> list[Command] | None:
        question = self.question
        assert question is not None
        if not take.touched:
            if take.mentioned and (question.step is Step.WHICH or finds_fault(heard.text)):
                return self._change(take.mentioned, heard)
            return self.miss("That's okay.") if cannot_give(heard.text) else None
        is_news = bool(take.altered) or any(take.form[name].value is None for name in take.touched)
        was, self.form = self.form[take.touched[0]].value, take.form
        if question.step is Step.SUMMARY and not question.values and self.form.locked is None:
            return self.miss()  # The caller has only repeated what was agreed.
        if question.name and question.blocks and self.asked and question.name not in take.touched and is_news:
            self.form = self.form.put(self.form[question.name].passed_over(question.step))
        slot = self.form[take.touched[0]]
        if slot.state is State.UNAVAILABLE:
            return self.advance("That's okay.")
        if not slot.waits:
            return self.advance()
        if slot.value and was not in (None, slot.value) and question.step is not Step.FOLLOW_UP:
            if not self.form.missing:  # The summary is about to read it.
                return self.advance(f"I've changed the {slot.label}.")
            return self.advance(f"I've changed the {slot.label} to", Once(f"{slot.value.say()}."))
        if not self.form.missing:
            return self.advance()
        return self.advance(questions.ACKNOWLEDGEMENTS[len(self._said) % 2])

    def _change(self, slot: Slot, heard: Heard) -> list[Command]:
        """The caller has named a field that is wrong."""
        slot = slot.reject(heard) if slot.value else replace(slot, given_up=False)
        step = Step.RETELL if slot.evidence and slot.evidence.source is Source.SPEECH else Step.ASK
        self.form = self.form.put(slot.tried(step))
        return self._ask(replace(questions.about(slot, step, self._channels), blocks=True).after("Okay."))

    def _ask(self, question: Question, wait: _Wait | None = None) -> list[Command]:
        variants = (question, *(question.after(lead) for lead in questions.AGAIN))
        last = self.question
        self.question = next((other for other in variants if other.prompt.text not in self._said), question)
        self._said |= {self.question.prompt.text}
        same = last is not None and (last.step, last.values) == (question.step, question.values)
        self._wait = wait or _Wait(misses=self._wait.misses if same else 0)
        return self._report(self.question.prompt)

    def _end_with(self, action: Run | Amend | Cancel) -> list[Command]:
        self.question = None
        return self._report(action)

    def _report(self, *commands: Command) -> list[Command]:
        return [*self._news(), *commands]

    def _news(self) -> list[Event]:
        self.form, news = self.form.reported()
        settled = self.acted is not None and not self.unsent_change
        locked = self.form.locked or (None if settled else "Waiting for the caller to say yes.")
        before, self._locked = self._locked, locked
        return [*news, *([] if locked == before else [GateChanged(name=self.tool.name, locked=locked)])]

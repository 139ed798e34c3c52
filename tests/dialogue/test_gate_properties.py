"""Whatever happens, in whatever order, the tool runs once at most, on values that were played and agreed to."""

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from sayback.agents.roadside import dispatch
from sayback.heard import Heard, Source
from sayback.verify.commands import Amend, Run
from sayback.verify.gate import OVERLAP_S, Gate
from sayback.verify.ladder import Channels
from sayback.verify.prompts import Played, Prompt, Purpose
from tests.dialogue.script import DETAILS

YESES = ["yes", "that's right", "yes, no problem", "yes, and my number is 202 555 0123"]
TURNS = [
    *DETAILS,
    ", ".join([*DETAILS[:2], "plate 4TRX882, call 202 555 0123"]),
    *[
        "no",
        "yes, but",
        "yeah, no",
        "the last digit is nine",
        "no, exit 14",
        "it's red",
        "the plate",
        "B as in boy",
    ],
    *[
        "I don't know",
        "202 555",
        "0199",
        "ABC 1234",
        "tow it to Main Street",
        "thank you",
        "2",
        "the first one",
    ],
]
turns = st.tuples(
    st.just("turn"),
    st.sampled_from(YESES) | st.sampled_from(TURNS),
    st.sampled_from([0.0, 0.0, 0.7, None]),
    st.sampled_from([Source.TYPED, Source.SPEECH]),
    st.sampled_from([0.0, 0.0, 0.0, 0.2, 2.0]),
)
others = st.one_of(
    st.tuples(st.sampled_from(["play", "cut", "miss", "resume", "replay"])),
    st.tuples(st.just("point"), st.sampled_from(["ZZZ9999", "4TRX882"])),
)
happenings = st.lists(
    st.one_of(
        st.tuples(st.just(("play",)), turns), st.tuples(st.just(("play",)), turns), st.tuples(others | turns)
    ),
    min_size=10,
    max_size=30,
)


class Witness:
    """Keeps its own record of what was played aloud and answered, from outside the gate."""

    def __init__(self):
        self.gate = Gate(dispatch, channels=Channels(keypad=True))
        self.t, self.prompts, self.turns, self.actions = 0.0, [], [], []
        self.played, self.played_at, self.agreed = "", 0.0, []
        self.note(self.gate.open(Prompt(("Hello?",), Purpose.GREETING, 1)))

    def happen(self, what, *details):
        self.t += 1
        if what == "turn":
            self.turn(*details)
        elif what == "point":
            self.gate.point({"plate": details[0]}, self.turns)
        elif what in ("miss", "resume"):
            self.note(getattr(self.gate, what)())
        elif self.prompts:
            prompt = self.prompts[0 if what == "replay" else -1]
            at = None if what == "cut" else self.t
            self.gate.played(Played(prompt, len(prompt.parts) if at else 0, prompt.text, self.t, self.t, at))
            if at and what == "play" and prompt.purpose in (Purpose.READ_BACK, Purpose.SUMMARY):
                self.played, self.played_at = prompt.text.lower(), at

    def turn(self, text, risk, source, early):
        heard = Heard(text, self.t - 1 - early, self.t, source, confidence=0.95, risk=risk)
        if text in YESES and heard.start >= self.played_at - OVERLAP_S:
            self.agreed.append(self.played)
        self.turns.append(heard)
        commands = self.gate.hear(heard)
        acts = any(isinstance(command, Run | Amend) for command in commands or ())
        assert not acts or text in YESES
        self.note(self.gate.miss() if commands is None else commands)
        if acts:
            self.note(self.gate.advance())

    def note(self, commands):
        for command in commands:
            if isinstance(command, Prompt):
                self.prompts.append(command)
            elif isinstance(command, Run | Amend):
                self.check(command)

    def check(self, action):
        assert isinstance(action, Amend if self.actions else Run)
        assert not self.actions or action.arguments != self.actions[-1].arguments
        self.actions.append(action)
        assert all(action.arguments[name] for name in ("location", "vehicle", "callback"))
        assert action.arguments["plate"] != "ZZZ9999"
        for name in ("location", "vehicle", "plate", "callback", "destination"):
            if value := action.arguments[name]:
                wordings = {value.say(careful=careful).lower() for careful in (False, True)}
                assert any(words in line for words in wordings for line in self.agreed), (value, self.agreed)


def test_the_tool_runs_once_and_only_on_values_that_were_played_and_agreed_to():
    actions = []

    @settings(max_examples=150, phases=[Phase.generate])
    @given(st.booleans(), happenings)
    def run(head_start, script):
        witness = Witness()
        if head_start:
            witness.happen("turn", TURNS[4], 0.0, Source.TYPED, 0.0)
        for step in script:
            for happening in step:
                witness.happen(*happening)
        actions.extend(type(action) for action in witness.actions)

    run()
    assert actions.count(Run) >= 20, "the scripts must reach the action often enough to test it"
    assert Amend in actions

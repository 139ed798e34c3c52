"""A simulated caller answers from its own facts and the agent's words alone."""

from collections import Counter

import pytest

from sayback import tool
from sayback.call import load_agent
from sayback.errors import SaybackError
from sayback.fields import Field, Location, Vehicle
from sayback.heard import Heard
from sayback.simulate.facts import facts_for, faults
from sayback.simulate.outcome import interval
from sayback.simulate.person import Habits, Person
from sayback.simulate.phrasing import Manner
from sayback.verify.answers import read_answer

GOAL = load_agent("roadside").goal
FACTS = {
    "location": "I-95 north at exit 15",
    "vehicle": "blue Honda Civic",
    "plate": "4TRX882",
    "callback": "2025550123",
}


def person(seed=0, **habits):
    return Person(facts_for(GOAL, seed, "US", FACTS), Habits(**habits), seed, "")


def verdict(caller, line):
    return read_answer(Heard(caller.reply(line).text)).verdict


@pytest.mark.parametrize("seed", range(25))
def test_whatever_a_caller_says_of_a_fact_reads_as_that_fact(seed):
    caller = Person(facts_for(GOAL, seed, "US", {}), Habits(), seed, "")
    for fact in caller.facts:
        for manner in Manner:
            words = " ".join(part for part in caller.tell(fact, manner) if isinstance(part, str))
            assert not faults(fact.value, fact.kind.parse(words, asked=True).value), words


@pytest.mark.parametrize("careful", [False, True])
def test_it_agrees_to_its_own_facts(careful):
    for seed in range(25):
        caller = Person(facts_for(GOAL, seed, "US", {}), Habits(), seed, "")
        for fact in caller.facts:
            assert (
                verdict(
                    caller, f"I have the {fact.label} as {fact.value.say(careful=careful)}. Is that right?"
                )
                == "yes"
            )
        assert not caller.misread


@pytest.mark.parametrize(
    "line",
    [
        "I have the plate as four, T as in tango, R, S as in Sierra, eight eight two.",
        "I have the location as I ninety-five northbound at exit fifty, that's five zero.",
        "I have the location as I ninety-five northbound.",
        "To confirm: Blue Honda Civic. Callback number two zero two, five five five, zero one two four.",
        "To confirm: I ninety-five northbound at exit twelve. Blue Honda Civic. No plate.",
    ],
)
def test_it_objects_to_a_wrong_read_back(line):
    assert verdict(person(), f"{line} Is that right?") == "no"


def test_tired_callers_agree_to_one_wrong_read_back_in_ten():
    line = "I have the vehicle as red Ford Focus. Is that right?"
    caller = person(tired=0.1)
    assert 70 < Counter(verdict(caller, line) for _ in range(1000))["yes"] < 130


def test_a_question_that_was_cut_off_gets_no_answer():
    assert person().reply("I have the plate as four, T as in") is None


def test_it_keys_a_number_only_if_it_can():
    line = "Please enter the callback number on your keypad, then press the pound key."
    assert person().reply(line).keys == "2025550123#"
    assert "can't use the keypad" in person(keypad=False).reply(line).text


def test_it_answers_questions_about_one_part():
    caller = person()
    assert (
        caller.reply(
            "About the plate. For the last letter, press 1 for S as in Sierra, 2 for X as in X-ray, or 3 for neither."
        ).keys
        == "2"
    )
    assert caller.reply("Was the last digit nine, or five?").text == "Neither, it's two."
    assert (
        caller.reply("About the location. Please say just the exit number, one digit at a time.").text
        == "one five"
    )
    assert (
        caller.reply("Please enter just the road number on your keypad, then press the pound key.").keys
        == "95#"
    )


def test_callers_put_things_in_many_ways():
    assert len({person(seed).reply("What's the license plate?").text for seed in range(40)}) > 10


def test_a_place_is_wrong_by_its_road_or_exit_and_not_by_its_wording():
    truth = Location("I-95 northbound at exit 15")
    assert faults(truth, Location("I-95 near exit 15, by the bridge")) == []
    assert faults(truth, Location("I-91 southbound")) == ["road", "direction", "exit"]
    assert faults(Vehicle("blue Honda Civic"), Vehicle("blue Honda Accord")) == ["model"]


def test_a_kind_that_cannot_be_invented_names_the_remedy():
    class Shade(Field): ...

    @tool(confirm=True)
    def paint(shade: Shade) -> str:
        """Order paint."""

    with pytest.raises(SaybackError, match="Give `shade` among a scenario's facts"):
        facts_for(paint, 0, "US", {})


def test_intervals_are_wilsons():
    assert interval(0, 200) == pytest.approx((0, 0.0188), abs=1e-4)
    assert interval(10, 1000) == pytest.approx((0.0054, 0.0183), abs=1e-4)

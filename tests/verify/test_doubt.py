"""Short questions about one part of a value."""

import pytest

from sayback.fields import Email, Location, Phone, Plate, Vehicle
from sayback.heard import Guess, Heard, Source
from tests.verify.test_belief import edit, hear, spelled


def b_or_d():
    return hear(Plate, "ABB1234", spelled=spelled(ABB1234=0.5, ADB1234=0.47), risk=0.4)


def answer(belief, text, **evidence):
    return belief.resolve(belief.doubt(), Heard(text, **{"risk": 0.4, **evidence}))


def test_the_question_is_about_the_one_doubtful_letter():
    doubt = b_or_d().doubt()
    assert doubt.question == "Was the second letter B as in bravo, or D as in delta?"
    assert (
        doubt.keyed
        == "For the second letter, press 1 for B as in bravo, 2 for D as in delta, or 3 for neither."
    )
    assert doubt.terms == ("bravo", "delta")
    assert doubt.gain > 0.9 > b_or_d().confidence


@pytest.mark.parametrize(
    "text",
    ["D", "Delta.", "D as in delta", "it's a D", "the second one", "D, not B", "not B, D", "B as in dog"],
)
def test_a_spoken_answer_settles_it(text):
    after = answer(b_or_d(), text)
    assert after.best == "ADB1234"
    assert after.doubt() is None or after.doubt().slot != b_or_d().doubt().slot


def test_a_key_settles_it():
    after = answer(b_or_d(), "2", source=Source.KEYPAD)
    assert (after.best, after.confidence > 0.9) == ("ADB1234", True)
    assert answer(b_or_d(), "9", source=Source.KEYPAD) is None


def test_the_caller_may_name_a_letter_that_was_not_offered():
    assert answer(b_or_d(), "neither, it's P as in papa").best == "APB1234"


@pytest.mark.parametrize(("text", "source"), [("neither", Source.SPEECH), ("3", Source.KEYPAD)])
def test_neither_rules_out_both(text, source):
    assert answer(b_or_d(), text, source=source).best not in ("ABB1234", "ADB1234")


@pytest.mark.parametrize("text", ["yes", "", "what?", "hold on a second", "A D B one two three four"])
def test_other_turns_are_no_answer(text):
    assert answer(b_or_d(), text) is None


def test_a_bare_f_may_be_an_s_however_sure_the_speller_is():
    belief = hear(Plate, "738JFH", spelled=spelled(_738JFH=0.999), risk=0.1, confidence=0.95)
    assert set(belief.doubt().options) == {"F", "S"}


def test_no_short_question_helps_when_everything_is_in_doubt():
    assert hear(Phone, "202 555 0123", risk=0.95).doubt() is None


def test_fifteen_or_fifty_is_asked_in_digits_too():
    belief = hear(Location, "I-95 north near exit 15")
    assert (
        belief.doubt().question == "Was that exit fifteen, that's one five, or exit fifty, that's five zero?"
    )
    for text in (
        "fifty",
        "exit 50",
        "five zero",
        "fifty, five zero",
        "fifty, that's five zero",
        "50, not 15",
    ):
        assert answer(belief, text).best == "I-95 north near exit 50".replace("north", belief.best.direction)
    assert belief.reject().best.exit == "50"


def test_locations_add_up_by_part():
    belief = hear(hear(hear(Location, "I-95 at exit 22"), "I-91 at exit 12"), "I-95 at exit 12")
    assert (belief.best.road, belief.best.exit) == ("I-95", "12")
    assert hear(hear(Location, "I-95 at exit 12"), "I-95").best.exit == "12"


def test_adding_a_part_keeps_what_was_known_of_the_others():
    agreed = hear(Location, "I-95 at exit 12").agree(1)
    after = edit(agreed, "northbound")
    assert after.best.direction == "northbound"
    assert after.confidence > hear(Location, "I-95 northbound at exit 12").confidence


def test_a_landmark_added_on_a_rough_line_can_be_confirmed():
    belief, words = hear(Location, "I-95 at exit 12"), "by the Shell station"
    added = belief.revise(belief.best.edit(words), Heard(words, confidence=0.05, risk=0.9))
    assert 0 < added.confidence < added.agree(1).confidence


def test_a_make_that_cannot_be_heard_can_be_spelled():
    assert hear(Vehicle, "Yes, you be are you.", spelled=spelled(SUBRU=0.5)).best == "Subaru"


def test_a_different_town_is_a_different_place():
    belief = hear(hear(Location, "Main Street in Stamford").reject(), "Main Street in Stratford")
    assert belief.best == "Main Street in Stratford"


def test_a_vehicle_is_repaired_by_its_doubtful_part():
    belief = hear(hear(Vehicle, "a blue Honda Civic"), "a blue Honda Accord")
    assert belief.doubt().question == "Was that Accord, or Civic?"
    assert answer(belief, "the Civic").best == "blue Honda Civic"


def test_other_kinds_are_offered_as_whole_values():
    belief = hear(hear(Email, "jo@example.com"), "joe@example.com")
    assert answer(belief, "2", source=Source.KEYPAD).best == "jo@example.com"


def test_a_bare_digit_that_is_heard_as_before_settles_less_than_a_key():
    belief = hear(
        Phone, "202 555 0163", spelled=(Guess("2025550163", 0.5), Guess("2025550133", 0.47)), risk=0.4
    )
    assert belief.doubt().options == ("6", "3")
    spoken = answer(belief, "6.", confidence=0.5, spelled=(Guess("6", 0.99),))
    keyed = answer(belief, "1", source=Source.KEYPAD)
    assert spoken.best == keyed.best == "+12025550163"
    assert spoken.candidates[1].value == "+12025550133"
    assert spoken.candidates[1].probability > 0.01
    assert keyed.confidence > spoken.confidence

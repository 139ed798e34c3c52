"""Mishearings of a place that a careless yes would otherwise let through."""

import pytest

from sayback.fields import Location
from sayback.heard import Guess, Heard, Source
from sayback.verify.fusion.part_questions import open_question, part_named
from sayback.verify.fusion.street_names import common_alikes
from tests.dialogue.script import CAR, PLACE, Script
from tests.verify.test_belief import hear

CLEAR = {"confidence": 0.97, "risk": 0.1}


def answered(place, part, text, **evidence):
    place = Location(place)
    doubt = open_question(part, place.parts()[part], 0.9)
    weights = part_named(doubt, Heard(text, **CLEAR, **evidence), place).weights
    return max(weights, key=weights.get)


@pytest.mark.parametrize(
    ("street", "alikes"),
    [
        ("Naval Avenue", ["Maple Avenue"]),
        ("Mabel Road", ["Maple Road"]),
        ("Maim Street", ["Main Street"]),
        ("Maple Avenue", []),
        ("Pike Street", []),
        ("Greece Road", []),
        ("Highway 101", []),
    ],
)
def test_an_uncommon_street_may_be_a_common_one_misheard(street, alikes):
    assert common_alikes(street) == alikes


def test_streets_that_sound_alike_are_spelled_and_never_offered_aloud():
    belief = hear(Location, "Church Street and Naval Avenue", **CLEAR).agree(1.0)
    assert belief.best == "Church Street and Naval Avenue"
    assert belief.confidence < 0.99
    doubt = belief.doubt()
    assert doubt.question == "Please spell just the name of the cross street, letter by letter."
    for name in ("Maple", "Naval"):
        after = belief.resolve(doubt, Heard(" ".join(name.upper()), **CLEAR))
        assert after.best == f"Church Street and {name} Avenue"
        assert after.confidence > 0.9


def test_a_typed_street_is_not_doubted():
    assert hear(Location, "Church Street and Naval Avenue", source=Source.TYPED, risk=0.0).confidence > 0.99


@pytest.mark.parametrize(
    ("place", "spelled", "road"),
    [
        ("Old Mill Road", "M I L L", "Old Mill Road"),
        ("Old Mill Road", "O L D M I L L", "Old Mill Road"),
        ("Old Bill Road", "M I L L", "Old Mill Road"),
        ("North Washington Street", "W A S H I N G T O N", "North Washington Street"),
        ("Park Avenue", "E A R K", "Park Avenue"),
        ("Main Street", "M A I M", "Main Street"),
        ("Mable Avenue", "M A P L E", "Maple Avenue"),
        ("Park Avenue", "P O L K", "Polk Avenue"),
    ],
)
def test_a_spelled_name_takes_the_place_of_the_word_that_it_spells(place, spelled, road):
    assert answered(place, "road", spelled) == road


def test_a_rejected_common_name_gives_way_to_its_spelled_neighbour():
    belief = hear(Location, "Park Street and Oak Street", confidence=0.6, risk=0.4).reject()
    doubt = open_question("road", "Park Street", 0.9)
    after = belief.resolve(doubt, Heard("B A R K", spelled=(Guess("BARK", 0.98),), **CLEAR))
    assert after.best == "Bark Street and Oak Street"


@pytest.mark.parametrize(("text", "road"), [("I 4, oh 5.", "I-405"), ("I 8 E 4.", "I-84"), ("I-4.", "I-4")])
def test_a_road_number_said_slowly_is_taken_whole(text, road):
    assert answered("I-45 northbound at exit 63", "road", text) == road


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("I-84 eastbound at mile marker 60 6", "I-84 eastbound at mile marker 66"),
        ("I-28-7 northbound near exit 20", "I-287 northbound near exit 20"),
        ("I-5 northbound at exit 60 2 miles back", "I-5 northbound at exit 60, 2 miles back"),
        ("Oak Street and Park Avenue Avenue", "Oak Street and Park Avenue"),
        ("Route 1 southbound bound near exit 78", "Route 1 southbound near exit 78"),
        ("I-405 northbound northbound at exit 83", "I-405 northbound at exit 83"),
        ("The exit is 90.", "exit 90"),
    ],
)
def test_a_pause_a_stutter_or_a_lead_in_adds_nothing(text, place):
    assert Location.parse(text, asked=True).value == place


def test_a_number_that_belongs_to_nothing_is_dropped_and_casts_doubt():
    belief = hear(Location, "I-75 southbound at mile marker 84 4", **CLEAR)
    assert belief.best == "I-75 southbound at mile marker 84"
    assert belief.confidence < 0.85
    assert "95" in hear(Location, "I'm on I-80 eastbound near 95", **CLEAR).best
    assert "5 miles" in hear(Location, "I-75 southbound 5 miles past exit 84", **CLEAR).best


def test_exit_four_on_a_rough_line_may_be_forty():
    belief = hear(Location, "I-95 northbound by exit 4", confidence=0.999, risk=0.45).agree(1.0)
    assert belief.confidence < 0.997
    assert belief.candidates[1].value == "I-95 northbound by exit 40"


def test_another_value_given_unasked_takes_back_the_yes():
    call = Script("yes")
    call.risk = 0.6
    call.speak("I-95 northbound at exit 22", "yes", "yes", confidence=0.97)
    assert call.slot("location").belief.yeses
    call.speak("It's I-95 northbound at exit 23", confidence=0.9)
    assert call.slot("location").belief.yeses == 0
    assert call.slot("location").state == "needs_confirmation"


@pytest.mark.parametrize("text", ["My number is 9 7 0 9 3 5.", "7 9 3 1 2 3."])
def test_part_of_the_phone_number_does_not_replace_the_plate(text):
    call = Script(PLACE, CAR)
    assert "Is that right?" in call.speak("N R 9 1 2 1", risk=0.5, confidence=0.8)
    call.speak(text, **CLEAR)
    assert call.slot("plate").value == "NR9121"


def test_a_plate_of_digits_can_still_correct_one_with_letters():
    call = Script(PLACE, CAR)
    call.speak("N R 9 1 2 1", risk=0.5, confidence=0.8)
    call.speak("No, it's 7 9 3 4 5 6.", **CLEAR)
    assert call.slot("plate").value == "793456"


def test_a_phone_number_begun_in_the_same_breath_is_no_plate():
    call = Script(PLACE, CAR)
    call.speak("1 5 H J 7 2 2, you can call me 8 0 2 2 1 2", **CLEAR)
    assert call.slot("plate").value == "15HJ722"


def forty_six_or(rival):
    belief = hear(
        Location, "I-20 westbound at exit 46", alternatives=(f"I-20 westbound at exit {rival}",), risk=0.5
    )
    assert belief.doubt().options == ("46", rival)
    return belief


@pytest.mark.parametrize("text", ["40.", "4.", "40 6.", "40, 6."])
def test_an_answer_that_is_cut_off_or_has_a_pause_is_the_option_that_it_begins(text):
    belief = forty_six_or("42")
    assert belief.resolve(belief.doubt(), Heard(text, confidence=0.9, risk=0.5)).best.exit == "46"


def test_the_caller_can_still_name_the_shorter_number():
    belief = forty_six_or("42")
    assert belief.resolve(belief.doubt(), Heard("Neither, it's 40.", **CLEAR)).best.exit == "40"

from itertools import permutations

import pytest

from sayback.fields import Location, Phone, Plate, Vehicle
from tests.fields.support import heard

HIGHWAY = "I-95 northbound near exit 12"


@pytest.mark.parametrize(
    ("said", "place"),
    [
        (
            "I'm on I-95 north near exit 12, by the Shell station, and my car won't start",
            f"{HIGHWAY}, by the Shell station",
        ),
        ("i'm on interstate ninety five heading north near exit twelve with a flat tire", HIGHWAY),
        ("I-9 5 North near exit 1-2 in a blue Honda Civic", HIGHWAY),
        ("I 95 north near exit 12, transmission trouble", HIGHWAY),
        ("I-95 south, no, north near exit 14, I mean 12", HIGHWAY),
        ("I'm near the, um, second exit", "near the second exit"),
        (
            "My car broke down on Route 66 about two miles east of Flagstaff.",
            "Route 66 about 2 miles east of Flagstaff",
        ),
        (
            "on the 405 south near mile marker twenty three point five",
            "the 405 southbound near mile marker 23.5",
        ),
        ("I'm on Route 9, not Route 7", "Route 9"),
        ("I'm at the corner of 5th and Main", "the corner of 5th and Main"),
        ("one twenty three main st, Springfield", "123 Main Street, Springfield"),
        ("I'm at 15, 79, Oak Street.", "1579 Oak Street"),
        ("I'm on Battery Street next to the fire station", "Battery Street next to the fire station"),
        ("I'm at the mall and I left my lights on", "the mall"),
        ("take it to Joe's Garage on Elm Street", "Joe's Garage on Elm Street"),
        ("home", "home"),
        ("Industate 95 North founded near exit 12", HIGHWAY),
        ("This is John Smith, I had a blowout on I-95 north near exit 12", HIGHWAY),
        ("on County Road 7 two miles west of town", "County Road 7, 2 miles west of town"),
        ("Can you help? Car died on US-101.", "US 101"),
        ("GPS 38.89770, -77.03650", "GPS 38.89770, -77.03650"),
    ],
)
def test_a_location_keeps_the_callers_place_words_and_no_others(said, place):
    assert heard(Location, said) == place


@pytest.mark.parametrize(
    "said",
    [
        "yes I'm safe",
        "I'm safe, I'm off the road",
        "my car won't start",
        "northbound",
        "Is there a garage near exit 12?",
        "a blue Honda Civic",
        "I don't know where I am",
        "I'm in a lot of trouble",
        "I'm on my way to work",
        "I have a flat tire on the left side",
        "the car won't go into drive",
        "alpha bravo hotel 1 2 3",
        "call me on 202 555 0123",
        "Please hurry",
    ],
)
def test_an_answer_that_names_no_place_gives_none(said):
    assert heard(Location, said) is None


def test_a_location_that_was_not_asked_for_must_be_unmistakable():
    assert heard(Location, "my car died in the Costco parking lot", asked=False) == "the Costco parking lot"
    assert heard(Location, "tow it to Joe's garage on Elm Street", asked=False) is None
    assert heard(Location, "I left the lights on at work", asked=False) is None


def test_any_road_is_not_enough_until_it_is_named():
    reading = Location.parse("on the side of the highway", asked=True)
    assert not reading.value.enough
    assert "Which road" in reading.value.follow_up()
    assert reading.value.edit("I-95 near exit 12").exit == "12"


def test_a_location_gives_its_parts():
    place = Location("I-95 northbound near exit 12B, by the Shell station, GPS 38.89770, -77.03650")
    assert (place.road, place.direction, place.exit, place.landmark) == (
        "I-95",
        "northbound",
        "12B",
        "Shell station",
    )
    assert (place.mile_marker, place.position) == (None, (38.8977, -77.0365))
    assert Location("12 Oak Street at Pine Avenue").parts() == {
        "road": "Oak Street",
        "cross street": "Pine Avenue",
        "address": "12",
    }


def test_one_part_is_replaced_removed_or_said():
    place = Location(HIGHWAY)
    assert place.with_part("exit", "50").say_part("exit") == "exit fifty, that's five zero"
    assert place.with_part("exit", "") == "I-95 northbound"


@pytest.mark.parametrize(
    ("place", "asks"),
    [("I-95 near exit 12", True), (HIGHWAY, False), ("I-95, toward Boston", False), ("12 Oak Street", False)],
)
def test_direction_is_asked_for_only_on_a_highway(place, asks):
    assert (Location(place).follow_up() is not None) is asks


@pytest.mark.parametrize(
    "said", ["northbound", "North.", "um, I was heading north I think", "I'm on the northbound side"]
)
def test_a_direction_joins_its_road(said):
    assert Location("I-95 near exit 12").edit(said) == HIGHWAY


@pytest.mark.parametrize(
    ("said", "place"),
    [
        ("no, exit 14", "I-95 northbound near exit 14"),
        ("the exit is 14", "I-95 northbound near exit 14"),
        ("no, 13", "I-95 northbound near exit 13"),
        ("not twelve, twenty", "I-95 northbound near exit 20"),
        ("it's I-85", "I-85 northbound near exit 12"),
        ("south, not north", "I-95 southbound near exit 12"),
        ("I'm going the other way", "I-95 southbound near exit 12"),
        ("it's mile marker 12, not exit 12", "I-95 northbound, mile marker 12"),
        ("by the Shell station", f"{HIGHWAY}, by the Shell station"),
        ("GPS 38.89770, -77.03650", f"{HIGHWAY}, GPS 38.89770, -77.03650"),
        ("no, I-85 south near exit 3", None),
        ("Joe's Garage", None),
        ("it only hurts on one side", None),
        ("I ate at a Chinese restaurant with friends", None),
        ("the last digit is nine", None),
        ("202 555 0123", None),
    ],
)
def test_a_later_turn_edits_a_location(said, place):
    assert Location(HIGHWAY).edit(said) == place


def test_a_corrected_street_replaces_the_one_that_it_sounds_like():
    place = Location("Main Street near 5th Avenue")
    assert place.edit("no, 6th Avenue") == "Main Street near 6th Avenue"
    assert place.edit("Maple, not Main") == "Maple Street near 5th Avenue"


@pytest.mark.parametrize("kinds", list(permutations([Location, Vehicle, Plate, Phone])))
@pytest.mark.parametrize(
    "turn",
    [
        "I'm on I-95 north near exit 12 in a 2015 blue Honda Civic, plate 4TRX882, call me on 202 555 0123",
        "my number is two oh two five five five oh one two three the plate is four t r x eight eight two "
        "it's a blue twenty fifteen honda civic and i'm on i ninety five north near exit twelve",
    ],
)
def test_every_detail_of_one_breath_is_found_in_any_order(turn, kinds):
    values = set()
    for kind in kinds:
        reading = kind.parse(turn, asked=False)
        values.add(reading.value)
        turn = reading.rest
    assert values == {HIGHWAY, "2015 blue Honda Civic", "4TRX882", "+12025550123"}


def test_words_that_name_no_known_sort_of_place_are_doubted():
    assert Location.parse("around the world", asked=True).certainty < 0.5
    assert Location.parse("the mall", asked=True).certainty > 0.5


def test_only_exits_are_echoed_in_digits_unless_careful():
    place = Location("I-80 near exit 15")
    assert place.say() == "I eighty near exit fifteen, that's one five"
    assert place.say(careful=True) == "I eighty, that's eight zero near exit fifteen, that's one five"

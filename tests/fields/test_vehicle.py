import pytest

from sayback.fields import Vehicle
from tests.fields.support import heard


@pytest.mark.parametrize(
    ("said", "vehicle"),
    [
        ("It's a blue Honda Civic", "blue Honda Civic"),
        ("it's a Honda, a Civic, blue", "blue Honda Civic"),
        ("a red, no, blue Honda Accord, sorry, Civic", "blue Honda Civic"),
        ("The color is red, the make is Ford, and the model is Focus", "red Ford Focus"),
        ("a 2012 Prius, it's kind of a light blue", "2012 light blue Toyota Prius"),
        ("an oh eight chevy malibu", "2008 Chevrolet Malibu"),
        ("a white ford f one fifty pickup", "white Ford F-150 pickup"),
        ("black C R V", "black Honda CR-V"),
        ("my Lexus is black", "black Lexus"),
        ("Ram 2500", "Ram 2500"),
        ("it's not a Honda, it's a Toyota Camry", "Toyota Camry"),
        ("a motorcycle", "motorcycle"),
        ("it's a red Zastava", "red Zastava"),
    ],
)
def test_a_vehicle_is_read_however_it_is_said(said, vehicle):
    assert heard(Vehicle, said) == vehicle


@pytest.mark.parametrize(
    ("said", "vehicle"),
    [
        ("silver toyota camera", "silver Toyota Camry"),
        ("Nissan ultima", "Nissan Altima"),
        ("blue Hondo Civic", "blue Honda Civic"),
        ("Hyundai Tuxon", "Hyundai Tucson"),
        ("Ford S150", "Ford F-150"),
    ],
)
def test_a_near_sound_is_matched_and_doubted(said, vehicle):
    reading = Vehicle.parse(said, asked=True)
    assert reading.value == vehicle
    assert reading.certainty < 1


@pytest.mark.parametrize(
    "said",
    [
        "I don't know",
        "my car won't start",
        "I need a tow truck",
        "it's a rental",
        "what do you mean",
        "4TRX882",
        "I'm near the Honda dealership",
    ],
)
def test_chatter_is_no_vehicle(said):
    assert heard(Vehicle, said) is None


@pytest.mark.parametrize(
    "said",
    [
        "alpha romeo 4 5 6",
        "H as in Honda 123",
        "G M C 1 2 3 4",
        "I'm in Tucson",
        "I'm at 2015 Lincoln Street",
        "I had to dodge a deer",
        "my charger is dead",
        "a white van stopped behind me",
    ],
)
def test_spelling_places_and_other_traffic_are_not_the_callers_vehicle(said):
    assert heard(Vehicle, said, asked=False) is None


def test_a_colour_alone_waits_for_the_make():
    reading = Vehicle.parse("a blue car", asked=True)
    assert not reading.complete
    assert reading.value.edit("Honda Civic") == "blue Honda Civic"


@pytest.mark.parametrize(
    ("said", "vehicle"),
    [
        ("no, it's red", "red Honda Civic"),
        ("the color is gray", "gray Honda Civic"),
        ("it's an Accord", "blue Honda Accord"),
        ("it's a Corolla, not a Civic", "blue Toyota Corolla"),
        ("no, it's a Toyota", "blue Toyota"),
        ("it's a 2015", "2015 blue Honda Civic"),
        ("it's a red Toyota Camry", None),
        ("I'm at the red barn", None),
        ("no problem", None),
        ("no, a red one", "red Honda Civic"),
        ("no, it's an a cord", "blue Honda Accord"),
        ("202 555 2015", None),
    ],
)
def test_a_later_turn_edits_a_vehicle(said, vehicle):
    assert Vehicle("blue Honda Civic").edit(said) == vehicle


def test_a_vehicle_gives_and_says_its_parts():
    vehicle = Vehicle("2005 dark blue Land Rover LR3 SUV")
    assert (vehicle.year, vehicle.color, vehicle.make, vehicle.model, vehicle.body) == (
        "2005",
        "dark blue",
        "Land Rover",
        "LR3",
        "SUV",
    )
    assert vehicle.say() == "two thousand five dark blue Land Rover L-R three SUV"
    assert vehicle.with_part("color", "red").color == "red"


def test_a_year_is_said_as_people_say_it():
    assert Vehicle("2015 Honda").say() == "twenty fifteen Honda"

"""Highway words as a recogniser writes them in noise."""

import pytest

from sayback.fields import Location


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("It is Ruth 17 South sound, that's my own marker 98.", ("Route 17", "southbound", None, "98")),
        ("I'm on I for 05, northbound, at Mile Market 8.", ("I-405", "northbound", None, "8")),
        ("We're on a 90 eastbound at Myo-Marco 34.", ("90", "eastbound", None, "34")),
        ("I six to four eastbound at mile marker 104.", ("I-64", "eastbound", None, "104")),
        ("I-80 eastbound at exit 27 Sorry exit 26", ("I-80", "eastbound", "26", None)),
        ("I-4 oh 5 southbound at exit 1 35.", ("I-405", "southbound", "135", None)),
        ("I 8 to 4 east by exit 2 3 miles back", ("I-84", "eastbound", "2", None)),
        ("Route 17 southbound at mile marker, um, 9 D 8.", ("Route 17", "southbound", None, "98")),
        ("I-5 north at exit, uh, 1 oh 4", ("I-5", "northbound", "104", None)),
        (
            "Route 17, that's 1 7, south at exit fifty, that's five zero",
            ("Route 17", "southbound", "50", None),
        ),
        ("I-5 north at exit 2 hundred 40", ("I-5", "northbound", "240", None)),
        ("I-95 southbound just FAST-X13.", ("I-95", "southbound", "13", None)),
    ],
)
def test_misheard_highway_words_are_mended(text, parts):
    place = Location.parse(text, asked=True).value
    assert (place.road, place.direction, place.exit, place.mile_marker) == parts


def test_a_part_can_be_corrected_by_its_name():
    corner = Location("Park Avenue and Mabel Avenue")
    assert corner.edit("No, the cross street is Maple Avenue.") == "Park Avenue and Maple Avenue"
    assert Location("I-90 at exit 2").edit("No, the road is I-94.") == "I-94 at exit 2"


def test_a_real_market_stays_a_market():
    assert "Market" in Location.parse("I'm outside the Mile End Market", asked=True).value

import pytest

from sayback.errors import SaybackError
from sayback.fields import Phone
from tests.fields.support import heard


@pytest.mark.parametrize(
    "said",
    [
        "(202) 555-0123",
        "+1 202.555.0123",
        "two oh two, five five five, oh one two three",
        "one two oh two five five five zero one two three",
        "two hundred two triple five zero one twenty three",
        "to oh to five five five oh won to three",
        "area code 202, 555-0123",
        "my number is 555-0123, area code 202",
        "Oh, 202 555 0123 for now",
        "it's 202-555-0123 extension 12",
        "it's 202 and then 555 and then 0123",
        "202 555 0132, sorry, 0123",
        "202 556, sorry, 555 0123",
        "203, no, 202 555 0123",
        "202 555 0124. No wait, 202-555-0123.",
        "202 555 0123, that's 202 555 0123",
        "plate 4TRX882, 202 555 0123",
    ],
)
def test_a_number_is_read_however_it_is_said(said):
    assert heard(Phone, said) == "+12025550123"


@pytest.mark.parametrize(
    ("said", "number"),
    [
        ("one eight hundred five five five one two one two", "+18005551212"),
        ("four one five, five five five, twelve hundred", "+14155551200"),
        ("8000-229-6386", "+18002296386"),
        ("555 123 4567", "+15551234567"),
        ("123-456-7890", "+11234567890"),
        ("plus four four 20 7946 0958", "+442079460958"),
        ("4TRX882", None),
        ("I'm at exit 12", None),
        ("the one I'm calling from", None),
    ],
)
def test_the_number_plan_is_a_hint(said, number):
    assert heard(Phone, said) == number


def test_a_number_that_was_not_asked_for_must_be_unmistakable():
    assert heard(Phone, "202 555 0123", asked=False) == "+12025550123"
    assert heard(Phone, "my member number is 2025550123", asked=False) is None
    assert heard(Phone, "555 0123", asked=False) is None


@pytest.mark.parametrize("said", ["202", "202 555", "555 0123", "1 202 555 012", "+44 20 7946"])
def test_a_pause_inside_a_number_is_not_its_end(said):
    reading = Phone.parse(said, asked=True)
    assert not reading.complete
    assert not reading.value.enough


def test_too_many_digits_end_the_turn_but_are_no_number():
    reading = Phone.parse("202 555 01234", asked=True)
    assert reading.complete
    assert not reading.value.enough


@pytest.mark.parametrize(
    ("first", "then"),
    [("202555", "0123"), ("202555", "555 0123"), ("202", "um, 555 0123"), ("5550123", "it's 202")],
)
def test_a_number_is_put_together_from_pieces(first, then):
    assert Phone(first).edit(then) == "+12025550123"


@pytest.mark.parametrize(
    ("said", "number"),
    [
        ("no, the last digit is nine", "+12025590159"),
        ("the last four are 0199", "+12025590199"),
        ("the first digit is a three", "+13025590150"),
        ("the area code is 203", "+12035590150"),
        ("it's 555 not 559", "+12025550150"),
        ("not fifty, fifteen", "+12025590115"),
        ("it ends in 89", "+12025590189"),
        ("I said 556", "+12025560150"),
        ("the middle three are 556", "+12025560150"),
        ("twenty six, yeah", None),
        ("it's a 2015", None),
        ("B not D", None),
    ],
)
def test_a_later_turn_edits_a_number(said, number):
    assert Phone("+12025590150").edit(said) == number


def test_a_number_is_said_in_groups_with_every_zero():
    assert Phone("+12025550100").say() == "two zero two, five five five, zero one zero zero"


def test_the_region_decides_what_is_local():
    number = heard(Phone.within("GB"), "oh two oh, seven nine four six, oh nine five eight")
    assert (number, number.spelling()) == ("+442079460958", "02079460958")
    with pytest.raises(SaybackError, match="two-letter country code"):
        Phone.within("Narnia").parse("202 555 0123", asked=True)

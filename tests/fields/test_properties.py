from string import ascii_lowercase, ascii_uppercase, digits

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayback.fields import KINDS, Code, Digits, Email, Location, Phone, Plate, Vehicle
from sayback.fields.catalog import BODIES, COLORS, catalog
from sayback.fields.plain import Integer, Number, Text
from tests.fields.support import heard

CHARACTERS = ascii_uppercase + digits
WORDS = """I I'm on at the a an as in for to no not sorry double triple oh one five fifteen twenty hundred thousand
    and B D X O 4 95 882 2015 12th bravo exit mile marker north street Main Honda Civic blue dot com plus
    last first digit letter is ends with it's that's area code plate , . - @ + ( ) é 一 ٣ ²"""
SAMPLES = [
    Plate("4TRX882"),
    Phone("+12025550123"),
    Phone("5550123"),
    Digits("0042"),
    Email("jo@example.com"),
    Vehicle("blue Honda Civic"),
    Location("I-95 northbound near exit 12"),
]

careful = st.booleans()
turns = st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join) | st.text(max_size=40)
numbers = st.integers(1, 399)
streets = st.builds(
    "{} {}".format, st.sampled_from(["Main", "Oak", "Old Mill"]), st.sampled_from(["Street", "Road"])
)
places = st.one_of(
    st.builds(
        "I-{} {}bound near exit {}{}".format,
        numbers,
        st.sampled_from(["north", "west"]),
        numbers,
        st.sampled_from(["", "A", "B"]),
    ),
    st.builds(
        "{} {} at mile marker {}".format, st.sampled_from(["Route", "US", "Highway"]), numbers, numbers
    ),
    st.builds("{} {}, by the Shell station".format, st.integers(1, 99999), streets),
)


def says_itself(value, careful):
    assert heard(type(value), value.say(careful=careful)) == value


@given(st.text(CHARACTERS, min_size=2, max_size=8), careful)
def test_a_plate_is_read_from_its_own_read_back(text, careful):
    says_itself(Plate(text), careful)


@given(st.text(CHARACTERS, min_size=1, max_size=16), careful)
def test_a_code_is_read_from_its_own_read_back(text, careful):
    says_itself(Code(text), careful)


@given(st.text(digits, min_size=1, max_size=20))
def test_digits_are_read_from_their_own_read_back(text):
    says_itself(Digits(text), False)


@given(st.from_regex(r"\+1[2-9][0-9]{9}|\+447[1-5][0-9]{8}", fullmatch=True), st.sampled_from(["US", "GB"]))
def test_a_phone_number_is_read_from_its_own_read_back(text, region):
    says_itself(Phone.within(region)(text), False)


@given(
    st.lists(st.text(ascii_lowercase + digits, min_size=1, max_size=6), min_size=1, max_size=3),
    st.sampled_from("._-+"),
    st.sampled_from(["gmail.com", "example.org", "acme.co.uk", "my-firm.io"]),
    careful,
)
def test_an_email_address_is_read_from_its_own_read_back(names, symbol, domain, careful):
    says_itself(Email(f"{symbol.join(names)}@{domain}"), careful)


@given(places, careful)
def test_a_location_is_read_from_its_own_read_back(text, careful):
    says_itself(Location(text), careful)


@given(
    st.integers(1950, 2030),
    st.sampled_from(sorted(COLORS)),
    st.sampled_from(sorted(BODIES.values())),
    careful,
)
def test_a_vehicle_is_read_from_its_own_read_back(year, color, body, careful):
    says_itself(Vehicle(f"{year} {color} Ford {body}"), careful)


def test_every_listed_model_is_read_from_its_own_read_back():
    vehicles = [
        Vehicle(f"blue {make} {model}") for make, own in catalog().models.items() for model in own.values()
    ]
    assert [(v, heard(Vehicle, v.say())) for v in vehicles if heard(Vehicle, v.say()) != v] == []


@pytest.mark.parametrize("kind", [*KINDS.values(), Text, Integer, Number])
@settings(max_examples=200)
@given(turns, st.booleans())
def test_whatever_is_read_can_be_said_and_used(kind, turn, asked):
    if reading := kind.parse(turn, asked=asked):
        assert reading.value.say().strip()
        assert 0 < reading.certainty <= 1
        assert kind(str(reading.value)).typed() == reading.value.typed()
        assert all(reading.value.say_part(name) for name in reading.value.parts())
        if kind.alphabet:
            assert "".join(character.text for character in reading.characters) == reading.value.spelling()


@pytest.mark.parametrize("value", SAMPLES)
@settings(max_examples=200)
@given(turns)
def test_an_edit_gives_a_value_of_the_same_kind_or_nothing(value, turn):
    edited = value.edit(turn)
    assert edited is None or (type(edited) is type(value) and edited.say())


@pytest.mark.parametrize("kind", [*KINDS.values(), Text, Integer])
@pytest.mark.parametrize(
    "junk", ["", " ", "...", "you", "Thank you.", "Thanks for watching!", "[MUSIC]", "Um.", "Oh.", "Bye."]
)
def test_silence_and_junk_fill_nothing(kind, junk):
    assert kind.parse(junk, asked=True) is None


@pytest.mark.parametrize("value", SAMPLES)
@pytest.mark.parametrize(
    "turn",
    [
        "yes",
        "no",
        "no, that's wrong",
        "one moment",
        "wait a second",
        "the first one",
        "I have 2 kids",
        "is that it?",
    ],
)
def test_chatter_edits_nothing(value, turn):
    assert value.edit(turn) is None

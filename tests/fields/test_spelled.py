import pytest

from sayback.fields import Code, Digits, Plate, read_characters
from tests.fields.support import heard


class Booking(Code):
    label = "booking reference"
    cues = ("booking",)
    length = 6


@pytest.mark.parametrize(
    ("said", "digits"),
    [
        ("double five", "55"),
        ("triple two", "222"),
        ("five oh seven", "507"),
        ("zero three", "03"),
        ("sixty-one fifty-two", "6152"),
        ("fifteen", "15"),
        ("fifty", "50"),
        ("twenty, one", "201"),
        ("eight hundred", "800"),
        ("5 hundred 87", "587"),
        ("7 thousand and 69", "7069"),
        ("two thousand and five", "2005"),
        ("three fives and a nine", "5559"),
        ("o two three", "023"),
        ("won to three for", "1234"),
        ("ENTER FORTY SEVEN", "47"),
        ("um, my order number is 12 34, uh, 56 I think", "123456"),
        ("four one six, sorry, four one seven", "417"),
        ("four one six, I mean seven", "417"),
        ("one two three, let me start again, four five six", "456"),
        ("this one", None),
        ("one second", None),
    ],
)
def test_digits_are_read_however_they_are_said(said, digits):
    assert heard(Digits, said) == digits


@pytest.mark.parametrize(
    "said",
    [
        "4TRX882",
        "It's a 4TRX882.",
        "4-T-R-X, 8-8-2.",
        "for TRX 882",
        "4 t r x eight eighty two",
        "Four, tea, are, ex, eight, eight, two.",
        "four tango romeo x-ray double eight two",
        "4, T as in Tom, R for Robert, X like xylophone, 882",
        "four T tango R romeo X eight eight two",
        "four tango rabbit x ray 882",
        "my tag number is, uh, let me see, 4 T R X 8 8 2",
        "I think it's 4TRX 882 but I'm not sure",
        "It's a California plate, 4TRX882.",
        "4TRX882, 202-555-0123",
        "4TRX882, that's 4 T R X 8 8 2",
        "4 T R S, sorry, X 8 8 2",
        "4TRX883, no, 882",
        "4TRX883 sorry the last digit is 2",
        "4TBX882, that's R not B",
        "it's not 4TRX883, it's 4TRX882",
        "a 2015 BMW X5 4TRX882",
        "\uff14\uff34\uff32\uff38\u2011882",
    ],
)
def test_a_plate_is_read_however_it_is_said(said):
    assert heard(Plate, said) == "4TRX882"


@pytest.mark.parametrize(
    ("said", "plate"),
    [
        ("B as in boy, delta, M for Mary, 1 2 3", "BDM123"),
        ("D as in boy, delta, M for Mary, 1 2 3", "BDM123"),
        ("bee why are four five six", "BYR456"),
        ("it's a b c one two three four", "ABC1234"),
        ("abc 1234", "ABC1234"),
        ("alfa gulf double you 1 oh 3", "AGW103"),
        ("7 B oh X 1 2 3", "7BOX123"),
        ("7 A B C 1 O 3", "7ABC103"),
        ("S for 2 1 B T", "S421BT"),
        ("alpha romeo 4 5 6 7 8", "AR45678"),
        ("my plate is GOBLUE", "GOBLUE"),
        ("it's a vanity plate, go blue", "GOBLUE"),
        ("LUV2SKI", "LUV2SKI"),
        ("123 456", "123456"),
        ("apple banana cat 1 2 3", "ABC123"),
        ("A B C, as in alpha bravo Charlie, 1 2 3", "ABC123"),
        ("the letters are ABC and the numbers are 1234", "ABC1234"),
        ("4TRX882, T as in tango", "4TRX882"),
        ("G O 2 B E D", "GO2BED"),
        ("I as in India, six two one", "I621"),
    ],
)
def test_letters_are_read_from_names_and_spelling_words(said, plate):
    assert heard(Plate, said) == plate


@pytest.mark.parametrize(
    "said",
    [
        "I don't know",
        "I don't have one",
        "a blue Honda",
        "a BMW X5",
        "2015 Honda Civic",
        "202 555 0123",
        "exit 12",
        "I'm on I-95",
        "I have two kids with me",
        "Oh, I see",
        "OK",
        "it's not 4TRX882",
    ],
)
def test_an_answer_that_holds_no_plate_gives_none(said):
    assert heard(Plate, said) is None


@pytest.mark.parametrize(
    ("said", "plate"),
    [
        ("the plate on my car is ABC123", "ABC123"),
        ("ABC12 is my tag", "ABC12"),
        ("blue Honda Civic 4TRX882", "4TRX882"),
        ("I have no plate, 2015 Honda", None),
        ("I don't know the plate, my number is 202 555 0123", None),
        ("a GMC 1500", None),
        ("US 101 N", None),
    ],
)
def test_a_plate_that_was_not_asked_for_must_be_unmistakable(said, plate):
    assert heard(Plate, said, asked=False) == plate


@pytest.mark.parametrize(
    ("said", "complete"),
    [
        ("4 T R", False),
        ("4 T R X 8", False),
        ("4TRX882", True),
        ("ABC 123", True),
        ("ABC 123, um", False),
        ("G O B L U E", True),
    ],
)
def test_a_plate_is_complete_when_its_shape_could_be_whole(said, complete):
    assert Plate.parse(said, asked=True).complete is complete


@pytest.mark.parametrize(
    ("said", "plate"),
    [
        ("no, the last digit is nine", "4TRX889"),
        ("the first letter is P", "4PRX882"),
        ("the third letter is an S", "4TRS882"),
        ("the second character is D as in dog", "4DRX882"),
        ("second to last digit is 5", "4TRX852"),
        ("the first letter is B and the last digit is 7", "4BRX887"),
        ("B not T", "4BRX882"),
        ("it's M as in Mary instead of R", "4TMX882"),
        ("not eighty two, eighty three", "4TRX883"),
        ("the T should be a D", "4DRX882"),
        ("change the R to an A", "4TAX882"),
        ("it ends in 89", "4TRX889"),
        ("you missed a 7 at the end", "4TRX8827"),
        ("there's a K after the T", "4TKRX882"),
        ("there's only one 8", "4TRX82"),
        ("drop the last digit", "4TRX88"),
        ("no, 883", "4TRX883"),
        ("no, P as in Paul", "4PRX882"),
        ("the lady got it wrong, the last digit's a nine", "4TRX889"),
        ("no, the phone number ends in 0124", None),
        ("we'll start in three, two, one", None),
        ("it's in the middle, not to one side", None),
        ("no, it's 7ABC123", None),
        ("it's 555 not 559", None),
        ("no, exit 14", None),
    ],
)
def test_a_later_turn_edits_a_plate(said, plate):
    assert Plate("4TRX882").edit(said) == plate


def test_an_unfinished_plate_takes_its_remainder_but_not_a_phone_number():
    assert Plate("4TR").edit("X 8 8 2") == "4TRX882"
    assert Plate("ABC12").edit("202 555 0123") is None


def test_a_spelling_word_anchors_its_letter():
    anchored, bare, oh = read_characters("D as in boy, D, 4 oh")[:2] + read_characters("4 oh")[1:]
    assert (anchored.text, anchored.anchored, anchored.near) == ("B", True, "")
    assert not bare.anchored
    assert "B" in bare.near
    assert (oh.text, oh.twin) == ("0", "O")


def test_a_plate_torn_by_a_misheard_word_is_doubted():
    assert Plate.parse("T W 6 Walnut 2 P T 4 5", asked=True).certainty < 0.7


def test_formats_are_hints_that_follow_the_region():
    british = Plate.within("GB")
    assert Plate.prior("ABC1234") > Plate.prior("AB12CDE") > 0
    assert british.prior("AB12CDE") > british.prior("ABC1234") > 0
    assert isinstance(heard(british, "AB12 CDE"), Plate)


def test_the_read_back_anchors_the_letters_that_could_be_misheard():
    assert Plate("4TRX150").say() == "four, T as in tango, R X, one five zero"
    assert Plate("RX1").say(careful=True) == "R as in Romeo, X as in X-ray, one"


def test_a_code_of_fixed_length_waits_for_all_of_it():
    assert not Booking.parse("K X 4", asked=True).complete
    assert Booking.parse("K X 4 9 Q Z", asked=True).complete
    assert heard(Booking, "my booking is KX49QZ", asked=False) == "KX49QZ"
    assert heard(Booking, "KX49QZ", asked=False) is None


@pytest.mark.parametrize(
    ("said", "characters"),
    [("papa hundred twenty three", "P123"), ("hundred and five", "105"), ("two hundred five", "205")],
)
def test_a_hundred_needs_no_one_before_it(said, characters):
    assert "".join(each.text for each in read_characters(said)) == characters

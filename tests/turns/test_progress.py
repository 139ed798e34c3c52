import pytest

from sayback.heard import Guess, Heard
from sayback.turns.endpoint import Progress, longest_gap_s
from tests.dialogue.script import DETAILS, Script

BEFORE = {
    "opening": [],
    "location": ["yes"],
    "service": ["I'm on I-95 northbound at exit 12"],
    "vehicle": DETAILS[:1],
    "plate": DETAILS[:2],
    "phone": DETAILS[:3],
}


def progress(asked, text, **evidence):
    heard = Heard(text, 100, 102, **{"confidence": 0.97, "risk": 0.1, **evidence})
    return Script(*BEFORE[asked]).conversation.progress(heard)


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        ("location", "It's Washington Street."),
        ("location", "Church Street and Am."),
        ("vehicle", "It's a silver Ford."),
        ("vehicle", "I'm driving a bum."),
        ("vehicle", "Grey Jeep, unt."),
        ("plate", "S Z G W"),
        ("plate", "Okay, that's it."),
        ("phone", "2 out 2."),
        ("plate", "M E P 0 9 5 1. You can reach me at 8."),
        ("plate", "4TRX882. You can reach me at"),
        ("plate", "4TRX882 and my phone number"),
        ("plate", "4TRX882, my number is"),
        ("vehicle", "Blue Honda Civic. The plate is tango"),
        ("service", "Keys inside. The car."),
    ],
)
def test_the_start_of_a_value_is_waited_for(asked, text):
    assert progress(asked, text) is Progress.UNFINISHED


def test_a_transcript_that_loops_does_not_finish_a_number():
    assert not progress("phone", "4, 6, 4, 6, 4, 6", confidence=0.4, spelled=(Guess("464", 0.99),)).whole


@pytest.mark.parametrize(
    ("asked", "text", "expected"),
    [
        ("opening", "Yes.", Progress.LIKELY),
        ("opening", "Yes, I am.", Progress.COMPLETE),
        ("opening", "Yes, I'm safe.", Progress.COMPLETE),
        ("service", "I have a flat.", Progress.LIKELY),
        ("service", "I have a flat tire.", Progress.COMPLETE),
        ("location", "I-95 northbound at exit 12.", Progress.WEIGHTY),
        ("location", "I-95 northbound at exit 12, by the bridge.", Progress.LIKELY),
        ("location", "Main Street and Oak Street.", Progress.WEIGHTY),
        ("vehicle", "A blue Honda Civic.", Progress.COMPLETE),
        ("vehicle", "Um, it's a blue Honda Civic.", Progress.COMPLETE),
        ("vehicle", "A blue Honda, um, Civic.", Progress.OPEN),
        ("vehicle", "A red Volkswagen Golf", Progress.COMPLETE),
        ("service", "I locked my keys in the car.", Progress.COMPLETE),
        ("plate", "4 T R X 8 8 A.", Progress.COMPLETE),
        ("plate", "ABC123", Progress.LIKELY),
        ("plate", "4TRX882", Progress.COMPLETE),
        ("phone", "202-555-0123", Progress.COMPLETE),
        ("phone", "Why do you ask?", Progress.OPEN),
    ],
)
def test_a_whole_answer_is_taken_quickly(asked, text, expected):
    assert progress(asked, text) is expected


def test_a_guess_at_another_field_may_be_the_start_of_this_one():
    assert progress("plate", "V-my Sierra.", confidence=0.26) is Progress.UNFINISHED


@pytest.mark.parametrize(
    ("text", "has_a_gap"),
    [
        *(
            (text, True)
            for text in ("F-150.", "5550115", "1 2 6.", "Outback", "That's right.", "Yes.", "4 R X")
        ),
        *((text, False) for text in ("0 1 2 3.", "5 0", "Toyota Corolla.", "A flat tire.", "4 R M", "")),
    ],
)
def test_a_word_that_may_not_be_over_is_waited_for(text, has_a_gap):
    assert (longest_gap_s(text) > Progress.COMPLETE.value) is has_a_gap


def test_nine_digits_are_not_made_into_a_whole_number():
    spelled = (Guess("631463204", 0.68), Guess("6314633204", 0.18))
    assert progress("phone", "6 3 1 4 6 3 2 0 4.", spelled=spelled) is Progress.UNFINISHED


@pytest.mark.parametrize("working", [True, False])
def test_a_hello_is_no_turn_while_the_reply_is_on_its_way(working):
    found = Script("yes").conversation.progress(Heard("Hello?", 100, 101), working=working)
    assert (found is Progress.BESIDE_THE_POINT) is working

import pytest

from sayback.heard import Guess, Heard
from sayback.turns.endpoint import Progress
from tests.dialogue.script import DETAILS, Script

BEFORE = {
    "opening": [],
    "location": ["yes"],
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
        ("location", "I-95 northbound at exit 12.", Progress.WEIGHTY),
        ("location", "I-95 northbound at exit 12, by the bridge.", Progress.LIKELY),
        ("location", "Main Street and Oak Street.", Progress.WEIGHTY),
        ("vehicle", "A blue Honda Civic.", Progress.COMPLETE),
        ("plate", "ABC123", Progress.LIKELY),
        ("plate", "4TRX882", Progress.COMPLETE),
        ("phone", "202-555-0123", Progress.COMPLETE),
        ("phone", "Why do you ask?", Progress.OPEN),
    ],
)
def test_a_whole_answer_is_taken_quickly(asked, text, expected):
    assert progress(asked, text) is expected

import pytest

from sayback.heard import Guess, Heard
from sayback.verify.answers import read_answer


def answer(text, yes, no):
    return read_answer(Heard(text, confidence=0.6, risk=0.5, answers=(Guess("yes", yes), Guess("no", no))))


@pytest.mark.parametrize(
    ("text", "yes", "no"),
    [("Yes.", 0.99, 0.0), ("Yes, it is correct.", 0.999, 0.28), ("Yes, no problem.", 0.99, 0.99)],
)
def test_a_yes_that_both_recognisers_heard_confirms_alone(text, yes, no):
    assert answer(text, yes, no).verdict == "yes"
    assert answer(text, yes, no).strength >= 0.9


@pytest.mark.parametrize(
    ("text", "yes", "no", "verdict"),
    [
        ("Yes.", 0.02, 0.0, None),
        ("Yeah.", 0.3, 0.7, "no"),
        ("Yeah.", 0.99, 0.9, "no"),
        ("Yeah.", 0.98, 0.016, None),
        ("Yes.", 0.48, 0.0, None),
        ("Less.", 0.99, 0.0, None),
        ("No.", 0.99, 0.0, "no"),
        ("Yes, but", 0.99, 0.0, None),
    ],
)
def test_a_yes_that_only_one_recogniser_heard_is_none(text, yes, no, verdict):
    assert answer(text, yes, no).verdict == verdict


def test_an_agreement_outside_the_spellers_words_rests_on_the_text():
    assert answer("Go ahead.", 0.0, 0.0).verdict == "yes"


def test_a_bark_that_neither_recogniser_is_sure_of_is_no_yes():
    heard = Heard("Great!", confidence=0.4, risk=0.5, answers=(Guess("yes", 0.7), Guess("no", 0.0)))
    assert read_answer(heard).verdict is None


@pytest.mark.parametrize(
    ("text", "verdict"), [("Indeed.", "yes"), ("Yes, indeed.", "yes"), ("We indeed.", None)]
)
def test_an_emphatic_word_agrees_only_alone_or_beside_a_yes(text, verdict):
    assert read_answer(Heard(text, confidence=0.9, risk=0.2)).verdict == verdict


@pytest.mark.parametrize(("text", "verdict"), [("That's correct.", "yes"), ("Correct.", None)])
def test_a_trace_of_incorrect_vetoes_a_word_but_not_a_clear_phrase(text, verdict):
    heard = Heard(text, confidence=0.99, risk=0.1, answers=(Guess("yes", 0.999), Guess("no", 0.02)))
    assert read_answer(heard).verdict == verdict

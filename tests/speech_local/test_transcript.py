import pytest

from sayback.fields import Location
from sayback.heard import Heard
from sayback.speech.local.transcript import Token, Transcript
from sayback.verify.belief import Belief


def place(carrier=0.0, exit=0.0, rival=" 30"):
    sure = map(Token, (" on", " I", "-", "95", " northbound", " at", " exit"))
    return Transcript.of(
        [Token(" Stuck", carrier, " Suck"), *sure, Token(" 38", exit, rival), Token("."), Token("")]
    )


def believed(said):
    heard = Heard(
        said.text, confidence=said.chance, words=said.words, alternatives=said.alternatives, risk=0.2
    )
    return Belief(Location).hear(heard, Location.parse(said.text, asked=True))


def test_tokens_are_joined_into_words_with_their_chances():
    said = place(carrier=0.5, exit=0.2)
    assert said.text == "Stuck on I-95 northbound at exit 38."
    assert said.chance == pytest.approx(0.4)
    assert {word.value: word.probability for word in said.words if word.probability < 1} == {
        "Stuck": 0.5,
        "38.": 0.8,
    }
    assert said.alternatives == ("Stuck on I-95 northbound at exit 30.",)


def test_a_number_is_doubtful_if_another_digit_may_have_followed():
    (word,) = Transcript.of([Token(" 25"), Token("", 0.3, "7")]).words
    assert word.probability == pytest.approx(0.7)


def test_a_place_is_as_sure_as_its_own_words():
    assert believed(place(carrier=0.6)).confidence == pytest.approx(believed(place()).confidence, abs=0.01)
    doubtful = believed(place(exit=0.45))
    assert doubtful.confidence < 0.9 < believed(place()).confidence
    assert "exit" in doubtful.doubt().question

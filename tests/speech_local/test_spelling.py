from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayback.heard import Expectation
from sayback.speech.local import spelling
from sayback.speech.local.context import context
from sayback.speech.local.lengths import is_cut_short, unloop, without_echo
from sayback.speech.local.spelling import answers, spellings
from sayback.speech.local.vocabulary import BLANK, INDEX, WORDS


def chances(*steps):
    table = np.zeros((len(steps), len(WORDS)), np.float32)
    for row, step in zip(table, steps, strict=True):
        for word, chance in step.items():
            row[INDEX[word]] = chance
    return table


def plainly(*words):
    return chances(*({name: 1} for word in words for name in (word, word, BLANK)))


@pytest.mark.parametrize(
    ("words", "characters"),
    [
        ("*,*,four,T,R,X,double,eight,two", "4TRX882"),
        ("A,A,I", "AAI"),
        ("sixty,one,fifty,two", "6152"),
        ("six,hundred,forty,nine", "649"),
        ("eight,hundred,five,five,five,O,one", "80055501"),
        ("five,O,seven,triple,two", "507222"),
        ("B,O,O,K", "BOOK"),
        ("kilo,x-ray,nine", "KX9"),
        ("D,as in,bravo,M,as in,*,three", "BM3"),
        ("yes,*,right", ""),
    ],
)
def test_words_become_the_characters_that_they_stand_for(words, characters):
    assert spellings(plainly(*words.split(",")))[0].value == characters


@given(st.lists(st.lists(st.floats(0.05, 1), min_size=3, max_size=3), min_size=1, max_size=3))
def test_a_strings_probability_is_the_sum_over_every_way_of_saying_it(weights):
    names, steps = (BLANK, "B", "D"), np.array(weights) / np.sum(weights, axis=1, keepdims=True)
    table = chances(*(dict(zip(names, step, strict=True)) for step in steps))
    steps = steps**spelling.SHARPNESS / np.sum(steps**spelling.SHARPNESS, axis=1, keepdims=True)
    expected = {}
    for path in product(range(3), repeat=len(steps)):
        text = "".join(names[index] for index, _ in groupby(path) if index)
        expected[text] = expected.get(text, 0) + np.prod(steps[range(len(steps)), path])
    for guess in spellings(table):
        assert guess.probability == pytest.approx(expected[guess.value], abs=1e-4)


def test_a_turn_can_hold_both_a_yes_and_a_no():
    yes, no = answers(chances({"yes": 0.9, BLANK: 0.1}, {"wrong": 0.6, "*": 0.4}))
    assert (yes.value, no.value) == ("yes", "no")
    assert (yes.probability, no.probability) == pytest.approx((0.9, 0.6))


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("Thanks. What is the plate?", "What is the plate?"),
        ("I have four, T as in tango, R. Is that right?", "Is that right?"),
        ("Is your plate 4TRX882?", ""),
        ("Was the third letter B as in bravo, or D as in delta?", ""),
        ("Please say yes or no.", ""),
    ],
)
def test_whisper_is_shown_the_question_and_never_an_answer_to_parrot(line, shown):
    assert context(Expectation(line), spelling_words=False) == shown


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("It won't start. It won't start. It won't start. It wo", "It won't start."),
        ("8 8 8 8 8 8 8 8 8 8", "8 8 8 8 8 8 8 8 8 8"),
        ("five five five five five five five", "five five five five five five five"),
        ("No, no, no, that's wrong.", "No, no, no, that's wrong."),
    ],
)
def test_a_looping_transcript_is_cut_and_a_repeated_digit_is_not(text, kept):
    assert unloop(text) == kept


@pytest.mark.parametrize(
    ("text", "spoken", "kept"),
    [
        ("2498 2498", 4, "2498"),
        ("2498 2498", 8, "2498 2498"),
        ("H-O-Y H-O-Y H-O-Y H", 3, "H-O-Y"),
        ("Yes. Yes.", 1, "Yes."),
        ("Yes, but no.", 1, "Yes, but no."),
        ("", 0, ""),
    ],
)
def test_an_echo_is_cut_only_when_fewer_words_were_spoken(text, spoken, kept):
    assert without_echo(text, spoken) == kept


def test_a_transcript_that_lost_its_value_is_cut_short():
    assert is_cut_short("My license plate is...", 11)
    assert not is_cut_short("My license plate is 0ETDV4W.", 11)


def test_a_doubtful_letter_in_a_long_run_goes_to_the_one_that_spells_a_name():
    steps = [{word: 1} for letter in "WILLIAM" for word in (letter, BLANK)]
    assert spellings(chances(*steps, {"F": 0.6, "S": 0.4}))[0].value == "WILLIAMS"
    assert spellings(chances(*steps[:4], {"F": 0.6, "S": 0.4}))[0].value == "WIF"


@pytest.mark.parametrize(
    ("before", "close", "after", "characters"),
    [
        ("five,hundred", {"eight": 0.7, "eighty": 0.3}, "seven", "587"),
        ("six,hundred", {"fourteen": 0.7, "forty": 0.3}, "nine", "649"),
        ("eight,hundred", {"five": 0.7, "fifty": 0.3}, "five,five,O,one", "80055501"),
        ("B,one,hundred", {"eight": 0.7, "eighty": 0.3}, "C", "B108C"),
    ],
)
def test_of_two_close_number_words_the_one_that_people_would_say_wins(before, close, after, characters):
    heard = np.vstack([plainly(*before.split(",")), chances(close, {BLANK: 1}), plainly(*after.split(","))])
    assert spellings(heard)[0].value == characters


@pytest.mark.parametrize(("chance", "characters"), [(0.3, "MAPLE"), (0.0005, "NAPLE")])
def test_a_known_word_wins_a_close_call_but_not_against_clear_letters(chance, characters):
    heard = np.vstack([chances({"M": chance, "N": 1 - chance}), plainly(*"APLE")])
    assert spellings(heard, {"MAPLE"}.__contains__)[0].value == characters

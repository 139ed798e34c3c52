"""Attempts at a spelled value add up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayback.fields import Code, Email, Location, Phone, Plate, Vehicle
from sayback.heard import Guess, Heard, Source
from sayback.verify.belief import Belief


def hear(belief, text, **evidence):
    belief = belief if isinstance(belief, Belief) else Belief(belief)
    return belief.hear(Heard(text, **{"risk": 0.5, **evidence}), belief.kind.parse(text, asked=True))


def spelled(**chances):
    return tuple(Guess(value.lstrip("_"), chance) for value, chance in chances.items())


def edit(belief, text):
    return belief.revise(belief.best.edit(text), Heard(text, risk=0.2))


def test_a_turn_without_a_value_changes_nothing():
    belief = hear(Plate, "4TRX882")
    assert hear(belief, "hang on, let me look") is belief
    assert (Belief(Plate).best, Belief(Plate).confidence, Belief(Plate).doubt()) == (None, 0.0, None)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (Plate, "4TRX882"),
        (Plate, "B00KW0RM"),
        (Phone, "555 555 0123"),
        (Phone, "+44 20 7946 0958"),
        (Email, "jo@example.com"),
        (Location, "I-95 north at exit 15"),
        (Vehicle, "a blue Honda Civic"),
    ],
)
def test_typed_text_is_exact_however_unusual(kind, text):
    belief = hear(hear(kind, text), text, source=Source.TYPED, risk=0.8)
    assert belief.best == kind.parse(text, asked=True).value
    assert belief.confidence > 0.99


def test_typing_replaces_whatever_came_before():
    belief = hear(hear(Plate, "4TRX882", source=Source.TYPED).agree(1), "4TRX883", source=Source.TYPED)
    assert (belief.best, belief.confidence > 0.99) == ("4TRX883", True)


def test_three_wrong_attempts_give_the_right_value():
    belief = hear(hear(hear(Plate, "4PRX882"), "4TRS882"), "4TRX82")
    assert belief.best == "4TRX882"


def test_an_added_character_is_outvoted():
    assert hear(hear(hear(Phone, "202 555 01123"), "202 555 0123"), "202 55 0123").best == "+12025550123"


def test_words_that_sound_like_letters_count_as_letters():
    assert hear(hear(Plate, "4 T and X 882"), "4 T and X 882").best == "4TNX882"


def test_a_spelling_word_outweighs_a_bare_letter_heard_twice():
    belief = hear(hear(hear(Plate, "4TSX882"), "4TSX882"), "four tango foxtrot x-ray eight eight two")
    assert belief.best == "4TFX882"


def test_a_round_exit_is_never_sure_however_sure_the_speller_is():
    def confidence(number):
        text = f"I-40 east at exit {number}"
        words = tuple(Guess(word, 0.9999) for word in text.split())
        evidence = {"words": words, "spelled": (Guess(f"I40{number}", 0.99),), "confidence": 0.99}
        return hear(Location, text, risk=0.05, **evidence).confidence

    assert confidence(80) < 0.94 < 0.99 < confidence(81)


def test_letters_and_digits_come_in_runs():
    belief = Belief(Code).hear(Heard("", spelled=spelled(_268441A=0.55, _2684418=0.4)), None)
    assert belief.best == "2684418"


def test_a_repeat_adds_less_than_an_independent_witness_would():
    once = hear(Plate, "4TBX882")
    twice = hear(once, "4TBX882")

    def odds(belief):
        return belief.confidence / (1 - belief.confidence)

    assert odds(once) < odds(twice) < odds(once) * 30
    assert twice.confidence < 0.99


def test_a_rough_or_unknown_line_lowers_confidence():
    clean, unknown, rough = (hear(Plate, "4TRX882", risk=risk).confidence for risk in (0.05, None, 0.9))
    assert clean > unknown > rough


def test_the_format_settles_a_tie_but_never_overrules_a_clear_vanity_plate():
    assert (
        hear(Plate, "4TRXA82", spelled=spelled(_4TRXA82=0.4, _4TRX882=0.55), confidence=0.4).best == "4TRX882"
    )
    assert hear(Plate, "G0 4 1T", spelled=spelled(G041T=0.97), risk=0.1).best == "G041T"


def test_the_recognisers_other_transcripts_are_candidates():
    assert hear(Plate, "4WRX882", alternatives=("4KRX882",)).candidates[1].value == "4KRX882"


def test_the_speller_alone_can_give_the_value():
    assert hear(Plate, "Fort Erics, eh?", spelled=spelled(_4TRX882=0.9)).best == "4TRX882"


def test_the_speller_is_used_only_where_it_lines_up_with_this_value():
    guesses = spelled(_4TRD8822025550123=0.97, _4TRB8822025550123=0.005)
    text = "the plate is 4TRB882 and my number is 202 555 0123"
    assert hear(Plate, text, spelled=guesses).best == "4TRD882"
    assert hear(Phone, text, spelled=guesses).best == "+12025550123"


def test_the_speller_does_not_undo_a_callers_own_correction():
    belief = hear(Phone, "202 555 0123, sorry, 0124", spelled=spelled(_20255501230124=0.95))
    assert belief.best == "+12025550124"


def test_a_rejected_value_gives_way_to_its_rival():
    belief = hear(Plate, "4TRB882", spelled=spelled(_4TRB882=0.6, _4TRD882=0.35)).reject()
    assert belief.best == "4TRD882"
    assert "4TRB882" not in [guess.value for guess in belief.candidates]


def test_a_rejection_with_no_rival_leaves_nothing_to_offer():
    assert hear(Plate, "4TRX882", source=Source.TYPED).reject().best is None


def test_only_a_clear_repeat_brings_a_rejected_value_back():
    rejected = hear(Plate, "4TRX882", risk=0.1).reject()
    assert hear(rejected, "4TRX882", risk=0.9).best != "4TRX882"
    assert hear(rejected, "4TRX882", risk=0.05, confidence=0.95).best == "4TRX882"


def test_a_yes_is_evidence_but_not_proof():
    belief = hear(Plate, "4TRB882", spelled=spelled(_4TRB882=0.4, _4TRD882=0.4), risk=0.9)
    assert belief.confidence == belief.agree(0.0).confidence
    assert belief.confidence < belief.agree(0.6).confidence < belief.agree(1.0).confidence < 0.98


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        (Plate, "4TRX882", "7ABC123"),
        (Phone, "202 555 0123", "415 867 5309"),
        (Location, "I-95 at exit 12", "Route 9 by the Shell station"),
        (Vehicle, "blue Honda Civic", "red Ford Focus"),
        (Email, "jo@example.com", "sam@example.org"),
    ],
)
def test_a_wholly_different_value_is_a_change_of_mind(kind, old, new):
    belief = hear(hear(hear(kind, old, risk=0.1), old, risk=0.1).agree(1), new, risk=0.1)
    assert belief.best == kind.parse(new, asked=True).value


def test_a_stray_fragment_is_no_change_of_mind():
    assert hear(hear(Plate, "4TRX882"), "one").best == "4TRX882"


def test_an_edit_leads_and_other_characters_keep_their_doubt():
    belief = edit(
        hear(Plate, "4TRB882", spelled=spelled(_4TRB882=0.5, _4TRD882=0.45)), "the last digit is nine"
    )
    assert [guess.value for guess in belief.candidates[:2]] == ["4TRB889", "4TRD889"]
    assert belief.doubtful == (3,)


def test_doubtful_indexes_point_into_the_written_value():
    belief = hear(Phone, "202 555 0123", spelled=spelled(_2025550123=0.5, _2025550128=0.48), risk=0.1)
    assert belief.doubtful == (len("+1202555012"),)


TURNS = st.text("4TRX8B D2é+,", max_size=12) | st.sampled_from(
    ["neither", "I-95 exit 15", "Main Street in Salem", "exit 50", "blue Honda", "Ford Focus", "a@b.com", "2"]
)
STEPS = st.tuples(
    st.sampled_from(["hear", "reject", "agree", "resolve", "edit"]), TURNS, st.sampled_from(Source)
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([Plate, Phone, Code, Location, Vehicle, Email]), st.lists(STEPS, max_size=8))
def test_any_history_leaves_a_sound_belief(kind, steps):
    belief = Belief(kind)
    for step, text, source in steps:
        offered, heard = belief.best, Heard(text, source=source)
        if step == "hear":
            belief = hear(belief, text, source=source)
        elif step == "agree":
            belief = belief.agree(0.9)
            assert belief.best == offered
        elif step == "reject":
            belief = belief.reject()
            assert offered is None or belief.best != offered
        elif step == "resolve" and (doubt := belief.doubt()):
            belief = belief.resolve(doubt, heard) or belief
        elif step == "edit" and offered and (value := offered.edit(text)):
            belief = belief.revise(value, heard)
            assert belief.best == value
        assert belief.best is None or isinstance(belief.best, kind)
        assert 0 <= belief.confidence <= sum(guess.probability for guess in belief.candidates) <= 1 + 1e-9

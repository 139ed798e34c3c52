"""Repairs on a rough line."""

from sayback.heard import Guess, Source
from tests.dialogue.script import CAR, PLACE, PLATE, Script


def rough(*turns, **channels):
    call = Script(*turns, **channels)
    call.risk = 0.6
    return call


def test_a_rejected_exit_is_keyed_alone():
    call = rough("yes", keypad=True)
    call.speak("I-95 northbound at exit 22", "no")
    assert "just the exit number on your keypad" in call.reply
    call.say("28", source=Source.KEYPAD, risk=0.0)
    assert call.slot("location").value == "I-95 northbound at exit 28"


def test_a_caller_with_no_keypad_is_asked_aloud_instead():
    call = rough("yes", keypad=True)
    call.speak("I-95 northbound at exit 22", "no", "Sorry, I can't use the keypad")
    assert "keypad" not in call.reply
    call.speak("H1.", spelled=(Guess("81", 0.9),))
    assert call.slot("location").value.exit == "81"


def test_the_keypad_is_not_offered_again_once_it_has_failed():
    call = rough("yes", keypad=True)
    assert "keypad" not in call.speak("I-95 northbound at exit 22", "no", "Sorry, I called you to keep that")


def test_a_road_from_one_try_and_an_exit_from_another_add_up():
    call = rough("yes")
    call.speak("I-95 northbound", "no, northbound at exit 22", confidence=0.3)
    assert call.slot("location").value.parts() == {"road": "I-95", "direction": "northbound", "exit": "22"}


def test_a_garbled_correction_does_not_cost_the_road():
    call = rough("yes")
    call.speak("Highway 101 southbound at exit 6", "No. The exit is 6 to 3.", confidence=0.5)
    call.speak("exit 63", confidence=0.9)
    assert (call.slot("location").value.road, call.slot("location").value.exit) == ("Highway 101", "63")


def test_a_new_value_after_a_no_rules_out_the_old_one():
    call = rough(PLACE, CAR)
    call.speak("4TRX882", confidence=0.95)
    call.speak("no, 4TRS882", confidence=0.3)
    assert call.slot("plate").value == "4TRS882"


def test_another_value_in_place_of_an_answer_is_a_no():
    call = rough(PLACE, CAR)
    call.speak("4TRX882", confidence=0.99)
    call.speak("4TRS882", confidence=0.2)
    assert call.slot("plate").value == "4TRS882"


def test_the_speller_completes_a_number_that_the_transcript_cut_short():
    call = rough(PLACE, CAR, PLATE)
    call.speak("555 0123", spelled=(Guess("2025550123", 0.9),))
    assert call.slot("callback").value == "+12025550123"


def test_the_start_of_a_retelling_is_no_edit():
    call = rough(PLACE, CAR, PLATE)
    call.speak("202 555 0123", "no", "202")
    call.speak("555 0128")
    assert call.slot("callback").value == "+12025550128"


def test_a_stray_fragment_leaves_a_confirmed_value_alone():
    call = rough(PLACE)
    call.say(CAR, "yes")
    call.speak("the Audi TT")
    assert call.slot("vehicle").value == "blue Honda Civic"


def test_a_keyed_number_that_was_rejected_comes_back_when_the_caller_keeps_saying_it():
    call = rough(PLACE, CAR, PLATE, keypad=True)
    call.say("2025550123", source=Source.KEYPAD)
    call.speak("no", "202 555 0123", confidence=0.4)
    assert call.slot("callback").value == "+12025550123"


def test_five_heard_as_bye_does_not_end_the_call():
    call = rough(PLACE, CAR)
    for _ in range(2):
        assert "Goodbye" not in call.speak("Bye.", spelled=(Guess("5", 0.9),))

"""Repairs on a rough line."""

from dataclasses import replace

import pytest

from sayback.fields import Location, Reading
from sayback.heard import Guess, Heard, Source
from sayback.verify.belief import Belief
from sayback.verify.commands import HandOff
from sayback.verify.ladder import Channels, next_step
from sayback.verify.prompts import Played
from sayback.verify.slot import Step
from tests.dialogue.script import CAR, NUMBER, PLACE, PLATE, Script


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


def test_an_exit_given_when_the_road_was_asked_for_is_no_road():
    call = rough("yes")
    call.speak("Highway 101 southbound at exit 6", "No.", confidence=0.5)
    call.speak("exit 63", confidence=0.9)
    assert call.slot("location").value.parts() == {
        "road": "Highway 101",
        "direction": "southbound",
        "exit": "63",
    }


def test_a_rejected_value_that_is_heard_again_does_not_wait_for_the_summary():
    call = Script(PLACE, CAR)
    evidence = {"confidence": 0.9, "spelled": (Guess("UK2K9K", 0.8), Guess("UK2J9K", 0.15))}
    assert "Is that right?" in call.speak("U K 2 K 9 K", **evidence, risk=0.35)
    call.speak("No, U K 2 K 9 K", **evidence)
    assert call.slot("plate").state != "clean"


def test_a_rejected_value_comes_back_when_the_caller_insists():
    place = "Highway 101 southbound at exit 63"
    belief = Belief(Location)
    for attempt in range(5):
        belief = belief.hear(Heard(place, risk=0.6), Location.parse(place, asked=True))
        belief = belief.reject() if attempt == 0 else belief
    assert belief.best == place


def test_a_misheard_model_is_no_change_to_the_location():
    call = Script(PLACE)
    call.speak("I'm driving a black Nissan road.", confidence=0.9)
    assert call.slot("location").value.road == "I-95"
    assert call.slot("vehicle").value.make == "Nissan"


def test_a_word_that_only_sounds_like_a_model_does_not_answer_the_next_question():
    call = Script("I-95 northbound at exit 12")
    call.speak("Senator.", confidence=0.9)
    assert call.slot("vehicle").value is None


def test_a_misheard_phone_number_after_the_plate_is_no_plate():
    call = Script(PLACE, CAR)
    call.speak("G said T 7 3 1 my phone number is 6 to 0. It 8 6 0 6 4 6.", confidence=0.9)
    assert call.slot("plate").value == "GZT731"


def test_a_scrap_of_a_plate_is_not_confirmed_by_one_yes():
    call = Script(PLACE, CAR)
    call.speak("7 6 4 2.", confidence=0.99, spelled=(Guess("7642", 0.999),))
    call.speak("Yes.", confidence=0.99)
    assert call.slot("plate").state == "needs_confirmation"


def test_an_area_code_given_last_goes_in_front_whatever_the_speller_heard():
    call = Script(PLACE, CAR, PLATE)
    call.speak("5 5 5 0 1 2 3", confidence=0.99, spelled=(Guess("5550123", 0.99),))
    assert "Is that right?" in call.speak("2 0 2", confidence=0.99, spelled=(Guess("202", 0.99),))
    assert (call.slot("callback").value, call.slot("callback").state) == (
        "+12025550123",
        "needs_confirmation",
    )


def plate_that_lacks_one_yes():
    call = Script(PLACE, CAR)
    call.speak("4 T R X 8 8 2", confidence=0.9, risk=0.4)
    assert call.speak("Yes.", confidence=0.99) == "Thanks. What number can we reach you on?"
    assert call.slot("plate").state == "needs_confirmation"
    return call


def test_a_value_that_lacks_one_yes_gets_it_in_the_summary_with_every_letter_anchored():
    call = plate_that_lacks_one_yes()
    assert "Plate four, T as in tango, R as in Romeo, X as in X-ray, eight eight two." in call.say(NUMBER)
    call.speak("Yes.", confidence=0.99)
    assert call.dispatched["plate"] == "4TRX882"


def test_a_value_that_was_put_off_to_the_summary_can_be_put_right_there():
    call = plate_that_lacks_one_yes()
    call.say(NUMBER, "No, the plate is 4TRX883", "yes")
    assert call.dispatched["plate"] == "4TRX883"


def test_a_number_for_a_call_back_is_not_put_off_to_a_summary_that_will_not_come():
    call = Script("I want to talk to a person")
    call.speak("202 555 0123", confidence=0.9, risk=0.4)
    assert "To be quite sure" in call.speak("Yes.", confidence=0.99)


@pytest.mark.parametrize(
    ("played", "refused"), [("I have the", False), ("I have the plate as N as in", True)]
)
def test_a_no_counts_only_once_some_of_the_value_has_been_played(played, refused):
    call = Script(PLACE, CAR)
    talk = call.conversation
    *_, prompt = talk.hear(Heard("N R 9 1 2 1", 30, 32, confidence=0.8, risk=0.5))
    talk.played(Played(prompt, int(refused), played, 32, 33))
    call.t = 30
    call.speak("No.")
    assert (call.slot("plate").value != "NR9121") is refused
    assert refused or "nine one two one" in call.reply


def test_a_yes_with_somebody_elses_no_is_asked_again():
    call = rough("yes")
    call.speak("I-95 northbound at exit 22")
    call.speak("Yes.", confidence=0.6, answers=(Guess("yes", 0.99), Guess("no", 0.7)))
    assert call.reply == "Sorry, was that a yes or a no?"


def test_repeating_another_value_does_not_put_off_a_question_for_ever():
    call = Script(PLACE, CAR, PLATE)
    for _ in range(8):
        call.say("The plate is 4TRX882")
    assert call.of(HandOff)


def test_a_sure_value_is_read_back_however_many_came_before():
    call = rough("yes")
    call.speak("I-95 northbound at exit 22", confidence=0.999)
    slot = replace(call.slot("location"), steps=(Step.READ_BACK,) * 6 + (Step.RETELL,) * 3)
    slot = slot.hear(Heard("", source=Source.TYPED), Reading(slot.value))
    assert next_step(slot, Channels()) is Step.READ_BACK

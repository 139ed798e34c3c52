"""What the roadside agent does with what callers say."""

import pytest

from sayback.agents.roadside.danger import in_danger
from sayback.events import HandedOff
from sayback.heard import Source
from sayback.verify.commands import Amend, Cancel, HandOff, HangUp, Run
from sayback.verify.prompts import Prompt
from tests.dialogue.script import CAR, DETAILS, NUMBER, PLACE, PLATE, Script

RIGHT = {
    "location": "I-95 northbound at exit 12",
    "vehicle": "blue Honda Civic",
    "plate": "4TRX882",
    "callback": "+12025550123",
    "service": "jump start",
    "destination": None,
}


@pytest.mark.parametrize(
    "turns",
    [
        DETAILS,
        ["Yes, I'm safe", "call me on 202 555 0123", "the plate is 4TRX882", CAR, PLACE],
        [f"{PLACE}. {CAR}, plate {PLATE}, and my number is {NUMBER}"],
        [
            "I'm on I-95 at exit 12",
            "northbound",
            "it won't start",
            "it's blue",
            "Honda Civic",
            PLATE,
            "202 555",
            "0123",
        ],
        [PLACE, CAR, PLATE, "555 0123", "area code 202"],
        [PLACE, CAR, "4TRX889", "no wait, the last digit is two", NUMBER],
        [PLACE, "a red Honda Civic", "the vehicle is wrong", CAR, PLATE, NUMBER],
        [PLACE, CAR, "4TRX883", NUMBER, "yes, but the plate is 4TRX882"],
        [PLACE, CAR, "4TRX883", NUMBER, "no", "the plate", PLATE],
        [PLACE, CAR, PLATE, "202 555 0129", "no, the last digit is 3"],
        [PLACE, CAR, "4TRX883", NUMBER, "no, the plate ends in 2"],
        [PLACE, "how long will it take?", CAR, "hold on", "repeat that", PLATE, NUMBER],
    ],
)
def test_details_come_in_any_order_and_can_be_corrected(turns):
    call = Script(*turns)
    assert not call.of(Run)
    call.say("yes")
    assert call.dispatched == RIGHT


def test_direction_and_destination_are_asked_once_and_do_not_block():
    call = Script("I need a tow, I'm on I-95 at exit 12")
    assert "direction" in call.reply
    assert "towed" in call.say(CAR)
    call.say(PLATE, NUMBER, "yes")
    assert (call.dispatched["service"], call.dispatched["destination"]) == ("tow", None)
    assert [sum(word in prompt.text for prompt in call.of(Prompt)) for word in ("direction", "towed")] == [
        1,
        1,
    ]


@pytest.mark.parametrize(
    "turns",
    [
        ["I need a tow, I'm on I-95 north at exit 12", "Joe's garage on Main Street"],
        ["I'm on I-95 north at exit 12 and need it towed to Joe's garage on Main Street"],
    ],
)
def test_a_destination_is_not_taken_for_the_location(turns):
    call = Script(*turns, CAR, PLATE, NUMBER, "yes")
    assert call.dispatched["location"] == RIGHT["location"]
    assert call.dispatched["destination"] == "Joe's garage on Main Street"


@pytest.mark.parametrize("answers", [["I don't know"], ["I can't see it from here"], ["what", "blah"] * 3])
def test_a_plate_never_keeps_the_truck_away(answers):
    call = Script(PLACE, CAR, *answers, NUMBER)
    assert "No plate." in call.reply
    call.say("yes")
    assert call.dispatched == {**RIGHT, "plate": None}


def test_a_required_value_climbs_the_ladder_to_a_person_with_no_prompt_said_twice():
    call = Script(PLACE, CAR, PLATE, keypad=True)
    while not call.of(HandOff):
        call.speak("banana")
    said = [prompt.text for prompt in call.of(Prompt)]
    assert len(said) == len(set(said))
    assert any("keypad" in text for text in said)
    assert "I don't have a number" in call.reply
    assert not call.of(Run)


def test_a_doubtful_value_is_read_back_at_once_and_a_rejected_one_is_not_offered_next():
    call = Script(PLACE, CAR)
    first = call.speak(PLATE, risk=0.7, confidence=0.8)
    assert "eight eight two" in first
    assert call.slot("plate").state == "needs_confirmation"
    call.speak("no", risk=0.7)
    assert call.slot("plate").value != PLATE


@pytest.mark.parametrize("risk", [None, 0.3])
def test_an_unknown_line_counts_as_a_rough_one(risk):
    call = Script()
    assert "Is that right?" in call.speak(PLACE, risk=risk, confidence=0.999)


@pytest.mark.parametrize(
    "answer", ["yes", "Yes, no problem.", "that's right, thanks", "yep, go ahead", "correct"]
)
def test_a_whole_turn_of_agreement_dispatches(answer):
    assert Script(*DETAILS, answer).dispatched == RIGHT


@pytest.mark.parametrize(
    "answer",
    [
        "yes, but",
        "yeah, no",
        "yes wait",
        "that's not right",
        "yesterday",
        "I guess the plate maybe",
        "thank you",
        "hmm",
    ],
)
def test_anything_less_does_not(answer):
    assert not Script(*DETAILS, answer).of(Run)


def test_a_faint_yes_is_checked_another_way():
    call = Script(*DETAILS, keypad=True)
    call.speak("yes", risk=0.9, confidence=0.0)
    assert "Press 1" in call.speak("um", risk=0.9)
    assert not call.of(Run)
    call.say("1", source=Source.KEYPAD)
    assert call.dispatched == RIGHT


@pytest.mark.parametrize(("answers", "number"), [(["yes"], "+14155550199"), (["no", NUMBER], "+12025550123")])
def test_caller_id_is_offered_as_the_callback_number(answers, number):
    call = Script(PLACE, CAR, PLATE, caller_id="+14155550199")
    assert "calling from" in call.reply
    call.say(*answers, "yes")
    assert call.dispatched["callback"] == number


def test_a_shared_position_joins_the_location_whatever_was_asked():
    call = Script(PLACE, CAR)
    call.say("GPS 38.89770, -77.03650", source=Source.POSITION)
    call.say(PLATE, NUMBER, "yes")
    assert "I-95" in call.dispatched["location"]
    assert "38.89770" in call.dispatched["location"]


def test_a_late_change_is_read_back_and_amends():
    call = Script(*DETAILS, "yes", "yes please", "actually my number is 202 555 0124")
    assert not call.of(Amend)
    call.say("yes")
    assert call.dispatched == RIGHT
    assert [amend.arguments["callback"] for amend in call.of(Amend)] == ["+12025550124"]


def test_a_change_that_is_taken_back_amends_nothing():
    call = Script(*DETAILS, "yes", "no, exit 14", "sorry, exit 12", "yes")
    assert not call.of(Amend)


@pytest.mark.parametrize("turn", ["no, that's wrong", "yes", "actually, one more thing"])
def test_second_thoughts_after_the_action_keep_the_call_open(turn):
    assert "Which should I change" in Script(*DETAILS, "yes", turn).reply


@pytest.mark.parametrize("turn", ["no", "no thanks", "nothing to change", "thank you", "that's all, bye"])
def test_anything_else_ends_it(turn):
    assert Script(*DETAILS, "yes", turn).reply == "Stay safe. Goodbye."


def test_it_admits_to_being_a_machine_and_goes_on():
    call = Script(PLACE, "wait, am I talking to a real person?")
    assert call.reply.startswith("I'm an automated agent")
    assert call.reply.endswith("of the vehicle?")


@pytest.mark.parametrize(
    "turn", ["I didn't catch that", "sorry, what?", "don't know what you said, repeat that"]
)
def test_asking_for_a_read_back_again_is_not_a_no(turn):
    call = Script(*DETAILS)
    assert call.reply == call.say(turn)


def test_repeating_an_agreed_value_does_not_repeat_the_last_question_for_ever():
    call = Script(risk=0.8)
    for detail in DETAILS:
        call.say(detail)
        while "Is that right?" in call.reply:
            call.say("yes")
    assert "go ahead" in call.reply
    assert "yes or a no" in call.say(NUMBER)
    call.say(*[NUMBER] * 4)
    assert call.of(HandOff)


def test_a_spoken_cancel_is_confirmed_first():
    call = Script(*DETAILS, "yes")
    call.speak("cancel that", "no", confidence=0.99)
    assert not call.of(Cancel)
    call.speak("please cancel", "yes", confidence=0.99)
    assert len(call.of(Cancel)) == 1
    assert call.of(HangUp)[0].reason == "cancelled"


def test_cancelling_before_the_action_sends_nothing():
    call = Script(PLACE, "never mind")
    assert "Nothing has been sent" in call.reply
    assert not call.of(Run) + call.of(Cancel)


@pytest.mark.parametrize("status", ["not_stored", "failed", "duplicate"])
def test_the_agent_claims_only_what_is_known(status):
    call = Script(*DETAILS, "yes", status=status)
    assert "recorded" not in call.reply
    assert "reference" not in call.reply
    assert call.of(HandOff)


@pytest.mark.parametrize("turns", [["my reference is 123 456"], ["I called earlier", "1 2 3 4 5 6"]])
def test_a_caller_who_rings_back_with_the_reference_can_amend(turns):
    call = Script(*turns, "I'm at exit 14 now", "yes", stored=RIGHT, caller_id="+12025550123")
    assert not call.of(Run)
    assert call.of(Amend)[0].arguments == {**RIGHT, "location": "I-95 northbound at exit 14"}


def test_a_wrong_reference_reveals_nothing():
    call = Script("my reference is 999 999", stored=RIGHT, caller_id="+12025550123")
    assert "can't match" in call.reply
    assert call.slot("plate").value is None


@pytest.mark.parametrize("turn", range(6))
def test_danger_gets_advice_first_on_any_turn_and_the_call_goes_on(turn):
    turns = [*DETAILS, "yes"]
    call = Script(*turns[:turn])
    assert call.say("there's smoke coming out of the engine").startswith("Please call 9 1 1")
    assert [(event.reason, event.urgent) for event in call.of(HandedOff)] == [("danger", True)]
    call.say(*turns[turn:])
    assert call.dispatched == RIGHT


@pytest.mark.parametrize(
    "turn",
    [
        "no",
        "Not really.",
        "my wife is hurt",
        "No, smoke is pouring out",
        "the car's on fire",
        "I'm stuck in the left lane",
        "we're in the middle of the highway",
        "my baby is locked in the car",
        "I locked the keys in the car and my dog's inside",
        "nobody is hurt but the engine is smoking",
        "he's not breathing",
        "I don't feel safe",
    ],
)
def test_danger_is_noticed(turn):
    assert in_danger(turn, "Are you somewhere safe?")


@pytest.mark.parametrize(
    "turn",
    [
        "yes",
        "No one is hurt",
        "no injuries, I'm on the shoulder",
        "there's no smoke or fire",
        "I'm by the fire station on Maple Lane",
        "I'm out of the traffic lane",
        "I locked my keys in the car",
        "no problem, I'm safe",
        "it's a Pontiac Firebird",
    ],
)
def test_its_absence_is_not_danger(turn):
    assert not in_danger(turn, "Are you somewhere safe?")

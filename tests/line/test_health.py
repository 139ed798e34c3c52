import pytest

from sayback.line.health import ADVICE, COOLDOWN_S, MOST_ADVICE, Health
from sayback.line.score import Cause, Score, band_of

CALM = Score(0.2, {"noise": 0.0}, level_db=-20)


def rough(cause, level_db=-20):
    return Score(0.7, {cause: 0.9}, level_db)


def after(*scores, health=None):
    health = health or Health()
    for score in scores:
        health.add(score)
    return health


@pytest.mark.parametrize(("risk", "band"), [(0.299, "good"), (0.3, "warn"), (0.499, "warn"), (0.5, "bad")])
def test_bands(risk, band):
    assert band_of(risk) == band


def test_the_display_is_smoothed_and_keeps_the_raw_score():
    health = Health()
    assert health.add(CALM).cause is None
    event = health.add(Score(0.8, {"noise": 1.0, "reverb": 0.1}))
    assert (event.risk, event.raw, event.band, event.cause) == (0.38, 0.8, "warn", "noise")


def test_a_missing_score_makes_the_line_unknown_and_the_average_start_afresh():
    health = after(rough("media_speech"), rough("media_speech"))
    assert health.add(None).band == "unknown"
    assert not health.crowded
    assert health.advice(5) is None
    assert health.add(CALM).risk == 0.2


def test_a_cause_must_be_high_twice_running():
    health = after(rough("noise"), CALM, rough("noise"))
    assert health.advice(5) is None
    assert after(rough("noise"), health=health).advice(6).cause == "noise"


def test_a_cause_that_does_no_harm_is_not_mentioned():
    assert after(*[Score(0.2, {"codec": 0.9})] * 5).advice(5) is None


def test_a_cause_is_mentioned_again_only_once_it_has_really_gone():
    health = after(rough("noise"), rough("noise"))
    assert health.advice(5)
    after(*[Score(0.7, {"noise": 0.5})] * 3, rough("noise"), rough("noise"), health=health)
    assert health.advice(500) is None
    assert after(CALM, CALM, rough("noise"), rough("noise"), health=health).advice(501)


def test_advice_has_a_cooldown_and_a_cap():
    health = after(*[Score(0.9, dict.fromkeys(Cause, 0.9))] * 2)
    times = [t for t in range(1000) if health.advice(t)]
    assert times == [n * COOLDOWN_S for n in range(MOST_ADVICE)]


def test_every_cause_has_a_sentence_and_a_radio_shares_the_passengers():
    texts = {cause: after(rough(cause), rough(cause)).advice(5).text for cause in Cause}
    assert texts[Cause.MEDIA_SPEECH] == texts[Cause.INTERFERING_SPEECH]
    assert len(set(texts.values())) == len(ADVICE)


def test_the_room_is_crowded_only_while_somebody_else_is_talking():
    health = after(CALM, rough("interfering_speech"))
    assert not health.crowded
    assert after(rough("interfering_speech"), CALM, health=health).crowded
    assert not after(CALM, health=health).crowded


def test_the_bystander_talking_alone_does_not_end_the_crowding_at_once_nor_hold_it_for_ever():
    health = after(*[rough("interfering_speech")] * 6)
    alone = Score(0.2, {"interfering_speech": 0.0}, level_db=-31)
    assert after(*[alone] * 20, health=health).crowded
    assert not after(*[alone] * 45, health=health).crowded


def test_one_horn_does_not_turn_the_caller_into_a_bystander():
    health = after(*[rough("interfering_speech")] * 3, *[rough("interfering_speech", -5)] * 3)
    assert not after(CALM, CALM, health=health).crowded

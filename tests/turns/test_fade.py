import pytest

from sayback.turns.fade import Fade


def after_a_word(floor):
    fade = Fade()
    for level in [floor] * 20 + [-20] * 10:
        fade.sounds(level, voiced=level > floor)
    return fade


@pytest.mark.parametrize(
    ("floor", "level", "sounds"),
    [(-75, -72, False), (-75, -50, True), (-75, -62, False), (-52, -50, False), (-32, -32, True)],
)
def test_speech_has_ended_only_once_it_is_far_under_its_peak(floor, level, sounds):
    fade = after_a_word(floor)
    assert [fade.sounds(level, voiced=True) for _ in range(2)][-1] is sounds


def test_a_sound_that_is_dying_away_has_ended():
    fade = after_a_word(-75)
    assert [fade.sounds(level, voiced=True) for level in (-30, -44, -49, -55)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("floor", "level", "expecting", "sounds"),
    [
        (-70, -24, True, True),
        (-70, -24, False, False),
        (-70, -48, True, True),
        (-70, -58, True, False),
        (-32, -24, True, False),
    ],
)
def test_a_loud_word_that_the_detector_missed_counts_inside_a_turn(floor, level, expecting, sounds):
    assert after_a_word(floor).sounds(level, voiced=False, expecting=expecting) is sounds


def test_a_faint_sound_counts_only_just_after_a_word():
    fade = after_a_word(-70)
    assert not [fade.sounds(level, voiced=False, expecting=True) for level in [-70] * 25 + [-48]][-1]


def test_an_engine_that_starts_does_not_hold_a_turn_open():
    fade = after_a_word(-70)
    assert not [fade.sounds(-22, voiced=False, expecting=True) for _ in range(100)][-1]


@pytest.mark.parametrize(("word", "gap", "sounds"), [(10, 5, True), (1, 90, False), (300, 0, False)])
def test_missed_words_keep_a_turn_open_but_a_lone_sound_or_a_drone_does_not(word, gap, sounds):
    fade = after_a_word(-70)
    for level in ([-24] * word + [-70] * gap) * 12:
        fade.sounds(level, voiced=False, expecting=True)
    assert fade.sounds(-24, voiced=False, expecting=True) is sounds

"""The caller's voice is told from a quieter one nearby."""

from sayback.turns.foreground import Foreground

CALLER, PASSENGER = -21.0, -30.0


class Line:
    def __init__(self):
        self.foreground, self.t = Foreground(), 0.0

    def admitted(self, level, seconds, *, over_agent=False):
        """The share of a stretch of speech that is taken for the caller's. A second of silence follows it."""
        verdicts = []
        for frame in range(round((seconds + 1) / 0.032)):
            self.t, voiced = self.t + 0.032, frame * 0.032 < seconds
            verdict = self.foreground.admits(
                self.t, level if voiced else -70, voiced=voiced, over_agent=over_agent, crowded=False
            )
            verdicts += [verdict] * voiced
        return sum(verdicts) / len(verdicts)


def test_a_passenger_who_talks_on_over_the_greeting_is_soon_ignored():
    line = Line()
    assert line.admitted(PASSENGER, 3, over_agent=True) < 1 / 3
    assert line.admitted(PASSENGER, 1) == 0
    assert line.admitted(CALLER, 1) > 0.9
    assert line.admitted(CALLER, 1, over_agent=True) > 0.9


def test_a_soft_answer_counts_when_nobody_else_has_been_talking():
    line = Line()
    line.admitted(CALLER, 3)
    assert line.admitted(PASSENGER, 1) == 1


def test_a_caller_who_trails_off_is_heard_to_the_end_every_time():
    foreground = Foreground()
    sentence = [CALLER - 12 * frame / 110 for frame in range(110)] + [-70] * 100
    verdicts = [
        foreground.admits(n * 0.032, level, voiced=level > -60, over_agent=False, crowded=False)
        == (level > -60)
        for n, level in enumerate([-70] * 400 + sentence * 5)
    ]
    assert all(verdicts)


def test_a_faint_caller_is_heard_and_can_interrupt():
    line = Line()
    assert all(line.admitted(-55, 4) == 1 for _ in range(3))
    assert line.admitted(-55, 1, over_agent=True) > 0.9


def test_a_caller_who_has_moved_away_from_the_phone_is_heard_again():
    line = Line()
    line.admitted(CALLER, 3)
    line.admitted(PASSENGER, 3, over_agent=True)
    line.t += 30
    assert line.admitted(PASSENGER, 2) == 1


def test_a_soft_word_counts_once_the_passenger_is_known_to_be_softer_still():
    line = Line()
    line.admitted(PASSENGER - 2, 4, over_agent=True)
    line.admitted(CALLER + 3, 3)
    assert line.admitted(CALLER - 3, 0.4) > 0.7
    assert line.admitted(PASSENGER, 1) == 0


def test_a_sentence_that_is_loud_for_only_a_moment_is_the_passengers():
    line = Line()
    line.admitted(PASSENGER - 2, 4, over_agent=True)
    line.admitted(CALLER, 2)
    assert not line.foreground.is_somebody_elses(line.t - 3, words=6)
    line.admitted(CALLER, 0.13)
    assert line.foreground.is_somebody_elses(line.t - 1.2, words=6)
    assert not line.foreground.is_somebody_elses(line.t - 1.2, words=1)

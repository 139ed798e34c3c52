from hypothesis import given
from hypothesis import strategies as st

from sayback.speech.remote.transcript import Piece, Transcript

STRETCHES = st.lists(st.lists(st.booleans(), min_size=1, max_size=5), max_size=5)


@given(STRETCHES, st.booleans())
def test_each_word_goes_out_once_wherever_turns_end(stretches, timed):
    transcript, turns, count = Transcript(), [], 0
    for ends in stretches:
        first = count
        for index, turn_ends in enumerate(ends):
            count += 1
            text = " ".join(map(str, range(first, count)))
            middles = tuple(word + 0.5 for word in range(first, count))
            piece = Piece(text, 0.9, first, count, middles) if timed else Piece(text)
            transcript.take(piece, final=index == len(ends) - 1)
            if turn_ends:
                turns.append(transcript.heard().text)
                transcript.end_turn()
    assert " ".join([*turns, transcript.heard().text]).split() == [str(word) for word in range(count)]


def test_a_late_final_that_rewrites_a_spent_partial_is_not_a_new_turn():
    transcript = Transcript()
    transcript.take(Piece("sixtyone", 0.9, 1.0, 2.0, (1.5,)), final=False)
    transcript.end_turn()
    transcript.take(Piece("Sixty one.", 0.9, 1.0, 2.0, (1.2, 1.8)), final=True)
    assert transcript.heard().text == ""


def test_a_turn_is_as_sure_as_its_weakest_part():
    transcript = Transcript()
    transcript.take(Piece("a", 0.7), final=True)
    transcript.take(Piece("b", 0.9), final=True)
    assert transcript.heard().confidence == 0.7

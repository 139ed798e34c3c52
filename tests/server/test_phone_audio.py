import json
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sayback.transports.twilio import TwilioTransport
from sayback.transports.twilio_audio import Mulaw
from tests.server.twilio_line import from_mulaw, to_mulaw


def tone(rate, seconds=0.5):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(rate * seconds) / rate)).astype(np.float32)


def pieces(whole, cuts):
    edges = [0, *sorted(cuts), len(whole)]
    return [whole[start:end] for start, end in pairwise(edges)]


@given(st.lists(st.integers(0, 4000), max_size=30))
def test_a_tone_that_comes_in_odd_pieces_is_heard_whole_and_at_its_pitch(cuts):
    codec = Mulaw()
    heard = np.concatenate([codec.decode(piece) for piece in pieces(to_mulaw(tone(8000)), cuts)])
    assert heard.dtype == np.float32 and 7950 < len(heard) <= 8000
    assert np.abs(heard - tone(16_000)[: len(heard)])[40:].max() < 0.03


@given(st.lists(st.integers(0, 4000), max_size=30))
def test_a_tone_is_sent_as_bare_samples(cuts):
    codec = Mulaw()
    sent = b"".join(codec.encode(piece) for piece in pieces(tone(8000), cuts))
    assert np.abs(from_mulaw(sent) - tone(8000)).max() < 0.02


def test_marks_echoed_by_a_clear_do_not_count_as_played():
    transport = TwilioTransport("MZ1")
    transport.play(tone(8000), "a")
    transport.play(tone(8000), "b")
    assert transport.was_played("a")
    transport.clear()
    transport.play(tone(8000), "c")
    assert [transport.was_played(mark) for mark in "abcc"] == [False, False, True, False]
    sent = [json.loads(transport.outgoing.get_nowait())["event"] for _ in range(7)]
    assert sent == ["media", "mark", "media", "mark", "clear", "media", "mark"]

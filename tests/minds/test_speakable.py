import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayback.minds.speakable import Sentences, sentences

CASES = [
    ("<think>They want x. So y.</think>Hello there.", ["Hello there."]),
    ("Hi. <thinking>never closed. At all. ", ["Hi."]),
    ("Hmm</think>Hello.", ["Hello."]),
    ('Sure. <tool_call>{"name": "a. b"}</tool_call> Done.', ["Sure.", "Done."]),
    ('<function=get_weather>{"city": "Oslo"}</function>', []),
    ('{"name": "get_weather", "arguments": {"city": "St. Paul"}}', []),
    ('Checking.\n[get_weather(city="Oslo. Norway")]', ["Checking."]),
    ('[TOOL_CALLS]get_weather{"city": "Oslo"}', []),
    (
        "<|channel|>analysis<|message|>Hm. So.<|end|><|start|>assistant<|channel|>final<|message|>Yes.",
        ["Yes."],
    ),
    ("Look:\n```python\nprint(1). x\n```\nThere.<|im_end|>", ["Look:", "There."]),
    (
        "## Plan\n- **Buy** milk\n- See [the map](https://a.b/c)\n1. Go _home_ 😀",
        ["Plan.", "Buy milk.", "See the map.", "Go home."],
    ),
    ("| a | b |\n|---|---|\n| 1 | 2 |", ["a, b.", "1, 2."]),
    ("St. Clair Ave., mile 12.5.", ["St. Clair Ave., mile 12.5."]),
    ("Ask Dr. J. Smith at 5 p.m. today. Okay?", ["Ask Dr. J. Smith at 5 p.m. today.", "Okay?"]),
    (
        "It's 21°C (mild), and 3 < 4. Take item(s).",
        ["It's 21 degrees Celsius (mild), and 3 < 4.", "Take item(s)."],
    ),
    ("Write to jo_b@example.com or <jo@example.com>.", ["Write to jo_b@example.com or jo@example.com."]),
    ("Call (202) 555-0100.", ["Call two zero two, five five five, zero one zero zero."]),
    ("Call +12025550100.", ["Call plus one, two zero two, five five five, zero one zero zero."]),
    ("Plate 4KRX082.", ["Plate four, K R X, zero eight two."]),
    ("The code is 0042.", ["The code is zero zero four two."]),
    ("$1,000.05 on 2027-01-02 at 09:05 on I-95, 0.005 of COVID-19.", None),
    ("In 1999 it had 8336817 people.", None),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_only_words_are_spoken_however_the_text_is_cut_up(text, expected):
    splitter = Sentences(first_clause=False)
    streamed = [piece for character in text for piece in splitter.feed(character)] + splitter.flush()
    assert streamed == sentences(text) == ([text] if expected is None else expected)


PIECES = [
    "<think>SECRET. x</think>",
    '{"a": "SECRET. y"}',
    "f(SECRET, z)",
    "**",
    "Word",
    ". ",
    ", ",
    " ",
    "\n",
    "5",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20), st.integers(1, 9))
def test_hidden_spans_never_leak(pieces, size):
    text, splitter = " ".join(pieces), Sentences()
    spoken = [piece for at in range(0, len(text), size) for piece in splitter.feed(text[at : at + size])]
    said = " ".join(spoken + splitter.flush())
    assert "SECRET" not in said and "*" not in said
    assert said.count("Word") == pieces.count("Word")


@given(st.text(max_size=700))
def test_any_text_gives_pieces_that_a_voice_can_say(text):
    assert all(any(map(str.isalnum, piece)) and "\n" not in piece for piece in sentences(text))


def test_text_with_no_full_stop_is_not_held_for_ever():
    assert Sentences().feed("and so on " * 40)

"""The `chat` command, as a user runs it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

FIVE_TURNS = [
    "I'm on I-95 near exit 12 and my car won't start",
    "It's a blue Honda Civic",
    "four tango romeo x-ray eight eight two",
    "202 555 0123",
    "yes",
]
EXAMPLE = Path(__file__).parents[2] / "examples" / "restaurant.py"


def sayback(*arguments, stdin=b""):
    return subprocess.run([sys.executable, "-m", "sayback", *arguments], input=stdin, capture_output=True)


def chat(turns, *arguments, encoding="utf-8", newline="\n"):
    done = sayback("chat", "--json", *arguments, stdin=newline.join(turns).encode(encoding))
    assert (done.returncode, done.stderr) == (0, b"")
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert all({"t", "type"} <= event.keys() for event in events)
    assert events[-1]["type"] == "end"
    return [event["arguments"] for event in events if event["type"] == "tool"]


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": " \r\n\r\n"}])
def test_five_turns_dispatch_once_with_the_right_values(saved):
    assert chat(FIVE_TURNS, **saved) == [
        {
            "location": "I-95 near exit 12",
            "vehicle": "blue Honda Civic",
            "plate": "4TRX882",
            "callback": "+12025550123",
            "service": "jump start",
            "destination": None,
        }
    ]


def test_the_same_turns_on_a_bad_line_do_not_dispatch():
    assert chat(FIVE_TURNS, "--risk", "0.8") == []


def test_the_example_books_a_table():
    chat(["four of us", "outside please", "202 555 0123", "yes"], str(EXAMPLE))
    assert Path("bookings.txt").read_text() == "4 outside +12025550123\n"
    assert len(EXAMPLE.read_text().splitlines()) < 30


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "There is no agent agent.py"),
        ("import sayback\nagent = (", "line 2. SyntaxError"),
        ("\n\nimport no_such_thing", "line 3. ModuleNotFoundError"),
        ("x = 1", "must make one agent"),
        ("from sayback import tool\n@tool\ndef f(x): ...", "needs a type for its argument x"),
        ("from sayback import tool\n@tool\ndef f(x: Plait): ...", "cannot be resolved: name 'Plait'"),
    ],
)
def test_a_broken_agent_file_gets_one_clear_message(source, message):
    if source:
        Path("agent.py").write_text(source)
    done = sayback("chat", "agent.py")
    assert done.returncode == 1
    assert message in done.stderr.decode()
    assert len(done.stderr.splitlines()) == 1


def test_an_unknown_region_is_named_rather_than_ignored():
    Path(".env").write_text("SAYBACK_REGION=UK\n")
    assert "'UK' is not a two-letter country code" in sayback("chat").stderr.decode()

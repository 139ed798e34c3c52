import json
import os
import socket
import subprocess
import sys

import pytest
import soundfile
import soxr

from sayback.audio import RATE


def sayback(*arguments, text=b"", **variables):
    command = [sys.executable, "-m", "sayback", *arguments]
    return subprocess.run(command, input=text, capture_output=True, env=os.environ | variables)


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def offline():
    """A hub address on which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{unused.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}


@pytest.fixture
def no_models(tmp_path):
    empty = str(tmp_path / "empty")
    return dict.fromkeys(("HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"), empty)


def test_lines_of_text_need_no_model(offline, no_models):
    text = "\N{BYTE ORDER MARK}it's four tango R X double eight two\r\n\r\nhello".encode()
    done = sayback("hear", "plate", "--json", text=text, **offline, **no_models)
    assert [(row["input"], row["value"]) for row in rows(done)] == [
        ("it's four tango R X double eight two", "4TRX882"),
        ("", None),
        ("hello", None),
    ]
    assert done.returncode == 0


def test_yes_and_no_are_plain_strings():
    done = sayback("hear", "yesno", "--json", text=b"yeah, that's right\nnope\nyes, but\n\xff")
    assert [row["value"] for row in rows(done)] == ["yes", "no", None, None]


def test_recordings_are_heard_offline_and_a_bad_one_stops_no_other(tmp_path, say, recogniser, offline):
    speech = say("It's four, seven, double nine, two.")
    soundfile.write(tmp_path / "phone.wav", soxr.resample(speech, RATE, 8000), 8000, "ULAW")
    soundfile.write(tmp_path / "silent.flac", speech * 0, RATE)
    (tmp_path / "notes.wav").write_text("not audio")
    done = sayback("hear", "digits", "notes.wav", "phone.wav", "gone.wav", "silent.flac", "--json", **offline)
    phone, silent = rows(done)
    assert (phone["input"], phone["value"], silent["value"]) == ("phone.wav", "47992", None)
    assert phone["confidence"] > 0.5
    complaints = done.stderr.decode().splitlines()
    assert [line.split()[1] for line in complaints] == ["notes.wav", "gone.wav"]
    assert done.returncode == 1


def test_an_unknown_kind_lists_the_known_ones():
    assert b"Choose from plate, phone" in sayback("hear", "colour").stderr


def test_a_first_run_with_no_network_says_what_to_do(offline, no_models):
    done = sayback("download", **offline, **no_models)
    (message,) = done.stderr.splitlines()
    assert b"The first run needs the network" in message
    assert done.returncode == 1

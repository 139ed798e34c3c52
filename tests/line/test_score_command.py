import json
import tracemalloc

import av
import numpy as np
import pytest
import soundfile
import soxr
from typer.testing import CliRunner

from sayback.audio import RATE
from sayback.cli import app
from sayback.errors import SaybackError
from sayback.line.simulator import LINES, degrade
from sayback.recordings import read_recording, stream_recording

FORMS = [
    ("wav", "pcm_s16le", 8000, "mono"),
    ("wav", "pcm_mulaw", 8000, "mono"),
    ("wav", "pcm_s24le", 44100, "stereo"),
    ("wav", "pcm_f32le", 48000, "stereo"),
    ("flac", "flac", 22050, "mono"),
    ("ogg", "libopus", 48000, "mono"),
    ("m4a", "aac", 44100, "stereo"),
]


def save(name, audio, codec="pcm_s16le", rate=RATE, layout="mono"):
    channels = np.tile(soxr.resample(audio, RATE, rate), (1 + (layout == "stereo"), 1))
    frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
    frame.sample_rate = rate
    with av.open(name, "w") as file:
        track = file.add_stream(codec, rate, layout=layout)
        file.mux(track.encode(frame) + track.encode(None))
    return name


def score(*arguments):
    return CliRunner().invoke(app, ["score", *arguments])


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def in_every_format(speech, line):
    sound = degrade(speech, LINES[line], seed=1)
    names = [save(f"{codec}.{suffix}", sound, codec, *rest) for suffix, codec, *rest in FORMS]
    soundfile.write("vorbis.ogg", sound, RATE)
    soundfile.write("stereo.mp3", np.tile(soxr.resample(sound, RATE, 44100), (2, 1)).T, 44100)
    names += ["vorbis.ogg", "stereo.mp3"]
    reports = rows(score(*names, "--json"))
    assert [report["input"] for report in reports] == names
    return reports


@pytest.mark.parametrize(("line", "band"), [("clean", "good"), ("gale", "bad")])
def test_every_format_gives_the_same_verdict(speech, line, band):
    assert {report["band"] for report in in_every_format(speech, line)} == {band}


@pytest.mark.parametrize("line", ["clean", "gale"])
def test_every_format_gives_nearly_the_same_risk(speech, line):
    assert np.ptp([report["risk"] for report in in_every_format(speech, line)]) < 0.08


def test_the_timeline_shows_where_the_line_went_bad(speech):
    sound = np.concatenate([speech, np.zeros(6 * RATE, np.float32), degrade(speech, LINES["gale"], seed=1)])
    (report,) = rows(score(save("call.wav", sound), "--json"))
    first, *_, last = report["windows"]
    assert (first["start"], first["band"], last["band"], last["cause"]) == (0, "good", "bad", "noise")
    assert last["end"] == pytest.approx(report["seconds"], abs=0.11)
    pause = len(speech) / RATE + 3
    assert not any(window["start"] < pause < window["end"] for window in report["windows"])


def test_bad_files_are_named_and_do_not_stop_the_rest(speech, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.mp3").write_text("not audio\n" * 100)
    (tmp_path / "folder").mkdir()
    soundfile.write("header.wav", np.zeros(0), RATE)
    faults = {
        "empty.wav": "is empty",
        "notes.mp3": "is damaged, or is not audio",
        "header.wav": "holds no audio",
        "missing.wav": "cannot be read",
        "folder": "cannot be read",
        save("silent.wav", np.zeros(RATE, np.float32)): "is silent",
        save("click.wav", speech[2000:2400]): "is too short",
    }
    result = score(*faults, save("good.wav", speech), "--json")
    assert result.exit_code == 1
    assert [report["input"] for report in rows(result)] == ["good.wav"]
    assert all(f"{name} {fault}" in result.stderr for name, fault in faults.items())


@pytest.mark.parametrize("left", [-1, 0, 1])
def test_stereo_keeps_the_voice_whatever_the_other_channel_holds(speech, left):
    soundfile.write("stereo.wav", np.stack([left * speech, speech], axis=1), RATE)
    assert read_recording("stereo.wav").std() > 0.45 * speech.std()


def test_a_playlist_cannot_make_the_reader_open_other_files(speech, tmp_path):
    save("private.wav", speech)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(SaybackError, match=r"list\.wav"):
        read_recording("list.wav")


def test_a_folder_gives_a_table_and_a_plot(speech, tmp_path):
    (tmp_path / "calls").mkdir()
    save("calls/[red]$^$.wav", degrade(speech, LINES["gale"], seed=1))
    result = score("calls", "--plot", "risk.png")
    assert all(word in result.stdout for word in ("calls/[red]$^$.wav", "bad", "noise"))
    assert (tmp_path / "risk.png").read_bytes().startswith(b"\x89PNG")
    assert "PNG, SVG or PDF" in str(score("calls", "--plot", "calls/[red]$^$.wav").exception)


def test_a_long_recording_is_read_in_constant_memory():
    soundfile.write("long.wav", np.zeros(600 * 8000, np.int16), 8000)
    tracemalloc.start()
    samples = sum(len(block) for block in stream_recording("long.wav"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert samples == 600 * RATE
    assert peak < 4e6

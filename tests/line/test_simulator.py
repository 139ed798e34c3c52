from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from sayback.audio import RATE
from sayback.errors import SaybackError
from sayback.line.simulator import LINES, Line, LineSimulator, Sounds, degrade, named_line, random_line


def tone(hz, seconds=4.0):
    return (0.05 * np.sqrt(2) * np.sin(2 * np.pi * hz * np.arange(seconds * RATE) / RATE)).astype(np.float32)


def db(sound, reference):
    return 20 * np.log10(sound.std() / reference.std())


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), size=st.integers(100, 3000))
def test_a_stream_sounds_the_same_however_it_is_cut(seed, size):
    line, sound = random_line(np.random.default_rng(seed)), tone(440, 1)
    stream = LineSimulator(line, seed=seed)
    chunks = [stream.process(sound[at : at + size]) for at in range(0, len(sound), size)]
    whole = LineSimulator(line, seed=seed).process(sound)
    assert whole.dtype == np.float32
    # Opus may spend its bits another way on a difference of one rounding.
    np.testing.assert_allclose(np.concatenate(chunks), whole, atol=0.2 if line.codec == "opus" else 0.04)


@pytest.mark.parametrize("name", LINES)
def test_named_lines_repeat_with_the_seed_and_keep_the_length(name):
    first, again = (degrade(tone(440, 1), LINES[name], seed=3) for _ in range(2))
    assert len(first) == RATE
    np.testing.assert_array_equal(first, again)


def test_another_seed_gives_other_noise():
    assert not np.allclose(*(degrade(tone(440), LINES["storm"], seed=seed) for seed in (1, 2)))


@pytest.mark.parametrize("kind", ["traffic", "wind", "rain", "babble", "engine", "music"])
def test_noise_has_the_snr_asked_for_whatever_silence_surrounds_the_speech(kind):
    clean = np.pad(tone(440), 2 * RATE)
    noise = degrade(clean, Line(noise_snr_db=10, noises=(kind,))) - clean
    assert db(tone(440), noise) == pytest.approx(10, abs=0.5)


@pytest.mark.parametrize("law", ["mulaw", "alaw"])
def test_g711_passes_the_telephone_band_in_step_with_the_input(law):
    assert db(tone(1000), degrade(tone(1000), Line(codec=law)) - tone(1000)) == pytest.approx(35, abs=5)
    assert all(db(degrade(tone(hz), Line(codec=law)), tone(hz)) < -25 for hz in (60, 5000))


def test_opus_damages_more_at_a_low_rate(speech):
    low, high = (degrade(speech, Line(codec="opus", opus_kbps=kbps)) - speech for kbps in (6, 64))
    assert high.std() < low.std() < 1.5 * speech.std()


def test_packets_are_lost_at_the_rate_asked_for_and_can_be_concealed():
    sound = tone(440, 120)
    silent, concealed = (degrade(sound, Line(loss=0.2, gap_ms=40, conceal=c)) for c in (False, True))
    assert np.mean(silent == 0) == pytest.approx(0.2, abs=0.03)
    assert np.mean(concealed == 0) < 0.01
    assert np.mean(concealed != sound) == pytest.approx(0.2, abs=0.03)


def test_a_line_can_be_changed_in_mid_stream():
    stream, silence = LineSimulator(Line()), np.zeros(RATE, np.float32)
    assert not stream.process(silence).any()
    stream.line = replace(stream.line, noise_snr_db=0)
    assert stream.process(silence).std() > 0.02
    stream.line = Line()
    assert not stream.process(silence).any()


def test_a_plain_folder_of_recordings_supplies_the_noise(tmp_path):
    soundfile.write(tmp_path / "hum.wav", tone(300), RATE)
    heard = LineSimulator(LINES["highway"], Sounds.load(tmp_path)).process(np.zeros(RATE, np.float32))
    assert np.abs(np.fft.rfft(heard)).argmax() == 300


def test_a_data_folder_keeps_test_noises_out_of_training(data):
    assert "traffic" in Sounds.load(data, "test").noises
    assert "traffic" not in Sounds.load(data, "train").noises


def test_mistakes_are_named(tmp_path):
    with pytest.raises(SaybackError, match="highway"):
        named_line("motorway")
    with pytest.raises(SaybackError, match="no recordings"):
        Sounds.load(tmp_path)
    with pytest.raises(SaybackError, match="'surf'"):
        degrade(tone(440), Line(noise_snr_db=0, noises=("surf",)))

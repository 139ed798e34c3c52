import numpy as np
import pytest

from sayback.audio import RATE
from sayback.corpus import read_corpus
from sayback.errors import SaybackError
from sayback.line.builtin import Builtin
from sayback.line.report import report_on
from sayback.line.score import BAD, WARN
from sayback.line.simulator import LINES, Line, LineSimulator, Sounds, degrade
from sayback.recordings import read_recording


@pytest.fixture(scope="module")
def rate():
    model = Builtin()
    return lambda audio: report_on("clip", [audio], model).overall


@pytest.mark.parametrize("line", [LINES["wideband"], LINES["clean"], Line(codec="alaw"), Line(codec="opus")])
@pytest.mark.parametrize("silence_s", [0, 4])
def test_a_clean_line_is_good_with_or_without_digital_silence(rate, speech, line, silence_s):
    score = rate(np.pad(degrade(speech, line), silence_s * RATE))
    assert score.risk < WARN
    assert max(score.causes.values()) < 0.5


def test_risk_rises_with_noise(rate, speech):
    risks = [
        np.mean([rate(degrade(speech, LINES[name], seed=seed)).risk for seed in range(6)])
        for name in ("clean", "highway", "storm", "gale")
    ]
    assert risks == sorted(risks)
    assert risks[1] > WARN
    assert risks[3] > BAD


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("storm", "noise"),
        ("tunnel", "reverb"),
        ("faint", "loudness"),
        ("clipped", "loudness"),
        ("passenger", "interfering_speech"),
        ("radio", "media_speech"),
        ("dropouts", "packet_loss"),
        ("cellular", "codec"),
    ],
)
def test_each_fault_is_named_on_real_voices(data, rate, name, cause):
    sounds = Sounds.load(data, "test")
    clips = [read_recording(clip.path) for clip in read_corpus(data, "test") if clip.kind == "phone_number"]
    scores = [rate(degrade(x * (0.05 / x.std()), LINES[name], sounds, seed)) for seed, x in enumerate(clips)]
    means = {key: np.mean([score.causes[key] for score in scores]) for key in scores[0].causes}
    assert max(means, key=means.get) == cause


def test_a_dropout_of_200_ms_inside_a_number_is_found(rate, speech):
    whole = degrade(speech[: 3 * RATE], LINES["clean"])
    middle = RATE + np.abs(whole[RATE : 2 * RATE]).argmax()
    score = rate(np.where(np.abs(np.arange(len(whole)) - middle) < RATE // 10, 0, whole))
    assert score.causes["packet_loss"] > 0.5
    assert score.risk > 0.3 > rate(whole).risk


@pytest.mark.parametrize("kind", ["rain", "traffic", "wind"])
def test_noise_alone_gets_no_score(rate, kind):
    noise = LineSimulator(Line(noise_snr_db=0, noises=(kind,))).process(np.zeros(5 * RATE, np.float32))
    with pytest.raises(SaybackError, match="no speech"):
        rate(noise)

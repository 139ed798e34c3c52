"""The real SDK as far as it goes with no licence and no model, then a stand-in for its analyser."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from sayback.audio import RATE
from sayback.errors import SaybackError
from sayback.line import tyto
from sayback.line.report import report_on
from sayback.line.scorers import open_scorer

sdk = pytest.importorskip("aic_sdk")

KEY = "not-a-real-key"


@pytest.fixture
def model_file(monkeypatch, tmp_path):
    monkeypatch.setenv("AIC_SDK_LICENSE", KEY)
    monkeypatch.setattr(tyto, "user_cache_path", lambda _: tmp_path)
    path = tmp_path / tyto.MODEL_IDS[sdk.get_compatible_model_version()] / "tyto.aicmodel"
    path.parent.mkdir()
    path.write_bytes(b"junk")
    return path


@pytest.fixture
def analysed(monkeypatch, model_file):
    windows = []

    def analyze(audio, rate):
        windows.append((len(audio), rate))
        return [SimpleNamespace(risk_score=0.6, **dict.fromkeys(tyto.CAUSES.values(), 0.1) | {"noise": 0.8})]

    monkeypatch.setattr(sdk, "Model", SimpleNamespace(from_file=str))
    monkeypatch.setattr(sdk, "FileAnalyzer", lambda model, key: SimpleNamespace(analyze=analyze))
    return windows


def test_the_installed_sdk_has_the_model_and_fields_that_we_read():
    assert sdk.get_compatible_model_version() in tyto.MODEL_IDS
    assert {"risk_score", *tyto.CAUSES.values()} <= set(dir(sdk.AnalysisResult))
    assert callable(sdk.FileAnalyzer.analyze)


def test_a_missing_licence_package_or_scorer_is_named(monkeypatch):
    with pytest.raises(SaybackError, match="AIC_SDK_LICENSE"):
        open_scorer("tyto")
    monkeypatch.setitem(sys.modules, "aic_sdk", None)
    with pytest.raises(SaybackError, match="uv sync --extra tyto"):
        open_scorer("tyto")
    with pytest.raises(SaybackError, match="builtin or tyto"):
        open_scorer("dnsmos")


def test_the_real_sdk_rejects_a_damaged_model_file(model_file):
    with pytest.raises(SaybackError, match=r"ModelInvalidError.*tyto\.aicmodel"):
        open_scorer("tyto")


def test_a_refused_key_is_not_repeated(monkeypatch, analysed):
    def refuse(model, key):
        raise sdk.LicenseFormatInvalidError(key)

    monkeypatch.setattr(sdk, "FileAnalyzer", refuse)
    with pytest.raises(SaybackError, match="LicenseFormatInvalidError") as caught:
        open_scorer("tyto")
    assert KEY not in str(caught.value)


def test_the_model_is_fetched_once(monkeypatch, model_file):
    asked = []

    def download(model_id, folder):
        asked.append(model_id)
        model_file.touch()
        return str(model_file)

    model_file.unlink()
    monkeypatch.setattr(sdk, "Model", SimpleNamespace(download=download))
    assert tyto.download() == tyto.download() == model_file
    assert asked == [model_file.parent.name]


def test_tyto_gets_five_whole_seconds_each_second(analysed):
    model, sound = open_scorer("tyto").model, np.full(7 * RATE, 0.1, np.float32)
    report = report_on("call", [sound], model).to_json()
    assert analysed == [(5 * RATE, RATE)] * 3
    assert (report["risk"], report["band"], report["cause"]) == (0.6, "bad", "noise")
    with pytest.raises(SaybackError, match="needs 5 s"):
        report_on("call", [sound[: 4 * RATE]], model)

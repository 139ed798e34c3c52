import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """A data folder of real recordings, named by SAYBACK_TEST_DATA."""
    folder = os.environ.get("SAYBACK_TEST_DATA")
    if not folder:
        pytest.skip("set SAYBACK_TEST_DATA to a data folder of real recordings")
    return Path(folder)


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """Keep the developer's keys, .env and database out of every test."""
    ours = ("SAYBACK_", "ASSEMBLYAI_", "DEEPGRAM_", "OPENAI_", "CARTESIA_", "AIC_", "LIVEKIT_", "TWILIO_")
    for name in list(os.environ):
        if name.startswith(ours) and not name.startswith("SAYBACK_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SAYBACK_DB", f"sqlite:///{tmp_path / 'calls.db'}")
    monkeypatch.chdir(tmp_path)

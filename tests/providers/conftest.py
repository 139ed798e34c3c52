import asyncio
import logging

import pytest
from rapidfuzz import fuzz

from sayback.agent import Agent
from sayback.speech import local
from sayback.speech.remote import listener, voice
from tests.standins.server import KEY
from tests.standins.vendors import open_vendors


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def resembles(heard, said):
    """Piper never says a thing the same way twice, and Whisper may miss a word of it."""
    return fuzz.ratio(heard.lower(), said.lower()) > 60


def agent_with(**plugins):
    return Agent(name="test", greeting="Hello.", **plugins)


@pytest.fixture
async def vendors(caplog):
    """The stand-ins. A test fails if it breaks a protocol, logs the key or leaves a task behind."""
    caplog.set_level(logging.DEBUG)
    before = asyncio.all_tasks()
    async with open_vendors() as opened:
        opened.assemblyai_stt.paced = False
        yield opened
    assert opened.violations == []
    for record in caplog.get_records("call"):
        assert KEY not in logging.Formatter().format(record) + repr(vars(record))
    await until(lambda: asyncio.all_tasks() - before <= {asyncio.current_task()})


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not look like a stalled provider."""
    monkeypatch.setattr(listener, "FINAL_S", 20.0)
    monkeypatch.setattr(voice, "STALL_S", 20.0)


@pytest.fixture
def no_local_models(monkeypatch):
    monkeypatch.setattr(local, "models_present", lambda: False)


@pytest.fixture(scope="session")
def local_models():
    local.local_stack()

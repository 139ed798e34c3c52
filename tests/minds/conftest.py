import pytest

from sayback.minds.router import embedder
from tests.minds.support import WeatherServer


@pytest.fixture(scope="session")
def router_model():
    embedder.download()


@pytest.fixture
async def weather(monkeypatch):
    async with WeatherServer() as server:
        for name, url in server.settings.items():
            monkeypatch.setenv(name, url)
        yield server

import pytest

from sayback.store import Store
from sayback.transports.browser import BrowserTransport
from tests.console.browser import Tabs, chromium
from tests.console.site import records_site
from tests.store.support import database


@pytest.fixture
async def tabs():
    async with chromium() as browser:
        tabs = Tabs(browser)
        yield tabs
        assert tabs.faults == []


@pytest.fixture
def in_text(monkeypatch):
    """Browser calls with no sound, so that they need no speech model and no time to speak."""
    monkeypatch.setattr(BrowserTransport, "rate", None)


@pytest.fixture
def database_url(request, tmp_path):
    with database(getattr(request, "param", "sqlite"), tmp_path) as url:
        yield url


@pytest.fixture
async def store(database_url):
    """Another server's connection to the database that `site` shows."""
    store = await Store.open(database_url)
    yield store
    await store.aclose()


@pytest.fixture
async def site(database_url, store):
    async with records_site(database_url) as site:
        yield site

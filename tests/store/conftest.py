import pytest

from sayback.store import Store
from tests.store.support import database, receiver, towing


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    with database(request.param, tmp_path) as url:
        yield url


@pytest.fixture
async def store(url):
    store = await Store.open(url)
    yield store
    await store.aclose()


@pytest.fixture
async def hook():
    async with receiver() as hook:
        yield hook


@pytest.fixture
async def delivering(url, hook):
    store = await Store.open(url, hook.settings)
    yield store
    await store.aclose()


@pytest.fixture
def truck():
    return towing()

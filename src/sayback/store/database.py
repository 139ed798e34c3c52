"""Transactions, run off the event loop."""

import asyncio
import json
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    StaticPool,
    Table,
    create_engine,
    event,
    exc,
    inspect,
    make_url,
    text,
)
from sqlalchemy.dialects import sqlite

from sayback.errors import SaybackError
from sayback.store.schema import REVISION

WAIT_S = 5
"""How long a connection or a lock is waited for."""
WRITE_S = 7


class StoreDown(SaybackError):
    """The database cannot be reached or written to. The message holds no stored value."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        in_memory = self.is_sqlite and self.url.database in (None, "", ":memory:")
        self.engine = _sqlite(self.url, in_memory) if self.is_sqlite else _postgres(self.url)
        self._writers = ThreadPoolExecutor(1 if self.is_sqlite else 4, "store-write")
        self._readers = self._writers if in_memory else ThreadPoolExecutor(3, "store-read")

    async def read[T](self, query: Callable[..., T], *args: Any) -> T:
        """Run `query(connection, *args)`. A slow one does not hold up writes."""
        return await asyncio.get_running_loop().run_in_executor(self._readers, self._run, False, query, args)

    async def write[T](self, work: Callable[..., T], *args: Any) -> T:
        """Run `work(connection, *args)` in one transaction, which is on disk when this returns.

        After StoreDown it may still have been committed, so work that is tried again must be safe to repeat.
        """
        try:
            async with asyncio.timeout(WRITE_S):
                return await self._write(work, *args)
        except TimeoutError:
            raise self._down(f"it gave no answer in {WRITE_S} s") from None

    async def _write[T](self, work: Callable[..., T], *args: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._writers, self._run, True, work, args)

    def _run[T](self, writing: bool, work: Callable[..., T], args: tuple[Any, ...]) -> T:
        try:
            with self.engine.begin() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
                return work(connection, *args)
        except (exc.DBAPIError, exc.TimeoutError) as error:
            raise self._down(str(getattr(error, "orig", error)).partition("\n")[0]) from None

    def _down(self, cause: str) -> StoreDown:
        return StoreDown(
            f"The database {self.url.set(query={})} cannot be used: {cause}. "
            "Check --db or SAYBACK_DB, that the database is up, and that its disk has room."
        )

    async def migrate(self) -> None:
        if await self.read(_revision) != REVISION:
            await self._write(_upgrade)

    async def scrub(self) -> None:
        """Leave no copy of deleted rows in SQLite's write-ahead log."""

        def checkpoint(connection: Connection) -> None:
            connection.exec_driver_sql("COMMIT")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

        if self.is_sqlite:
            await self.write(checkpoint)

    async def aclose(self) -> None:
        await asyncio.get_running_loop().run_in_executor(None, self.engine.dispose)
        for executor in (self._writers, self._readers):
            executor.shutdown(wait=False, cancel_futures=True)


def plain(value: Any) -> Any:
    """Any value as JSON holds it. What has no JSON form becomes its text."""
    return json.loads(_dumps(value), parse_constant=lambda _: None)


def upsert(connection: Connection, table: Table) -> Any:
    """An INSERT that takes ON CONFLICT."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def take_turns(connection: Connection) -> None:
    """Wait for every other transaction that called this. SQLite's writers already take turns."""
    if connection.dialect.name == "postgresql":
        let_go = "set_config('idle_in_transaction_session_timeout', '10s', true)"  # if this machine vanishes
        connection.execute(text(f"SELECT {let_go}, pg_advisory_xact_lock(hashtext('sayback'))"))


def _dumps(value: Any) -> str:
    try:
        return json.dumps(value, default=lambda other: to_jsonable_python(other, fallback=str))
    except TypeError, ValueError:
        return json.dumps(str(value))


def _parse(url: str) -> URL:
    try:
        parsed = make_url(url)
        driver = {"sqlite": "sqlite", "postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}
        return parsed.set(drivername=driver[parsed.get_backend_name()])
    except exc.ArgumentError, KeyError, ValueError:
        raise SaybackError(
            "The database URL is not understood. Write sqlite:///calls.db or postgresql://user@host/name."
        ) from None


def _sqlite(url: URL, in_memory: bool) -> Engine:
    if not in_memory:
        path = Path(str(url.database)).expanduser()
        url = url.set(database=str(path))
        try:
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode=0o600)
        except OSError as error:
            raise StoreDown(f"The database {path} cannot be made: {error.strerror}. Check --db.") from None
    engine = create_engine(
        url,
        connect_args={"timeout": WAIT_S, "isolation_level": None, "check_same_thread": False},
        poolclass=StaticPool if in_memory else None,
        hide_parameters=True,
    )
    event.listen(engine, "connect", _make_durable)
    return engine


def _make_durable(connection: sqlite3.Connection, _: object) -> None:
    deadline = time.monotonic() + WAIT_S
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:  # SQLite's own timeout does not cover the switch to WAL
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    connection.executescript("PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")


def _postgres(url: URL) -> Engine:
    limits = {"connect_timeout": WAIT_S, "tcp_user_timeout": 2000 * WAIT_S, "keepalives_idle": 2 * WAIT_S}
    try:
        return create_engine(url, connect_args=limits, pool_size=7, pool_pre_ping=True, hide_parameters=True)
    except ImportError:
        raise SaybackError(
            "PostgreSQL needs its driver. In the checkout, run: uv sync --extra postgres"
        ) from None


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def _upgrade(connection: Connection) -> None:
    from alembic import command, config, util

    take_turns(connection)
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "sayback.store:migrations")
    try:
        command.upgrade(settings, "head")
    except util.CommandError:
        raise SaybackError(
            "A newer Sayback or another program made this database. Upgrade, or name another with --db."
        ) from None

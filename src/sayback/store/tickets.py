"""Short-lived secrets that work once, on any server that shares the database."""

import hashlib
import secrets
import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, delete, insert

from sayback.store.schema import tickets


def issue(connection: Connection, purpose: str, holder: Mapping[str, Any], seconds: float) -> str:
    ticket, now = secrets.token_urlsafe(24), time.time()
    connection.execute(delete(tickets).where(tickets.c.expires_at < now))
    row = {"digest": _digest(purpose, ticket), "expires_at": now + seconds, "holder": holder}
    connection.execute(insert(tickets), row)
    return ticket


def redeem(connection: Connection, purpose: str, ticket: str) -> dict[str, Any] | None:
    valid = (tickets.c.digest == _digest(purpose, ticket)) & (tickets.c.expires_at >= time.time())
    return connection.execute(delete(tickets).where(valid).returning(tickets.c.holder)).scalar()


def _digest(purpose: str, ticket: str) -> str:
    return hashlib.sha256(ascii((purpose, ticket)).encode()).hexdigest()

"""Deleting a call deletes its events, recording and jobs with it."""

from typing import Any

from sqlalchemy import Connection, delete, exists, select

from sayback.store.jobs import Conflict, Missing
from sayback.store.log import silent_calls
from sayback.store.schema import CallStatus, actions, calls

BATCH = 100
"""Calls deleted in one transaction, so that live calls can write in between."""

_DELIVERING = exists().where(actions.c.call_id == calls.c.id, actions.c.delivery.in_(["pending", "failing"]))


def delete_call(connection: Connection, call_id: str) -> None:
    this = calls.c.id == call_id
    found = connection.execute(select(_live(), _DELIVERING).select_from(calls).where(this)).first()
    if found is None:
        raise Missing(f"There is no call {call_id}.")
    live, delivering = found
    if live:
        raise Conflict(f"Call {call_id} is still going on. Delete it once it has ended.")
    if delivering:
        raise Conflict(f"Call {call_id} has a job that is still being delivered. Delete it afterwards.")
    connection.execute(delete(calls).where(this))


def delete_batch(connection: Connection, before: float) -> int:
    old = select(calls.c.id).where(calls.c.started_at < before, ~_live(), ~_DELIVERING).limit(BATCH)
    return connection.execute(delete(calls).where(calls.c.id.in_(connection.scalars(old).all()))).rowcount


def _live() -> Any:
    return (calls.c.status == CallStatus.LIVE) & ~silent_calls()

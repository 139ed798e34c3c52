"""The work that follows from a change: running its tool, and delivering it.

In each lane, an action's changes go strictly in order. A process claims one for a while; if it dies, the
claim runs out and another process takes the same work, with the same key.
"""

import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, exists, func, select, update

from sayback.store.schema import Lane, Progress, actions, changes, outbox

Work = Row[Any]
"""An outbox row with its change, and the unchanging columns of its action."""

_earlier = outbox.alias("earlier")
_NEXT = (
    select(
        outbox,
        *changes.c["at", "kind", "author", "status", "arguments", "changed"],
        *actions.c["reference", "call_id", "agent", "tool", "caller_number", "identity", "sample"],
    )
    .join(changes, (changes.c.action_id == outbox.c.action_id) & (changes.c.version == outbox.c.version))
    .join(actions, actions.c.id == outbox.c.action_id)
    .where(outbox.c.progress == Progress.PENDING)
    .where(
        ~exists().where(
            _earlier.c.action_id == outbox.c.action_id,
            _earlier.c.lane == outbox.c.lane,
            _earlier.c.version < outbox.c.version,
            _earlier.c.progress != Progress.DONE,
        )
    )
    .order_by(outbox.c.due_at)
    .limit(50)
)


def due(connection: Connection, lane: Lane, *conditions: Any) -> list[Work]:
    ready = _NEXT.where(outbox.c.lane == lane, outbox.c.due_at <= time.time(), *conditions)
    return list(connection.execute(ready))


def backlog(connection: Connection) -> dict[str, int]:
    """How many deliveries are pending, and how many have failed."""
    owed = outbox.c.progress.in_([Progress.PENDING, Progress.FAILED]), outbox.c.lane == Lane.WEBHOOK
    counts = select(outbox.c.progress, func.count()).where(*owed).group_by(outbox.c.progress)
    return dict(connection.execute(counts).all())


def claim(connection: Connection, lane: Lane, key: str, version: int, seconds: float) -> Work | None:
    """None if it is not this change's turn, or another process has it."""
    this = outbox.c.action_id == key, outbox.c.lane == lane, outbox.c.version == version
    free = (outbox.c.attempts == 0) | (outbox.c.due_at <= time.time())
    work = connection.execute(_NEXT.where(*this, free)).first()
    if work is None:
        return None
    taken = {"attempts": work.attempts + 1, "due_at": time.time() + seconds}
    return (
        work
        if connection.execute(_row(work).where(outbox.c.attempts == work.attempts), taken).rowcount
        else None
    )


def ran(connection: Connection, work: Work, result: Any, error: str | None) -> None:
    outcome = {"result": result} if work.kind == "created" else {}
    _touch(connection, work, outcome | ({"attention": "failure"} if error else {}))
    connection.execute(_row(work), {"progress": Progress.FAILED if error else Progress.DONE, "error": error})


def delivered(connection: Connection, work: Work) -> None:
    _touch(connection, work, {})
    connection.execute(_row(work), {"progress": Progress.DONE, "error": None})
    rest = (
        (outbox.c.action_id == work.action_id)
        & (outbox.c.lane == work.lane)
        & (outbox.c.progress != Progress.DONE)
    )
    more = connection.execute(select(exists().where(rest))).scalar()
    _touch(connection, work, {"delivery": "pending" if more else "delivered"})
    _touch(connection, work, {"attention": None}, actions.c.attention == "undelivered")


def undelivered(connection: Connection, work: Work, error: str, retry_s: float | None, flag: bool) -> None:
    _touch(connection, work, {})
    later = {"progress": Progress.FAILED} if retry_s is None else {"due_at": time.time() + retry_s}
    if connection.execute(_row(work), {"error": error, **later}).rowcount and flag:
        _touch(connection, work, {"delivery": "failed" if retry_s is None else "failing"})
        _touch(connection, work, {"attention": "undelivered"}, actions.c.attention.is_(None))


def _row(work: Work) -> Any:
    return update(outbox).where(
        outbox.c.action_id == work.action_id,
        outbox.c.lane == work.lane,
        outbox.c.version == work.version,
        outbox.c.progress == Progress.PENDING,
    )


def _touch(connection: Connection, work: Work, values: Mapping[str, Any], *conditions: Any) -> None:
    """This also locks the action, which every writer does before it locks the outbox."""
    statement = update(actions).where(actions.c.id == work.action_id, *conditions)
    connection.execute(statement, {"updated_at": time.time(), **values})

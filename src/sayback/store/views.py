"""Stored calls and jobs in the form that the API gives them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Select, select

from sayback.store.jobs import Missing
from sayback.store.schema import Progress, actions, calls, changes, events, outbox, recordings

View = dict[str, Any]

_CALL = (
    "id", "agent", "transport", "caller_number", "sample", "recorded", "status", "end_reason", "attention",
    "urgent", "handoff", "transferred", "state", "locked", "line", "turns", "repairs", "reply_ms", "risk",
)  # fmt: skip
_JOB = (
    "id", "reference", "call_id", "agent", "tool", "sample", "status", "version", "attention", "delivery",
    "duplicate_of", "arguments", "result",
)  # fmt: skip


def timestamp(seconds: float | None) -> str | None:
    return (
        None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
    )


def job_views(connection: Connection, query: Select[Any]) -> list[View]:
    """The rows of a query on `actions`, each with its changes and the error that holds it up."""
    rows = connection.execute(query).mappings().all()
    keys = [row["id"] for row in rows]
    history = defaultdict(list)
    recorded = select(*changes.c["action_id", "version", "at", "kind", "author", "changed"])
    for key, version, at, kind, author, changed in connection.execute(
        recorded.where(changes.c.action_id.in_(keys)).order_by(changes.c.action_id, changes.c.version)
    ):
        history[key].append(
            {"version": version, "at": timestamp(at), "kind": kind, "author": author, "changed": changed}
        )
    stuck = select(outbox.c.action_id, outbox.c.error).where(
        outbox.c.action_id.in_(keys), outbox.c.progress != Progress.DONE, outbox.c.error.is_not(None)
    )
    errors = {row.action_id: row.error for row in connection.execute(stuck)}
    return [
        {name: row[name] for name in _JOB}
        | {
            "created_at": timestamp(row["created_at"]),
            "error": errors.get(row["id"]),
            "changes": history[row["id"]],
        }
        for row in rows
    ]


def call_views(connection: Connection, query: Select[Any]) -> list[View]:
    """The rows of a query on `calls`, each with its jobs."""
    rows = connection.execute(query).mappings().all()
    jobs = defaultdict(list)
    theirs = select(actions).where(actions.c.call_id.in_([row["id"] for row in rows]))
    for job in job_views(connection, theirs.order_by(actions.c.created_at)):
        jobs[job["call_id"]].append(job)
    return [
        {name: row[name] for name in _CALL}
        | {
            "started_at": timestamp(row["started_at"]),
            "ended_at": timestamp(row["ended_at"]),
            "fields": _corrected(row["fields"], jobs[row["id"]]),
            "actions": jobs[row["id"]],
        }
        for row in rows
    ]


def _corrected(fields: View, jobs: Sequence[View]) -> View:
    """The fields as they now stand: an amendment outranks what the call first heard."""
    for change in (change for job in jobs for change in job["changes"] if change["kind"] == "amended"):
        state = "corrected" if change["author"] == "dispatcher" else "confirmed"
        for name in change["changed"].keys() & fields.keys():
            value = change["changed"][name]
            fields[name] |= {"value": value if value is None else str(value), "state": state}
    return fields


def one_call(connection: Connection, call_id: str, skip_events: int = 0) -> View:
    found = call_views(connection, select(calls).where(calls.c.id == call_id))
    if not found:
        raise Missing(f"There is no call {call_id}. It may have been deleted.")
    told = select(events.c.data).where(events.c.call_id == call_id, events.c.seq >= skip_events)
    return found[0] | {"events": connection.scalars(told.order_by(events.c.seq)).all()}


def one_job(connection: Connection, key: str) -> View:
    found = job_views(connection, select(actions).where(actions.c.id == key))
    if not found:
        raise Missing(f"There is no job {key}.")
    return found[0]


def recording(connection: Connection, call_id: str) -> bytes:
    flac: bytes | None = connection.scalar(select(recordings.c.flac).where(recordings.c.call_id == call_id))
    if flac is None:
        raise Missing(f"There is no recording of call {call_id}. Calls are recorded only with --record.")
    return flac

"""Writes to an action. Each records a change and queues what must follow from it, in one transaction."""

import secrets
import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from sayback.errors import SaybackError
from sayback.store.database import take_turns
from sayback.store.duplicates import find_original
from sayback.store.schema import JobStatus, Lane, Progress, actions, calls, changes, outbox, search_text

Job = Row[Any]
"""A row of `actions`."""

ACTIVE = (JobStatus.OPEN, JobStatus.ASSIGNED)
MAX_GUESSES = 10
HEAD_START_S = 2.0
"""How long a caller's change is left for their own call to carry out, so that they hear how it went."""
HANDLED = ("created", "amended", "cancelled")
"""The changes that run the tool or one of its handlers."""


class Missing(SaybackError):
    """There is no such call or action."""


class Conflict(SaybackError):
    """The record is not as the writer last saw it, or its state forbids the change."""


def create(connection: Connection, new: Mapping[str, Any], deliver: bool, duplicate_hours: float) -> Job:
    """Store an action, or find it again if an earlier try with this key did land."""
    take_turns(connection)
    if earlier := _find(connection, actions.c.id == new["id"]):
        return earlier
    original = find_original(connection, new, duplicate_hours) if new["marks"] is not None else None
    now = time.time()
    row = {"reference": _reference(connection), "status": JobStatus.OPEN, "version": 0, "guesses": 0}
    row |= {"created_at": now, "updated_at": now, "search": "", **new}
    job = connection.execute(insert(actions).returning(actions), row).one()
    if original:
        held = {"status": JobStatus.HELD, "attention": "duplicate", "duplicate_of": original}
        return _record(connection, job, "held", "caller", deliver, held)
    return _record(connection, job, "created", "caller", deliver, {})


def change_by_caller(
    connection: Connection, key: str, changed: Mapping[str, Any] | None, handled: bool, deliver: bool
) -> tuple[Job, bool]:
    """Amend, or with None cancel. What cannot be applied is left as a request for a person: then False."""
    job = _locked(connection, key)
    if job.status != JobStatus.HELD and not (handled and job.status in ACTIVE):
        flag = {"attention": None if job.sample else "late_change"}
        return _record(connection, job, "requested", "caller", deliver, flag, changed), False
    if changed is None:
        return _record(connection, job, "cancelled", "caller", deliver, {"status": JobStatus.CANCELLED}), True
    amended = {"arguments": {**job.arguments, **changed}}
    return _record(connection, job, "amended", "caller", deliver, amended, changed), True


def reopen(connection: Connection, agent: str, tool: str, number: str, reference: str) -> Job | None:
    """A wrong reference counts against all of that number's jobs, so that ringing again does not help."""
    theirs = (
        (actions.c.caller_number == number)
        & (actions.c.agent == agent)
        & (actions.c.tool == tool)
        & actions.c.status.in_(ACTIVE)
        & ~actions.c.sample
    )
    job = _find(connection, theirs & (actions.c.reference == reference) & (actions.c.guesses < MAX_GUESSES))
    if job is None:
        connection.execute(update(actions).where(theirs).values(guesses=actions.c.guesses + 1))
    return job


def edit(connection: Connection, key: str, version: int, values: Mapping[str, Any], deliver: bool) -> Job:
    job = _locked(connection, key, version)
    if unknown := values.keys() - job.arguments.keys():
        raise Missing(f"This job has no field named {', '.join(sorted(unknown))}.")
    changed = {name: value for name, value in values.items() if value != job.arguments[name]}
    if not changed:
        return job
    return _record(
        connection, job, "amended", "dispatcher", deliver, {"arguments": job.arguments | changed}, changed
    )


def set_status(connection: Connection, key: str, version: int, status: JobStatus, deliver: bool) -> Job:
    job = _locked(connection, key, version)
    if status == job.status:
        return job
    if status == JobStatus.HELD:
        raise Conflict("A job that has been sent cannot be held. Cancel it instead.")
    if job.status == JobStatus.CANCELLED and _begun(connection, job):
        raise Conflict("This job has been cancelled, and cannot be opened again.")
    kind = status.value
    if status == JobStatus.OPEN:
        kind = "opened" if _begun(connection, job) else "created"
    seen_to = {"attention": None} if job.attention in ("duplicate", "late_change") else {}
    return _record(connection, job, kind, "dispatcher", deliver, {"status": status, **seen_to})


def resend(connection: Connection, key: str, deliver: bool) -> Job:
    """Try again whatever is stuck. With nothing stuck, send the job as it now stands."""
    job = _locked(connection, key)
    if job.sample:
        raise Conflict("A sample is never sent anywhere.")
    if not _begun(connection, job):
        raise Conflict("This job was held as a likely duplicate. Open it to send it.")
    stuck = (outbox.c.progress == Progress.FAILED) | (
        (outbox.c.progress == Progress.PENDING) & (outbox.c.lane == Lane.WEBHOOK)
    )
    again = update(outbox).where(outbox.c.action_id == key, stuck).returning(outbox.c.lane)
    lanes = (
        connection.execute(again, {"progress": Progress.PENDING, "attempts": 0, "due_at": 0}).scalars().all()
    )
    if not (lanes or deliver or job.delivery):
        raise Conflict("There is nowhere to send it. Set SAYBACK_WEBHOOK_URL.")
    values: dict[str, Any] = {"attention": None} if job.attention == "failure" else {}
    if Lane.WEBHOOK in lanes:
        values["delivery"] = "pending"
    return _record(connection, job, "resent", "dispatcher", deliver, values, quietly=bool(lanes))


def resolve(connection: Connection, call_id: str) -> None:
    seen_to = {"attention": None, "updated_at": time.time()}
    if not connection.execute(update(calls).where(calls.c.id == call_id), seen_to).rowcount:
        raise Missing(f"There is no call {call_id}.")
    connection.execute(update(actions).where(actions.c.call_id == call_id), seen_to)


def _record(
    connection: Connection,
    job: Job,
    kind: str,
    author: str,
    deliver: bool,
    values: Mapping[str, Any],
    changed: Mapping[str, Any] | None = None,
    *,
    quietly: bool = False,
) -> Job:
    now = time.time()
    lanes = []
    if not quietly and kind != "requested" and (kind == "created" or _begun(connection, job)):
        lanes += [Lane.TOOL] if kind in HANDLED else []
        lanes += [Lane.WEBHOOK] if (deliver or job.delivery) and not job.sample else []
    arguments = values.get("arguments", job.arguments)
    row = {"version": job.version + 1, "updated_at": now, **values}
    row["search"] = search_text(job.reference, job.caller_number, *arguments.values())
    if Lane.WEBHOOK in lanes and job.delivery in (None, "delivered"):
        row["delivery"] = "pending"
    job = connection.execute(update(actions).where(actions.c.id == job.id).returning(actions), row).one()
    this = {"action_id": job.id, "version": job.version}
    change = {"at": now, "kind": kind, "author": author, "status": job.status, "arguments": arguments}
    connection.execute(insert(changes), this | change | {"changed": changed or {}})
    due_at = now + HEAD_START_S if author == "caller" else 0
    for lane in lanes:
        queued = {"lane": lane, "progress": Progress.PENDING, "attempts": 0, "due_at": due_at}
        connection.execute(insert(outbox), this | queued)
    return job


def _begun(connection: Connection, job: Job) -> bool:
    """False for a duplicate that was never let through: nobody outside knows of it."""
    created = select(changes.c.version).where(changes.c.action_id == job.id, changes.c.kind == "created")
    return connection.execute(created).first() is not None


def _find(connection: Connection, condition: Any) -> Job | None:
    return connection.execute(select(actions).where(condition).with_for_update()).first()


def _locked(connection: Connection, key: str, version: int | None = None) -> Job:
    job = _find(connection, actions.c.id == key)
    if job is None:
        raise Missing(f"There is no job {key}.")
    if version not in (None, job.version):
        raise Conflict("Someone else has changed this job. Look at it again, then repeat your change.")
    return job


def _reference(connection: Connection) -> str:
    """Six digits, and more once most of those are taken."""
    tries = 0
    while True:
        lowest = 10 ** (5 + tries // 5)
        reference = str(lowest + secrets.randbelow(9 * lowest))
        if connection.execute(select(actions.c.id).where(actions.c.reference == reference)).first() is None:
            return reference
        tries += 1

"""Whether a new action is likely one that is already under way."""

import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, select

from sayback.store.schema import JobStatus, actions, searchable

Marks = Mapping[str, str]
"""Of the arguments that identify a job, what each identifies: its `subject`, or a `contact`."""

ROLES = {"plate": "subject", "phone": "contact", "email": "contact"}
"""By the kind of field."""


def find_original(connection: Connection, job: Mapping[str, Any], hours: float) -> str | None:
    recent = select(actions.c.id, actions.c.arguments, actions.c.marks, actions.c.caller_number).where(
        actions.c.status.in_([JobStatus.OPEN, JobStatus.ASSIGNED]),
        actions.c.created_at > time.time() - hours * 3600,
        actions.c.agent == job["agent"],
        actions.c.tool == job["tool"],
        actions.c.call_id != job["call_id"],
        actions.c.marks.is_not(None),
    )
    return next((other.id for other in connection.execute(recent) if alike(job, other._asdict())), None)


def alike(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Two plates settle it, since one number may ring about two cars. Otherwise a shared contact does."""
    subjects = _values(one, "subject"), _values(other, "subject")
    if all(subjects):
        return bool(subjects[0] & subjects[1])
    return bool(_contacts(one) & _contacts(other))


def _values(job: Mapping[str, Any], role: str) -> set[str]:
    given = (job["arguments"].get(name) for name, its_role in job["marks"].items() if its_role == role)
    return {searchable(value) for value in given if value}


def _contacts(job: Mapping[str, Any]) -> set[str]:
    number = {searchable(job["caller_number"])} if job["caller_number"] else set()
    return _values(job, "contact") | number

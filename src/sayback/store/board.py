"""Finding calls and jobs, for the board, the API and the export."""

import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Table,
    exists,
    false,
    select,
    true,
    tuple_,
    union,
    union_all,
)

from sayback.store.jobs import Missing
from sayback.store.schema import CallStatus, JobStatus, actions, calls, searchable
from sayback.store.views import View, call_views, job_views

Condition = ColumnElement[bool]

RARE = 1000


class Show(StrEnum):
    ALL = "all"
    ATTENTION = "attention"
    LIVE = "live"
    OPEN = "open"
    HELD = "held"
    ASSIGNED = "assigned"
    DONE = "done"
    CANCELLED = "cancelled"


# A range, where IS NOT NULL would do, because SQLite then takes the index.
_FLAGGED = calls.c.id.in_(
    union(
        select(calls.c.id).where(calls.c.attention > "").correlate(None),
        select(actions.c.call_id).where(actions.c.attention > ""),
    )
)
_LIVE = calls.c.status == CallStatus.LIVE
_NEWEST = calls.c.started_at.desc(), calls.c.id.desc()


@dataclass(frozen=True)
class Search:
    q: str = ""
    """Part of a reference, a caller's number or any value. Case, spaces and punctuation do not count."""
    show: Show = Show.ALL
    days: float | None = None

    def conditions(self, connection: Connection) -> list[Condition]:
        found: list[Condition] = []
        if self.q.strip():
            found.append(_either(connection, _mentions(calls, self.q), _mentions(actions, self.q)))
        if self.days:
            found.append(calls.c.started_at >= time.time() - self.days * 86_400)
        if self.show is Show.ATTENTION:
            found.append(_FLAGGED)
        elif self.show is Show.LIVE:
            found.append(_LIVE)
        elif self.show is not Show.ALL:
            found.append(_either(connection, false(), (actions.c.status == self.show) & ~actions.c.sample))
        return found


def _either(connection: Connection, of_call: Condition, of_job: Condition) -> Condition:
    """Rare matches are listed once. Common ones are tested row by row, since a page of them soon fills."""
    matches = union_all(select(calls.c.id).where(of_call), select(actions.c.call_id).where(of_job))
    ids = connection.scalars(matches.limit(RARE)).all()
    if len(ids) < RARE:
        return calls.c.id.in_(ids)
    # "IS TRUE" keeps SQLite on the job's call_id index, rather than that of its status.
    return of_call | exists().where(actions.c.call_id == calls.c.id, of_job.is_(true()))


def _mentions(table: Table, text: str) -> Condition:
    wanted = searchable(text)
    return table.c.search.contains(wanted) if wanted else false()


def board(connection: Connection, search: Search, limit: int) -> View:
    """Up to `limit` calls in each group. Danger that nobody has seen to comes first of all."""
    wanted = search.conditions(connection)
    danger = calls.c.urgent & calls.c.attention.is_not(None)

    def group(*conditions: Condition, first: tuple[Any, ...] = ()) -> View:
        found = select(calls.c.id).where(*wanted, *conditions).order_by(*first, *_NEWEST).limit(limit + 1)
        ids = connection.scalars(found).all()
        rows = select(calls).where(calls.c.id.in_(ids[:limit])).order_by(*first, *_NEWEST)
        return {"calls": call_views(connection, rows), "more": len(ids) > limit}

    return {
        "attention": group(_FLAGGED, first=(danger.desc(),)),
        "live": group(_LIVE, ~_FLAGGED),
        "rest": group(~_LIVE, ~_FLAGGED),
    }


def find_calls(connection: Connection, search: Search, limit: int, before: str | None = None) -> list[View]:
    query = select(calls).where(*search.conditions(connection))
    return call_views(connection, _page(connection, query, calls, "started_at", limit, before))


def find_jobs(
    connection: Connection, text: str, status: JobStatus | None, limit: int, before: str | None = None
) -> list[View]:
    query = select(actions).where(*([_mentions(actions, text)] if text.strip() else []))
    if status:
        query = query.where(actions.c.status == status)
    return job_views(connection, _page(connection, query, actions, "created_at", limit, before))


def _page(
    connection: Connection, query: Select[Any], table: Table, made: str, limit: int, before: str | None
) -> Select[Any]:
    """Newest first, from the row after the one whose id is `before`."""
    if before:
        moment = connection.scalar(select(table.c[made]).where(table.c.id == before))
        if moment is None:
            raise Missing(f"There is nothing with the id {before} to go on from.")
        query = query.where(table.c[made] <= moment, tuple_(table.c[made], table.c.id) < (moment, before))
    return query.order_by(table.c[made].desc(), table.c.id.desc()).limit(limit)


def call_ids(connection: Connection, search: Search) -> list[str]:
    return list(
        connection.scalars(select(calls.c.id).where(*search.conditions(connection)).order_by(*_NEWEST))
    )


def these_calls(connection: Connection, ids: list[str]) -> list[View]:
    return call_views(connection, select(calls).where(calls.c.id.in_(ids)).order_by(*_NEWEST))


def value_names(connection: Connection, ids: list[str]) -> list[str]:
    """The name of every field and argument in these calls."""
    held = (
        *connection.scalars(select(calls.c.fields).where(calls.c.id.in_(ids))),
        *connection.scalars(select(actions.c.arguments).where(actions.c.call_id.in_(ids))),
    )
    return list(dict.fromkeys(name for values in held for name in values))

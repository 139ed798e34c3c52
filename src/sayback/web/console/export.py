"""Calls as a file, written a batch at a time."""

import csv
import io
import json
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from typing import Any

from sayback.store import Store, board
from sayback.store.views import View

BATCH = 200
CALL_COLUMNS = (
    "id",
    "started_at",
    "ended_at",
    "agent",
    "transport",
    "caller_number",
    "sample",
    "end_reason",
    "attention",
)
JOB_COLUMNS = ("reference", "tool", "status", "delivery")
COLUMNS = (*CALL_COLUMNS, *JOB_COLUMNS)

# Some spreadsheets also begin a cell at a semicolon or a line break, whatever the quotes say.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[=+\-@])""")


def _batches(ids: list[str]) -> Iterator[list[str]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


async def as_json(store: Store, ids: list[str]) -> AsyncIterator[str]:
    yield "["
    separator = "\n"
    for batch in _batches(ids):
        if calls := await store.read(board.these_calls, batch):
            yield separator + ",\n".join(map(json.dumps, calls))
            separator = ",\n"
    yield "\n]\n"


async def as_csv(store: Store, ids: list[str]) -> AsyncIterator[str]:
    """A row for each job, and one for each call that has none."""
    names: dict[str, None] = {}
    for batch in _batches(ids):
        names |= dict.fromkeys(await store.read(board.value_names, batch))
    header = [*COLUMNS, *(f"field_{name}" if name in COLUMNS else name for name in names)]
    yield "\N{BYTE ORDER MARK}" + _lines([header])
    for batch in _batches(ids):
        calls = await store.read(board.these_calls, batch)
        yield _lines(_row(call, job, names) for call in calls for job in call["actions"] or [{}])


def _row(call: View, job: View, names: Iterable[str]) -> list[Any]:
    values = job["arguments"] if job else _settled(call["fields"])
    return [*map(call.get, CALL_COLUMNS), *map(job.get, JOB_COLUMNS), *map(values.get, names)]


def _settled(fields: View) -> View:
    """Without a job, a value that the caller never agreed to says so."""
    return {
        name: field["value"] if field["state"] == "confirmed" else f"{field['value']} (unconfirmed)"
        for name, field in fields.items()
        if field["value"] is not None
    }


def _lines(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
    return _FORMULA.sub(r"\1'", text) if isinstance(text, str) else text

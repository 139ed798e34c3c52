"""How calls have gone over time. Samples and calls still going on are left out."""

import time
from collections import Counter

from sqlalchemy import Connection, Integer, case, cast, func, select

from sayback.store.schema import CallStatus, calls
from sayback.store.views import View, timestamp

HOUR_S, DAY_S = 3_600, 86_400

_SUMS = {
    "calls": func.count(),
    "completed": func.count(case((calls.c.end_reason == "completed", 1))),
    "handoffs": func.count(calls.c.handoff),
    "repairs": func.sum(calls.c.repairs),
    "captured": func.sum(calls.c.captured),
    "reply_ms": func.sum(calls.c.reply_ms),
    "timed": func.count(calls.c.reply_ms),
    "risk": func.sum(calls.c.risk),
    "scored": func.count(calls.c.risk),
}


def overview(connection: Connection, days: int, utc_offset_minutes: int) -> View:
    """By the hour for one day, otherwise by the day, in the reader's time zone."""
    step, steps = (HOUR_S, 24) if days == 1 else (DAY_S, days)
    now = time.time()
    first = now - (now + 60 * utc_offset_minutes) % step - (steps - 1) * step
    elapsed = (calls.c.started_at - first) / step
    period = cast(elapsed if connection.dialect.name == "sqlite" else func.floor(elapsed), Integer)
    query = (
        select(period.label("period"), *_SUMS.values())
        .where(calls.c.started_at >= first, ~calls.c.sample, calls.c.status != CallStatus.LIVE)
        .group_by("period")
    )
    periods: list[Counter[str]] = [Counter() for _ in range(steps)]
    for index, *sums in connection.execute(query):
        periods[min(index, steps - 1)].update(
            {name: value or 0 for name, value in zip(_SUMS, sums, strict=True)}
        )
    return {
        "step_s": step,
        "total": _figures(sum(periods, Counter())),
        "periods": [
            {"start": timestamp(first + index * step), **_figures(sums)} for index, sums in enumerate(periods)
        ],
    }


def _figures(sums: Counter[str]) -> View:
    def mean(total: str, among: str) -> float | None:
        return sums[total] / sums[among] if sums[among] else None

    return {
        "calls": sums["calls"],
        "completed": sums["completed"],
        "handoffs": sums["handoffs"],
        "repairs_per_field": mean("repairs", "captured"),
        "reply_ms": mean("reply_ms", "timed"),
        "risk": mean("risk", "scored"),
    }

"""What is known of a phone call after its stream has closed."""

import time
from typing import Any

from sqlalchemy import Connection, Row, func, insert, select, update

from sayback.events import HandedOff
from sayback.store.schema import calls, events


def ending(connection: Connection, call_id: str) -> Row[Any] | None:
    return connection.execute(
        select(*calls.c["end_reason", "transferred"]).where(calls.c.id == call_id)
    ).first()


def flag_call_back(connection: Connection, call_id: str) -> bool:
    """Nobody took the caller over. False if there is no such call."""
    now, reason = time.time(), func.coalesce(calls.c.handoff, "dropped")
    flagged = update(calls).where(calls.c.id == call_id).values(attention=reason, updated_at=now)
    call = connection.execute(flagged.returning(calls)).first()
    if call and call.transferred:
        connection.execute(flagged.values(transferred=False, end_reason="handoff"))
        event = HandedOff(t=round(now - call.started_at, 3), reason=call.handoff, urgent=call.urgent)
        seq = connection.scalar(select(func.count()).where(events.c.call_id == call_id))
        connection.execute(
            insert(events), {"call_id": call_id, "seq": seq, "type": event.type, "data": event.to_json()}
        )
    return call is not None

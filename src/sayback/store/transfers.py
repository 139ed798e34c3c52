"""What is known of a phone call after its stream has closed."""

import time
from enum import Enum, auto

from sqlalchemy import Connection, func, insert, select, update

from sayback.events import HandedOff
from sayback.store.schema import calls, events


class Ending(Enum):
    NOT_TAKEN = auto()
    FINISHED = auto()
    WANTS_A_PERSON = auto()


def stream_ended(connection: Connection, call_id: str) -> Ending:
    """Twilio asks only while the caller is on the line, so a call that seems hung up has lost its stream."""
    call = connection.execute(
        select(*calls.c["end_reason", "transferred"]).where(calls.c.id == call_id)
    ).first()
    if call is None:
        return Ending.NOT_TAKEN
    if call.transferred:
        return Ending.WANTS_A_PERSON
    if call.end_reason not in (None, "dropped", "failed", "hung_up"):
        return Ending.FINISHED
    flag_call_back(connection, call_id)
    return Ending.WANTS_A_PERSON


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

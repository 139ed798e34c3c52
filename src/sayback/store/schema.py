"""The tables. Times are Unix seconds, except an event's `t`, which is seconds into its call."""

from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    TypeDecorator,
    UnicodeText,
)

REVISION = "0001"
"""The migration that these tables match."""

metadata = MetaData()


class Text(TypeDecorator[str]):
    """Text without what a database would refuse: NUL, and halves of surrogate pairs."""

    impl = UnicodeText
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: object) -> str | None:
        return value and value.encode(errors="replace").decode().replace("\0", "?")


class CallStatus(StrEnum):
    LIVE = "live"
    ENDED = "ended"
    DROPPED = "dropped"
    """Its server stopped without ending it."""


class JobStatus(StrEnum):
    OPEN = "open"
    HELD = "held"
    """A likely duplicate: nothing is run or sent until a person opens it."""
    ASSIGNED = "assigned"
    DONE = "done"
    CANCELLED = "cancelled"


class Lane(StrEnum):
    TOOL = "tool"
    WEBHOOK = "webhook"


class Progress(StrEnum):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


def _required(name: str, kind: Any, *rest: Any) -> Column[Any]:
    return Column(name, kind, *rest, nullable=False)


def _part_of(name: str, parent: str) -> Column[Any]:
    return Column(name, Text, ForeignKey(parent, ondelete="CASCADE"), primary_key=True)


calls = Table(
    "calls",
    metadata,
    Column("id", Text, primary_key=True),
    _required("agent", Text),
    _required("transport", Text),
    Column("caller_number", Text),
    _required("sample", Boolean),
    _required("status", Text),
    _required("started_at", Double),
    _required("updated_at", Double),  # also the heartbeat of a live call
    Column("ended_at", Double),
    Column("end_reason", Text),
    Column("attention", Text),  # why it needs a person: a handoff's reason, or dropped; null once seen to
    _required("urgent", Boolean),
    Column("handoff", Text),
    _required("transferred", Boolean),
    _required("recorded", Boolean),
    _required("turns", Integer),
    _required("captured", Integer),  # fields that have had a value
    _required("repairs", Integer),
    Column("reply_ms", Double),  # median
    Column("risk", Double),  # mean
    Column("state", Text),
    Column("locked", Text),
    _required("search", Text),
    Column("line", JSON),  # the last line event's risk, band, cause and causes
    _required("fields", JSON),  # name: {label, value, state, required}
    Index("calls_by_start", "started_at", "search"),
    Index("calls_by_status", "status", "started_at"),
    Index("calls_by_attention", "attention", "started_at"),
    Index("calls_by_update", "updated_at"),
)

events = Table(
    "events",
    metadata,
    _part_of("call_id", "calls.id"),
    Column("seq", Integer, primary_key=True),
    _required("type", Text),
    _required("data", JSON),  # the whole event
)

recordings = Table("recordings", metadata, _part_of("call_id", "calls.id"), _required("flac", LargeBinary))

actions = Table(
    "actions",
    metadata,
    Column("id", Text, primary_key=True),  # the idempotency key
    _required("reference", Text),
    _required("call_id", Text, ForeignKey("calls.id", ondelete="CASCADE")),
    _required("agent", Text),
    _required("tool", Text),
    Column("caller_number", Text),
    Column("identity", Text),
    _required("sample", Boolean),
    _required("status", Text),
    _required("version", Integer),  # of its latest change
    _required("created_at", Double),
    _required("updated_at", Double),
    Column("attention", Text),  # duplicate, late_change, failure or undelivered; null once seen to
    Column("delivery", Text),  # pending, failing, failed or delivered; null with no webhook
    Column("duplicate_of", Text),
    _required("guesses", Integer),  # wrong references given from its caller's number
    _required("search", Text),
    _required("arguments", JSON),
    Column("marks", JSON(none_as_null=True)),  # what a duplicate would share with it
    Column("result", JSON),
    Index("actions_by_reference", "reference", unique=True),
    Index("actions_by_call", "call_id"),
    Index("actions_by_creation", "created_at", "search"),
    Index("actions_by_status", "status", "created_at"),
    Index("actions_by_attention", "attention", "created_at"),
    Index("actions_by_number", "caller_number"),
    Index("actions_by_update", "updated_at"),
)

changes = Table(
    "changes",
    metadata,
    _part_of("action_id", "actions.id"),
    Column("version", Integer, primary_key=True),
    _required("at", Double),
    _required("kind", Text),  # created, held, amended, cancelled, assigned, done, opened, resent or requested
    _required("author", Text),  # caller or dispatcher
    _required("status", Text),  # this and the arguments as they stood after the change
    _required("arguments", JSON),
    _required("changed", JSON),  # name: new value; of a request, what was asked for ({} to cancel)
)

outbox = Table(
    "outbox",
    metadata,
    _part_of("action_id", "actions.id"),
    Column("lane", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    _required("progress", Text),
    _required("attempts", Integer),
    _required("due_at", Double),  # while an attempt runs, when another process may take it over
    Column("error", Text),
    Index("outbox_by_due", "progress", "lane", "due_at"),
)

memories = Table(
    "memories",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("identity", Text),
    _required("text", Text),
    _required("at", Double),
    Index("memories_by_identity", "identity"),
)

tickets = Table(
    "tickets",
    metadata,
    Column("digest", Text, primary_key=True),
    _required("expires_at", Double),
    _required("holder", JSON),
    Index("tickets_by_expiry", "expires_at"),
)


def searchable(text: str) -> str:
    """The form in which a value stands in a `search` column. Look for it with LIKE '%...%'."""
    return "".join(filter(str.isalnum, text)).upper()


def search_text(*values: object) -> str:
    """Short values come first, so that a long one cannot push a plate past what an index holds."""
    words = {searchable(str(value)) for value in values if value is not None}
    return " ".join(sorted(words, key=lambda word: (len(word), word)))[:500]

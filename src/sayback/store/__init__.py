"""Calls, events, actions and their outbox, and memories, in SQLite or PostgreSQL."""

from sayback.store.database import StoreDown
from sayback.store.jobs import Conflict, Missing
from sayback.store.log import CallLog
from sayback.store.store import Store

__all__ = ["CallLog", "Conflict", "Missing", "Store", "StoreDown"]

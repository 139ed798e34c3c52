"""Notes that belong to one caller."""

import time

from sqlalchemy import Connection, delete, insert, select

from sayback.store.database import Database
from sayback.store.schema import memories


class CallMemories:
    """For a caller who is not known: gone when the call ends."""

    def __init__(self) -> None:
        self._notes: dict[str, None] = {}

    async def add(self, text: str) -> None:
        self._notes.pop(text, None)
        self._notes[text] = None

    async def all(self) -> list[str]:
        return list(self._notes)

    async def remove(self, text: str) -> None:
        self._notes.pop(text, None)


class StoredMemories:
    def __init__(self, database: Database, identity: str) -> None:
        self._database, self._identity = database, identity

    async def add(self, text: str) -> None:
        def add(connection: Connection) -> None:
            self._remove(connection, text)
            connection.execute(
                insert(memories), {"identity": self._identity, "text": text, "at": time.time()}
            )

        await self._database.write(add)

    async def all(self) -> list[str]:
        query = select(memories.c.text).where(memories.c.identity == self._identity).order_by(memories.c.id)
        return await self._database.read(lambda connection: list(connection.scalars(query)))

    async def remove(self, text: str) -> None:
        await self._database.write(self._remove, text)

    def _remove(self, connection: Connection, text: str) -> None:
        connection.execute(
            delete(memories).where(memories.c.identity == self._identity, memories.c.text == text)
        )

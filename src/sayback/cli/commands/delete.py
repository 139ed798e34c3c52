from typing import Annotated

import typer

from sayback.cli.options import Db
from sayback.errors import SaybackError


def delete(
    calls: Annotated[
        list[str] | None, typer.Argument(metavar="[CALL_ID]...", help="The calls to delete.")
    ] = None,
    older_than: Annotated[
        float | None, typer.Option(metavar="DAYS", min=0, help="Delete every call that began longer ago.")
    ] = None,
    db: Db = None,
) -> None:
    """Delete calls for good, with their events, recordings and jobs."""
    import asyncio
    import math

    from sayback.store import Store

    if bool(calls) == (older_than is not None) or not math.isfinite(older_than or 0):
        raise SaybackError("Give either the ids of calls, or --older-than and a number of days.")

    async def run() -> None:
        store = await Store.open(db)
        try:
            for call_id in dict.fromkeys(calls or ()):
                await store.delete(call_id)
                print(f"Deleted call {call_id}.")
            if older_than is not None:
                print(f"Calls deleted: {await store.delete_older(older_than)}.")
        finally:
            await store.aclose()

    asyncio.run(run())

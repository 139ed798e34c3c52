"""Delivers changes to the webhook, signed to the Standard Webhooks specification."""

import json
import logging
from datetime import UTC, datetime

from sayback.store import outbox
from sayback.store.database import Database
from sayback.store.schema import Lane

logger = logging.getLogger(__name__)

TIMEOUT_S = 10.0
RETRIES_S = (0.5, 1, 2, 4, 8, 15, 30, *[60] * 59)
"""It stops after an hour: by then a person should decide whether a truck is still wanted."""
FLAG_AFTER = 5
"""Failed attempts before the job asks for a person."""


class Courier:
    def __init__(self, database: Database, url: str, key: bytes) -> None:
        import aiohttp
        from standardwebhooks import Webhook

        self._database, self._url, self._signer = database, url, Webhook(key)
        self._http = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT_S))

    async def deliver(self, key: str, version: int) -> bool:
        """Make one attempt, unless another process is making it. True if the receiver took it."""
        work = await self._database.write(outbox.claim, Lane.WEBHOOK, key, version, TIMEOUT_S + 2)
        if work is None:
            return False
        error = await self._post(work)
        if error is None:
            await self._database.write(outbox.delivered, work)
            return True
        attempt = work.attempts + 1
        logger.warning("Delivery failed: %s", error, extra={"action": work.action_id, "attempt": attempt})
        retry_s = RETRIES_S[work.attempts] if work.attempts < len(RETRIES_S) else None
        await self._database.write(outbox.undelivered, work, error, retry_s, attempt >= FLAG_AFTER)
        return False

    async def aclose(self) -> None:
        await self._http.close()

    async def _post(self, work: outbox.Work) -> str | None:
        import aiohttp

        message_id = work.action_id if work.kind == "created" else f"{work.action_id}-{work.version}"
        body, now = _body(work), datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "idempotency-key": message_id,
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        try:
            async with self._http.post(self._url, data=body, headers=headers, allow_redirects=False) as reply:
                return None if 200 <= reply.status < 300 else f"the receiver answered {reply.status}"
        except TimeoutError:
            return f"no answer in {TIMEOUT_S:.0f} s"
        except aiohttp.ClientError as error:  # its message may hold the URL, and that a secret
            return f"no connection ({type(error).__name__})"


def _body(work: outbox.Work) -> str:
    names = ("reference", "version", "status", "agent", "tool", "arguments", "changed", "author", "call_id")
    return json.dumps(
        {
            "type": f"action.{work.kind}",
            "timestamp": datetime.fromtimestamp(work.at, UTC).isoformat(),
            "data": {"idempotency_key": work.action_id} | {name: getattr(work, name) for name in names},
        }
    )

"""Says why a plugin failed without quoting it: its errors can hold the key, or what was being said."""

from dataclasses import dataclass

import aiohttp
from livekit.agents import APIConnectOptions, APIError, APIStatusError

ONCE = APIConnectOptions(max_retry=0, timeout=3.0)
"""A plugin's own retries would lose the audio in flight, wait seconds, and log the error whole."""

REFUSED = (401, 402, 403, 1008)


class Reported(APIStatusError):
    """An error frame from a vendor, with the key taken out."""


@dataclass(frozen=True, slots=True)
class Fault:
    cause: str
    lasting: bool = False
    """Trying again cannot help."""
    key_refused: bool = False


def fault_of(error: BaseException) -> Fault:
    if isinstance(error, aiohttp.ClientResponseError):
        error = APIStatusError("", status_code=error.status)
    if not isinstance(error, APIStatusError):
        return Fault(type(error).__name__, lasting=isinstance(error, APIError) and not error.retryable)
    code = error.status_code
    crowded = "too many" in error.message.lower()
    key_refused = code in REFUSED and not crowded and "DATA-" not in str(error)
    detail = error.message if isinstance(error, Reported) else ""
    if isinstance(error.body, dict) and not detail:
        detail = " ".join(str(error.body[name]) for name in ("error_type", "param") if error.body.get(name))
    return Fault(f"error {code} {detail}".strip(), key_refused or not error.retryable, key_refused)

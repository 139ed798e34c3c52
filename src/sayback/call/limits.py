"""How much one caller may send."""

import time

from sayback.call.admission import Refused

MESSAGE_BYTES = 128 * 1024
"""The most in one socket message or request body."""


class Allowance:
    """Refills at a steady rate, up to a burst."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._rate, self._burst = per_second, burst
        self._left, self._at = burst, time.monotonic()

    def spend(self, amount: float = 1) -> bool:
        now = time.monotonic()
        self._left, self._at = min(self._burst, self._left + (now - self._at) * self._rate), now
        if amount > self._left:
            return False
        self._left -= amount
        return True


class Inflow:
    """One socket's limits. The bursts leave room to catch up after a stall in the network."""

    def __init__(self) -> None:
        self._messages = Allowance(per_second=400, burst=4000)
        self._audio = Allowance(per_second=1.5, burst=30)
        self._inputs = Allowance(per_second=5, burst=60)

    def message(self) -> None:
        if not self._messages.spend():
            raise Refused("Too many messages. Send audio in pieces of 20 ms or more.")

    def audio(self, seconds: float) -> None:
        if not self._audio.spend(seconds):
            raise Refused("Audio is arriving faster than it can be spoken. Send it in real time.")

    def input(self) -> None:
        """A key, a typed turn or a position."""
        if not self._inputs.spend():
            raise Refused("Too many keys or typed turns. Send at most five a second.")

"""What a call needs from whatever carries it."""

from sayback.audio import Audio
from sayback.events import Event


class Transport:
    """Only `transfer` and `hang_up` may wait: the rest queue their work and return."""

    name: str
    rate: int | None = None
    """The sample rate that it plays. None for text, where a line counts as played at once."""
    marks: bool = False
    """Whether it reports playback through `Call.played`. Otherwise the clock does."""
    keypad: bool = False
    typing: bool = False
    transfers: bool = False

    def play(self, audio: Audio, mark: str) -> None:
        """Queue a chunk of about 100 ms. The call keeps at most half a second ahead of playback."""

    def clear(self) -> None:
        """Drop all queued audio. The call ignores any later report of those chunks' marks."""

    def send(self, event: Event) -> None:
        """Pass on an event."""

    async def transfer(self, number: str) -> bool:
        """Connect the caller to a person. False if that cannot be done or nobody answers."""
        return False

    async def hang_up(self) -> None:
        """End the caller's leg. It is called once, last, also when the caller has already gone."""

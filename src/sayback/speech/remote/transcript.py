"""The words of the open turn, from a streaming recogniser's partials and finals."""

from dataclasses import dataclass, replace
from functools import reduce

from sayback.heard import Heard, joined


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    confidence: float | None = None
    start: float | None = None
    """Seconds into the call, like every time here; None where the recogniser gives no times."""
    end: float | None = None
    middles: tuple[float, ...] = ()
    """The middle of each word of the text."""

    def after(self, earlier: Piece) -> Piece:
        """What this version of a stretch of speech adds to an earlier one."""
        words = self.text.split()
        if earlier.end is not None and len(self.middles) == len(words):
            known = sum(middle <= earlier.end for middle in self.middles)
        else:
            known = len(earlier.text.split())
        return replace(self, text=" ".join(words[known:]), start=earlier.end, middles=self.middles[known:])


class Transcript:
    """Finals append and partials replace. Words that went out with one turn never come back in the next."""

    def __init__(self) -> None:
        self._finals: list[Piece] = []
        self._latest: Piece | None = None
        self._spent: Piece | None = None

    @property
    def partial(self) -> Piece | None:
        piece = self._latest and self._new(self._latest)
        return piece if piece and piece.text else None

    def take(self, piece: Piece, *, final: bool) -> None:
        self._latest = piece
        if final:
            if partial := self.partial:
                self._finals.append(partial)
            self.restart()

    def restart(self) -> None:
        """The recogniser begins a new stretch."""
        self._latest = self._spent = None

    def end_turn(self) -> None:
        self._finals.clear()
        self._spent = self._latest

    def heard(self) -> Heard:
        partial = self.partial
        pieces = [*self._finals, partial] if partial else self._finals
        if not pieces:
            return Heard("")
        return reduce(joined, (Heard(piece.text, confidence=piece.confidence) for piece in pieces))

    def _new(self, piece: Piece) -> Piece:
        return piece.after(self._spent) if self._spent else piece

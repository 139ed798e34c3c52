"""What answers an open turn: a language model, or the keyless router."""

from sayback.minds.opening import open_minds

__all__ = ["open_minds"]

"""What the pure core asks a call to do. A `Prompt` is to be said, and an `Event` to be sent out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sayback.events import Event
from sayback.heard import Heard
from sayback.tools import Tool
from sayback.verify.prompts import Prompt


@dataclass(frozen=True)
class Run:
    tool: Tool
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Amend:
    tool: Tool
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Cancel:
    tool: Tool


@dataclass(frozen=True)
class Reopen:
    """Look for the job of a caller who has rung back."""

    tool: Tool
    reference: str


@dataclass(frozen=True)
class Consult:
    """Let the mind answer this turn."""

    heard: Heard


@dataclass(frozen=True)
class Settle:
    """Tell the mind how its request to the gate ended."""

    tool: Tool
    outcome: str


@dataclass(frozen=True)
class HandOff:
    """Once all that is queued has been said, transfer the call or flag it for a call back."""

    reason: str


@dataclass(frozen=True)
class HangUp:
    """End the call once all that is queued has been said, unless the caller speaks up first."""

    reason: str


Command = Prompt | Event | Run | Amend | Cancel | Reopen | Consult | Settle | HandOff | HangUp

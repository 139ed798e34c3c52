"""How a simulated call went, and how many of them went together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

CONFIRMING = ("read_back", "summary", "repair")


@dataclass(frozen=True)
class Outcome:
    name: str
    line: str
    seed: int
    facts: dict[str, str | None]
    stored: dict[str, Any] | None
    """The action's arguments as the store holds them at the end. None if it never ran."""
    wrong: list[str]
    """The stored values that are wrong, as "plate" or "location.exit"."""
    given_up: list[str]
    """Required values that the caller knew, and that the action went without."""
    misread: list[str]
    """Values that were read back wrongly at some point."""
    events: list[dict[str, Any]]
    """The call's events, with `truth` events for what the caller really said."""

    def of(self, type: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["type"] == type]

    @property
    def dispatched(self) -> bool:
        return self.stored is not None

    @property
    def handoff(self) -> str | None:
        return next((str(event["reason"]) for event in self.of("handoff")), None)

    @property
    def failures(self) -> list[str]:
        unfinished = [] if self.dispatched else ["It ended with nothing done."]
        return [
            *(f"Wrong {name.replace('.', ' ')}." for name in self.wrong),
            *(f"The {name} was given up." for name in self.given_up),
            *([f"It went to a person ({self.handoff})."] if self.handoff else unfinished),
        ]

    @property
    def seconds(self) -> float:
        return float(self.events[-1]["t"])

    @property
    def confirming_s(self) -> float:
        """From the start of each read-back, summary or repair to the start of the agent's next line."""
        lines = pairwise(self.of("agent"))
        return float(
            sum(after["start"] - line["start"] for line, after in lines if line["purpose"] in CONFIRMING)
        )

    @property
    def lost(self) -> set[str]:
        return {name.partition(".")[0] for name in self.wrong} | {*self.given_up}

    @property
    def repaired(self) -> list[str]:
        return [name for name in self.misread if self.stored is not None and name not in self.lost]

    def transcript(self) -> list[tuple[float, str, str]]:
        """When, who and what. `caller` is what was said, and `heard` what the recogniser made of it."""
        rows = []
        for event in self.events:
            match event:
                case {"type": "truth" | "caller" | "agent", "text": text}:
                    who = {"truth": "caller", "caller": "heard"}.get(event["type"], "agent")
                    rows.append(
                        (
                            event["start"] if who == "agent" else event["t"],
                            who,
                            text + " --" * event.get("interrupted", 0),
                        )
                    )
                case {"type": "field", "step": "heard" | "agreed" | "given_up", "name": name, "value": value}:
                    rows.append(
                        (event["t"], "field", f"{name}: {value}, {event['state']} ({event['confidence']})")
                    )
                case {"type": "tool" | "amend", "arguments": arguments}:
                    rows.append((event["t"], event["type"], str(arguments)))
                case {"type": "handoff" | "end", "reason": reason}:
                    rows.append((event["t"], event["type"], reason))
        return sorted(rows, key=lambda row: row[0])


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    return {
        "calls": len(outcomes),
        "dispatched": sum(each.dispatched for each in outcomes),
        "wrong": sum(bool(each.wrong) for each in outcomes),
        "handoffs": sum(each.handoff is not None for each in outcomes),
        "given_up": sum(bool(each.given_up) for each in outcomes),
        "misread": sum(len(each.misread) for each in outcomes),
        "repaired": sum(len(each.repaired) for each in outcomes),
        "seconds_p50": round(median(each.seconds for each in outcomes), 1),
        "confirming_seconds_p50": round(median(each.confirming_s for each in outcomes), 1),
    }


def interval(count: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    z2 = 1.96**2
    spread = math.sqrt(z2 * (count * (total - count) / max(total, 1) + z2 / 4))
    return max((count + z2 / 2 - spread) / (total + z2), 0.0), min(
        (count + z2 / 2 + spread) / (total + z2), 1.0
    )

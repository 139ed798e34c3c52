"""What the board shows of a call, kept up from its events."""

from statistics import fmean, median
from typing import Any

from sayback import events
from sayback.store.schema import CallStatus, search_text


class Summary:
    def __init__(self, *, number: str | None, sample: bool) -> None:
        self._number, self._sample = number, sample
        self._fields: dict[str, dict[str, Any]] = {}
        self._captured: set[str] = set()
        self._replies_ms: list[float] = []
        self._risks: list[float] = []
        self._acted = False
        self.attention: str | None = None
        self.flags = 0
        """How often a person has been asked for."""
        self._row: dict[str, Any] = {
            "status": CallStatus.LIVE,
            "ended_at": None,
            "end_reason": None,
            "urgent": False,
            "transferred": False,
            "turns": 0,
            "repairs": 0,
        }

    def add(self, event: events.Event, now: float) -> None:
        row = self._row
        match event:
            case events.StateChanged(state=state):
                row["state"] = state
            case events.GateChanged(locked=locked):
                row["locked"] = locked
            case events.CallerSaid():
                row["turns"] += 1
            case events.AgentSaid(purpose="repair"):
                row["repairs"] += 1
            case events.FieldChanged(name=name):
                self._fields[name] = _pick(event, "label", "value", "state", "required")
                if event.value is not None:
                    self._captured.add(name)
            case events.LineScored(risk=risk):
                row["line"] = _pick(event, "risk", "band", "cause", "causes")
                if risk is not None:
                    self._risks.append(float(risk))
            case events.Timed(total_ms=total_ms):
                self._replies_ms.append(float(total_ms))
            case events.ToolRan() | events.Amended() | events.Cancelled() if event.reference:
                self._acted = True
            case events.HandedOff():
                if event.urgent or not row["urgent"]:
                    row.update(handoff=event.reason, urgent=event.urgent)
                row["transferred"] |= event.transferred
                self._flag(row["handoff"])
            case events.Ended(reason=reason):
                self.end(reason, now)

    def end(self, reason: str, now: float) -> None:
        if self._row["status"] is not CallStatus.LIVE:
            return
        self._row.update(status=CallStatus.ENDED, ended_at=now, end_reason=reason, state=None)
        cut_short = reason == "failed" or (reason not in ("completed", "cancelled") and self._captured)
        if cut_short and not self._acted and not self.attention:
            self._flag("dropped")

    def columns(self) -> dict[str, Any]:
        return self._row | {
            "fields": dict(self._fields),
            "captured": len(self._captured),
            "reply_ms": median(self._replies_ms) if self._replies_ms else None,
            "risk": fmean(self._risks) if self._risks else None,
            "search": search_text(self._number, *(field["value"] for field in self._fields.values())),
        }

    def _flag(self, reason: str) -> None:
        if not self._sample:
            self.attention = reason
            self.flags += 1


def _pick(event: events.Event, *names: str) -> dict[str, Any]:
    return {name: getattr(event, name) for name in names}

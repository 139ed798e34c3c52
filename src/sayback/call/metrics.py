"""Prometheus metrics and log lines, from this process's calls. Neither holds a caller's words."""

import logging

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from sayback import events

logger = logging.getLogger(__name__)

_SECONDS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 5)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(f"sayback_{name}", about, labels, registry=registry)

        def histogram(name: str, about: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
            return Histogram(f"sayback_{name}", about, labels, registry=registry, buckets=buckets)

        self.live = Gauge("sayback_live_calls", "Calls going on.", registry=registry)
        self.backlog = Gauge(
            "sayback_undelivered", "Changes that the webhook has not taken.", ["state"], registry=registry
        )
        self.refused = counter("calls_refused", "Calls not taken.", "reason")
        self._started = counter("calls_started", "Calls taken.", "transport")
        self._ended = counter("calls_ended", "Calls ended.", "reason")
        self._handoffs = counter("handoffs", "Calls handed to a person.", "reason")
        self._tools = counter("tool_runs", "Tools run.", "tool", "outcome")
        self._repairs = counter("repairs", "Prompts to repair a doubtful value.")
        self._length = histogram("call_seconds", "Length of a call.", (15, 30, 60, 90, 120, 180, 300, 900))
        self._reply = histogram("reply_seconds", "End of the caller's speech to the reply.", _SECONDS)
        self._stage = histogram("stage_seconds", "One stage of a reply's delay.", _SECONDS, "stage")
        self._risk = histogram("line_risk", "Line scores.", (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9))

    def observe(self, call_id: str, event: events.Event) -> None:
        match event:
            case events.Started(transport=transport):
                self._started.labels(transport).inc()
                logger.info("Call started.", extra={"call": call_id, "transport": transport})
            case events.Ended(reason=reason):
                self._ended.labels(reason).inc()
                self._length.observe(event.t)
                logger.info(
                    "Call ended.", extra={"call": call_id, "reason": reason, "seconds": round(event.t)}
                )
            case events.HandedOff(reason=reason):
                self._handoffs.labels(reason).inc()
                logger.info("Call needs a person.", extra={"call": call_id, "reason": reason})
            case events.ToolRan(name=name):
                outcome = "failed" if event.error else "ok"
                self._tools.labels(name, outcome).inc()
                logger.info("Tool ran.", extra={"call": call_id, "tool": name, "outcome": outcome})
            case events.AgentSaid(purpose="repair"):
                self._repairs.inc()
            case events.Timed():
                self._reply.observe(event.total_ms / 1000)
                for stage, ms in event.stages_ms.items():
                    self._stage.labels(stage).observe(ms / 1000)
            case events.LineScored(risk=risk) if risk is not None:
                self._risk.observe(risk)

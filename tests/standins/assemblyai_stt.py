"""AssemblyAI's streaming recogniser, version 3."""

import asyncio
import json
import time
from uuid import uuid4

from tests.standins.sockets import Closing, Hearing, RecogniserServer

SUCCESSOR = "assemblyai-stt-3-7-realtime-agent"
MODELS = ("universal-3-6-pro", "universal-3-5-pro", "universal-streaming-english", SUCCESSOR)
PRESETS = {
    "min_latency": (128, 640, 0),
    "balanced": (128, 1280, 500),
    "max_accuracy": (512, 2560, 500),
    "manual": (10_000, 10_000, 500),
}
TIMINGS = ("min_turn_silence", "max_turn_silence", "interruption_delay")


class AssemblyStt(RecogniserServer):
    def __init__(self, *arguments, shortest_ms=50, paced=True, **options):
        super().__init__(*arguments, **options)
        self.shortest_ms = shortest_ms
        self.paced = paced
        """Take audio in at no more than 1.25 times real time."""
        self.crowded = False

    def routes(self):
        return [self.route("/v3/ws", _Session)]


class _Session(Hearing):
    max_bytes = 128 * 1024
    beat_s = 5.0

    def error(self, text, code=3006):
        return Closing(code, "See Error message", {"type": "Error", "error_code": code, "error": text})

    def idle(self):
        return self.error("Session terminated due to inactivity")

    async def greet(self):
        if (given := self.request.headers.get("Authorization")) != self.server.key:
            raise self.error(f"Unauthorized Connection: Invalid API key {given}", 1008)
        if self.server.crowded:
            raise self.error("Unauthorized Connection: Too many concurrent sessions", 1008)
        self.model = self.query.get("speech_model")
        if self.model not in MODELS:
            raise self.error("Invalid 'speech_model'")
        if self.query.get("encoding", "pcm_s16le") != "pcm_s16le":
            raise self.breach("this stand-in takes only pcm_s16le")
        self.idle_s = float(self.query.get("inactivity_timeout", 0)) or None
        self.settings, self.turn_order, self.started = {}, 0, False
        self._configure(
            {
                "mode": "balanced",
                **self.query,
                "keyterms_prompt": json.loads(self.query.get("keyterms_prompt", "[]")),
            }
        )
        self.listen(int(self.query.get("sample_rate", 16_000)))
        self.taken_until = self.clock()
        configuration = {"model": self.model, "mode": self.settings["mode"], "api_version": "2025-05-12"}
        expiry = int(time.time()) + 3 * 3600
        await self.send(
            {"type": "Begin", "id": str(uuid4()), "expires_at": expiry, "configuration": configuration}
        )

    def _configure(self, changes):
        terms, mode = changes.get("keyterms_prompt", []), changes.get("mode")
        if len(changes.get("agent_context", "")) > 1750 or len(changes.get("prompt", "")) > 1750:
            raise self.breach("context over 1750 characters")
        if len(terms) > 100 or any(len(term) > 50 for term in terms):
            raise self.breach("too many key terms, or one too long")
        if mode and (mode not in PRESETS or (mode == "manual" and self.model != SUCCESSOR)):
            raise self.breach("invalid mode")
        self.settings |= dict(zip(TIMINGS, PRESETS[mode], strict=True)) if mode else {}
        self.settings |= changes

    @property
    def partial_every_s(self):
        return 1.0 if self.started else (int(self.settings["interruption_delay"]) + 256) / 1000

    def pause_s(self, text):
        if self.settings["mode"] == "manual":
            return 10.0
        return int(self.settings[TIMINGS[0] if text.endswith((".", "?", "!")) else TIMINGS[1]]) / 1000

    async def audio(self, pcm):
        ms = len(pcm) / 2 / self.rate * 1000
        if not self.server.shortest_ms <= ms <= 1000:
            raise self.breach(f"Input duration violation: {ms} ms", 3007)
        if self.server.paced:
            self.taken_until = max(self.taken_until, self.clock() - 0.5) + ms / 1250
            await asyncio.sleep(self.taken_until - self.clock() - ms / 1250)
        await self.take(pcm)

    async def text(self, message):
        match message.get("type"):
            case "UpdateConfiguration":
                self._configure(message)
            case "ForceEndpoint":
                await self.finish(forced=True)
            case "Terminate":
                await self.finish(forced=False)
                await self.delivered()
                lengths = {
                    "audio_duration_seconds": self.heard_s,
                    "session_duration_seconds": self.clock() - self.began,
                }
                raise Closing(
                    1000, "", {"type": "Termination"} | {name: int(s) for name, s in lengths.items()}
                )
            case kind if kind != "KeepAlive":
                raise self.breach(f"Invalid Message Type: {kind}")

    def beat(self):
        if str(self.settings.get("session_heartbeat")).lower() == "true":
            ms = int(self.heard_s * 1000)
            totals = {"total_audio_received_ms": ms, "total_duration_ms": ms}
            self.post({"type": "Heartbeat", "realtime_factor": 1.0, "max_speech_probability": 0.0} | totals)

    def report(self, words, final, forced):
        if not words and not (forced and self.settings["mode"] == "manual"):
            return
        if words and not self.started:
            yield {"type": "SpeechStarted", "timestamp": int(words[0].start * 1000), "confidence": 0.9}
        text = " ".join(word.text for word in words)
        yield {
            "type": "Turn",
            "turn_order": self.turn_order,
            "transcript": text,
            "utterance": text if final else "",
            "end_of_turn": final,
            "turn_is_formatted": final,
            "end_of_turn_confidence": float(final),
            "words": [
                {"text": word.text, "start": int(word.start * 1000), "end": int(word.end * 1000)}
                | {"confidence": self.server.confidence, "word_is_final": final}
                for word in words
            ],
        }
        self.started = not final
        self.turn_order += final

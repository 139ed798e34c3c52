"""Deepgram's Nova-3 and Flux."""

from itertools import count
from uuid import uuid4

from aiohttp import web

from tests.standins.sockets import Closing, Hearing, RecogniserServer


class Deepgram(RecogniserServer):
    def __init__(self, *arguments, idle_s=10.0, **options):
        super().__init__(*arguments, **options)
        self.idle_s = idle_s

    def routes(self):
        return [self.route("/v1/listen", _Nova), self.route("/v2/listen", _Flux)]


class _Session(Hearing):
    def admit(self):
        if self.request.headers.get("Authorization") != f"Token {self.server.key}":
            raise web.HTTPUnauthorized
        if (
            not self.query.get("model", "").startswith(self.family)
            or self.query.get("encoding") != "linear16"
        ):
            raise web.HTTPBadRequest
        self.terms = self.query.getall("keyterm", [])
        if len(self.terms) > 100:
            self.server.violations.append("too many key terms")
            raise web.HTTPBadRequest
        self.id, self.idle_s, self.window_start = str(uuid4()), self.server.idle_s, 0.0

    async def greet(self):
        self.listen(int(self.query["sample_rate"]))

    def error(self, text):
        return Closing(1008, "DATA-0000")

    def idle(self):
        return Closing(1011, "NET-0001")

    async def audio(self, pcm):
        if not pcm or len(pcm) % 2:
            raise self.breach("not whole samples")
        await self.take(pcm)

    async def close_stream(self):
        await self.finish(forced=False)
        await self.delivered()
        raise Closing(1000)


class _Nova(_Session):
    family = "nova"
    beat_s = 3.0

    def pause_s(self, text):
        endpointing = self.query.get("endpointing", "10")
        return 5.0 if endpointing == "false" else int(endpointing) / 1000

    async def text(self, message):
        match message.get("type"):
            case "Finalize":
                await self.finish(forced=True)
            case "CloseStream":
                await self.close_stream()
            case kind if kind != "KeepAlive":
                raise self.breach(f"unknown message {kind}")

    def beat(self):
        if not self.in_turn:
            self.post(*self.report([], True, False))

    def report(self, words, final, forced):
        if not final and self.query.get("interim_results") != "true":
            return
        best = {
            "transcript": " ".join(word.text for word in words),
            "confidence": self.server.confidence if words else 0.0,
            "words": [
                {"word": word.text.lower().strip(".,?!"), "punctuated_word": word.text}
                | {"start": word.start, "end": word.end, "confidence": self.server.confidence}
                for word in words
            ],
        }
        yield {
            "type": "Results",
            "channel_index": [0, 1],
            "start": self.window_start,
            "duration": self.heard_s - self.window_start,
            "is_final": final,
            "speech_final": final and bool(words) and not forced,
            "from_finalize": forced,
            "channel": {"alternatives": [best]},
            "metadata": {
                "request_id": self.id,
                "model_uuid": self.id,
                "model_info": {"name": "general-nova-3", "version": "1", "arch": "nova-3"},
            },
        }
        if final:
            self.window_start = self.heard_s


class _Flux(_Session):
    family = "flux"
    partial_every_s = beat_s = 0.25

    async def greet(self):
        await super().greet()
        self.sequence, self.turn_index, self.started = count(), 0, False
        await self.send(self._message("Connected"))

    def _message(self, kind, **fields):
        return {"type": kind, "request_id": self.id, "sequence_id": next(self.sequence)} | fields

    def error(self, text):
        return Closing(1008, "", self._message("Error", code="UNPARSABLE_CLIENT_MESSAGE", description=text))

    def pause_s(self, text):
        timeout_s = int(self.query.get("eot_timeout_ms", 5000)) / 1000
        by_model = float(self.query.get("eot_threshold", 0.7)) < 1 and text.endswith((".", "?", "!"))
        return min(0.3, timeout_s) if by_model else timeout_s

    async def text(self, message):
        match message.get("type"):
            case "ForceEndTurn":
                if self.started:
                    await self.finish(forced=True)
            case "Configure":
                self.terms = message.get("keyterms", self.terms)
                self.post(self._message("ConfigureSuccess", keyterms=self.terms))
            case "CloseStream":
                await self.close_stream()
            case kind:
                raise self.breach(f"unknown message {kind}")

    def beat(self):
        if not self.started:
            self.post(self._turn_info("Update", []))

    def report(self, words, final, forced):
        if words and not self.started:
            self.started = True
            yield self._turn_info("StartOfTurn", words)
        elif not final:
            yield self._turn_info("Update", words)
        if final and self.started:
            yield self._turn_info("EndOfTurn", words) | {"trigger": "manual" if forced else "model"}
            self.started, self.window_start = False, self.heard_s
            self.turn_index += 1

    def _turn_info(self, event, words):
        return self._message(
            "TurnInfo",
            event=event,
            turn_index=self.turn_index,
            audio_window_start=self.window_start,
            audio_window_end=self.heard_s,
            transcript=" ".join(word.text for word in words),
            words=[{"word": word.text, "confidence": self.server.confidence} for word in words],
            end_of_turn_confidence=0.9 if event == "EndOfTurn" else 0.1,
        )

"""Deepgram's recognisers, Nova-3 and Flux."""

import asyncio
from typing import cast

import aiohttp
from livekit.agents import NOT_GIVEN
from livekit.plugins import deepgram
from livekit.plugins.deepgram.stt_v2 import SpeechStreamv2

from sayback.audio import RATE
from sayback.heard import Expectation
from sayback.speech.remote.faults import Reported
from sayback.speech.remote.feed import TappedFeed, key_terms
from sayback.speech.remote.tap import Json, Tap
from sayback.speech.settings import StackSettings
from sayback.turns.endpoint import INSIDE_A_WORD_S

KEY = "DEEPGRAM_API_KEY"
MOST_TERMS = 60
"""Deepgram refuses key terms past 500 tokens in all."""
TAIL_S = 0.08
"""How much sooner than we do Nova may take a word to have died away."""


class NovaFeed(TappedFeed):
    def __init__(
        self, settings: StackSettings, http: aiohttp.ClientSession, expectation: Expectation
    ) -> None:
        model = settings.stt_model or "nova-3"
        self._most_terms = MOST_TERMS if model.startswith("nova-3") else 0
        self._terms = key_terms(expectation.terms, self._most_terms)
        self._endpointing_ms = _endpointing_ms(expectation)
        self._paused_s: float | None = None
        """Seconds into the feed at which the pause began whose final is awaited."""
        tap = Tap(http, self._mend)
        plugin = deepgram.STT(
            api_key=settings.key(KEY),
            base_url=f"{settings.deepgram_url}/v1/listen",
            http_session=tap.session,
            model=model,
            keyterm=self._terms or NOT_GIVEN,
            endpointing_ms=self._endpointing_ms,
            mip_opt_out=True,
        )
        super().__init__(plugin, tap)

    def steer(self, expectation: Expectation) -> bool:
        wanted = key_terms(expectation.terms, self._most_terms), _endpointing_ms(expectation)
        return wanted == (self._terms, self._endpointing_ms)

    async def force(self) -> None:
        self._paused_s = self._pushed / 2 / RATE - INSIDE_A_WORD_S - TAIL_S
        self.stream.flush()

    def _mend(self, message: Json) -> Json | None:
        """The plugin passes over an empty final, and does not tell whether a final answers `Finalize`."""
        if message.get("type") != "Results" or not message["is_final"]:
            return None
        best = message["channel"]["alternatives"][0]
        forced, own = message.get("from_finalize"), message["speech_final"]
        is_recent = message["start"] + message["duration"] >= (self._paused_s or 0.0)
        if best["transcript"]:
            ends = forced or (own and is_recent)
        else:
            ends = forced and is_recent and self._paused_s is not None
        if ends and is_recent:
            self._paused_s = None
        best["transcript"] = best["transcript"] or " "
        return message | {"speech_final": bool(ends)}


class FluxFeed(TappedFeed):
    def __init__(
        self, settings: StackSettings, http: aiohttp.ClientSession, expectation: Expectation
    ) -> None:
        self._terms = key_terms(expectation.terms, MOST_TERMS)
        self._in_turn = asyncio.Event()
        self._connected = False
        tap = Tap(http, self._mend)
        plugin = deepgram.STTv2(
            api_key=settings.key(KEY),
            base_url=f"{settings.deepgram_url}/v2/listen",
            http_session=tap.session,
            model=settings.stt_model or "flux-general-en",
            keyterm=self._terms,
            eot_threshold=0.9,
            eot_timeout_ms=1000,
            mip_opt_out=True,
        )
        super().__init__(plugin, tap)

    def steer(self, expectation: Expectation) -> bool:
        """The plugin loses an update that is made while it is connecting."""
        terms = key_terms(expectation.terms, MOST_TERMS)
        if terms != self._terms and self._connected:
            cast(SpeechStreamv2, self.stream).update_options(keyterm=terms)
            self._terms = terms
        return terms == self._terms

    async def force(self) -> None:
        """Only a turn that Flux has begun can be ended, and a short word may be over before it has."""
        await self._in_turn.wait()
        await self.tap.send({"type": "ForceEndTurn"})

    def _mend(self, message: Json) -> None:
        self._connected = True
        if message.get("type") == "Error":
            raise Reported(str(message.get("code")))
        if message.get("event") == "StartOfTurn":
            self._in_turn.set()
        elif message.get("event") == "EndOfTurn":
            self._in_turn.clear()


def _endpointing_ms(expectation: Expectation) -> int:
    """Nova knows where words end, so in free talk its own final comes sooner than a forced one safely could."""
    return 400 if expectation.kind else 10

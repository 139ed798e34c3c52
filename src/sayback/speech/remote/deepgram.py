"""Deepgram's recognisers, Nova-3 and Flux."""

import asyncio
from typing import cast

import aiohttp
from livekit.agents import NOT_GIVEN
from livekit.plugins import deepgram
from livekit.plugins.deepgram.stt_v2 import SpeechStreamv2

from sayback.heard import Expectation
from sayback.speech.remote.faults import Reported
from sayback.speech.remote.feed import TappedFeed, key_terms
from sayback.speech.remote.tap import Json, Tap
from sayback.speech.settings import StackSettings

KEY = "DEEPGRAM_API_KEY"
MOST_TERMS = 60
"""Deepgram refuses key terms past 500 tokens in all."""


class NovaFeed(TappedFeed):
    def __init__(
        self, settings: StackSettings, http: aiohttp.ClientSession, expectation: Expectation
    ) -> None:
        model = settings.stt_model or "nova-3"
        self._most_terms = MOST_TERMS if model.startswith("nova-3") else 0
        self._terms = key_terms(expectation.terms, self._most_terms)
        tap = Tap(http, self._mend)
        plugin = deepgram.STT(
            api_key=settings.key(KEY),
            base_url=f"{settings.deepgram_url}/v1/listen",
            http_session=tap.session,
            model=model,
            keyterm=self._terms or NOT_GIVEN,
            endpointing_ms=400,
            mip_opt_out=True,
        )
        super().__init__(plugin, tap)

    def steer(self, expectation: Expectation) -> bool:
        return key_terms(expectation.terms, self._most_terms) == self._terms

    async def force(self) -> None:
        self.stream.flush()

    @staticmethod
    def _mend(message: Json) -> Json | None:
        """The plugin passes over an empty final, and does not tell that a final answers `Finalize`."""
        if message.get("type") != "Results" or not message["is_final"]:
            return None
        best = message["channel"]["alternatives"][0]
        ends = message.get("from_finalize") or (message["speech_final"] and best["transcript"])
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

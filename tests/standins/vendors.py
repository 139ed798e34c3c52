"""Every vendor at once, and the settings that lead to them."""

from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from sayback.speech.settings import StackSettings
from tests.standins.assemblyai_stt import AssemblyStt
from tests.standins.chat import GATEWAY, ChatServer
from tests.standins.deepgram import Deepgram
from tests.standins.server import KEY
from tests.standins.speech import Script, tone
from tests.standins.voices import AssemblyTts, Cartesia


@dataclass(frozen=True)
class Vendors:
    assemblyai_stt: AssemblyStt
    gateway: ChatServer
    assemblyai_tts: AssemblyTts
    deepgram: Deepgram
    openai: ChatServer
    cartesia: Cartesia

    @property
    def environment(self):
        keys = {f"{vendor}_API_KEY": KEY for vendor in ("ASSEMBLYAI", "DEEPGRAM", "OPENAI", "CARTESIA")}
        return keys | {
            "SAYBACK_ASSEMBLYAI_STT_URL": self.assemblyai_stt.ws,
            "SAYBACK_ASSEMBLYAI_LLM_URL": self.gateway.url,
            "SAYBACK_ASSEMBLYAI_TTS_URL": self.assemblyai_tts.ws,
            "SAYBACK_DEEPGRAM_URL": self.deepgram.ws,
            "SAYBACK_OPENAI_URL": self.openai.url,
            "SAYBACK_CARTESIA_URL": self.cartesia.http,
        }

    def settings(self, **chosen):
        given = {name.removeprefix("SAYBACK_").lower(): value for name, value in self.environment.items()}
        return StackSettings.load(**given | chosen)

    @property
    def violations(self):
        return [violation for server in vars(self).values() for violation in server.violations]


@asynccontextmanager
async def open_vendors(recogniser=None, script=(), voice=tone, *, stt_s=0.0, llm_s=0.0, tts_s=0.0):
    """The delays are to a transcript, to the first token, and to the first audio."""
    recogniser = recogniser or Script()
    servers = (
        AssemblyStt(recogniser, delay_s=stt_s),
        ChatServer(script, gateway=True, quirks=GATEWAY, delay_s=llm_s),
        AssemblyTts(voice, delay_s=tts_s),
        Deepgram(recogniser, delay_s=stt_s),
        ChatServer(script, delay_s=llm_s),
        Cartesia(voice, delay_s=tts_s),
    )
    async with AsyncExitStack() as opened:
        yield Vendors(*[await opened.enter_async_context(server) for server in servers])

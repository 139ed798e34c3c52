"""Which recogniser, language model and voice to use, and how to reach them."""

from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from sayback.errors import SaybackError
from sayback.settings import Settings


class Parts(NamedTuple):
    stt: str
    llm: str
    tts: str


class Vendor(NamedTuple):
    name: str
    key: str
    plugin: str
    extra: str


STACKS = {
    "local": Parts("local", "none", "local"),
    "assemblyai": Parts("assemblyai", "assemblyai", "assemblyai"),
    "deepgram": Parts("deepgram", "openai", "cartesia"),
}
VENDORS = {
    "assemblyai": Vendor("AssemblyAI", "ASSEMBLYAI_API_KEY", "assemblyai", "assemblyai"),
    "deepgram": Vendor("Deepgram", "DEEPGRAM_API_KEY", "deepgram", "deepgram"),
    "flux": Vendor("Deepgram Flux", "DEEPGRAM_API_KEY", "deepgram", "deepgram"),
    "cartesia": Vendor("Cartesia", "CARTESIA_API_KEY", "cartesia", "deepgram"),
}


def _url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https", "ws", "wss") or not parts.hostname or parts.port == 0:
        raise ValueError("give a whole URL, such as http://localhost:11434/v1")
    if parts.username or parts.query:
        raise ValueError("give the URL with no password or query, and the key in its own setting")
    return text.rstrip("/")


def _llm(text: str) -> str:
    if text in ("none", "assemblyai", "openai"):
        return text
    if not text.startswith(("http://", "https://")):
        raise ValueError("give none, assemblyai, openai or a URL such as http://localhost:11434/v1")
    return _url(text)


Url = Annotated[str, AfterValidator(_url)]


def _key(name: str) -> Any:
    return Field(None, validation_alias=name)


class StackSettings(Settings):
    stack: Literal["local", "assemblyai", "deepgram"] = "local"
    stt: Literal["local", "assemblyai", "deepgram", "flux"] | None = None
    llm: Annotated[str, AfterValidator(_llm)] | None = None
    tts: Literal["local", "assemblyai", "cartesia"] | None = None

    stt_model: str | None = None
    llm_model: str | None = None
    tts_model: str | None = None
    tts_voice: str | None = None

    assemblyai_api_key: SecretStr | None = _key("ASSEMBLYAI_API_KEY")
    deepgram_api_key: SecretStr | None = _key("DEEPGRAM_API_KEY")
    openai_api_key: SecretStr | None = _key("OPENAI_API_KEY")
    cartesia_api_key: SecretStr | None = _key("CARTESIA_API_KEY")
    llm_api_key: SecretStr | None = None
    """For an `llm` given as a URL, which is never sent another vendor's key."""

    assemblyai_stt_url: Url = "wss://streaming.assemblyai.com"
    assemblyai_llm_url: Url = "https://llm-gateway.assemblyai.com/v1"
    assemblyai_tts_url: Url = "wss://tts.us.assemblyai.com"
    deepgram_url: Url = "wss://api.deepgram.com"
    openai_url: Url = "https://api.openai.com/v1"
    cartesia_url: Url = "https://api.cartesia.ai"

    def key(self, name: str) -> str:
        """The key in the variable `name`, such as DEEPGRAM_API_KEY."""
        secret: SecretStr | None = getattr(self, name.lower().removeprefix("sayback_"))
        key = secret.get_secret_value().strip() if secret else ""
        if not key:
            raise SaybackError(f"{name} is not set. Put it in the environment or in .env.")
        if not (key.isascii() and key.isprintable()):
            raise SaybackError(f"{name} holds a character that no key has. Paste it again.")
        return key

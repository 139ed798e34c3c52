"""Where LiveKit is, and where a worker shows its health."""

import hmac
import json
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AnyUrl, Field, SecretStr, UrlConstraints

from sayback.errors import SaybackError
from sayback.settings import Settings

_Address = Annotated[AnyUrl, UrlConstraints(allowed_schemes=["ws", "wss", "http", "https"])]


@dataclass(frozen=True)
class Project:
    """A LiveKit server, and the keys to it."""

    url: str
    key: str
    secret: str = field(repr=False)
    agent_name: str = ""

    def seal(self, *facts: str) -> str:
        """Proof that a holder of the secret vouches for these."""
        return hmac.new(self.secret.encode(), json.dumps(["sayback", *facts]).encode(), "sha256").hexdigest()


class RoomSettings(Settings):
    livekit_url: _Address | None = Field(None, validation_alias="LIVEKIT_URL")
    livekit_api_key: str | None = Field(None, validation_alias="LIVEKIT_API_KEY")
    livekit_api_secret: SecretStr | None = Field(None, validation_alias="LIVEKIT_API_SECRET")
    livekit_agent_name: str = Field("", validation_alias="LIVEKIT_AGENT_NAME")
    """With a name, a worker takes only the rooms that ask for it. With none, it takes every new room."""
    worker_host: str = "127.0.0.1"
    worker_port: int = Field(0, ge=0, le=65535)

    def project(self) -> Project:
        url, key, secret = self.livekit_url, self.livekit_api_key, self.livekit_api_secret
        if url and key and secret:
            return Project(str(url).rstrip("/"), key, secret.get_secret_value(), self.livekit_agent_name)
        given = {"LIVEKIT_URL": url, "LIVEKIT_API_KEY": key, "LIVEKIT_API_SECRET": secret}
        missing = ", ".join(name for name, value in given.items() if not value)
        raise SaybackError(f"LiveKit is not set up. Set {missing} in the environment or .env.")

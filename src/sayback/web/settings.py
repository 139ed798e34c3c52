"""Where the server listens, who may use it, and how much it takes on."""

import os
from typing import Literal, Self

from pydantic import AnyHttpUrl, Field, SecretStr, model_validator

from sayback.errors import SaybackError
from sayback.settings import Settings, is_loopback


class OperationSettings(Settings):
    """What a server and a worker have in common."""

    max_calls: int = Field(default_factory=lambda: max(10, 5 * (os.cpu_count() or 1)), ge=1)
    drain_s: float = Field(960.0, ge=0)
    """How long live calls are given to finish after SIGTERM."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"


class ServerSettings(OperationSettings):
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    token: SecretStr | None = None
    public_url: AnyHttpUrl | None = None
    public_calls: bool = False
    """Whether anyone who opens the page gets a ticket to call, though the server has a token."""
    twilio_auth_token: SecretStr | None = Field(None, validation_alias="TWILIO_AUTH_TOKEN")

    @model_validator(mode="after")
    def _guarded(self) -> Self:
        if not self.token and (self.public_url or not is_loopback(self.host)):
            reason = "SAYBACK_PUBLIC_URL is set" if self.public_url else f"It would listen on {self.host}"
            raise SaybackError(
                f"{reason}, so the records could be read from outside. "
                "Set SAYBACK_TOKEN to a long secret, such as the output of: openssl rand -hex 24"
            )
        return self

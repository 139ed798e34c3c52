"""Where actions are delivered, and how long records are kept."""

import base64
from typing import Self

from pydantic import AnyHttpUrl, Field, SecretStr, model_validator

from sayback.errors import SaybackError
from sayback.settings import Settings


class StoreSettings(Settings):
    webhook_url: AnyHttpUrl | None = None
    webhook_secret: SecretStr | None = None
    token: SecretStr | None = None
    duplicate_hours: float = Field(4.0, ge=0)
    keep_days: float | None = Field(None, gt=0)
    """Calls older than this are deleted. By default they are kept."""

    @property
    def deployed(self) -> bool:
        """Whether this is more than a trial on one machine."""
        return bool(self.webhook_url or self.token)

    @property
    def signing_key(self) -> bytes:
        secret = self.webhook_secret.get_secret_value().removeprefix("whsec_") if self.webhook_secret else ""
        try:
            return base64.b64decode(secret + "=" * (-len(secret) % 4), validate=True)
        except ValueError:
            return b""

    @model_validator(mode="after")
    def _signed(self) -> Self:
        if self.webhook_url and not self.signing_key:
            raise SaybackError(
                "SAYBACK_WEBHOOK_URL needs SAYBACK_WEBHOOK_SECRET, a base64 key that signs each delivery. "
                'Make one with: echo "whsec_$(openssl rand -base64 32)"'
            )
        return self

"""Settings come from flags, the environment or `.env`, in that order. Each area declares its own."""

import ipaddress
from pathlib import Path
from typing import Any, Self

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from sayback.errors import SaybackError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SAYBACK_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        populate_by_name=True,
    )

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Read the settings. A flag that is None was not given."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise SaybackError(f"A setting is wrong. {'; '.join(faults)}.") from None
        except UnicodeError:
            raise SaybackError("The .env file is not UTF-8 text. Save it again as UTF-8.") from None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def data_folder() -> Path:
    return user_data_path("sayback", ensure_exists=True)


class CallSettings(Settings):
    db: str | None = None
    """A database URL. The default is a SQLite file in the user's data folder."""
    record: bool = False
    region: str = "US"
    """The country whose number plan and plate formats are the likeliest."""
    transfer_number: str | None = None
    idle_s: float = Field(10.0, gt=0)
    max_call_s: float = Field(900.0, gt=0)

    @field_validator("region")
    @classmethod
    def _is_a_country(cls, region: str) -> str:
        if region != "US":
            from phonenumbers import SUPPORTED_REGIONS

            if region.upper() not in SUPPORTED_REGIONS:
                raise ValueError(f"{region!r} is not a two-letter country code, such as US, CA or GB")
        return region.upper()

"""What Twilio Media Streams sends. Keys and kinds of message that are not listed are passed over."""

from typing import Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class MediaFormat(_Part):
    encoding: Literal["audio/x-mulaw"] = "audio/x-mulaw"
    sample_rate: Literal[8000] = 8000
    channels: Literal[1] = 1


class Start(_Part):
    stream_sid: str
    custom_parameters: dict[str, str] = Field(default_factory=dict)
    media_format: MediaFormat = MediaFormat()


class Media(_Part):
    track: str = "inbound"
    payload: Base64Bytes


class Dtmf(_Part):
    digit: str = Field(pattern=r"^[0-9*#A-Dw]$")


class Mark(_Part):
    name: str


class Message(_Part):
    event: str
    start: Start | None = None
    media: Media | None = None
    dtmf: Dtmf | None = None
    mark: Mark | None = None

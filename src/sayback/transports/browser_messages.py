"""What a page may send as text on the call's socket."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, field_validator

from sayback.errors import SaybackError
from sayback.transports.browser_line import SLIDERS

MAX_TEXT = 1000


class Played(BaseModel):
    type: Literal["played"]
    mark: int


class Text(BaseModel):
    type: Literal["text"]
    text: str = Field(max_length=MAX_TEXT, pattern=r"\S")


class Typing(BaseModel):
    type: Literal["typing"]


class Key(BaseModel):
    type: Literal["key"]
    key: str = Field(pattern=r"^[0-9*#]$")


class Position(BaseModel):
    type: Literal["position"]
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class Levels(BaseModel):
    type: Literal["line"]
    levels: dict[str, Annotated[float, Field(ge=0, le=1)]]

    @field_validator("levels")
    @classmethod
    def _known(cls, levels: dict[str, float]) -> dict[str, float]:
        if not levels.keys() <= SLIDERS.keys():
            raise ValueError(f"the names are {', '.join(SLIDERS)}")
        return levels


Message = Played | Text | Typing | Key | Position | Levels
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def read_message(text: str) -> Message:
    try:
        return _MESSAGE.validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{part}: " for part in fault["loc"][1:2])
        raise SaybackError(f"A message was ignored. {where}{fault['msg'][:300]}. See docs/api.md.") from None

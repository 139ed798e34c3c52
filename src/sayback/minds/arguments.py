"""A tool's arguments: their schema, and the checks between a mind's proposal and the function."""

import inspect
import re
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from sayback.errors import SaybackError
from sayback.fields.base import Field
from sayback.settings import CallSettings
from sayback.tools import Parameter, Tool

_TURNS_A_VALUE = 3


class BadArgument(Exception):
    def __init__(self, name: str, fault: str) -> None:
        super().__init__(f"{name}: {fault}")
        self.name = name


def schema(tool: Tool) -> dict[str, Any]:
    """The JSON schema that a model sees. Behind the gate it asks only for the caller's words."""
    if tool.schema is not None:
        return dict(tool.schema)
    made: dict[str, Any] = {"type": "object", "properties": {}}
    for parameter in tool.parameters:
        described = _describe(tool, parameter)
        if definitions := described.pop("$defs", None):
            made.setdefault("$defs", {}).update(definitions)
        made["properties"][parameter.name] = described
        if parameter.required and not tool.confirm:
            made.setdefault("required", []).append(parameter.name)
    return made


def convert(tool: Tool, given: Mapping[str, Any], said: Sequence[str]) -> dict[str, Any]:
    """The arguments as the function's own types. A field's value needs support in what the caller `said`."""
    arguments = {} if tool.schema is None else dict(given)
    for parameter in tool.parameters:
        name, value = parameter.name, given.get(parameter.name)
        if value is not None:
            arguments[name] = convert_one(tool, parameter, value, said)
        elif parameter.nullable and (parameter.required or name in given):
            arguments[name] = None
        elif parameter.required:
            raise BadArgument(name, "missing")
    return arguments


def convert_one(tool: Tool, parameter: Parameter, value: Any, said: Sequence[str]) -> Any:
    if kind := field_kind(parameter.type):
        return (
            value if isinstance(value, Field) else _supported(parameter.name, kind, str(value), said)
        ).typed()
    if parameter.type is str and type(value) in (int, float):
        value = str(value)
    try:
        return _adapter(tool, parameter.name).validate_python(value)
    except ValidationError as error:
        raise BadArgument(parameter.name, "; ".join(fault["msg"] for fault in error.errors())) from None


def field_kind(annotation: Any) -> type[Field] | None:
    if isinstance(annotation, type) and issubclass(annotation, Field):
        return annotation.within(CallSettings.load().region)
    return None


def options(annotation: Any) -> list[Any]:
    """The values of a Literal or an Enum."""
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [member.value for member in annotation]
    return list(get_args(annotation)) if get_origin(annotation) is Literal else []


def _describe(tool: Tool, parameter: Parameter) -> dict[str, Any]:
    notes = [parameter.description]
    kind = field_kind(parameter.type)
    try:
        described = {"type": "string"} if kind else _adapter(tool, parameter.name).json_schema()
    except PydanticUserError:
        raise SaybackError(
            f"Tool {tool.name} takes {parameter.name} as {inspect.formatannotation(parameter.type)}, "
            "which a caller cannot give. Use a field kind, str, a number, bool, a date, a Literal, an Enum, "
            "or a list, dataclass or pydantic model of plain types."
        ) from None
    if kind or tool.confirm:
        described = {"type": "string"}
        notes.append("The caller's own words for it, exactly as said.")
    if description := " ".join(filter(None, notes)):
        described["description"] = description
    return described


@cache
def _adapter(tool: Tool, name: str) -> TypeAdapter[Any]:
    return TypeAdapter(next(parameter.annotation for parameter in tool.parameters if parameter.name == name))


def _supported(name: str, kind: type[Field], words: str, said: Sequence[str]) -> Field:
    reading = kind.parse(words, asked=True)
    if reading is None or not (reading.complete and reading.value.enough):
        raise BadArgument(name, f"not a whole {kind.label}")
    if _plain(words) in _plain(" ".join(said)):
        return reading.value
    for end in range(len(said), 0, -1):
        for start in range(max(0, end - _TURNS_A_VALUE), end):
            heard = kind.parse(" ".join(said[start:end]), asked=True)
            if heard and heard.value == reading.value:
                return heard.value
    raise BadArgument(name, f"the caller did not say that {kind.label}")


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", " ", f" {text.casefold()} ")

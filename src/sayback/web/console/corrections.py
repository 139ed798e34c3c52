"""A dispatcher's typing, brought to the form in which the tool takes its arguments."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from sayback.errors import SaybackError
from sayback.fields import Field
from sayback.store.schema import searchable
from sayback.tools import Parameter, Tool


def checked(values: Mapping[str, Any], tool: Tool | None, region: str) -> dict[str, Any]:
    """The values of another agent's job, whose tool this server does not have, stay as they were typed."""
    parameters = {each.name: each for each in (tool.parameters if tool else ())}
    return {
        name: _checked(value, parameters[name], region) if name in parameters else value
        for name, value in values.items()
    }


def _checked(value: Any, parameter: Parameter, region: str) -> Any:
    name, kind = parameter.name.replace("_", " "), parameter.type
    if value is None or not str(value).strip():
        if parameter.required and not parameter.nullable:
            raise SaybackError(f"The {name} cannot be left empty.")
        return None if parameter.nullable else parameter.default
    if isinstance(kind, type) and issubclass(kind, Field):
        if typed := _as_field(str(value).strip(), kind.within(region)):
            return typed
        raise SaybackError(f"The {name} is not a whole {kind.label}. Check it, and save again.")
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise SaybackError(f"The {name} is not valid. {error.errors()[0]['msg']}.") from None


def _as_field(text: str, kind: type[Field]) -> Field | None:
    """Only a number is parsed: the plate ONE is not the digit 1, and a place keeps every word."""
    if kind.alphabet.isdigit():
        reading = kind.parse(text, asked=True)
        return reading.value if reading and reading.value.enough else None
    if kind.alphabet.isalnum():
        return kind.from_spelling(searchable(text)) if set(searchable(text)) <= set(kind.alphabet) else None
    return kind(text)

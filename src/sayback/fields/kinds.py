"""Which kind of value stands behind a tool's argument."""

from collections.abc import Mapping, Sequence
from enum import Enum
from types import MappingProxyType, NoneType
from typing import Annotated, Literal, Union, get_args, get_origin

from sayback.errors import SaybackError
from sayback.fields.base import Field
from sayback.fields.choices import Choice
from sayback.fields.code import Code, Digits
from sayback.fields.email import Email
from sayback.fields.location import Location
from sayback.fields.phone import Phone
from sayback.fields.plain import Integer, Number, Text, YesNo
from sayback.fields.plate import Plate
from sayback.fields.vehicle import Vehicle

KINDS: Mapping[str, type[Field]] = {
    kind.kind(): kind for kind in (Plate, Phone, Digits, Code, Email, YesNo, Vehicle, Location)
}
_BUILT_IN: Mapping[object, type[Field]] = {str: Text, int: Integer, float: Number, bool: YesNo}


def kind_for(
    annotation: object, phrases: Mapping[str, Sequence[str]] = MappingProxyType({}), region: str = "US"
) -> type[Field]:
    """`phrases` gives, for the choices of a Literal or an Enum, other things that callers say for each."""
    origin, arguments = get_origin(annotation), [a for a in get_args(annotation) if a not in (None, NoneType)]
    if origin is Annotated or (origin is Union and len(arguments) == 1):
        return kind_for(arguments[0], phrases, region)
    if origin is Literal:
        return Choice.among(arguments, phrases)
    if isinstance(annotation, type):
        if issubclass(annotation, Field):
            return annotation.within(region)
        if issubclass(annotation, Enum):
            return Choice.among(list(annotation), phrases)
        if annotation in _BUILT_IN:
            return _BUILT_IN[annotation]
    raise SaybackError(
        f"A caller cannot be asked for a value of type {getattr(annotation, '__name__', annotation)}. "
        "Use a kind from sayback.fields, a Literal, an Enum, str, int, float or bool."
    )

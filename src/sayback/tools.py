"""Python functions as tools."""

import asyncio
import inspect
import types
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints, overload

import docstring_parser

from sayback.context import CURRENT, CallInfo
from sayback.errors import SaybackError

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)


@dataclass(frozen=True)
class Ask:
    """How to ask the caller for one argument."""

    question: str = ""
    label: str = ""
    """What the agent calls it aloud."""
    after: str = ""
    """For an argument with a default: the detail that it belongs to, and is asked right after."""
    when: Callable[[Mapping[str, str]], bool] | None = None
    """Given the values so far, whether it is worth asking."""
    cues: Sequence[str] = ()
    """Phrases that introduce it unasked, such as "tow it to", where two arguments are of one kind."""
    phrases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a Literal or an Enum: other things that callers say for each choice."""


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Any
    """The annotation without its `| None`."""
    nullable: bool = False
    default: Any = inspect.Parameter.empty
    description: str = ""
    ask: Ask = field(default_factory=Ask)

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


@dataclass(eq=False)
class Tool:
    function: Function
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    confirm: bool = False
    examples: tuple[str, ...] = ()
    """Things that callers say when they want it."""
    timeout_s: float = 30.0
    on_amend: Function | None = None
    on_cancel: Function | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def amend(self, handler: F) -> F:
        """Register the handler for a late change. It takes the tool's own arguments, as they now stand."""
        self.on_amend = handler
        return handler

    def cancel(self, handler: F) -> F:
        """Register the handler for a cancellation. It takes no arguments."""
        self.on_cancel = handler
        return handler

    async def run(self, arguments: Mapping[str, Any], call: CallInfo, handler: Function | None = None) -> Any:
        """Run the function, or one of its handlers, off the event loop if it is not async."""
        function = handler or self.function
        if call.sample:
            return None
        token = CURRENT.set(call)
        try:
            async with asyncio.timeout(self.timeout_s):
                if inspect.iscoroutinefunction(function):
                    return await function(**arguments)
                return await asyncio.to_thread(function, **arguments)
        finally:
            CURRENT.reset(token)


@overload
def tool(function: Function, /) -> Tool: ...
@overload
def tool(
    *,
    confirm: bool = False,
    ask: Mapping[str, str | Ask] | None = None,
    examples: Sequence[str] = (),
    timeout_s: float = 30.0,
) -> Callable[[Function], Tool]: ...
def tool(
    function: Function | None = None,
    /,
    *,
    confirm: bool = False,
    ask: Mapping[str, str | Ask] | None = None,
    examples: Sequence[str] = (),
    timeout_s: float = 30.0,
) -> Tool | Callable[[Function], Tool]:
    """Make a function a tool. With `confirm`, it runs only on values that the caller has heard and agreed to."""

    def build(function: Function) -> Tool:
        doc = docstring_parser.parse(inspect.getdoc(function) or "")
        described = {param.arg_name: param.description or "" for param in doc.params}
        parameters = _parameters(function, described, ask or {})
        description = " ".join((doc.description or function.__name__.replace("_", " ")).split())
        return Tool(function, function.__name__, description, parameters, confirm, tuple(examples), timeout_s)

    return build(function) if function else build


def _parameters(
    function: Function, described: Mapping[str, str], asks: Mapping[str, str | Ask]
) -> tuple[Parameter, ...]:
    where = f"Tool {function.__name__}"
    try:
        hints = get_type_hints(function)
    except NameError as error:
        raise SaybackError(f"{where} has an annotation that cannot be resolved: {error}.") from None
    signature = inspect.signature(function).parameters
    if unknown := asks.keys() - signature.keys():
        raise SaybackError(f"{where} has no argument named {', '.join(sorted(unknown))}: check its `ask`.")
    parameters = []
    for name, given in signature.items():
        if given.kind not in (given.POSITIONAL_OR_KEYWORD, given.KEYWORD_ONLY):
            raise SaybackError(f"{where} cannot take `{given}`: every argument must be passed by name.")
        if name not in hints:
            raise SaybackError(f"{where} needs a type for its argument {name}, such as `{name}: str`.")
        options = get_args(hints[name]) if get_origin(hints[name]) in (Union, types.UnionType) else ()
        kinds = tuple(option for option in options if option is not types.NoneType)
        ask = asks.get(name, "")
        parameters.append(
            Parameter(
                name,
                Union[kinds] if kinds else hints[name],  # noqa: UP007 (built at run time)
                nullable=types.NoneType in options,
                default=given.default,
                description=described.get(name, ""),
                ask=Ask(ask) if isinstance(ask, str) else ask,
            )
        )
    return tuple(parameters)

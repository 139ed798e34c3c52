"""Python functions as tools."""

import asyncio
import inspect
import re
import types
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, TypeAliasType, Union, get_args, get_origin, get_type_hints, overload

import docstring_parser

from sayback.context import CURRENT, CallInfo
from sayback.errors import SaybackError

Function = Callable[..., Any]
SLOT = re.compile(r"\{(\w+)\}")

# Apart from the loop's own few threads, so that blocking tools cannot hold up speech or the store.
_THREADS = ThreadPoolExecutor(max_workers=128, thread_name_prefix="sayback-tool")


class ToolError(Exception):
    """A failure whose message is meant for the caller. Of any other exception, only the type is passed on."""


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
    annotation: Any = Any
    """The annotation as written, with any constraints in `Annotated`."""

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
    """Things that callers say when they want it. `{name}` marks where an argument comes."""
    timeout_s: float = 30.0
    on_amend: Function | None = None
    on_cancel: Function | None = None
    schema: Mapping[str, Any] | None = None
    """The arguments' JSON schema, for a tool that brings its own."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def amend[F: Function](self, handler: F) -> F:
        """Register the handler for a late change. It takes the tool's own arguments, as they now stand."""
        self.on_amend = handler
        return handler

    def cancel[F: Function](self, handler: F) -> F:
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
                work = partial(copy_context().run, partial(function, **arguments))
                result = await asyncio.get_running_loop().run_in_executor(_THREADS, work)
                return await result if inspect.isawaitable(result) else result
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
    """Make a function a tool. With `confirm`, it runs only on values that the caller has agreed to."""

    def build(function: Function) -> Tool:
        _check(function, examples)
        doc = docstring_parser.parse(inspect.getdoc(function) or "")
        described = {param.arg_name: param.description or "" for param in doc.params}
        parameters = _parameters(function, described, ask or {})
        description = " ".join((doc.description or function.__name__.replace("_", " ")).split())
        return Tool(function, function.__name__, description, parameters, confirm, tuple(examples), timeout_s)

    return build(function) if function else build


def _check(function: Function, examples: Sequence[str]) -> None:
    name = getattr(function, "__name__", "")
    if not (callable(function) and name.isidentifier()):
        raise SaybackError(f"A {name or type(function).__name__} cannot be a tool: write it with `def`.")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise SaybackError(f"Tool {name} must return its result, not yield it.")
    if isinstance(examples, str):
        raise SaybackError(f"The examples of tool {name} must be a list of phrases.")
    arguments = inspect.signature(function, annotation_format=Format.STRING).parameters
    if unknown := set(SLOT.findall(" ".join(examples))) - arguments.keys():
        raise SaybackError(f"Tool {name} has no argument named {min(unknown)}: check its `examples`.")


def _parameters(
    function: Function, described: Mapping[str, str], asks: Mapping[str, str | Ask]
) -> tuple[Parameter, ...]:
    where = f"Tool {function.__name__}"
    try:
        written = get_type_hints(function, include_extras=True)
        hints = {name: _unaliased(hint) for name, hint in get_type_hints(function).items()}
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
        options = get_args(hints[name]) if get_origin(hints[name]) is Union else ()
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
                annotation=written[name],
            )
        )
    return tuple(parameters)


def _unaliased(hint: Any) -> Any:
    """What a name made with `type Service = ...` stands for, alone or in a union."""
    if isinstance(hint, TypeAliasType):
        return _unaliased(hint.__value__)
    if get_origin(hint) is Annotated:
        return _unaliased(get_args(hint)[0])
    if get_origin(hint) is Union:
        return Union[tuple(map(_unaliased, get_args(hint)))]  # noqa: UP007 (built at run time)
    return hint

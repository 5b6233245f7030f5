"""Whether a value is of a type, as a type checker and a reviewer would both say."""

from __future__ import annotations

import collections.abc as abc
import contextlib
import copy
import inspect
import io
import os
import re
import sys
import typing
from typing import Any

from . import hints, shapes

MAX_ITEMS = 64
SAMPLES: dict[Any, Any] = {int: 2, float: 1.5, bool: True, str: "a", bytes: b"a", complex: 1j}
LIBRARY_NAMES = {"numpy": "np", "jax": "jnp", "tensorflow": "tf"}
SCALARS: dict[type, Any] = {kind: kind for kind in (int, str, bool, bytes, type(None))}
SCALARS.update({float: (float, int), complex: (complex, float, int)})

# (NewType, id of a value): at run time it is its base type, and only its making tells them apart.
branded: set[tuple[Any, int]] = set()


def fits(value: Any, hint: Any) -> bool:
    return type(value) is hint or any(fits_option(value, each) for each in hints.options(hint))


def fits_option(value: Any, hint: Any) -> bool:
    if type(value) is hint or type(hint) is type and hint in SCALARS:  # the commonest, and quick
        return type(value) is hint or type(value) is not bool and isinstance(value, SCALARS[hint])
    kind, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if getattr(kind, "_name", "") == "Literal":
        return any(is_same(value, choice) for choice in arguments)
    if hasattr(hint, "__supertype__"):
        return (hint, id(value)) in branded
    if hints.is_jaxtyped(hint):
        return fits(value, hint.array_type)
    if not isinstance(kind, type) or kind in (Any, object):
        return True
    if isinstance(value, bool) and kind.__module__ == "numbers":
        return False
    if isinstance(kind, hints.Unresolved):
        return any(base.__name__ == kind.__name__ for base in type(value).__mro__)
    if kind in SPECIAL:
        return SPECIAL[kind](value, arguments)
    if hints.is_typed_dict(kind):
        return _fits_keys(value, hints.keys_of(kind))
    if hints.is_protocol(kind):
        return _follows(value, kind)
    if not isinstance(value, kind):
        return False
    return not arguments or _fits_items(value, kind, arguments)


def is_same(value: Any, choice: Any) -> bool:
    return type(value) is type(choice) and bool(value == choice)


def _follows(value: Any, protocol: type) -> bool:
    for name in hints.protocol_members(protocol):
        found = inspect.getattr_static(value, name, protocol)
        wanted = inspect.getattr_static(protocol, name, None)
        if found is protocol or isinstance(value, type) and name != "__call__":
            return False
        if inspect.isfunction(wanted):
            declared = list(hints.signature(wanted).parameters.values())[1:]
            count = sum(p.kind <= p.POSITIONAL_OR_KEYWORD for p in declared)
            if not _takes(value if name == "__call__" else getattr(value, name), count):
                return False
    return True


def _fits_keys(value: Any, keys: dict[str, tuple[Any, bool]]) -> bool:
    return (
        type(value) is dict
        and all(key in value for key, (_, required) in keys.items() if required)
        and all(key in keys and fits(item, keys[key][0]) for key, item in value.items())
    )


def _fits_items(value: Any, kind: type, arguments: tuple[Any, ...]) -> bool:
    first = arguments[0]
    if kind is tuple and arguments[-1] is not ...:
        return len(value) == len(arguments) and all(map(fits, value, arguments))
    if issubclass(kind, abc.Mapping):
        second = arguments[1] if len(arguments) > 1 else Any
        return all(fits(key, first) and fits(item, second) for key, item in value.items())
    if kind is re.Pattern:
        return fits(value.pattern, first)
    if first is Any or not issubclass(kind, abc.Iterable) or kind.__module__ == "numpy":
        return True
    if isinstance(value, (str, bytes)):  # a sequence of strings, but never what was meant
        return False
    if inspect.isgenerator(value):  # its items cannot be seen without using it up
        return value.gi_code.co_name != "<genexpr>"
    if type(value).__name__.endswith("_iterator"):
        value = list(copy.copy(value))
    elif isinstance(value, io.IOBase):
        value = ["" if isinstance(value, io.TextIOBase) else b""]
    elif not isinstance(value, abc.Collection):
        return True
    elif type(value).__module__.partition(".")[0] not in ("builtins", "collections", "numpy"):
        return True  # to go through it would run code that the case does not
    return all(fits(item, first) for item, _ in zip(value, range(MAX_ITEMS)))


def _takes(function: Any, count: int) -> bool:
    try:
        hints.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:
        pass  # a built-in without a signature
    return True


class _Instance:
    """Stands for an argument of some class in a trial call."""

    def __init__(self, hint: Any) -> None:
        self.hint = hint


def _sample(hint: Any) -> Any:
    option = hints.options(hint)[0]
    kind, arguments = typing.get_origin(option), typing.get_args(option)
    if kind in (list, abc.Sequence, abc.Iterable) and arguments:
        return [_sample(arguments[0])]
    return SAMPLES[option] if option in SAMPLES else _Instance(option)


def _gives(value: Any, hint: Any) -> bool:
    if isinstance(value, _Instance):
        kind = typing.get_origin(value.hint) or value.hint
        return any(
            each in (Any, object, value.hint, *getattr(kind, "__mro__", ()))
            for each in hints.options(hint)
        )
    return fits(value, hint)


def _is_made_by(hint: Any, names: tuple[str, ...]) -> bool:
    """Whether a lambda that looks up these names is meant to give that type."""
    if hint in (Any, object) or getattr(hint, "__name__", "") in names[:2]:
        return True
    package = str(getattr(hint, "__module__", "")).partition(".")[0]
    return names[:1] == (LIBRARY_NAMES.get(package, package),)


def _computes(function: Any, listed: list[Any], result: Any) -> bool:
    """Whether a lambda that does arithmetic on arrays or unknown values gives that type."""
    operands = [h for h in listed if h is Any or hasattr(h, "__mul__") and h not in SAMPLES]
    with contextlib.suppress(Exception):
        compares = type(function(*[2] * len(listed))) is bool
        kept = any(_gives(_Instance(hint), result) for hint in operands)
        return kept or bool(operands) and compares and fits(True, result)
    return False


def _is_function(value: Any, arguments: tuple[Any, ...]) -> bool:
    if not callable(value) or not arguments:
        return callable(value)
    given, result = arguments[0], arguments[-1]
    if isinstance(given, list) and not _takes(value, len(given)):
        return False
    if isinstance(value, type):
        return any(each in (Any, object, value) for each in hints.options(result))
    function = getattr(value, "func", value)
    code = getattr(function, "__code__", None)
    if not code:
        return True
    if code.co_flags & inspect.CO_COROUTINE:
        wanted = [typing.get_origin(each) or each for each in hints.options(result)]
        return any(each in (Any, object, abc.Awaitable, abc.Coroutine) for each in wanted)
    listed = given if isinstance(given, list) else [Any] * code.co_argcount
    samples = [_sample(hint) for hint in listed]
    if code.co_name != "<lambda>":
        declared = hints.signature(value)
        pairs = [(s, p.annotation) for s, p in zip(samples, declared.parameters.values())]
        pairs += [(SAMPLES[kind], result) for kind in SAMPLES if kind is declared.return_annotation]
        return all(
            hint is declared.empty or getattr(sample, "hint", None) is Any or _gives(sample, hint)
            for sample, hint in pairs
        )
    if code.co_names or code.co_freevars:  # only one that names nothing is safe to try
        return any(_is_made_by(each, code.co_names) for each in hints.options(result))
    try:
        return _gives(value(*samples), result)
    except Exception:
        return _computes(value, listed, result)


def _is_class(value: Any, arguments: tuple[Any, ...]) -> bool:
    bases = [typing.get_origin(b) or b for b in hints.options(arguments[0] if arguments else Any)]
    return isinstance(value, type) and any(
        base is Any or hints.is_protocol(base) or base in value.__mro__ for base in bases
    )


def _is_array_like(value: Any, arguments: tuple[Any, ...]) -> bool:
    try:
        shapes.of(value)
    except (AttributeError, TypeError, ValueError):
        return False
    return not isinstance(value, (bool, type))


def _is_dtype_like(value: Any, arguments: tuple[Any, ...]) -> bool:
    numpy = sys.modules["numpy"]
    return (
        isinstance(value, (type, numpy.dtype)) or type(value) is str and value in numpy.sctypeDict
    )


def _is_file(value: Any, arguments: tuple[Any, ...]) -> bool:
    content = "" if isinstance(value, io.TextIOBase) else b""
    return isinstance(value, io.IOBase) and fits(content, arguments[0] if arguments else Any)


SPECIAL: dict[Any, typing.Callable[[Any, tuple[Any, ...]], bool]] = {
    abc.Callable: _is_function,
    type: _is_class,
    hints.ArrayLike: _is_array_like,
    hints.DTypeLike: _is_dtype_like,
    typing.IO: _is_file,
    typing.TextIO: lambda value, _: _is_file(value, (str,)),
    typing.BinaryIO: lambda value, _: _is_file(value, (bytes,)),
    os.PathLike: lambda value, _: isinstance(value, os.PathLike),
}

"""Whether a domain says enough for a value that keeps to it to be valid.

`list` admits a list of anything, and `ndarray` one of strings, but their authors promised neither.
"""

from __future__ import annotations

import collections.abc as abc
import contextlib
import inspect
import math
import numbers
import typing
from typing import Any

from .. import Message
from . import hints, members, parts, shapes

ARRAY_CLASSES = {"ndarray", "generic", "Tensor", "Array", "ArrayImpl"}
ORDINARY_DTYPES = ("float32", "float64", "int32", "int64")
CONTAINERS = (list, tuple, set, frozenset, dict)


def _is_array(value: Any) -> bool:
    return any(base.__name__ in ARRAY_CLASSES for base in type(value).__mro__)


def _is_ordinary(value: Any, stated: set[str]) -> bool:
    """Its numbers are real and finite, and its arrays plain, unless such limits are stated."""
    if isinstance(value, (list, tuple, dict)):
        items = value.values() if isinstance(value, dict) else value
        return all(_is_ordinary(item, stated) for item in items)
    if type(value) in members.SCALARS or not _is_array(value):
        return not isinstance(value, float) or math.isfinite(value)
    if "dtype" not in stated and shapes.dtype_of(value) not in ORDINARY_DTYPES:
        return False
    if not (len(value.shape) or stated & {"shape", "rank"} or isinstance(value, numbers.Number)):
        return False
    if hasattr(value, "mask") or getattr(value, "is_sparse", False):
        return False
    return "float" not in shapes.dtype_of(value) or all(
        map(math.isfinite, shapes.numbers_in(value))
    )


def _is_told_by(value: Any, hint: Any) -> bool:
    """Whether a hint that the value fits says what it may hold or do, too."""
    kind, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (Any, object, abc.Hashable, abc.Sized):
        return False
    if kind is hints.ArrayLike:
        return not isinstance(value, numbers.Number)
    if kind is abc.Callable:
        return bool(arguments) and isinstance(arguments[0], list) and Any not in arguments[0]
    if kind is type:
        return bool(arguments)
    if hints.is_protocol(kind) and inspect.isroutine(value):
        return False
    if type(value) not in CONTAINERS and getattr(kind, "__module__", "") != "collections.abc":
        return True
    if not arguments or not isinstance(value, CONTAINERS):
        return hints.is_typed_dict(kind) or bool(arguments) and Any not in arguments
    if kind is tuple and arguments[-1] is not ...:
        return all(map(_is_told, value, map(hints.options, arguments)))
    items = value.values() if isinstance(value, dict) and len(arguments) > 1 else value
    inner = hints.options(arguments[0] if kind is tuple else arguments[-1])
    return all(_is_told(item, inner) for item in items)


def _is_told(value: Any, options: list[Any]) -> bool:
    if type(value) in members.SCALARS and type(value) in options:
        return True
    return any(members.fits_option(value, each) and _is_told_by(value, each) for each in options)


def _is_like_examples(value: Any, part: Message) -> bool:
    """A default or a call shows one value that is right, and little of any other."""
    if type(value) not in (int, float):
        return not isinstance(value, (str, bytes))
    default = parts.constant(part.get("default", "None"))
    return value > 0 or type(default) in (int, float) and default <= min(value, 0)


def _describes(part: Message, value: Any, stated: set[str]) -> bool:
    if part["path"]:
        return False
    if parts.is_default(value, part):
        return True
    if any(members.is_same(value, parts.constant(each)) for each in part.get("choices", ())):
        return True
    if "shape" in part and _is_array(value):
        return True
    if "shape" in part and isinstance(value, (list, tuple)) and "type" in stated:
        return not shapes.is_only_a_length(part["shape"])
    return _is_told(value, parts.options(part.get("type", "Any"))) and (
        part["stated"] or _is_like_examples(value, part)
    )


def is_described(value: Any, domain: list[Message]) -> bool:
    with contextlib.suppress(Exception):
        stated = {name for part in domain for name in part}
        return any(_describes(part, value, stated) for part in domain) and _is_ordinary(
            value, stated
        )
    return False

"""Whether a value keeps to one part of a domain, as core/cases/generate/domains.c sends it."""

from __future__ import annotations

import contextlib
import functools
import numbers
from typing import Any

from .. import Message, subject
from ..search import scope
from . import hints, members, shapes
from .limits import Interval

homes: dict[str, str] = {}  # of the classes that the domains name


@functools.cache
def classes() -> dict[str, Any]:
    return hints.located(homes)


@functools.cache
def options(text: str) -> list[Any]:
    names = {**hints.namespace("typing"), **classes(), **vars(subject.current().module)}
    return hints.options(hints.resolve(text, names, classes()))


@functools.cache
def constant(source: str) -> Any:
    return scope.evaluate(source, {**vars(subject.current().module), **classes()})


def is_of_type(value: Any, text: str) -> bool:
    with contextlib.suppress(Exception):
        return any(members.fits_option(value, option) for option in options(text))
    return False


def is_default(value: Any, part: Message) -> bool:
    with contextlib.suppress(Exception):
        return "default" in part and members.is_same(value, constant(part["default"]))
    return False


def _kind(value: Any) -> type:
    return float if type(value) is int else type(value)


def _within(ends: list[Any], values: list[Any]) -> bool:
    return all(map(Interval(float(ends[0]), float(ends[1]), *ends[2:]).holds, values))


def _keeps(name: str, part: Message, value: Any, sizes: shapes.Sizes) -> bool | None:
    """None when the limit does not speak of values of that kind."""
    limit = part[name]
    if name == "type":
        return is_of_type(value, limit)
    if name == "choices":
        alike = [choice for choice in map(constant, limit) if _kind(choice) is _kind(value)]
        return value in alike if alike else None
    if name == "dtype":
        plain = isinstance(value, (list, tuple, int, float))
        return None if plain else shapes.dtype_of(value) in limit
    if name == "range":
        return _within(limit, shapes.numbers_in(value))
    if name == "length":
        return _within(limit, [len(value)])
    by_length = name == "shape" and shapes.is_only_a_length(limit)
    actual = (len(value),) if by_length else shapes.of(value)
    if name == "rank":
        kept = _within(limit, [len(actual)])
    else:
        kept = any(sizes.match(pattern, actual, part["firm"]) for pattern in limit)
    return None if not kept and isinstance(value, numbers.Number) else kept


def _is_other_option(value: Any, domain: list[Message]) -> bool:
    """In `float | Tensor | None`, a shape limits the tensors alone."""
    return any(
        members.fits_option(value, option)
        for part in domain
        for option in options(part.get("type", "Any"))
        if option not in (Any, object, hints.ArrayLike)
    )


def _has_axes(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or hasattr(type(value), "shape")


def keeps(part: Message, domain: list[Message], value: Any, sizes: shapes.Sizes) -> bool:
    try:
        value = functools.reduce(getattr, part["path"].split(".")[1:], value)
    except Exception:
        return False
    if is_default(value, part):
        return True
    for name in ("type", "choices", "dtype", "range", "length", "rank", "shape"):
        try:
            kept = _keeps(name, part, value, sizes) if name in part else True
        except Exception:
            kept = None
        if kept is None and name in ("length", "rank", "shape") and _has_axes(value):
            kept = isinstance(value, numbers.Number) and _is_other_option(value, domain)
        elif kept is None:
            kept = _is_other_option(value, [part] if part["required"] else domain)
            kept = kept or name == "dtype" and not part["required"] and isinstance(value, list)
        if not kept:
            return False
    return True

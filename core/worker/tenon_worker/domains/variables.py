"""The type variables of a generic class: what went into a Stack[T] first decides what T is."""

from __future__ import annotations

import collections.abc as abc
import itertools
import typing
from collections.abc import Iterator
from typing import Any

from .shapes import MAX_ITEMS

WHOLE, ITEMS, VALUES = "whole", "items", "values"


def places(hint: Any, variables: tuple[Any, ...]) -> Iterator[tuple[str, str]]:
    """For each of the variables that stands for a value or for its items: its name, and where."""
    kind, arguments = typing.get_origin(hint), typing.get_args(hint)
    if isinstance(hint, typing.TypeVar) and hint in variables:
        yield hint.__name__, WHOLE
    elif isinstance(kind, type) and issubclass(kind, abc.Iterable):
        wheres = (ITEMS, VALUES) if issubclass(kind, abc.Mapping) else (ITEMS,)
        for argument, where in zip(arguments, wheres):
            if any(argument is variable for variable in variables):
                yield argument.__name__, where
    elif kind is not abc.Callable:
        for argument in arguments:
            yield from places(argument, variables)


def _found_at(value: Any, where: str) -> list[Any]:
    if where == WHOLE:
        return [value]
    if where == VALUES:
        return list(value.values()) if type(value) is dict else []
    listed = type(value) in (list, tuple, set, frozenset, dict, range)
    return list(itertools.islice(value, MAX_ITEMS)) if listed else []


def agree(value: Any, wanted: list[list[str]], bound: dict[str, type]) -> bool:
    """`wanted` is from `places`. A variable that `bound` lacks is added to it."""
    return all(
        isinstance(each, bound.setdefault(name, type(each)))
        for name, where in wanted
        for each in _found_at(value, where)
        if each is not None
    )

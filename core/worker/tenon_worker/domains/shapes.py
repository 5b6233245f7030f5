"""Measures arrays and nested lists, and matches their shapes with those of a clause."""

from __future__ import annotations

import math
import numbers
import re
from typing import Any

MAX_ITEMS, MAX_NUMBERS = 64, 4096


def of(value: Any) -> tuple[int, ...]:
    """Raises for what is no array, number or rectangular list of those."""
    if type(value) in (int, float):
        return ()
    if isinstance(value, (list, tuple, range)):
        (inner,) = {of(item) for item in value[:MAX_ITEMS]} or {()}
        return (len(value), *inner)
    return () if isinstance(value, numbers.Number) else tuple(value.shape)


def is_only_a_length(patterns: list[str]) -> bool:
    """(N, ...) says nothing of the items, which need be no numbers."""
    return all(re.fullmatch(r"\(\w+, \.{3}\)", pattern) for pattern in patterns)


def numbers_in(value: Any) -> list[Any]:
    """Raises for what holds anything else. Of a large array, it gives the first."""
    if type(value) in (int, float):
        return [value]
    if isinstance(value, (list, tuple, set, frozenset, range)):
        return [number for item, _ in zip(value, range(MAX_NUMBERS)) for number in numbers_in(item)]
    if isinstance(value, numbers.Number) and not isinstance(value, bool):
        return [value]
    value = value if hasattr(value, "tolist") else value.numpy()
    if len(value.shape) > 1 or math.prod(value.shape) > MAX_NUMBERS:
        value = value.reshape(-1)[:MAX_NUMBERS]
    items = value.tolist()
    alike = type(items) is list and set(map(type, items)) <= {int, float}
    return items if alike else numbers_in(items)


def dtype_of(value: Any) -> str:
    return str(getattr(value.dtype, "name", value.dtype)).rpartition(".")[2]


class Sizes:
    """What the named axes stand for in one call. An axis may have an integer argument's name."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        given = {name: value for name, value in arguments.items() if type(value) is int}
        self.known: dict[bool, dict[str, Any]] = {True: given, False: given}

    def match(self, pattern: str, actual: tuple[int, ...], firm: bool) -> bool:
        """A match fixes its names. What only usual limits fix does not bind the firm ones."""
        axes = [axis.strip() for axis in pattern[1:-1].split(",") if axis.strip()]
        sizes: list[Any] = list(actual)
        spare = len(actual) - len(axes) + 1
        for at, axis in enumerate(axes):
            if axis.endswith("...") and spare >= 0:
                sizes[at : at + spare] = [actual[at : at + spare]]
        named = dict(self.known[firm])
        kept = len(axes) == len(sizes) and all(
            axis in ("*", "...")
            or size == (int(axis) if axis.isdigit() else named.setdefault(axis, size))
            for axis, size in zip(axes, sizes)
        )
        if kept:
            self.known[firm] = named
        return kept

"""Assertions on what a flow ends with."""

from __future__ import annotations

import contextlib
import inspect
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from . import package

MOST_ITEMS = 30
MOST_TEXT = 300
MOST_MEMBERS = 3
DIGITS = 7
CHANGING = re.compile(r"set|clear|reset|close|pop|update|add|remove|delete|save|start|stop|run")


class Check(NamedTuple):
    expression: str
    literal: str
    form: str  # with {got} and {expected}

    def against(self, expected: str, expression: str | None = None) -> str:
        return self.form.format(got=expression or self.expression, expected=expected)


EQUAL = "assert {got} == {expected}"
NEAR = "assert {got} == pytest.approx({expected}, rel=1e-5)"
ALL_NEAR = "np.testing.assert_allclose({got}, {expected}, rtol=1e-5, atol=1e-7)"


def _literal(value: Any, rounded: list[int], depth: int = 0) -> str:
    """Notes the depth of each float that it rounds. Raises ValueError for an object."""
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    if type(value) is float and math.isfinite(value):
        short = float(f"{value:.{DIGITS}g}")
        rounded += [depth] * (short != value)
        return repr(short)
    if value is None or type(value) in (bool, int, str, bytes):
        return repr(value)
    if not isinstance(value, (list, tuple, set, frozenset, Mapping)) or len(value) > MOST_ITEMS:
        raise ValueError
    if depth > 3:
        raise ValueError
    items = [_literal(item, rounded, depth + 1) for item in value]
    if isinstance(value, Mapping):
        items = [f"{k}: {_literal(v, rounded, depth + 1)}" for k, v in zip(items, value.values())]
        return "{" + ", ".join(items) + "}"
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
    if isinstance(value, list):
        return "[" + ", ".join(items) + "]"
    return "(" + ", ".join(items) + "," * (len(items) == 1) + ")"


def check_of(expression: str, value: Any) -> Check | None:
    """None for a value that no short literal spells, or that says next to nothing."""
    rounded: list[int] = []
    with contextlib.suppress(Exception):
        if isinstance(value, Iterator):
            expression, value = f"list({expression})", list(itertools.islice(value, MOST_ITEMS + 1))
        is_array = bool(getattr(value, "shape", None)) and hasattr(value, "tolist")
        literal = _literal(value.tolist() if is_array else value, rounded)
        if is_array and (not rounded or not hasattr(value, "__array_interface__")):
            expression = (
                f"{expression}.tolist()"
                if expression[-1] in ")]" or expression.isidentifier()
                else f"({expression}).tolist()"
            )
        if len(literal) > MOST_TEXT or literal in ("None", "[]", "{}", "()", "''", "set()"):
            return None
        if literal in ("True", "False") and type(value) is bool:
            return Check(expression, literal, "assert {got} is {expected}")
        if not rounded:
            return Check(expression, literal, EQUAL)
        if max(rounded) <= 1:
            return Check(expression, literal, ALL_NEAR if is_array else NEAR)
        return Check(expression, literal, ALL_NEAR) if is_array else None
    return None


def checks_of_object(variable: str, value: Any) -> list[Check]:
    """What one of the package's objects shows through its public members."""
    fields: list[Check | None] = []
    methods = []
    for name in dir(value) if package.module_of(type(value)) else ():
        with contextlib.suppress(Exception):
            if name.startswith("_") or CHANGING.match(name):
                continue
            if inspect.ismethod(member := getattr(value, name)):
                methods += [name] * (not package.parameters(member))
            elif name in getattr(value, "__dict__", ()) or hasattr(
                getattr(type(value), name), "__set__"
            ):
                fields.append(check_of(f"{variable}.{name}", member))
    answers = []
    for name in methods[: 2 * MOST_MEMBERS]:
        with contextlib.suppress(Exception):
            answers.append(check_of(f"{variable}.{name}()", getattr(value, name)()))
    return [check for check in (*answers, *fields) if check][:MOST_MEMBERS]

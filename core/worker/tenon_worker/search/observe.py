"""Describes values as facts that a test could assert: [expression, relation, source text]."""

from __future__ import annotations

import contextlib
import enum
import math
import os
import re
import sys
from typing import Any

from . import scope

Fact = list[str]
MAX_TEXT = 240
MAX_ITEMS = 16
VOLATILE = re.compile(r"0x[0-9a-f]{6}|\d{9}|tenon|<case>|<recipe|test_generated|<locals>")


class NotPlain(Exception):
    pass


def literal(value: Any, digits: int = 0, depth: int = 0) -> str:
    """With `digits`, floats are rounded for a comparison with a tolerance."""
    kind = type(value)
    if value is None or kind in (bool, int, bytes):
        return repr(value)
    if kind is str:
        return repr(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            return f'float("{value}")'
        return repr(float(f"{value:.{digits}g}") if digits else float(value))
    if kind is complex and digits:
        return f"complex({literal(value.real, digits)}, {literal(value.imag, digits)})"
    if depth < 4 and kind in (list, tuple, set, frozenset, dict) and len(value) <= 2 * MAX_ITEMS:
        items = [literal(item, digits, depth + 1) for item in value]
        if kind is dict:
            values = (literal(item, digits, depth + 1) for item in value.values())
            return "{" + ", ".join(f"{key}: {item}" for key, item in zip(items, values)) + "}"
        if kind is list:
            return "[" + ", ".join(items) + "]"
        if kind is tuple:
            return "(" + ", ".join(items) + ("," if len(items) == 1 else "") + ")"
        return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
    text = f"{kind.__name__}.{value.name}" if isinstance(value, enum.Enum) else ""
    with contextlib.suppress(Exception):
        text = value.__name__ if isinstance(value, type) else text or repr(value)
        inexact = re.search(r"\.\d{7}|\n", text)
        if len(text) < MAX_TEXT and not inexact and (scope.evaluate(text) == value) is True:
            return text
    raise NotPlain


def _inexact(value: Any) -> bool:
    items = value.values() if type(value) is dict else value
    items = items if type(value) in (list, tuple, dict) else [value]
    numbers = all(isinstance(item, (int, float, complex)) for item in items)
    return numbers and any(isinstance(item, (float, complex)) for item in items)


def plain(expression: str, value: Any, narrow: bool = False) -> list[Fact]:
    """`narrow` is for numbers that were computed in single precision."""
    if value is None or type(value) is bool:
        return [[expression, "is", repr(value)]]
    with contextlib.suppress(NotPlain, ValueError):
        close = _inexact(value)
        text = literal(value, (5 if narrow else 9) if close else 0)
        places = (os.getcwd(), sys.prefix, os.path.expanduser("~") + "/")
        unstable = VOLATILE.search(text) or any(place in text for place in places if len(place) > 2)
        if not close and re.search(r"\.\d{10}|float\(.nan", text) and type(value) is not str:
            return []
        if len(text) <= MAX_TEXT and not unstable and not re.search(r"\de[+-][23]\d", text):
            return [[expression, ("near" if narrow else "close") if close else "==", text]]
    return []


def _viewed(expression: str, value: Any) -> list[Fact] | None:
    """A recipe's views of a type. Of those in one group, the first that gives a fact counts."""
    names = [base.__name__ for base in type(value).__mro__]
    groups = next((scope.settings["views"][n] for n in names if n in scope.settings["views"]), None)
    if groups is None:
        return None
    facts = []
    for group in groups:
        for view in group:
            with contextlib.suppress(Exception):
                seen = scope.evaluate(view.replace("$self", "viewed"), {"viewed": value})
                short = not isinstance(seen, list) or len(seen) <= MAX_ITEMS
                found = plain(view.replace("$self", expression), seen, True) if short else []
                if found:
                    facts += found
                    break
    return facts


def _kind(expression: str, value: Any) -> list[Fact]:
    name = type(value).__name__
    with contextlib.suppress(Exception):
        spelled = scope.settings["spellings"].get(name, name)
        if scope.evaluate(spelled) is type(value):
            return [[expression, "isinstance", spelled]]
    return [[expression, "callable", ""]] if name == "function" else [[expression, "type", name]]


def _is_targets(kind: type) -> bool:
    return bool(vars(kind).get("__module__") == scope.values[scope.settings["alias"]].__name__)


def _attributes(value: Any) -> list[str]:
    names = [*getattr(value, "_fields", ()), *getattr(value, "__dict__", ())]
    for base in type(value).__mro__:
        if _is_targets(base):
            names += [n for n, member in vars(base).items() if isinstance(member, property)]
            names += list(vars(base).get("__slots__", ()))
    return [n for n in dict.fromkeys(names) if isinstance(n, str) and re.match(r"[a-zA-Z]\w*$", n)]


def describe(expression: str, value: Any, depth: int = 0) -> list[Fact]:
    facts = _viewed(expression, value)
    if facts is not None and not callable(value):
        return facts or _kind(expression, value)
    found = plain(expression, value)
    if found or depth >= 3:
        return found
    if isinstance(value, (list, tuple, dict)) and not hasattr(value, "_fields"):
        keys = list(value)[:4] if isinstance(value, dict) else range(min(len(value), 3))
        found = plain(f"list({expression})", list(value)) if isinstance(value, dict) else []
        found = found or [[f"len({expression})", "==", str(len(value))]]
        for key in keys:
            with contextlib.suppress(NotPlain):
                found += describe(f"{expression}[{literal(key)}]", value[key], depth + 1)
        return found
    found = _kind(expression, value) + (facts or [])
    opaque = isinstance(value, (type, type(sys), type(describe), str))
    if opaque or depth >= 2 and not _is_targets(type(value)):
        return found
    inner = []
    for name in _attributes(value)[: 8 if depth else 24]:
        with contextlib.suppress(Exception):
            part = getattr(value, name)
            step = 1 if _is_targets(type(part)) and part is not value else 2
            inner += describe(f"{expression}.{name}", part, depth + step)
    return found + sorted(inner, key=lambda fact: fact[0].count(".") > expression.count(".") + 1)

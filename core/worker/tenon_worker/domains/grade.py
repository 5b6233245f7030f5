"""Holds each argument of a running case to its domain (core/cases/model/grade.h)."""

from __future__ import annotations

import contextlib
import functools
import numbers
import sys
from typing import Any

from .. import Emit, Message, subject
from ..search import probes, scope
from . import hints, members
from .limits import Interval

MAX_NUMBERS = 4096


class Refused(BaseException):
    """An argument broke a limit that the case must keep."""


_domains: Message = {}
_homes: dict[str, str] = {}
_report: Message = {}
_sizes: dict[str, dict[Any, int]] = {}  # for each callable, the named axes of its latest call
_seen: set[str] = set()
_only_valid = False


def prepare(request: Message, emit: Emit) -> Message:
    """`domains` has the parts for each "callable:parameter"."""
    _domains.clear()
    _domains.update(request["domains"])
    _homes.update(request["classes"])
    _known()  # what it imports is imported once, and not in every fork
    for parts in _domains.values():
        for part in parts:
            _options(part.get("type", "Any"))
    return {}


@functools.cache
def _known() -> dict[str, Any]:
    return hints.located(_homes)


@functools.cache
def _options(text: str) -> list[Any]:
    names = {**_known(), **vars(subject.current().module)}
    names = {**hints.namespace("typing"), **names}
    return hints.options(hints.resolve(text, names, _known()))


@functools.cache
def _choice(source: str) -> Any:
    return scope.evaluate(source, {**vars(subject.current().module), **_known()})


def _numbers(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple, set, frozenset)):
        return [number for item in value for number in _numbers(item)]
    if isinstance(value, numbers.Number) and not isinstance(value, bool):
        return [value]
    value = value if hasattr(value, "tolist") else value.numpy()
    return _numbers(value.reshape(-1)[:MAX_NUMBERS].tolist())


def _kind(value: Any) -> type:
    return float if type(value) is int else type(value)


def _within(ends: list[Any], values: list[Any]) -> bool:
    return all(map(Interval(float(ends[0]), float(ends[1]), *ends[2:]).holds, values))


def _matches(pattern: str, actual: tuple[int, ...], sizes: dict[Any, int], firm: bool) -> bool:
    axes = [axis.strip() for axis in pattern[1:-1].split(",") if axis.strip()]
    if "..." in axes:
        at = axes.index("...")
        axes[at : at + 1] = ["*"] * (len(actual) - len(axes) + 1)
    named = dict(sizes)
    for axis, size in zip(axes, actual):
        wanted = int(axis) if axis.isdigit() else named.setdefault((axis, firm), size)
        if axis != "*" and size != wanted:
            return False
    if len(axes) == len(actual):
        sizes.update(named)
    return len(axes) == len(actual)


def _keeps(name: str, part: Message, value: Any, sizes: dict[Any, int]) -> bool | None:
    """None when the limit does not speak of values of that kind."""
    limit = part[name]
    if name == "type":
        return any(members.fits_option(value, option) for option in _options(limit))
    if name == "choices":
        alike = [choice for choice in map(_choice, limit) if _kind(choice) is _kind(value)]
        return value in alike if alike else None
    if name == "dtype":
        if isinstance(value, (list, tuple, int, float)):
            return None
        return str(getattr(value.dtype, "name", value.dtype)).rpartition(".")[2] in limit
    if name == "range":
        return _within(limit, _numbers(value))
    if name == "length":
        return _within(limit, [len(value)])
    actual = members.shape(value)
    if name == "rank":
        kept = _within(limit, [len(actual)])
    else:
        kept = any(_matches(pattern, actual, sizes, part["firm"]) for pattern in limit)
    return None if not kept and isinstance(value, numbers.Number) else kept


def _is_other_option(value: Any, parts: list[Message]) -> bool:
    """In `float | Tensor | None`, a shape limits the tensors alone."""
    return any(
        members.fits_option(value, option)
        for part in parts
        for option in _options(part.get("type", "Any"))
        if option not in (Any, object, hints.ArrayLike)
    )


def _keeps_part(part: Message, parts: list[Message], value: Any, sizes: dict[Any, int]) -> bool:
    try:
        value = functools.reduce(getattr, part["path"].split(".")[1:], value)
    except Exception:
        return False
    if "default" in part:
        with contextlib.suppress(Exception):
            if members.is_same(value, _choice(part["default"])):
                return True
    for name in ("type", "choices", "dtype", "range", "length", "rank", "shape"):
        try:
            kept = _keeps(name, part, value, sizes) if name in part else True
        except Exception:
            kept = False if name == "type" else None
        measured = isinstance(value, (list, tuple)) or hasattr(value, "shape")
        if kept is None and measured and name in ("length", "rank", "shape"):
            kept = isinstance(value, numbers.Number) and _is_other_option(value, parts)
        elif kept is None:
            kept = _is_other_option(value, [part] if part["required"] else parts)
            kept = kept or name == "dtype" and not part["required"] and isinstance(value, list)
        if not kept:
            return False
    return True


def check(key: str, value: Any) -> Any:
    """Stands around each argument, and gives it back."""
    owner = key.partition(":")[0]
    if key in _seen:  # another call has begun
        _seen.difference_update([each for each in _seen if each.startswith(owner + ":")])
        _sizes.pop(owner, None)
    _seen.add(key)
    parts, sizes = _domains.get(key, []), _sizes.setdefault(owner, {})
    with probes.uncounted():
        broken = [part for part in parts if not _keeps_part(part, parts, value, sizes)]
    firm = any(part["firm"] for part in broken)
    if firm and _only_valid or any(part["required"] for part in broken):
        raise Refused("limit")
    if broken:
        stray = {"key": key, "line": sys._getframe(1).f_lineno, "firm": firm}
        _report.setdefault("strays", []).append(stray)
    elif not any(part.keys() & {"type", "choices", "shape"} for part in parts):
        _report["ungraded"] = True
    made = _known().get(owner.rpartition(".")[2])
    if not firm and hasattr(made, "__supertype__"):
        members.branded.add((made, id(value)))
    return value


def begin(case: Message) -> None:
    global _only_valid
    _only_valid = case.get("only_valid", False)
    for state in (_report, _sizes, _seen, members.branded):
        state.clear()


def report() -> Message:
    """`strays` are the arguments outside their domains; `ungraded` says that one has none."""
    return dict(_report)

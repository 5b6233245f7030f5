"""Holds each call of a running case to its domains (core/cases/model/grade.h)."""

from __future__ import annotations

import sys
import traceback
from typing import Any

from .. import Emit, Message
from ..search import probes, scope
from . import members, parts, shapes, variables, vouch


class Refused(BaseException):
    """An argument broke a limit that the case must keep."""


_domains: Message = {}
_callables: Message = {}
_report: Message = {}
_pending: dict[int, list[tuple[str, Any]]] = {}  # the arguments so far, for each unfinished call
_bound: dict[str, type] = {}  # what the type variables of classes stand for in this case
_latest = ""  # the callable that was given arguments last
_only_valid = False


def prepare(request: Message, emit: Emit) -> Message:
    """`domains` has the parts for each "callable:parameter"; `mined` is from Miner.for_grading."""
    _domains.clear()
    _domains.update(request["domains"])
    _callables.update(request["mined"]["callables"])
    parts.homes.update(request["mined"]["classes"])
    for domain in _domains.values():  # what they import is imported once, and not in every fork
        for part in domain:
            parts.options(part.get("type", "Any"))
    return {}


def _fits_overload(overload: Message, given: dict[str, Any]) -> bool:
    return set(overload["required"]) <= set(given) <= set(overload["types"]) and all(
        parts.is_of_type(value, overload["types"][name]) for name, value in given.items()
    )


def _fits_an_overload(owner: str, arguments: list[tuple[str, Any]]) -> bool:
    overloads = _callables.get(owner, {}).get("overloads")
    given = {key.partition(":")[2]: value for key, value in arguments}
    edited = any(part["required"] for key, _ in arguments for part in _domains.get(key, ()))
    return (
        not overloads or edited or "" in given or any(_fits_overload(o, given) for o in overloads)
    )


def _stray(key: str, line: int, firm: bool) -> None:
    if firm and _only_valid:
        raise Refused("limit")
    _report.setdefault("strays", []).append({"key": key, "line": line, "firm": firm})


def _grade(arguments: list[tuple[str, Any]], line: int) -> None:
    global _latest
    _latest = arguments[0][0].partition(":")[0]
    sizes = shapes.Sizes({key.partition(":")[2]: value for key, value in arguments})
    generic = _callables.get(_latest, {}).get("variables", {})
    outside = False
    for key, value in arguments:
        domain = _domains.get(key, [])
        broken = [part for part in domain if not parts.keeps(part, domain, value, sizes)]
        firm = any(part["firm"] for part in broken)
        outside |= firm
        if any(part["required"] for part in broken):
            raise Refused("limit")
        if broken or not variables.agree(value, generic.get(key.partition(":")[2], ()), _bound):
            _stray(key, line, firm)
        elif not _report and not vouch.is_described(value, domain):
            _report["ungraded"] = True
    if not outside and not _fits_an_overload(_latest, arguments):
        _stray(arguments[-1][0], line, True)
    made = parts.classes().get(_latest.rpartition(".")[2])
    if not outside and hasattr(made, "__supertype__"):
        members.branded.add((made, id(arguments[0][1])))


def check(key: str, call: int, count: int, value: Any) -> Any:
    """Stands around each of a call's `count` arguments, and gives it back. `call` tells that call
    from those in its arguments."""
    arguments = _pending.setdefault(call, [])
    arguments.append((key, value))
    if len(arguments) >= count:
        with probes.uncounted():
            _grade(_pending.pop(call), sys._getframe(1).f_lineno)
    return value


def note_error(error: BaseException) -> None:
    """A call that the callable's own checks refuse is not valid, understood or not."""
    guards = _callables.get(_latest, {}).get("guards", ())
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == scope.settings["filename"] and line in guards:
            _report["ungraded"] = True


def begin(case: Message) -> None:
    global _only_valid, _latest
    _only_valid, _latest = case.get("only_valid", False), ""
    for state in (_report, _pending, _bound, members.branded):
        state.clear()


def report() -> Message:
    """`strays` are the arguments outside their domains. Where there is none, `ungraded` says that
    the domains do not tell whether the case is valid."""
    return dict(_report)


def parts_of(key: str) -> list[Message]:
    return list(_domains.get(key, []))


def admits(key: str, value: Any) -> bool:
    """Whether a value is inside all that is said of "callable:parameter", taken by itself."""
    domain = parts_of(key)
    return all(parts.keeps(part, domain, value, shapes.Sizes({})) for part in domain)

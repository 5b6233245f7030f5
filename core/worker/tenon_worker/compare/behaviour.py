"""Watches one side run a case, and reports all that its caller could see (core/compare/sides.h)."""

from __future__ import annotations

import contextlib
import dis
import os
import re
import sys
import types
from typing import Any, Callable

from .. import Message, effects, variation
from ..search import scope
from .inputs import Inputs, dtype_of, is_network, is_tensor
from .values import Describer

LINES_A_FILE = 1 << 20
PLAIN = (type(None), bool, int, float, str, bytes, list, tuple, dict, set)
RAISE = dis.opmap["RAISE_VARARGS"]

_plan: Message = {}
_tracers: dict[str, Any] = {}
_lines: set[int] = set()


def prepare(request: Message) -> None:
    """`traced` has the real paths of the files whose lines are reported, in the order of their
    numbers; null where this side has none."""
    _plan.update(request, views={**scope.settings["views"], **request["views"]})
    _tracers.clear()
    effects.may_compile = request["compiles"]


def _tracer_for(filename: str) -> Any:
    path = os.path.realpath(filename)
    if path not in _plan["traced"]:
        return None
    start, add = _plan["traced"].index(path) * LINES_A_FILE, _lines.add

    def trace_line(frame: types.FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            add(start + (frame.f_lineno or 0))
        return trace_line

    return trace_line


def _trace_call(frame: types.FrameType, event: str, argument: Any) -> Any:
    filename = frame.f_code.co_filename
    if filename not in _tracers:
        _tracers[filename] = _tracer_for(filename)
    return _tracers[filename]


def _ending(error: BaseException) -> Message:
    """It is `deliberate` if the project's own `raise` or `assert` raised it."""
    trace, depth = error.__traceback__, 0
    while trace and trace.tb_next:
        depth += trace.tb_frame.f_code.co_filename == "<case>" or depth > 0
        trace = trace.tb_next
    assert trace
    code = trace.tb_frame.f_code
    stated = code.co_code[trace.tb_lasti] == RAISE or isinstance(error, SystemExit)
    return {"deliberate": stated and variation.is_own(code.co_filename), "entered": depth > 0}


class Behaviour:
    """Takes the place of search/watcher.py's Watcher."""

    def __init__(self, case: Message, names: dict[str, Any], printed: Callable[[], str]) -> None:
        self.case, self.names, self.printed = case["compare"], names, printed
        self.inputs = Inputs(self.case.get("nudge", 0), self.case.get("widen", False))
        self.error: BaseException | None = None
        self.stream = sys.stdout

    def snapshot(self) -> None:
        pass

    def warn(self, *warning: Any) -> None:
        pass

    def start(self) -> None:
        self.names.update(_tenon_input=self.inputs.take, _tenon_passed=self.inputs.passed)
        self.stream = sys.stdout
        _lines.clear()
        if not (_plan["compiles"] and _plan["opaque"]):  # a compiler would trace the tracer
            sys.settrace(_trace_call)

    def derived(self, result: str, describer: Describer) -> Message:
        """What takes more than one variable to see, by the expression that shows it."""
        value, seen = self.names[result], {}
        others = [name for name in self.case["inputs"] if name in self.names]
        if not isinstance(value, (int, float, str, bytes, type(None))):
            shares = scope.evaluate("shares_memory")
            for name in others:
                with contextlib.suppress(Exception):
                    shared = shares(value, self.names[name])
                    seen[f"shares_memory({result}, {name})"] = describer.variable(shared, False)
        sources = [
            name
            for name in [*others, *self.case["results"][:-1]]
            if is_network(source := self.names.get(name))
            or is_tensor(source)
            and getattr(source, "requires_grad", False)
        ]
        first = value[0] if isinstance(value, (tuple, list)) and value else value
        if sources and is_tensor(first) and getattr(first, "requires_grad", False):
            expression = f"gradients({result}, {', '.join(sources)})"
            slopes = scope.evaluate(expression, self.names)
            if not (_plan["opaque"] and isinstance(slopes, str)):  # it need have no backward pass
                seen[expression] = describer.variable(slopes, False)
        return seen

    def observe(self) -> Message:
        describer, seen = Describer(_plan["views"], _plan["opaque"]), {}
        results = self.case["results"]
        for name in [*results[::-1], *self.case["inputs"]]:
            with contextlib.suppress(Exception):
                seen[name] = describer.variable(self.names[name], [name] == results[-1:])
        if results and results[-1] in self.names:
            with contextlib.suppress(Exception):
                seen.update(self.derived(results[-1], describer))
        seen["printed.getvalue()"] = describer.variable(self.printed(), False)
        return seen

    def report(self) -> Message:
        results = [self.names.get(name) for name in self.case["results"]]
        if all(type(result) in PLAIN or dtype_of(result) for result in results):
            sys.settrace(None)  # no more of the project's code can run
        with contextlib.redirect_stdout(self.stream):
            found: Message = _ending(self.error) if self.error else {"seen": self.observe()}
        sys.settrace(None)
        if self.case["peek"]:
            held = [item for result in results for item in getattr(result, "__dict__", {}).values()]
            found["hidden"] = sorted(re.sub(r"0x\w+", "", repr(item)) for item in held)
        return {**found, "lines": sorted(_lines), "inputs": self.inputs.report()}

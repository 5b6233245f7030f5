"""Which calls between the package's modules a suite makes."""

from __future__ import annotations

import ast
import sys
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from .. import Emit, Message
from . import package, sources

Call = tuple[str, str, str]  # the calling module, the called one, and the name called


def _resolve(node: ast.AST, space: dict[str, Any]) -> Any:
    if isinstance(node, ast.Attribute):
        return getattr(_resolve(node.value, space), "__dict__", {}).get(node.attr)
    return space.get(node.id) if isinstance(node, ast.Name) else None


def written() -> set[Call]:
    """Those that a function's text names. A call of a method is known only once it has run."""
    found = set()
    for module, tree in sources.trees():
        functions = (
            f for f in ast.walk(tree) if isinstance(f, (ast.FunctionDef, ast.AsyncFunctionDef))
        )
        for node in (n for f in functions for statement in f.body for n in ast.walk(statement)):
            called = _resolve(node.func, vars(module)) if isinstance(node, ast.Call) else None
            home = package.module_of(called) or module.__name__
            function = vars(called).get("__init__") if isinstance(called, type) else called
            code = getattr(function, "__code__", None)
            file = getattr(sys.modules.get(home), "__file__", None)
            if code and home != module.__name__ and code.co_filename == file:
                found.add((module.__name__, home, _name_of(code)))
    return found


def _name_of(code: Any) -> str:
    return str(getattr(code, "co_qualname", code.co_name))


class Recorder:
    """A pytest plugin, which counts the tests that pass."""

    def __init__(self) -> None:
        self.made: set[Call] = set()
        self.seen: set[Call] = set()
        self.top, self.own = package.top(), package.name()

    def on_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if event != "call" or not frame.f_back:
            return
        called, caller = frame.f_globals.get("__name__"), frame.f_back.f_globals.get("__name__")
        if called == caller or not all(package.is_below(n, self.top) for n in (called, caller)):
            return
        name = _name_of(frame.f_code)
        if "<" not in name and any(package.is_below(n, self.own) for n in (called, caller)):
            self.seen.add((str(caller), str(called), name))

    def pytest_runtest_setup(self) -> None:
        self.seen = set()
        sys.setprofile(self.on_event)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when != "setup":
            sys.setprofile(None)
        if report.when == "call" and report.passed:
            self.made |= self.seen


def measure(request: Message, emit: Emit) -> Message:
    file = Path("tests", "test_scenarios.py")
    file.parent.mkdir(exist_ok=True)
    file.write_text(request["text"], encoding="utf-8")
    Path("pytest.ini").touch()
    recorder = Recorder()
    pytest.main([str(file), "-q", "-p", "no:cacheprovider"], plugins=[recorder])
    pairs: dict[tuple[str, str], Message] = {}
    for call in sorted(recorder.made | written()):
        pair = pairs.setdefault(
            call[:2], {"from": call[0], "to": call[1], "covered": [], "missed": []}
        )
        pair["covered" if call in recorder.made else "missed"].append(call[2])
    return {"pairs": list(pairs.values())}

"""The pytest plugin that reports a record for each test (suite/run/runner.h)."""

from __future__ import annotations

import ast
import contextlib
import gc
import inspect
import linecache
import os
import random
import sys
import time
import traceback
from collections.abc import Generator
from typing import Any

from . import USUAL_THRESHOLDS, Emit, Message, changes, clock, effects, subject
from .collection import make_temporary_folder, name_of, run_pytest, wrapper
from .measure import CodeMap, Tracer

_MAX_TEXT = 4000
_MAX_ECHO = 50_000
_LAST_FRAMES = 2
_SIMPLE = (ast.Assert, ast.Expr, ast.Assign, ast.Return)
_MACHINERY = ("/_pytest/", "/pluggy/", "/tenon_worker/", "<frozen importlib")


def _clip(text: str) -> str:
    half = _MAX_TEXT // 2
    return text if len(text) <= _MAX_TEXT else f"{text[:half]}\n...\n{text[-half:]}"


def _code_at(path: str, line: int, whole: bool) -> str:
    """The line, or with `whole` all of the simple statement that it is a part of."""
    lines, first, last = linecache.getlines(path), line, line
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse("".join(lines) if whole else "")):
            if isinstance(node, _SIMPLE) and node.lineno <= line <= (node.end_lineno or 0):
                first, last = node.lineno, node.end_lineno or line
    return " ".join(text.strip() for text in lines[first - 1 : last])[:300]


def _first_line(item: Any) -> int:
    return int(item.location[1] or 0) + 1


class _Echo:
    """Shows what a test prints as it comes. pytest's own tee mode would change what tests see."""

    def __init__(self) -> None:
        self._fd = os.dup(1)
        self._left = 0

    def follow(self, stream: Any) -> None:
        def write(text: str) -> Any:
            count = type(stream).write(stream, text)
            if self._left > 0:
                lead = "\n" if self._left == _MAX_ECHO else ""
                os.write(self._fd, (lead + text[: self._left]).encode(errors="replace"))
                self._left -= max(count, 1)
            return count

        self._left = _MAX_ECHO
        with contextlib.suppress(AttributeError):
            stream.write = write


class Reporter:
    def __init__(self, request: Message, emit: Emit) -> None:
        self._request = request
        self._emit = emit
        self._own = "text" in request
        self._temporary = make_temporary_folder()
        self._record: Message = {}
        self._echo = _Echo() if request["echo"] else None
        self._collecting_line = 0
        self._compared: tuple[str, object, object] | None = None
        self._measures: tuple[CodeMap, Tracer] | None = None
        if request["measure"]:
            path, project = request["source_file"], request["settings_from"]
            code_map = CodeMap(path, project) if request["cold"] else subject.current().map
            self._measures = code_map, Tracer(path)

    def _covered(self, *, whole_run: bool = False) -> Message:
        if self._measures is None:
            return {}
        code_map, tracer = self._measures
        return code_map.covered(tracer.take(), whole_run=whole_run)

    def _name(self, item: Any) -> str:
        return name_of(item) if self._own else str(item.nodeid)

    def _watching(self) -> contextlib.AbstractContextManager[list[str]]:
        return effects.watching(self._temporary) if self._own else contextlib.nullcontext([])

    def _describe(self, error: BaseException) -> Message:
        test_file, source_file = self._request["test_file"], self._request["source_file"]
        frames = [
            (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if not any(part in frame.f_code.co_filename for part in _MACHINERY)
        ]
        if isinstance(error, SyntaxError) and error.filename == test_file:
            frames = [(test_file, error.lineno or 0, "<module>")]
        in_target = {path: subject.same_file(path, source_file) for path, _, _ in frames}
        shown = [
            frame
            for index, frame in enumerate(frames)
            if frame[0] == test_file or in_target[frame[0]] or index >= len(frames) - _LAST_FRAMES
        ]
        try:
            message = str(error)
        except Exception:
            message = "(the message cannot be printed)"
        return {
            "error_type": type(error).__name__,
            "message": _clip(message),
            "failed_line": next((n for path, n, _ in reversed(frames) if path == test_file), 0),
            "target_line": next((n for path, n, _ in reversed(frames) if in_target[path]), 0),
            "traceback": "".join(
                f"{os.path.basename(path)}:{line}: in {name}\n"
                f"    {_code_at(path, line, path == test_file)}\n"
                for path, line, name in (shown if len(shown) <= 10 else shown[:4] + shown[-6:])
            ),
        }

    def _change(self, item: Any, error: BaseException | None) -> Message | None:
        frames = traceback.walk_tb(error.__traceback__ if error else None)
        code = getattr(getattr(item, "function", None), "__code__", None)
        line = next((line for frame, line in frames if frame.f_code is code), 0)
        try:
            return changes.describe(item, line, error, self._compared) if self._own else None
        except Exception:  # a test of any shape, and values whose repr may fail
            return None

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self._compared = op, left, right

    def _fail_collection(self, record: Message) -> None:
        if self._own:
            line = record.get("failed_line") or self._collecting_line
            self._emit({"record": {"name": "", "outcome": "error", "line": line, **record}})

    @wrapper
    def pytest_pycollect_makeitem(self, obj: object) -> Generator[None, Any, None]:
        """pytest refuses a bad parametrize mark from its own code, with no frame in the test."""
        if (yield).excinfo:
            code = getattr(inspect.unwrap(obj) if callable(obj) else None, "__code__", None)
            self._collecting_line = code.co_firstlineno if code else 0

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            self._fail_collection(self._describe(call.excinfo.value))

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            self._fail_collection({"outcome": "skipped", "message": str(report.longrepr[-1])})

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        request = self._request
        if request["only"] is not None:
            names, spans = set(request["only"]["names"]), request["only"]["lines"]
            items[:] = [
                item
                for item in items
                if {self._name(item), self._name(item).partition("[")[0]} & names
                or any(first <= _first_line(item) <= last for first, last in spans)
            ]
        if request["shuffle"]:
            random.Random(request["shuffle"]).shuffle(items)
        if request["reverse"]:
            items.reverse()
        done = set(request["done"])
        items[:] = [item for item in items if self._name(item) not in done]

    def pytest_collection_finish(self, session: Any) -> None:
        os.chdir(self._request["root"])
        loaded = getattr(sys.modules.get(self._request["module"]), "__file__", None)
        if loaded and not subject.same_file(loaded, self._request["source_file"]):
            message = f"the tests import another copy of {self._request['module']}: {loaded}"
            self._fail_collection({"error_type": "ImportError", "message": message})
        gc.freeze()  # pytest ends with several collections, which need not visit what was imported
        gc.set_threshold(*USUAL_THRESHOLDS)
        self._emit({"collected": len(session.items), "coverage": self._covered(whole_run=True)})

    def _global_state(self) -> dict[str, object]:
        state = {}
        for probe in self._request["global_state"]:
            module = sys.modules.get(probe["module"])
            if module is not None:
                with contextlib.suppress(Exception):
                    state[probe["name"]] = eval(probe["value"], {probe["module"]: module})
        return state

    @wrapper
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        record = self._record = {"name": self._name(item), "line": _first_line(item)}
        self._emit({"start": record})
        self._compared = None
        before, started = self._global_state(), time.perf_counter()
        with self._watching() as seen:
            outcome = yield
        if outcome.excinfo is not None:
            return  # the test stopped pytest itself; C notices that its record is missing
        record["seconds"] = time.perf_counter() - started
        after = self._global_state()
        changed = [name for name, value in before.items() if after.get(name) != value]
        record["effects"] = seen + [f"leave {name} changed" for name in changed]
        record["coverage"] = self._covered()
        os.chdir(self._request["root"])
        self._emit({"record": record})

    def pytest_runtest_call(self, item: Any) -> None:
        if self._echo and item.config.getoption("capture") != "no":
            self._echo.follow(sys.stdout)
            self._echo.follow(sys.stderr)

    @wrapper
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        record = self._record
        if record.get("outcome") in ("failed", "error", "xpassed"):
            return
        if hasattr(report, "wasxfail"):
            record["outcome"] = "xfailed" if report.skipped else "xpassed"
            record["message"] = report.wasxfail.removeprefix("[NOTRUN] ")
        elif report.skipped:
            reason = str(report.longrepr[-1]).removeprefix("Skipped: ")
            record.update(outcome="skipped", message=reason)
        elif report.failed and call.excinfo is None:
            record.update(outcome="xpassed", error_type="XPASS", message=str(report.longrepr))
        elif report.failed:
            record.update(self._describe(call.excinfo.value))
            record["outcome"] = "failed" if call.when == "call" else "error"
            record["output"] = (report.capstdout + report.capstderr)[-_MAX_TEXT // 2 :]
        elif call.when == "call":
            record.setdefault("outcome", "passed")
        if record.get("outcome") in ("failed", "error", "xpassed"):
            record["change"] = self._change(item, call.excinfo and call.excinfo.value)


def run(request: Message, emit: Emit) -> Message:
    if request["later_by"]:
        clock.shift(request["later_by"])
    options = ["-v", "--tb=short"]
    if "text" not in request:
        options.append("--continue-on-collection-errors")
        options += [f"--ignore={request['test_file']}"] if request["test_file"] else []
    return {"status": run_pytest(request, Reporter(request, emit), *options)}

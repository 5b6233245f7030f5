"""Collects a suite once, and runs chosen tests of it under one mutant after another."""

from __future__ import annotations

import contextlib
import mmap
import os
import signal
import time
from typing import Any, NoReturn

from _pytest.runner import runtestprotocol

from . import Emit, Message, effects, mutants
from .collection import make_temporary_folder, name_of, run_pytest

_TIMERS = (signal.ITIMER_PROF, signal.ITIMER_REAL)
_TIMER_SIGNALS = (signal.SIGPROF, signal.SIGALRM)
_WAITING_FACTOR = 8  # of time on the clock to time on the processor


class _Overrun(BaseException):
    pass


def _raise_overrun(*_: object) -> NoReturn:
    raise _Overrun


def _no_report(*_: object, **__: object) -> str:
    return ""


class Trials:
    def __init__(self, request: Message, emit: Emit) -> None:
        self._request = request
        self._emit = emit
        self._temporary = make_temporary_folder()
        self._items: dict[int, Any] = {}
        self._passes_alone: dict[int, bool] = {}
        self._in_hand = memoryview(mmap.mmap(-1, 8)).cast("q")  # shared with each fork

    def _passes(self, test: int, seconds: float) -> bool:
        try:
            for timer, factor in zip(_TIMERS, (1, _WAITING_FACTOR)):
                signal.setitimer(timer, seconds * factor)
            with effects.watching(self._temporary):
                reports = runtestprotocol(self._items[test], log=False)
            return not any(report.failed for report in reports)
        except BaseException:
            return False
        finally:
            for timer in _TIMERS:
                signal.setitimer(timer, 0)

    def _all_pass(self, mutant: int | None, tests: list[int]) -> bool:
        with contextlib.nullcontext() if mutant is None else mutants.applied(mutant):
            for test in tests:
                self._in_hand[0] = test
                if not self._passes(test, self._request["tests"][test]["seconds"]):
                    return False
        return True

    def _first_to_fail(self, mutant: int | None, tests: list[int]) -> int | None:
        self._in_hand[0] = -1
        if len(os.listdir("/proc/self/task")) > 1:  # a fork would lose a library's threads
            passed = self._all_pass(mutant, tests)
        elif child := os.fork():
            passed = os.waitpid(child, 0)[1] == 0
        else:
            try:
                for number in _TIMER_SIGNALS:
                    signal.signal(number, signal.SIG_DFL)
                if self._all_pass(mutant, tests):
                    self._in_hand[0] = -1
                    os._exit(0)
            finally:
                os._exit(1)
        return None if passed or self._in_hand[0] < 0 else self._in_hand[0]

    def _killer(self, mutant: int, tests: list[int]) -> int | None:
        """A failure counts only if the same test passes without the mutant."""
        while tests := [t for t in tests if t in self._items and self._passes_alone.get(t, True)]:
            test = self._first_to_fail(mutant, tests)
            if test is not None and test not in self._passes_alone:
                self._passes_alone[test] = self._first_to_fail(None, [test]) is None
            if test is None or self._passes_alone[test]:
                return test
        return None

    def pytest_runtestloop(self, session: Any) -> bool:
        request = self._request
        os.chdir(request["root"])
        deadline = time.monotonic() + (request["seconds"] or float("inf"))
        by_name = {name_of(item): item for item in session.items}
        for index, test in enumerate(request["tests"]):
            if item := by_name.get(test.get("name")):
                item.repr_failure = item._repr_failure_py = _no_report
                self._items[index] = item
        for number in _TIMER_SIGNALS:
            signal.signal(number, _raise_overrun)
        mutants.find_live_functions()
        for index in self._items if request["warm_up"] else ():
            self._emit({"warming": index})
            self._passes(index, 0)
        for trial in request["trials"] if self._items else ():
            if time.monotonic() > deadline:
                break
            self._emit({"start": trial["id"]})
            self._emit({"id": trial["id"], "killer": self._killer(trial["id"], trial["tests"])})
        return True


def run(request: Message, emit: Emit) -> Message:
    options = ("-q", "--tb=no", "--assert=plain", "-p", "no:unraisableexception")
    return {"status": run_pytest(request, Trials(request, emit), *options)}

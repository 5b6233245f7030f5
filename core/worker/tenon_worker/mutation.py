"""Collects a suite once, and runs chosen tests of it under one mutant after another."""

from __future__ import annotations

import contextlib
import mmap
import os
import signal
import time
import traceback
from collections.abc import Iterator
from typing import Any, BinaryIO, NoReturn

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


def _has_threads() -> bool:
    """A fork would lose those of a library."""
    return len(os.listdir("/proc/self/task")) > 1


class Trials:
    def __init__(self, request: Message, emit: Emit) -> None:
        self._request = request
        self._emit = emit
        self._temporary = make_temporary_folder()
        self._items: dict[int, Any] = {}
        self._passes_alone: dict[int, bool] = {}
        # Shared with each fork: the test that runs, and the line at which one last failed.
        self._in_hand = memoryview(mmap.mmap(-1, 16)).cast("q")
        self._line = 0  # where the killer that was given last failed; 0 if that is not known

    def pytest_runtest_makereport(self, call: Any) -> None:
        if call.excinfo:
            frames = traceback.walk_tb(call.excinfo.tb)
            own = (
                n for frame, n in frames if frame.f_code.co_filename == self._request["test_file"]
            )
            self._in_hand[1] = next(own, 0)

    def _seconds(self, test: int) -> float:
        return float(self._request["tests"][test]["seconds"])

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
        if mutant is not None:
            self._in_hand[1] = 0
        with contextlib.nullcontext() if mutant is None else mutants.applied(mutant):
            for test in tests:
                self._in_hand[0] = test
                if not self._passes(test, self._seconds(test)):
                    return False
        return True

    def _first_to_fail(self, mutant: int | None, tests: list[int]) -> int | None:
        self._in_hand[0] = -1
        if _has_threads():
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

    def _usable(self, tests: list[int]) -> list[int]:
        return [t for t in tests if t in self._items and self._passes_alone.get(t, True)]

    def _is_sound(self, test: int) -> bool:
        if test not in self._passes_alone:
            self._passes_alone[test] = self._first_to_fail(None, [test]) is None
        return self._passes_alone[test]

    def _killer(self, mutant: int, tests: list[int]) -> int | None:
        """A failure counts only if the same test passes without the mutant."""
        while tests := self._usable(tests):
            test = self._first_to_fail(mutant, tests)
            self._line = self._in_hand[1]
            if test is None or self._is_sound(test):
                return test
        return None

    def _try_in_turn(self, trials: list[Message], told: BinaryIO) -> NoReturn:
        """In a fork, which ends at the first trial that it cannot vouch for."""
        try:
            for number in _TIMER_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            for trial in trials:
                self._in_hand[0] = -1
                survived = self._all_pass(trial["id"], self._usable(trial["tests"]))
                killer, self._in_hand[0] = -1 if survived else self._in_hand[0], -1
                line = self._in_hand[1]
                if not survived and (killer < 0 or not self._passes(killer, self._seconds(killer))):
                    break
                told.write(b"%d %d\n" % (killer, line))
        finally:
            os._exit(0)

    def _killers(self, trials: list[Message]) -> Iterator[int | None]:
        """Of the first trials, one at least. A fork costs more than most, so they share one."""
        if _has_threads():
            yield self._killer(trials[0]["id"], trials[0]["tests"])
            return
        reading, writing = os.pipe()
        if not (child := os.fork()):
            self._try_in_turn(trials, open(writing, "wb", buffering=0))  # noqa: SIM115
        os.close(writing)
        done = 0
        try:
            with open(reading, "rb") as told:
                for done, line in enumerate(told, 1):  # noqa: B007
                    killer, self._line = map(int, line.split())
                    yield killer if killer >= 0 else None
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        if done < len(trials):
            fatal, self._line = self._in_hand[0], 0
            proven = fatal >= 0 and self._is_sound(fatal)
            yield fatal if proven else self._killer(trials[done]["id"], trials[done]["tests"])

    def _try_all(self, trials: list[Message], deadline: float) -> None:
        at = 0
        self._emit({"start": trials[0]["id"]})
        while True:
            for killer in self._killers(trials[at:]):
                self._emit({"id": trials[at]["id"], "killer": killer, "line": self._line})
                at += 1
                if at == len(trials) or time.monotonic() > deadline:
                    return
                self._emit({"start": trials[at]["id"]})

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
        needed = {test for trial in request["trials"] for test in trial["tests"]}
        for index in sorted(needed & self._items.keys()) if request["warm_up"] else ():
            self._emit({"warming": index})
            self._passes(index, 0)
        if self._items and request["trials"] and time.monotonic() < deadline:
            self._try_all(request["trials"], deadline)
        return True


def run(request: Message, emit: Emit) -> Message:
    options = ("-q", "--tb=no", "--assert=plain", "-p", "no:unraisableexception")
    return {"status": run_pytest(request, Trials(request, emit), *options)}

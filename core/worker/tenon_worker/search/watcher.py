"""Watches a case that is being turned into a test: what it gives, prints, warns of and reads."""

from __future__ import annotations

import contextlib
import dis
import functools
import inspect
import itertools
import os
import sys
import types
from typing import Any, Callable

from .. import Message, variation, withheld
from . import examples, probes, scope
from .disk import Disk
from .observe import Observer

CLOCKS = {
    "time", "time_ns", "now", "utcnow", "today", "monotonic", "perf_counter", "process_time",
    "localtime", "gmtime", "strftime", "getpid", "get_ident", "id",
}  # fmt: skip
CHANCE = {"urandom", "getrandom", "random", "getrandbits"}
READS = {"open", "os.listdir", "os.scandir"}
ITEMS_TAKEN = 8

_watching: list[Watcher] = []


@functools.cache
def _hook() -> None:
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if _watching and event in READS and isinstance(arguments[0], (str, bytes, os.PathLike)):
            watcher = _watching[0]
            if arguments[0] != watcher.folder:
                watcher.reads_hidden |= withheld.is_hidden(arguments[0])

    sys.addaudithook(audit)


@functools.cache
def _makes_sets(code: types.CodeType) -> bool:
    """Other than for `x in {…}`, where no order shows."""
    steps = list(dis.get_instructions(code))
    return any(
        (step.opname == "BUILD_SET" or step.argval in ("set", "frozenset", "hash"))
        and following.opname != "CONTAINS_OP"
        for step, following in zip(steps, steps[1:])
    )


def _is_plain_iterator(value: Any) -> bool:
    return hasattr(type(value), "__next__") and type(value).__module__ in ("builtins", "itertools")


class Watcher:
    def __init__(self, case: Message, names: dict[str, Any], printed: Callable[[], str]) -> None:
        self.case, self.names, self.printed = case, names, printed
        self.folder = os.getcwd()
        self.before: Message = {}
        self.printed_before: str | None = None
        self.warned: Message | None = None
        self.error: BaseException | None = None
        self.clock = self.chance = self.hashes = self.reads_hidden = False

    def start(self) -> None:
        _hook()
        _watching[:] = [self]
        if self.case.get("profiled"):  # it makes a library's own Python several times as slow
            sys.setprofile(self.profile)

    def snapshot(self) -> None:
        """Called in front of the last statement."""
        profile = sys.getprofile()
        sys.setprofile(None)
        if not self.case.get("under_mutant"):  # where only what comes after is compared
            with probes.uncounted():
                self.before = self.describe()
        sys.setprofile(profile)
        self.printed_before, self.warned = self.printed(), None

    def observer(self) -> Observer:
        return Observer(Disk(self.case["text"], self.folder), self.case.get("unordered", False))

    def describe(self) -> Message:
        observer, values = self.observer(), {}
        for name in self.case.get("observe", ()):
            with contextlib.suppress(Exception):
                values[name] = observer.describe(self.names[name])
        return values

    def profile(self, frame: types.FrameType, event: str, called: Any) -> None:
        code = frame.f_code
        if event == "c_call":
            name = getattr(called, "__name__", "")
            self.chance |= name in CHANCE
            self.clock |= name in CLOCKS and variation.is_own(code.co_filename)
        elif event == "call" and not self.hashes:
            own = code.co_filename == "<case>" or variation.is_own(code.co_filename)
            self.hashes = own and (
                _makes_sets(code)
                or any(isinstance(frame.f_globals.get(n), (set, frozenset)) for n in code.co_names)
            )

    def warn(self, message: Any, category: type, *rest: Any) -> None:
        frame = inspect.currentframe()
        frame = frame and frame.f_back
        while frame and frame.f_code.co_filename.endswith("warnings.py"):
            frame = frame.f_back
        own = frame and frame.f_code.co_filename == scope.settings["filename"]
        if own and category.__module__ == "builtins" and not self.warned:
            self.warned = {"category": category.__name__, "message": str(message)[:200]}

    def after(self, printed: str) -> Message:
        last = next(iter(self.case.get("observe", ())), "")
        if self.case.get("drained") and _is_plain_iterator(self.names.get(last)):
            with contextlib.suppress(Exception):
                self.names[last] = list(itertools.islice(self.names[last], ITEMS_TAKEN))
        values = self.describe()
        for name in list(values)[1:]:
            value = self.names[name]
            first = next(other for other in values if self.names[other] is value)
            if first != name and not isinstance(value, (int, float, str, type(None))):
                if first == next(iter(values)):
                    values[first]["same_as"] = name
                del values[name]
        if printed:
            values[examples.PRINTED] = self.observer().describe(printed)
        return values

    def outcome(self, check: Message) -> str:
        try:
            exec(scope.compiled(check["text"]), {**scope.values, **self.names})
        except Exception as error:
            broken = isinstance(error, AssertionError)
            if check.get("given"):
                try:
                    broken = bool(scope.evaluate(check["given"], self.names))
                except Exception:
                    broken = False
            return "broken" if broken else "inapplicable"
        return "held"

    def report(self) -> Message:
        printed = self.printed()
        captured = types.SimpleNamespace(out=printed)
        self.names["capsys"] = types.SimpleNamespace(readouterr=lambda: captured)
        found: Message = {
            "before": self.before,
            "after": self.after(printed),
        }
        if "example" in self.case and self.printed_before is not None:
            parts = self.printed_before, printed[len(self.printed_before) :]
            found["example"] = examples.judge(self.case["example"], self.names, parts, self.error)
        found["outcomes"] = [self.outcome(check) for check in self.case.get("checks", ())]
        _watching.clear()
        reads = {"clock": self.clock, "chance": self.chance, "hashes": self.hashes}
        return {**found, **reads, "hidden": self.reads_hidden, "warned": self.warned}

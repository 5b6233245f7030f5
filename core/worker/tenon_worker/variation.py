"""Gives this process other surroundings, to show which values depend on them.

Each number gives another clock, user, host, memory layout, environment and order of files. None
can be undone. The C side is core/write/repeat.h.
"""

from __future__ import annotations

import contextlib
import os
import platform
import pwd
import socket
import sys
import time
import types
from typing import Any, Callable

from . import clock, withheld

_HOUR, _DAY = 3600, 86400
# Between them they change the second, the half of the day, the weekend, the season and the decade.
_SHIFTS = (
    400 * _DAY + 13 * _HOUR + 1037, 44 * _DAY + 6 * _HOUR + 2711, 14_795 * _DAY + 18 * _HOUR + 19,
    -207 * _DAY - 3 * _HOUR - 1543, 95 * _DAY + 9 * _HOUR + 401, -4_389 * _DAY - 15 * _HOUR - 2003,
)  # fmt: skip
_IDENTITY = {"USER", "LOGNAME", "USERNAME", "LNAME", "HOSTNAME"}
_LIBRARIES = (sys.prefix, sys.base_prefix, os.path.dirname(__file__), "<")

target_file = ""
number = 0
_ballast: list[Any] = []


def is_own(path: str) -> bool:
    """Whether code from this file is the user's, and no library's."""
    standard = path.startswith(_LIBRARIES) and "/lib/" in path or path.startswith(_LIBRARIES[2:])
    return path == target_file or not (standard or "-packages/" in path)


def _called_by_own_code() -> bool:
    frame: types.FrameType | None = sys._getframe(2)
    while frame and frame.f_globals.get("__name__") in ("os", "collections.abc", "posixpath"):
        frame = frame.f_back
    return bool(frame and is_own(frame.f_code.co_filename))


def _vary_environment() -> None:
    """Odd numbers give other values, to unset variables too. Even ones unset what was passed in."""
    kind: Any = type(os.environ)
    read, start = kind.__getitem__, dict(os.environ)
    for name in ("TMPDIR", "HOME"):  # every process has its own already
        start[name] = "\0"

    def varied(environ: Any, name: Any) -> Any:
        try:
            value = read(environ, name)
        except KeyError:
            value = None
        if environ is os.environ and value == start.get(name):
            if name in _IDENTITY:
                value = f"someone{'x' * number}"
            elif name in withheld.VARIABLES or _called_by_own_code():
                other = "12"[value == "1"] + "0" * (number // 2)
                value = other if number % 2 else None if name in withheld.VARIABLES else value
        if value is None:
            raise KeyError(name)
        return value

    def names(environ: Any) -> Any:
        return (name for name in listed(environ) if name in environ)

    listed = kind.__iter__
    kind.__getitem__, kind.__iter__ = varied, names


def _for_own_code(real: Callable[..., Any], change: Callable[[Any], Any]) -> Callable[..., Any]:
    def varied(*arguments: Any) -> Any:
        value = real(*arguments)
        return change(value) if _called_by_own_code() else value

    return varied


def _vary_timers() -> None:
    """Time passes between any two readings, as it may on a busy machine."""
    passed = 0.0

    def later(value: Any) -> Any:
        nonlocal passed
        passed += 0.61 * number
        return value + (int(passed * 1e9) if isinstance(value, int) else passed)

    for name in ("time", "monotonic", "perf_counter", "process_time"):
        for each in (name, f"{name}_ns"):
            setattr(time, each, _for_own_code(getattr(time, each), later))


def _vary_identity() -> None:
    user, host = f"someone{'x' * number}", f"elsewhere{'x' * number}"
    entry = pwd.struct_passwd((user, "x", 1000 + number, 1000 + number, user, f"/home/{user}", ""))
    vars(pwd)["getpwuid"] = lambda uid: entry
    vars(os)["getlogin"] = lambda: user
    vars(socket)["gethostname"] = vars(platform)["node"] = lambda: host
    for name in ("getuid", "geteuid", "getgid", "cpu_count"):
        setattr(os, name, _for_own_code(getattr(os, name), lambda value: value + number))
    vars(os)["uname"] = _for_own_code(os.uname, lambda was: type(was)((was[0], host, *was[2:])))


class _Entries(contextlib.AbstractContextManager):  # type: ignore[type-arg]
    """As what os.scandir gives, from a list."""

    def __init__(self, entries: list[Any]) -> None:
        self._left = iter(entries)

    def __iter__(self) -> _Entries:
        return self

    def __next__(self) -> Any:
        return next(self._left)

    def close(self, *error: Any) -> None:
        self._left = iter(())

    __exit__ = close


def _vary_listings() -> None:
    """Each file system has its own order."""
    listdir, scandir, falling = os.listdir, os.scandir, number % 2 == 1

    def entries(path: Any = None) -> _Entries:
        with scandir(path) as found:
            return _Entries(sorted(found, key=lambda entry: entry.name, reverse=falling))

    vars(os).update(
        listdir=lambda path=None: sorted(listdir(path), reverse=falling), scandir=entries
    )


def apply(wanted: int) -> None:
    """Does nothing for 0, or in a process that has its variation."""
    global number
    if number or not wanted:
        return
    number = wanted
    modules = (time, os, pwd, socket, platform)
    before = [(module, dict(vars(module))) for module in modules]
    clock.shift(_SHIFTS[(number - 1) % len(_SHIFTS)])
    _vary_timers()
    _vary_identity()
    _vary_environment()
    _vary_listings()
    _ballast.extend(bytes(size) for size in range(0, 1024, 8) for _ in range(100 + 37 * number))
    _ballast.extend(object() for _ in range(5000 + 37 * number))

    # `from time import time` has the old function.
    replaced = {
        id(old): vars(module)[name]
        for module, names in before
        for name, old in names.items()
        if vars(module)[name] is not old
    }
    for module in list(sys.modules.values()):
        with contextlib.suppress(Exception):
            if is_own(vars(module)["__file__"]):
                names = vars(module)
                names.update({n: replaced[id(v)] for n, v in names.items() if id(v) in replaced})

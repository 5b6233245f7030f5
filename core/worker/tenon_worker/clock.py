"""Moves this process's calendar, to show up tests that hold only today."""

from __future__ import annotations

import ctypes
import datetime
import gc
import time
from typing import Any, Callable


def _set_class_method(owner: type, name: str, function: Callable[..., Any]) -> None:
    """Change a built-in class in place, since modules already hold references to it."""
    gc.get_referents(owner.__dict__)[0][name] = classmethod(function)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))


def shift(seconds: int) -> None:
    real_ns, real_strftime = time.time_ns, time.strftime

    def now() -> float:
        return real_ns() / 1e9 + seconds

    def default_to_now(function: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda when=None: function(now() if when is None else when)

    vars(time).update(
        time=now,
        time_ns=lambda: real_ns() + seconds * 10**9,
        localtime=default_to_now(time.localtime),
        gmtime=default_to_now(time.gmtime),
        ctime=default_to_now(time.ctime),
        strftime=lambda form, when=None: real_strftime(form, when or time.localtime()),
    )
    utc = datetime.timezone.utc
    _set_class_method(datetime.date, "today", lambda cls: cls.fromtimestamp(now()))
    _set_class_method(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(now(), tz))
    _set_class_method(datetime.datetime, "utcnow", lambda cls: cls.now(utc).replace(tzinfo=None))

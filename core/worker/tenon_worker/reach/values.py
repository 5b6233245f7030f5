"""Looks into live objects, without running any of the project's code."""

from __future__ import annotations

import functools
import io
import sys
import types
from collections import deque
from collections.abc import Iterator
from typing import Any

COLLECTIONS = (list, tuple, set, frozenset, deque)


def attributes_of(value: Any) -> dict[str, Any]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except Exception:
        return {}


def held_by(value: Any) -> Iterator[Any]:
    kind = type(value)
    if issubclass(kind, (dict, types.MappingProxyType)):
        yield from list(dict.values(value) if issubclass(kind, dict) else value.values())
    elif issubclass(kind, COLLECTIONS):
        yield from list(
            next(base for base in COLLECTIONS if issubclass(kind, base)).__iter__(value)
        )
    elif kind is types.FunctionType:
        yield from (value.__defaults__, value.__kwdefaults__)
        for cell in value.__closure__ or ():
            if cell != types.CellType():
                yield cell.cell_contents
    elif kind is types.MethodType:
        yield from (value.__func__, value.__self__)
    elif issubclass(kind, functools.partial):
        yield from (value.func, value.args, value.keywords)
    elif kind is property:
        yield from (value.fget, value.fset, value.fdel)
    elif kind in (staticmethod, classmethod):
        yield value.__func__
    yield from attributes_of(value).values()


def is_open_for_change(value: Any) -> bool:
    """A file or a database, whose later use raises no audit event."""
    kind = type(value)
    if issubclass(kind, (io.FileIO, io.BufferedWriter, io.BufferedRandom, io.TextIOWrapper)):
        name = None if value.closed else getattr(value, "name", None)
        return name is not None and type(name) is not int and value.writable() and _is_file(name)
    database = getattr(sys.modules.get("sqlite3"), "Connection", None)
    if database and issubclass(kind, database):
        try:
            return any(row[2] for row in database.execute(value, "PRAGMA database_list"))
        except Exception as error:
            return "closed" not in str(error)
    return f"{kind.__module__}.{kind.__name__}" in ("mmap.mmap", "numpy.memmap") and (
        getattr(value, "mode", "r+") in ("r+", "w+")
    )


def _is_file(name: object) -> bool:
    return not str(name).startswith(("<", "/dev/"))


def is_compiled(value: Any) -> bool:
    """Whether it is a function that is not written in Python."""
    kind = type(value)
    return kind is types.BuiltinFunctionType or "cython_function" in kind.__name__

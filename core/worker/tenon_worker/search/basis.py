"""A digest of all that a module's facts are mined from, under which the workspace keeps them."""

from __future__ import annotations

import contextlib
import enum
import hashlib
import os
import pathlib
import re
import sys
from collections.abc import Container, Iterator
from typing import Any

from .. import Emit, Message, subject
from . import facts

PLAIN = (int, float, str, bytes, tuple, list, dict, set, frozenset, enum.Enum)


def _home_of(value: Any) -> str:
    return str(value.__name__ if isinstance(value, type(sys)) else value.__module__)


def _file_of(value: Any) -> str:
    return str(vars(sys.modules[_home_of(value)])["__file__"])


def _libraries(names: dict[str, Any]) -> Iterator[Any]:
    """The loaded files of each package that the module takes something from."""
    homes = set()
    for value in names.values():
        with contextlib.suppress(Exception):
            homes.add(_home_of(value).partition(".")[0])
    homes -= set(sys.builtin_module_names)
    for name, module in sorted(sys.modules.items(), key=lambda entry: str(entry[0])):
        with contextlib.suppress(Exception):
            if name.partition(".")[0] in homes:
                status = os.stat(vars(module)["__file__"])
                yield name, status.st_size, status.st_mtime_ns


def _constants(names: dict[str, Any], files: Container[str], depth: int = 0) -> Iterator[Any]:
    """They may come from a file of data. So may those of the project's classes and modules."""
    for name, value in names.items():
        with contextlib.suppress(Exception):
            if name.startswith("__"):
                continue
            if isinstance(value, PLAIN):
                yield name, re.sub(r" at 0x\w+", "", repr(value))
            elif depth < 2 and os.path.realpath(_file_of(value)) in files:
                yield from _constants(dict(vars(value)), files, depth + 1)


def digest(request: Message, emit: Emit) -> Message:
    target = subject.current()
    names = dict(vars(target.module))
    worker = pathlib.Path(__file__).parents[1]
    miners = sorted([*worker.glob("domains/*.py"), *worker.glob("search/*.py")])
    parts: list[Any] = [
        sys.version,
        sys.prefix,
        target.source,
        *map(pathlib.Path.read_bytes, miners),
    ]
    texts = facts.project(request.get("project")).texts
    parts += [*texts.items(), *_libraries(names), *_constants(names, texts)]
    return {"digest": hashlib.sha256(ascii(parts).encode()).hexdigest()}

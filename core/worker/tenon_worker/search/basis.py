"""A digest of all that a module's facts are mined from, under which the workspace keeps them."""

from __future__ import annotations

import contextlib
import hashlib
import os
import pathlib
import re
import sys
from collections.abc import Iterator
from typing import Any

from .. import Emit, Message, subject
from . import facts

PLAIN = (int, float, str, bytes, tuple, list, dict, set, frozenset)


def _libraries(names: dict[str, Any]) -> Iterator[Any]:
    """The loaded files of each package that the module takes something from."""
    homes = set()
    for value in names.values():
        with contextlib.suppress(Exception):
            home = value.__name__ if isinstance(value, type(sys)) else value.__module__
            homes.add(home.partition(".")[0])
    homes -= set(sys.builtin_module_names)
    for name, module in sorted(sys.modules.items(), key=lambda entry: str(entry[0])):
        with contextlib.suppress(Exception):
            if name.partition(".")[0] in homes:
                status = os.stat(vars(module)["__file__"])
                yield name, status.st_size, status.st_mtime_ns


def _constants(names: dict[str, Any]) -> Iterator[Any]:
    """They may come from a file of data."""
    for name, value in names.items():
        if type(value) in PLAIN and not name.startswith("__"):
            with contextlib.suppress(Exception):
                yield name, re.sub(r" at 0x\w+", "", repr(value))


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
    parts += [*facts.project(request.get("project")).texts.items(), *_libraries(names)]
    parts += _constants(names)
    return {"digest": hashlib.sha256(ascii(parts).encode()).hexdigest()}

"""Lets `inspect.getsource` and its kin read code that lies in no file, or not yet."""

from __future__ import annotations

import linecache
from typing import Any

_lines: dict[str, list[str]] = {}
_read_file = linecache.updatecache


def _read(filename: str, module_globals: dict[str, Any] | None = None) -> list[str]:
    if filename not in _lines:
        return _read_file(filename, module_globals)
    lines = _lines[filename]
    linecache.cache[filename] = (sum(map(len, lines)), None, lines, filename)
    return lines


def register(filename: str, text: str) -> None:
    """It outlasts a library's clearing of the cache, and hides a file of that name."""
    _lines[filename] = [line + "\n" for line in text.removesuffix("\n").split("\n")]
    linecache.updatecache = _read
    _read(filename)

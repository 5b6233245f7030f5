"""Says how far a library's name reaches, by the tables of core/data/reach.yaml."""

from __future__ import annotations

import enum
import fnmatch
import re
from collections.abc import Iterator

from .. import Message

# The modules in which some standard names are really defined.
_HOMES = {"posix": "os", "posixpath": "os.path", "genericpath": "os.path", "_socket": "socket"}
_SECTIONS = ("escapes", "loads", "defers", "opens", "reads", "changes", "unknown", "pure")


class Level(enum.IntEnum):
    PURE = 0
    READS = 1
    UNKNOWN = 2
    CHANGES = 3
    LOADS = 4
    ESCAPES = 5


def _choices(pattern: str) -> Iterator[str]:
    innermost = re.search(r"\{([^{}]*)\}", pattern)
    if not innermost:
        yield pattern
        return
    for choice in innermost[1].split(","):
        yield from _choices(pattern[: innermost.start()] + choice + pattern[innermost.end() :])


def public_name(module: str, name: str) -> str:
    """`os.remove` for what calls itself `posix.remove`."""
    plain = module[1:] if re.fullmatch(r"_[a-z]+", module) else module
    return f"{_HOMES.get(module, plain)}.{name}"


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+", name)}


class Rules:
    def __init__(self, tables: Message) -> None:
        self._sections = {
            section: re.compile(
                "|".join(fnmatch.translate(p) for row in tables[section] for p in _choices(row))
            )
            for section in _SECTIONS
        }
        self._methods: Message = tables["methods"]
        self._file_words = set(tables["file_words"].split())
        self.computing: list[str] = tables["computing"]
        self._changing_words = set(tables["changing_words"])
        self.pool_methods: list[str] = tables["pool_methods"]
        self.waiting_methods: list[str] = tables["waiting_methods"]
        self.symbols: list[str] = tables["symbols"]

    def section(self, name: str) -> str:
        for section, pattern in self._sections.items():
            if pattern.match(name):
                return section
        package, _, rest = name.partition(".")
        computes = package in self.computing and not _words(rest) & self._file_words
        return "pure" if computes else "unknown"

    def sounds_changing(self, name: str) -> bool:
        foreign = name.partition(".")[0] not in self.computing
        return foreign and bool(_words(name.rpartition(".")[2]) & self._changing_words)

    def of_method(self, name: str, imported: set[str]) -> Level:
        for package in ["any", *sorted(imported & self._methods.keys())]:
            for section, names in self._methods[package].items():
                if name in names:
                    return Level[section.upper()]
        return Level.PURE

    def linked_symbol(self, path: str) -> str | None:
        with open(path, "rb") as file:
            data = file.read()
        # Only the first segment, which holds the names that the loader resolves.
        end = data.find(b"\0libc.so")
        table = data[: end + 1] if end >= 0 else b""
        return next((name for name in self.symbols if f"\0{name}\0".encode() in table), None)

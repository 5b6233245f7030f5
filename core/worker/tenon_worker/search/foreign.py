"""The classes from other modules that are of use for making inputs, and how a test names them."""

from __future__ import annotations

import contextlib
import inspect
import sys
import types
from typing import Any

from ..domains import hints
from ..domains.mine import Miner
from .callables import Entry

MAX_CLASSES, MAX_HEIRS = 48, 4
PLAIN_HOMES = ("builtins", "typing", "collections", "abc", "numbers", "types", "tenon_worker")


def _package(thing: Any) -> str:
    return str(thing.__module__).partition(".")[0]


class Foreign:
    def __init__(self, miner: Miner) -> None:
        self.miner, self.scope = miner, vars(miner.project.module)
        self.entries: list[Entry] = []
        self.imports: dict[str, str] = {}  # of those that the target does not import at run time
        self.seen = {id(entry.live) for entry in miner.entries.values()}

    def spelling(self, kind: Any) -> str:
        name = str(kind.__name__)
        if self.scope.get(name) is kind:
            return name
        for head, value in self.scope.items():
            if isinstance(value, types.ModuleType) and vars(value).get(name) is kind:
                return f"{head}.{name}"
        if name in self.scope or name in self.imports or name.lower().startswith("test"):
            return ""
        parts = kind.__module__.split(".")
        for home in (".".join(parts[:count]) for count in range(1, len(parts) + 1)):
            if vars(sys.modules.get(home, types)).get(name) is kind:
                self.imports[name] = f"from {home} import {name}"
                return name
        return ""

    def add(self, kind: Any) -> None:
        if id(kind) in self.seen or _package(kind) in PLAIN_HOMES:
            return
        self.seen.add(id(kind))
        name = self.spelling(kind) if len(self.entries) < MAX_CLASSES else ""
        if name:
            with contextlib.suppress(Exception):
                entry = Entry(name, "class", None, kind, None)
                self.miner.describe(entry)
                self.entries.append(entry)

    def heirs(self, kind: Any) -> list[type]:
        """Real classes that can stand for one that cannot be made itself."""
        if hints.is_protocol(kind):
            return self.miner.having(set(hints.protocol_members(kind)))
        if not inspect.isabstract(kind) or _package(kind) in PLAIN_HOMES:
            return []
        found = type.__subclasses__(kind)
        if not found:
            found = list(self.miner.project.classes(set(kind.__abstractmethods__)))
        found += [inner for heir in found for inner in type.__subclasses__(heir)]
        real = [h for h in found if issubclass(h, kind) and not inspect.isabstract(h)]
        return [heir for heir in real if heir.__name__[0] != "_"][:MAX_HEIRS]

    def gather(self, checked: list[type]) -> None:
        """Those that domains name, with what their own constructors need, and the checked ones."""
        named = self.miner.classes.by_name
        done = 0
        while done < len(named):
            kind = list(named.values())[done]
            done += 1
            for each in [kind, *self.heirs(kind)]:
                self.add(each)
        for kind in checked:
            self.add(kind)

    def protocols(self, entry: Entry) -> list[str]:
        """The names of those that a class follows without inheriting from them."""
        members = set(entry.members())
        return [
            kind.__name__
            for kind in self.miner.classes.by_name.values()
            if hints.is_protocol(kind)
            and kind not in entry.bases()
            and not hints.is_protocol(entry.live)
            and set(hints.protocol_members(kind)) <= members
        ]

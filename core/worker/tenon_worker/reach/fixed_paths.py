"""Writes the statements that move into `tmp_path` the paths that were fixed at import."""

from __future__ import annotations

import ast
import json
import os
import pathlib
import re
import sys
import types
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..serve import START_ENVIRONMENT
from .files import FUNCTIONS, File, is_installed
from .graph import Graph, Node
from .rules import Level

_MOST_ITEMS = 12


def quoted(text: str) -> str:
    return json.dumps(text) if text.isascii() else ascii(text)


def _below(path: str, folder: str) -> str | None:
    inside = os.path.join(path, "").startswith(os.path.join(folder, ""))
    return os.path.relpath(path, folder) if inside else None


class FixedPaths:
    def __init__(self, graph: Graph, nodes: list[Node], root: str) -> None:
        self._graph, self._root = graph, root
        self._users: dict[str, list[Node]] = defaultdict(list)
        self._folders: set[str] = set()
        self._patches: list[str] = []
        self._texts: set[object] = set()  # in the source of the module in hand
        self.moved: list[str] = []  # the target's own globals
        for node in nodes:
            for each in ast.walk(node.code) if isinstance(node.code, FUNCTIONS) else ():
                name = getattr(each, "id", None) or getattr(each, "attr", None)
                if name and node not in self._users[name]:
                    self._users[name].append(node)
        self._reached = {id(node.code): node for node in nodes}
        for file in graph.project.imported():
            self._move_in(file)

    def statements(self) -> list[str]:
        making = "(tmp_path / {}).mkdir(parents=True, exist_ok=True)"
        deepest = self._folders - set(map(os.path.dirname, self._folders))
        return [making.format(quoted(name)) for name in sorted(deepest)] + self._patches

    def _place(self, path: str, users: list[Node]) -> str | None:
        """Where in `tmp_path` it goes. What exists, and may be there to be read, stays."""
        home = START_ENVIRONMENT["HOME"]
        if scratch := _below(path, os.path.dirname(home)):
            return _below(path, home) or re.sub(r"^(.*?/)?(tmp|work)(/|$)", "", scratch) or "."
        place = _below(path, self._root)
        if place is None and not os.path.isdir("/" + path.split("/")[1]) or path == "/":
            return None  # such as the path of a URL
        if path.startswith(("/dev/", "/proc/", "/sys/")) or is_installed(path):
            return None
        levels = [self._graph.furthest([user]).level for user in users]
        only_changed = levels and min(levels) >= Level.CHANGES
        absent = levels and max(levels) >= Level.READS and not os.path.exists(path)
        return place or path.lstrip("/") if only_changed or absent else None

    def _spell(self, value: Any, users: list[Node], folders: set[str]) -> str | None:
        """The value as source text, with its paths moved; None if it has no such text."""
        if type(value) in (list, tuple, dict) and len(value) <= _MOST_ITEMS:
            parts = [*value, *value.values()] if isinstance(value, dict) else value
            nested = any(type(part) in (list, tuple, dict) and part for part in parts)
            items = [] if nested else [self._spell(part, users, folders) or "" for part in parts]
            if nested or not all(items):
                return None
            if isinstance(value, dict):
                return "{" + ", ".join(map("{}: {}".format, items, items[len(value) :])) + "}"
            text = ", ".join(items)
            return f"[{text}]" if isinstance(value, list) else f"({text}{',' * (len(items) == 1)})"
        if type(value) is str or type(value) is pathlib.PosixPath:
            path = str(value)
            usable = os.path.isabs(path) and path.isprintable()
            place = self._place(os.path.normpath(path), users) if usable else None
            if place is None:
                # Text that is not in the source may have come from the environment.
                return quoted(value) if type(value) is str and value in self._texts else None
            folder = place if os.path.isdir(path) else os.path.dirname(place)
            if folder not in ("", ".") and os.path.isdir(os.path.dirname(path)):
                folders.add(folder)
            text = "tmp_path" if place == "." else f"tmp_path / {quoted(place)}"
            return f"str({text})" if type(value) is str else text
        return repr(value) if value is None or type(value) in (bool, int) else None

    def _values(self, file: File) -> Iterator[tuple[str, Any, list[Node]]]:
        """Globals, attributes of the project's classes and instances, and defaults."""
        for name, value in list(file.scope.items()):
            if name.startswith("__") and name != "__file__":
                continue
            users = self._users[name]
            yield name, value, [u for u in users if u.file is file or name != "__file__"]
            home = getattr(value if isinstance(value, type) else type(value), "__module__", None)
            members = getattr(value, "__dict__", {}) if home == file.name else {}
            frozen = getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False)
            for member, held in [("", value), *([] if frozen else members.items())]:
                dotted = f"{name}.{member}".rstrip(".")
                if type(held) is types.FunctionType and held.__globals__ is file.scope:
                    codes = file.by_line.get(held.__code__.co_firstlineno, [])
                    users = [self._reached[id(c)] for c in codes if id(c) in self._reached]
                    yield f"{dotted}.__defaults__", held.__defaults__, users
                    yield f"{dotted}.__kwdefaults__", held.__kwdefaults__, users
                elif member and not member.startswith("__"):
                    yield dotted, held, self._users[member]

    def _move_in(self, file: File) -> None:
        parent, _, last = file.name.rpartition(".")
        if parent and getattr(sys.modules.get(parent), last, None) is not sys.modules[file.name]:
            return  # monkeypatch could not find it by name
        nodes = list(ast.walk(file.tree))
        self._texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
        self._texts.update(node.arg for node in nodes if isinstance(node, ast.arg))
        for name, value, users in self._values(file):
            folders: set[str] = set()
            text = self._spell(value, users, folders) if users else None
            if text and re.search(r"(?<![\w\"])tmp_path(?![\w\"])", text):
                self._folders |= folders
                arguments = f'"{file.name}.{name}", {text}, raising=False'
                arguments = f"\n        {arguments}\n    " if len(arguments) > 63 else arguments
                self._patches.append(f"monkeypatch.setattr({arguments})")
                self.moved += [name] if file is self._graph.project.target else []

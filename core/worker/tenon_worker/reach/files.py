"""The Python files that the analysis reads, and what each name in them may be bound to."""

from __future__ import annotations

import ast
import contextlib
import importlib.machinery
import os
import sys
import sysconfig
import tokenize
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Union

from .. import subject

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPES = (*FUNCTIONS, ast.Lambda, ast.ClassDef)
MOST_INSTALLED_FILES = 60

# An import's dotted name, a definition, or the expression that was assigned.
Binding = Union[str, ast.AST]


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Those of one scope: definitions are given, and not entered."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, SCOPES):
            yield from own_nodes(child)


class File:
    """`scope` holds the module's globals, and is empty if it has not been imported."""

    def __init__(self, name: str, path: str, text: str, scope: dict[str, Any]) -> None:
        self.name, self.path, self.scope = name, path, scope
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.tree = ast.parse(text)
        self.bindings = self.bound_in(self.tree)
        self.by_line: dict[int, list[ast.AST]] = defaultdict(list)
        self.classes: dict[str, list[ast.ClassDef]] = defaultdict(list)
        self.methods: set[str] = set()
        self.imported: set[str] = set()  # "torch", and parts that it uses: "torch.jit"
        self.texts: set[str] = set()
        self.attributes: set[str] = set()  # of anything but an imported name
        for node in ast.walk(self.tree):
            if isinstance(node, (*FUNCTIONS, ast.Lambda)):
                self._index_function(node)
            elif isinstance(node, ast.ClassDef):
                self.classes[node.name].append(node)
                self.methods.update(each.name for each in node.body if isinstance(each, FUNCTIONS))
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                for parts in (full.split(".") for full in self.imports(node)):
                    self.imported.update([parts[0], ".".join(parts[:2])])
            elif isinstance(node, ast.Attribute):
                owner = getattr(node.value, "id", "")
                self.imported.add(f"{owner}.{node.attr}")
                if not any(isinstance(each, str) for each in self.bindings.get(owner, ())):
                    self.attributes.add(node.attr)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.texts.add(node.value)
        for value in list(scope.values()):
            self.imported.add(str(type(value).__module__).partition(".")[0])

    def _index_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        first = [*getattr(node, "decorator_list", ()), node][0]
        self.by_line[first.lineno].append(node)
        if any(isinstance(child, ast.Global) for child in own_nodes(node)):
            local = self.bound_in(node, with_globals=True)
            for name in local.keys() - self.bound_in(node).keys():
                self.bindings.setdefault(name, []).extend(local[name])
                if any(isinstance(value, ast.Call) for value in local[name]):
                    self.bindings[name].append(node)  # its value is made there, after the import

    def imports(self, node: ast.Import | ast.ImportFrom) -> list[str]:
        """The whole dotted name of each thing that the statement imports."""
        if isinstance(node, ast.Import):
            return [alias.name for alias in node.names]
        parts = self.name.split(".") + ["__init__"] * self.path.endswith("__init__.py")
        base = (parts[: -node.level] if node.level else []) + [node.module or ""]
        return [".".join(filter(None, [*base, alias.name])) for alias in node.names]

    def bound_in(self, scope: ast.AST, with_globals: bool = False) -> dict[str, list[Binding]]:
        found: dict[str, list[Binding]] = defaultdict(list)
        shared = []
        for node in own_nodes(scope):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                for alias, full in zip(node.names, self.imports(node)):
                    top = alias.name.partition(".")[0]
                    whole = alias.asname or isinstance(node, ast.ImportFrom)
                    found[alias.asname or top].append(full if whole else top)
            elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                found[node.name].append(node)
            elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.NamedExpr)) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(target, ast.Name):
                        found[target.id].append(node.value)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                found.setdefault(node.id, [])
            elif isinstance(node, ast.arg):
                found.setdefault(node.arg, [])
            elif isinstance(node, ast.Global) and not with_globals and scope is not self.tree:
                shared += node.names
        return {name: values for name, values in found.items() if name not in shared}


def _is_in_packages(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def is_installed(path: str) -> bool:
    standard = os.path.join(sysconfig.get_path("stdlib"), "")
    return _is_in_packages(path) or path.startswith((standard, "<"))


class Project:
    """The modules that are read. Any other is a library, and is judged by its names."""

    def __init__(self, computing: list[str]) -> None:
        target = subject.current()
        name = target.module.__name__
        self.target = File(name, target.path, target.source, vars(target.module))
        self._files: dict[str, File | None] = {name: self.target}
        self._paths: dict[str, str | None] = {name: target.path}
        top = name.partition(".")[0]
        self._package = top if _is_in_packages(target.path) and top not in computing else None

    def path_of(self, name: str) -> str | None:
        """Of a module of the project's own, be it source or compiled; "" for a bare folder."""
        if name not in self._paths:
            path, folders = _locate(name)
            place = path or next(iter(folders), "<none>")
            ours = name.partition(".")[0] == self._package or not is_installed(place)
            ours = ours and place != "<none>" and not name.startswith(("tenon_worker", "__main__"))
            self._paths[name] = path or "" if ours else None
        return self._paths[name]

    def file(self, name: str) -> File | None:
        if name not in self._files:
            path = self.path_of(name) or ""
            room = not is_installed(path) or len(self._files) < MOST_INSTALLED_FILES
            if not path.endswith(".py") or not room:
                return None
            self._files[name] = None
            scope = getattr(sys.modules.get(name), "__dict__", {})
            unreadable = (OSError, SyntaxError, ValueError, RecursionError)
            with contextlib.suppress(*unreadable), tokenize.open(path) as stream:
                self._files[name] = File(name, path, stream.read(), scope)
        return self._files[name]

    def split(self, parts: list[str]) -> tuple[str | None, list[str]]:
        """The longest start of a dotted name that is a module of the project's, and the rest."""
        count = 0
        while count < len(parts) and self.path_of(".".join(parts[: count + 1])) is not None:
            count += 1
        if parts[: self.target.name.count(".") + 1] == self.target.name.split("."):
            count = max(count, self.target.name.count(".") + 1)
        return ".".join(parts[:count]) or None, parts[count:]

    def imported(self) -> list[File]:
        """The target, and the project's modules that came with it."""
        names = [n for n in list(sys.modules) if isinstance(n, str) and self.path_of(n)]
        if self._package and len(names) > MOST_INSTALLED_FILES // 2:
            return [self.target]
        return list(dict.fromkeys(filter(None, [self.target, *map(self.file, names)])))


def _locate(name: str) -> tuple[str | None, list[str]]:
    """A module's file and its folders, without importing it."""
    known = getattr(sys.modules.get(name), "__dict__", None)
    with contextlib.suppress(Exception):
        if known is not None:
            return known.get("__file__"), list(known.get("__path__", ()))
        parent, _, last = name.rpartition(".")
        folders = _locate(parent)[1] if parent else sys.path
        spec = importlib.machinery.PathFinder.find_spec(last, folders)
        if spec:
            inside = spec.submodule_search_locations
            bare = [os.path.join(folder, last) for folder in folders]
            if spec.origin:
                return spec.origin, list(inside or ())
            return None, list(filter(os.path.isdir, bare))
    return None, []

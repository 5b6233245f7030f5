"""The rest of the project: how its code, tests and README call the target, and its classes."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import functools
import importlib
import os
import re
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from ..search import texts
from .guards import names_in

MAX_FILES, MAX_BYTES, MAX_CALLS = 1500, 400_000, 64
NOT_SOURCE = {"site-packages", "node_modules", "build", "dist", "__pycache__"}
GENERATED = ("# ==== BLOCK:", "\n# tenon://")  # tenon's own suites are no evidence
EXPECTING_ERRORS = re.compile(r"raises|assertRaises|suppress")
DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclasses.dataclass
class Call:
    path: str  # from the project's root
    line: int
    arguments: dict[int | str, ast.expr]  # by position or keyword


def _paths(root: str) -> Iterator[str]:
    for folder, inner, files in os.walk(root):
        inner[:] = sorted(
            name
            for name in inner
            if name[0] != "."
            and name not in NOT_SOURCE
            and not any(
                os.path.exists(os.path.join(folder, name, mark))
                for mark in ("pyvenv.cfg", "conda-meta")
            )
        )
        for name in sorted(files):
            if name.endswith(".py") or re.fullmatch(r"(?i)readme(\.(md|rst|txt))?", name):
                yield os.path.join(folder, name)


def _parse(path: str, text: str) -> ast.Module:
    if not path.endswith(".py"):  # text with examples
        lines = [""] * (text.count("\n") + 1)
        for line, statement, _ in texts.examples(text, text, 1):
            lines[line - 1] += ("\n" if lines[line - 1] else "") + statement
        text = "\n".join(lines)
    with warnings.catch_warnings(), contextlib.suppress(SyntaxError, ValueError, RecursionError):
        warnings.simplefilter("ignore")
        return ast.parse(text)
    return ast.Module([], [])


def _accepted(node: ast.AST) -> Iterator[ast.AST]:
    """In the source's order, less the code that is expected to fail."""
    yield node
    if not any(EXPECTING_ERRORS.search(ast.unparse(item)) for item in getattr(node, "items", ())):
        for child in ast.iter_child_nodes(node):
            yield from _accepted(child)


def attributes_of(node: ast.ClassDef) -> set[str]:
    found = {getattr(child, "name", "") for child in node.body}
    for child in node.body:
        targets = getattr(child, "targets", [getattr(child, "target", None)])
        found.update(target.id for target in targets if isinstance(target, ast.Name))
    for inner in ast.walk(node):
        if isinstance(inner, ast.Attribute) and ast.unparse(inner.value) == "self":
            found.add(inner.attr)
    return found


def _only_declares(tree: ast.Module) -> bool:
    """Whether a test may import it without setting a script going."""
    return all(
        isinstance(node, (*DECLARATIONS, ast.Try))
        or isinstance(node, ast.If)
        and re.search("__name__|TYPE_CHECKING|version_info", ast.unparse(node.test))
        or isinstance(node, (ast.Assign, ast.AnnAssign, ast.Expr))
        and all(
            re.search(r"getLogger|TypeVar|NewType|compile|namedtuple|set$", ast.unparse(call.func))
            for call in ast.walk(node)
            if isinstance(call, ast.Call)
        )
        for node in tree.body
    )


class Project:
    def __init__(self, root: str | None, module: Any) -> None:
        """With no root, the project is the folder of an installed module's package."""
        self.module = module
        self.package = module.__name__.partition(".")[0]
        own = os.path.realpath(module.__file__)
        self.root = os.path.realpath(root or os.path.dirname(own))
        self.own = own
        self.texts: dict[str, str] = {}
        paths = _paths(self.root) if root or module.__package__ else [own]
        for path, _ in zip(paths, range(MAX_FILES)):
            with contextlib.suppress(OSError):
                if os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES:
                    with open(path, encoding="utf-8-sig", errors="replace") as file:
                        text = file.read()
                    if not any(mark in text for mark in GENERATED):
                        self.texts[path] = text
        self.trees: dict[str, ast.Module] = {}

    @functools.cached_property
    def homes(self) -> dict[str, list[str]]:
        """For the name of each class, the files that define it."""
        found: dict[str, list[str]] = {}
        for path, text in self.texts.items():
            for name in re.findall(r"\nclass (\w+)", "\n" + text):
                found.setdefault(name, []).append(path)
        return found

    def tree(self, path: str) -> ast.Module:
        if path not in self.trees:
            self.trees[path] = _parse(path, self.texts[path])
        return self.trees[path]

    def mentioning(self, pattern: str) -> Iterator[tuple[str, ast.Module]]:
        return ((p, self.tree(p)) for p, text in self.texts.items() if re.search(pattern, text))

    def examples(self) -> ast.Module:
        """Those in the target's docstrings, each on its line."""
        found = []
        for node in ast.walk(_parse(self.own, self.texts.get(self.own, ""))):
            doc = getattr(node, "value", None) if isinstance(node, ast.Expr) else None
            text = str(doc.value) if isinstance(doc, ast.Constant) else ""
            if doc and ">>>" in text and "Traceback" not in text:
                found += ast.increment_lineno(_parse("", text), doc.lineno - 1).body
        return ast.Module(found, [])

    def calls(self, names: list[str]) -> dict[str, list[Call]]:
        """For each of the target's callables, the calls that are made of it."""
        found: dict[str, list[Call]] = {name: [] for name in names}
        heads = "|".join(re.escape(name) for name in names if "." not in name)
        trees = [*self.mentioning(rf"\b(?:{heads})\(")] if heads else []
        for path, tree in [*trees, (self.own, self.examples())]:
            with contextlib.suppress(RecursionError):
                for name, call in self._calls_in(path, tree):
                    if name in found and len(found[name]) < MAX_CALLS:
                        found[name].append(call)
        return found

    def _calls_in(self, path: str, tree: ast.Module) -> Iterator[tuple[str, Call]]:
        leaf = self.module.__name__.rpartition(".")[2]
        imported: dict[str, str] = {}  # a name in the file -> the target's; "" for a module
        values: dict[str, ast.expr] = {}
        whole = path == self.own or not path.endswith(".py")

        def meaning(node: ast.expr) -> str | None:
            if isinstance(node, ast.Name) and node.id in values:
                return meaning(values[node.id])
            if isinstance(node, ast.Name):
                return imported.get(node.id, node.id if whole else None)
            inner = getattr(node, "func", None) or getattr(node, "value", None)
            owner = (
                meaning(inner) if isinstance(node, (ast.Call, ast.Attribute)) and inner else None
            )
            if isinstance(node, ast.Attribute) and owner is not None:
                is_module = not owner and node.attr in self.module.__name__.split(".")
                return (
                    ""
                    if is_module and node.attr not in vars(self.module)
                    else f"{owner}.{node.attr}".lstrip(".")
                )
            return owner

        for node in _accepted(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    if alias.name.partition(".")[0] == self.package:
                        imported[alias.asname or self.package] = ""
            elif isinstance(node, ast.ImportFrom):
                home = (node.module or "").split(".")
                ours = node.level and home[-1] in ("", leaf) or home[-1] in (leaf, self.package)
                for alias in node.names if ours else ():
                    whole |= alias.name == "*"
                    is_module = alias.name == leaf and (
                        home[-1] != leaf or not hasattr(self.module, leaf)
                    )
                    imported[alias.asname or alias.name] = "" if is_module else alias.name
            elif isinstance(node, ast.arg):
                values[node.arg] = ast.Constant(...)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                values[node.id] = getattr(node, "assigned", ast.Constant(...))
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                if not isinstance(node.value, ast.Name) and node.targets[0].id not in names_in(
                    node.value
                ):
                    node.targets[0].assigned = node.value  # type: ignore[attr-defined]
            elif isinstance(node, ast.Call) and meaning(node.func):
                given: dict[int | str, ast.expr] = {k.arg: k.value for k in node.keywords if k.arg}
                if not any(isinstance(argument, ast.Starred) for argument in node.args):
                    given.update(enumerate(node.args))
                given = {at: values.get(getattr(v, "id", ""), v) for at, v in given.items()}
                place = os.path.relpath(path, self.root)
                yield meaning(node.func) or "", Call(place, node.lineno, given)

    def classes(self, wanted: set[str]) -> Iterator[type]:
        """Those of the project's other modules that have all of these attributes."""
        for path, text in self.texts.items():
            may_have = "class " in text and all(name in text for name in wanted)
            for node in self.tree(path).body if may_have else ():
                if isinstance(node, ast.ClassDef) and wanted <= attributes_of(node):
                    yield from self._load(path, self.tree(path), node.name)

    def named(self, name: str) -> Iterator[type]:
        for path in self.homes.get(name, ()):
            yield from self._load(path, self.tree(path), name)

    def _load(self, path: str, tree: ast.Module, name: str) -> Iterator[type]:
        if path == self.own or re.search(
            r"(^|/)(tests?/|test_|conftest)|_test\.py", os.path.relpath(path, self.root)
        ):
            return
        for folder in sorted(map(os.path.realpath, filter(None, sys.path)), key=len, reverse=True):
            dotted = os.path.relpath(path, folder).removesuffix(".py").replace("/", ".")
            dotted = dotted.removesuffix(".__init__")
            if all(map(str.isidentifier, dotted.split("."))) and name[0] != "_":
                with contextlib.suppress(Exception, SystemExit):
                    if dotted in sys.modules or _only_declares(tree):
                        yield getattr(importlib.import_module(dotted), name)
                return

"""Reads what a source file defines, and what each definition mentions (core/compare/edit.h).

Nothing is imported or run. Comments, layout, docstrings and annotations leave no trace.
"""

from __future__ import annotations

import ast
import copy
import tokenize
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from .. import Emit, Message
from ..search import texts

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
MODULE = "<module>"
MAX_LITERALS = 64


class _Unannotated(ast.NodeTransformer):
    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: Any) -> ast.AST:
        plain = ast.Assign([node.target], node.value, lineno=node.lineno)
        return ast.copy_location(plain, node) if node.value else node

    def generic_visit(self, node: Any) -> Any:
        if isinstance(node, FUNCTIONS):
            node.returns = None
        return super().generic_visit(node)


def _is_inert(node: ast.AST) -> bool:
    constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return constant or isinstance(node, (ast.Pass, ast.AnnAssign))


def _head(node: Any) -> Any:
    """A statement without the blocks below it."""
    head = copy.copy(node)
    for block in BLOCKS:
        if isinstance(getattr(node, block, None), list):
            setattr(head, block, [])
    return head


def _statements(node: Any, place: str, runs: bool) -> Iterator[Message]:
    """`place` spells the blocks around it. One that `runs` does so in a call, not at import."""
    if _is_inert(node):
        return
    head = _head(node)
    spanned: list[Any] = [
        part for part in ast.walk(head) if part is not head and hasattr(part, "lineno")
    ]
    first = min(part.lineno for part in [node, *spanned] if hasattr(part, "lineno"))
    last = max([first, getattr(node, "lineno", 0), *(part.end_lineno or 0 for part in spanned)])
    silent = isinstance(node, (ast.Global, ast.Nonlocal)) or hasattr(node, "finalbody")
    endless = isinstance(getattr(node, "test", None), ast.Constant)
    yield {
        "line": first,
        "last": last,
        "text": f"{place} {ast.dump(head)}",
        "runs": runs and not silent and not endless,
        "literals": _literals(head),
    }
    for block in BLOCKS:
        for child in getattr(node, block, ()):
            yield from _statements(child, place + block[0], runs or isinstance(node, FUNCTIONS))


def _is_size(node: Any) -> bool:
    """Such as 1 << 12, or 64 * 1024."""
    if not isinstance(getattr(node, "op", None), (ast.Mult, ast.Pow, ast.LShift)):
        return False
    operands = [getattr(getattr(node, side, None), "value", None) for side in ("left", "right")]
    return all(type(operand) is int and operand <= 1024 for operand in operands)


def _literals(node: ast.AST) -> list[str]:
    values: list[Any] = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
    values += [eval(ast.unparse(part)) for part in ast.walk(node) if _is_size(part)]
    large = [repr(v) for v in values if type(v) in (int, float) and 1e6 <= abs(v) < 1e18]
    found = [] if isinstance(node, ast.Raise) else [t for v in values for t in texts.literals(v)]
    return list(dict.fromkeys(found + large))[:MAX_LITERALS]


def _dotted(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute):
        front = _dotted(node.value)
        return front and [*front, node.attr]
    return [node.id] if isinstance(node, ast.Name) else []


def _changed_names(node: ast.AST) -> list[str]:
    """The globals that a statement binds, or changes in place."""
    found = []
    for part in ast.walk(node):
        stored = not isinstance(getattr(part, "ctx", ast.Load()), ast.Load)
        inner: Any = getattr(part.value, "func", None) if isinstance(part, ast.Expr) else None
        inner = part if stored else getattr(inner, "value", None)
        while isinstance(inner, (ast.Attribute, ast.Subscript)):
            inner = inner.value
        if isinstance(inner, ast.Name):
            found.append(inner.id)
    return list(dict.fromkeys(found))


def _parameters(node: Any, bound: bool) -> list[Message]:
    spec = node.args
    ordered = spec.posonlyargs + spec.args
    defaults = [None] * (len(ordered) - len(spec.defaults)) + spec.defaults
    rows = [*list(zip(ordered, defaults))[bound:], *zip(spec.kwonlyargs, spec.kw_defaults)]
    return [
        {"name": a.arg, "default": default and ast.unparse(default), "keyword": a not in ordered}
        for a, default in rows
    ]


class Reader:
    def __init__(self, module: str, package: str) -> None:
        self.module, self.package = module, package
        self.found: dict[str, Message] = {}
        self.stars: list[str] = []
        self.exported: list[str] | None = None

    def imports(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
        home = ""
        if isinstance(node, ast.ImportFrom):
            parts = self.package.split(".") if node.level else []
            parts = parts[: len(parts) + 1 - node.level] + [node.module or ""]
            home = "".join(f"{part}." for part in parts if part)
        for each in node.names:
            name = each.name if each.asname or home else each.name.partition(".")[0]
            yield each.asname or name, home + name

    def uses(self, nodes: list[ast.AST], owner: str) -> Iterator[str]:
        """Dotted names, and ".name" for an attribute of something unknown."""
        parts = [part for node in nodes for part in ast.walk(node)]
        meanings = {p.arg: "" for p in parts if isinstance(p, ast.arg)}
        for part in parts if isinstance(nodes[0], FUNCTIONS) else ():
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                meanings[part.id] = ""
        for part in parts:
            if isinstance(part, (ast.Import, ast.ImportFrom)):
                meanings.update(self.imports(part))
            for name in part.names if isinstance(part, ast.Global) else ():
                meanings.pop(name, None)
        inner = {id(part.value) for part in parts if isinstance(part, ast.Attribute)}
        for part in parts:
            names = _dotted(part)
            if isinstance(part, ast.Attribute):
                yield f".{part.attr}"
            if len(names) == 2 and owner and names[0] in ("self", "cls"):
                yield f"{self.module}.{owner}{names[1]}"
            elif names and id(part) not in inner:
                start = meanings.get(names[0], f"{self.module}.{names[0]}")
                if start:
                    yield ".".join([start, *names[1:]])

    def add(self, name: str, kind: str, nodes: list[Any], owner: str) -> Message:
        first = nodes[-1]
        entry = self.found.setdefault(
            name, {"name": name, "kind": kind, "line": first.lineno, "uses": [], "statements": []}
        )
        entry["kind"] = kind if kind in ("function", "class") else entry["kind"]
        entry["uses"] = list(dict.fromkeys([*entry["uses"], *self.uses(nodes[::-1], owner)]))
        for node in nodes:
            entry["statements"] += _statements(node, "", False)
        return entry

    def function(self, node: Any, around: list[Any], owner: str) -> None:
        marks = [_dotted(getattr(mark, "func", mark)) or [""] for mark in node.decorator_list]
        ends = [mark[-1] for mark in marks]
        if "overload" in ends:
            return
        name, kind = owner + node.name + "=" * ("setter" in ends), "function"
        if owner and node.name in CONSTRUCTORS:
            name, kind = owner[:-1], "class"
        if "register" in ends and marks[ends.index("register")][0] in self.found:
            self.add(marks[ends.index("register")][0], "value", [*around, node], owner)
            return
        entry = self.add(name, kind, [*around, node], owner)
        if node.name != "__post_init__":
            entry["parameters"] = _parameters(node, bool(owner) and "staticmethod" not in ends)

    def klass(self, node: ast.ClassDef, around: list[Any], owner: str) -> None:
        name, head = owner + node.name, _head(node)
        stored = [c for c in node.body if isinstance(c, (ast.Assign, ast.AnnAssign))]
        fields = [field for child in stored for field in _changed_names(child)]
        if node.decorator_list or node.bases:  # their order may be that of its parameters
            order = ast.Constant(" ".join(fields))
            head.keywords = [*node.keywords, ast.keyword("fields", order)]
        entry = self.add(name, "class", [*around, head], owner)
        entry["uses"] += [f"{self.module}.{name}.{field}" for field in fields]
        self.block(node.body, [], f"{name}.")

    def block(self, body: Iterable[Any], around: list[Any], owner: str) -> None:
        """`around` has the heads of the statements that decide whether this block runs."""
        for node in body:
            if _is_inert(node) or "'__main__'" in ast.dump(getattr(node, "test", ast.Pass())):
                continue
            if isinstance(node, FUNCTIONS):
                self.function(node, around, owner)
            elif isinstance(node, ast.ClassDef):
                self.klass(node, around, owner)
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                for name, meaning in self.imports(node):
                    if name == "*":
                        self.stars.append(meaning.removesuffix(".*"))
                    else:
                        self.alias(owner + name, meaning, node)
            elif isinstance(node, (ast.If, ast.Try, ast.ExceptHandler)):
                inner = [*around, _head(node)] if isinstance(node, ast.If) else around
                for block in BLOCKS:
                    self.block(getattr(node, block, ()), inner, owner)
            else:
                self.value(node, around, owner)

    def alias(self, name: str, meaning: str, node: ast.stmt) -> None:
        statement = {"line": node.lineno, "last": node.end_lineno, "text": meaning, "runs": False}
        entry = self.found.setdefault(
            name, {"name": name, "kind": "import", "line": node.lineno, "statements": []}
        )
        entry["statements"].append(statement)
        entry.update(uses=[*entry.get("uses", ()), meaning], means=meaning)

    def value(self, node: Any, around: list[Any], owner: str) -> None:
        names = _changed_names(node)
        if names == ["__all__"]:
            listed = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
            self.exported = [*(self.exported or ()), *map(str, listed)]
            return
        for name in names or [MODULE]:
            entry = self.add(owner + name, "value", [*around, node], owner)
            same = _dotted(node.value) if isinstance(node, ast.Assign) else []
            if same and entry["kind"] == "value" and isinstance(node.targets[0], ast.Name):
                entry["means"] = f"{self.module}.{owner}{'.'.join(same)}"


def _read(file: Message) -> Message:
    try:
        with tokenize.open(file["path"]) as stream, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            source = stream.read()
            tree = _Unannotated().visit(ast.parse(source))
        reader = Reader(file["module"], file["package"])
        reader.block(tree.body, [], "")
    except (SyntaxError, ValueError, OSError, RecursionError) as error:
        return {"error": getattr(error, "msg", str(error)), "line": getattr(error, "lineno", 0)}
    return {
        "definitions": list(reader.found.values()),
        "exported": reader.exported,
        "stars": reader.stars,
        "source": source,
    }


def read(request: Message, emit: Emit) -> Message:
    return {"files": [_read(file) for file in request["files"]]}

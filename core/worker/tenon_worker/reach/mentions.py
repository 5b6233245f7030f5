"""Lists the dotted names that a piece of code mentions. It looks no further than that code."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from .files import FUNCTIONS, Binding, File, own_nodes

RESULT = "()"  # in a dotted name: what the part in front returns, or holds
ANY = "*"  # an attribute whose name is computed
IMPORTED = "<import>"  # as a first part: the rest is a module's own name
# Their first argument is looked into or patched, and nothing in it is called.
_TAKE_AN_OWNER = ("getattr", "hasattr", "setattr", "delattr", "object")
_LOOK_UP = ("getattr", "methodcaller", "attrgetter", "globals", "import_module", "__import__")
_OTHER_DATABASE = re.compile(r"(?i)(^|;)\s*(attach\s+(database\b|['\"?:])|vacuum\s+into\b)")
SQL_ESCAPE = "SQL that opens another database file"


class Mention(NamedTuple):
    parts: list[str]  # the first is a global, IMPORTED, or "" for a value that is not known
    call: ast.Call | None  # of which it is the callee
    runs: bool  # it is called when this code runs, and not only stored or handed on


def _text(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def opens_database(value: object) -> bool:
    return type(value) is str and bool(_OTHER_DATABASE.search(value))


def _is_script_part(test: ast.expr) -> bool:
    never = ("__name__ == '__main__'", "'__main__' == __name__", "TYPE_CHECKING")
    return ast.unparse(test).removeprefix("typing.") in never


class Mentions(ast.NodeVisitor):
    """Of a module, only what its import may call is listed."""

    def __init__(self, file: File, node: ast.AST, outer: ast.AST | None = None) -> None:
        self.file = file
        self.found: list[Mention] = []
        self.annotations: list[list[str]] = []
        self.modules: list[str] = []
        self.variables: set[str] = set()
        self.unguardable: str | None = None
        self._scopes = [file.bound_in(outer)] if isinstance(outer, FUNCTIONS) else []
        self._importing = isinstance(node, ast.Module)
        self._calls = 0  # around the node in hand
        self._root = node
        self._nested = 0
        self._continued: set[ast.AST] = set()  # the inner parts of dotted names
        self.visit(node)

    def _local(self, name: str) -> list[Binding] | None:
        return next((scope[name] for scope in reversed(self._scopes) if name in scope), None)

    def names(self, node: ast.AST, depth: int = 0) -> Iterator[list[str]]:
        """What an expression may be, with local names replaced by what they were given."""
        if isinstance(node, ast.Name) and (bindings := self._local(node.id)) is not None:
            if not bindings or not all(isinstance(value, str) for value in bindings):
                yield [""]
            for value in bindings[:8] if depth < 3 else ():
                if isinstance(value, str):
                    yield [IMPORTED, *value.split(".")]
                else:
                    yield from self.names(value, depth + 1)
        elif isinstance(node, ast.Name):
            yield [node.id]
        elif isinstance(node, ast.Attribute):
            yield from ([*parts, node.attr] for parts in self.names(node.value, depth))
        elif isinstance(node, ast.Call):
            yield from self._results(node, depth)
        elif isinstance(node, ast.Subscript) and ast.unparse(node.value) == "sys.modules":
            key = self.file.name if ast.unparse(node.slice) == "__name__" else _text(node.slice)
            yield [IMPORTED, *key.split(".")] if key else [""]
        elif isinstance(node, ast.Subscript):
            yield from ([*parts, RESULT] for parts in self.names(node.value, depth))
        else:
            yield [""]

    def _results(self, call: ast.Call, depth: int) -> Iterator[list[str]]:
        callee = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        first, second = [*map(_text, call.args), None, None][:2]
        if callee == "getattr" and call.args:
            yield from ([*parts, second or ANY] for parts in self.names(call.args[0], depth))
        elif callee in ("methodcaller", "attrgetter"):
            yield ["", *(first or ANY).split(".")]
        elif callee in ("__import__", "import_module") and first:
            package = self.file.name.rpartition(".")[0] if first.startswith(".") else ""
            yield [IMPORTED, *(package + first).split(".")]
        elif callee == "globals":
            yield [IMPORTED, *self.file.name.split("."), ANY]
        else:
            yield from ([*parts, RESULT] for parts in self.names(call.func, depth))

    def _note(self, node: ast.AST, call: ast.Call | None = None, called: bool = False) -> None:
        if self._calls or not self._importing:
            runs = called and not self._nested
            self.found += [Mention(parts, call, runs) for parts in self.names(node)]

    def _visit_inside(self, node: ast.AST) -> None:
        """The calls and subscripts within a dotted name, whose own start has been noted."""
        while isinstance(node, ast.Attribute):
            node = node.value
        if not isinstance(node, ast.Name):
            self._continued.add(node)
            self.visit(node)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load) and self._local(node.id) is None:
            self._note(node)
        elif isinstance(node.ctx, ast.Load):
            imports = [value for value in self._local(node.id) or () if isinstance(value, str)]
            self.found += [Mention([IMPORTED, *name.split(".")], None, False) for name in imports]

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self._note(node)
        self._visit_inside(node)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        if ast.unparse(node.value).endswith("environ") and (name := _text(node.slice)):
            self.variables.add(name)
        self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> None:
        if (self._calls or not self._importing) and opens_database(node.value):
            self.unguardable = SQL_ESCAPE

    def visit_Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):  # a docstring is no SQL
            self.visit(node.value)

    def visit_ListComp(self, node: ast.expr) -> None:
        """What it runs through may be what it calls."""
        calls = any(isinstance(each, ast.Call) for each in ast.walk(node))
        self._calls += calls
        self.generic_visit(node)
        self._calls -= calls

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_Call(self, node: ast.Call) -> None:
        self._calls += 1
        callee, first = ast.unparse(node.func), _text(node.args[0]) if node.args else None
        last = callee.rpartition(".")[2]
        self._note(node.func, node, called=True)
        self._visit_inside(node.func)
        arguments: list[ast.AST] = [*node.args, *node.keywords]
        if last in _LOOK_UP and node not in self._continued:
            self._note(node)
        if last in ("import_module", "__import__") and first:
            self.modules.append(first)
        if last in _TAKE_AN_OWNER and node.args:
            self._visit_inside(arguments.pop(0))
        if first and re.search(r"(getenv|environ\.(get|pop|setdefault))$", callee):
            self.variables.add(first)
        if first and callee in ("eval", "exec"):
            with contextlib.suppress(SyntaxError, ValueError):
                code = ast.parse(first.strip())
                self._scopes.append(self.file.bound_in(code))
                self.generic_visit(code)
                self._scopes.pop()
        if any((keyword.arg or "").endswith("dir_fd") for keyword in node.keywords):
            self.unguardable = f"{callee} with a folder's descriptor"
        around = self._calls - 1
        if self._importing and callee.startswith("pytest."):
            self._calls = 0  # it only keeps a test's parameters
        for argument in arguments:
            self.visit(argument)
        self._calls = around

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        self.modules += self.file.imports(node)

    visit_ImportFrom = visit_Import

    def visit_If(self, node: ast.If) -> None:
        for child in node.orelse if _is_script_part(node.test) else ast.iter_child_nodes(node):
            self.visit(child)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.visit(node.value)

    def visit_arg(self, node: ast.arg) -> None:
        for part in ast.walk(node.annotation) if node.annotation else ():
            if isinstance(part, (ast.Name, ast.Attribute)):
                self.annotations += self.names(part)

    def _decorate(self, node: ast.AST) -> None:
        self._calls += 1
        for decorator in getattr(node, "decorator_list", ()):
            self._note(decorator, called=True)
            self._visit_inside(decorator)
        self._calls -= 1

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        self._decorate(node)
        self.visit(node.args)
        if self._importing and not self._calls:
            return
        self._scopes.append(self.file.bound_in(node))
        callees = (getattr(each, "func", None) for each in own_nodes(self._root))
        called = getattr(node, "name", "") in (getattr(each, "id", None) for each in callees)
        idle = node is not self._root and not called
        self._nested += idle
        for statement in [node.body] if isinstance(node, ast.Lambda) else node.body:
            self.visit(statement)
        self._nested -= idle
        self._scopes.pop()

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._decorate(node)
        for child in [*node.bases, *node.keywords, *node.body]:
            if node is not self._root or not isinstance(child, FUNCTIONS):
                self.visit(child)

"""What the functions of a test file assert, catch, patch and skip (suite/run/guards.h judges)."""

from __future__ import annotations

import ast
import copy
import hashlib
import warnings
from collections.abc import Iterator
from typing import Any

from . import Emit, Message

_CHECKS = {"raises", "warns", "deprecated_call", "gradcheck", "gradgradcheck", "check_grads"}
_TOLERANCES = {"rel", "abs", "rtol", "atol", "rel_tol", "abs_tol", "delta", "tol"}
_DIGITS = {"places", "decimal"}
_TYPE_CHECKS = {"isinstance", "issubclass", "hasattr", "callable", "type"}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _callee(node: ast.AST) -> str:
    """The last part of the name that is called; "" for anything but a call."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def _digest(*nodes: ast.AST) -> str:
    return hashlib.sha256("".join(map(ast.dump, nodes)).encode()).hexdigest()[:16]


def _fails(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert):
        return isinstance(node.test, ast.Constant) and not node.test.value
    return isinstance(node, ast.Raise) or _callee(node) == "fail"


def _asserts(node: ast.AST) -> bool:
    name = _callee(node)
    if isinstance(node, ast.Raise):
        return node.exc is not None and "AssertionError" in ast.unparse(node.exc)
    return isinstance(node, ast.Assert) or name in {"fail", *_CHECKS} or name.startswith("assert")


def _holds(statements: list[ast.stmt], test: Any) -> bool:
    return any(test(node) for statement in statements for node in ast.walk(statement))


def _literal_names(function: ast.AST) -> set[str]:
    """The variables that are only ever given a number or a string."""
    stores = [n for n in ast.walk(function) if isinstance(getattr(n, "ctx", None), ast.Store)]
    literal = {
        target
        for node in ast.walk(function)
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        for target in node.targets
    }
    names = [(node.id, node in literal) for node in stores if isinstance(node, ast.Name)]
    return {name for name, _ in names} - {name for name, fixed in names if not fixed}


def _always_true(test: ast.expr, literals: set[str]) -> bool:
    if isinstance(test, ast.BoolOp):
        parts = [_always_true(value, literals) for value in test.values]
        texts = [ast.unparse(value) for value in test.values]
        opposites = {f"not {text}" for text in texts}
        for positive, negative in ((" is ", " is not "), (" == ", " != ")):
            opposites |= {text.replace(positive, negative) for text in texts if positive in text}
        either = any(parts) or not opposites.isdisjoint(texts)
        return either if isinstance(test.op, ast.Or) else all(parts)
    text = ast.unparse(test)
    if isinstance(test, (ast.Tuple, ast.Lambda)) or _callee(test) == "isinstance":
        return _callee(test) == "" or text.endswith(", object)")
    if isinstance(test, ast.Compare) and _callee(test.left) == "len" and text.endswith(") >= 0"):
        return True
    return all(node.id in literals for node in ast.walk(test) if isinstance(node, ast.Name))


class _WithoutTolerances(ast.NodeTransformer):
    """Takes the tolerances out of an assertion, and notes the loosest."""

    loosest = 0.0

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        given = [(k.arg, k.value) for k in node.keywords if k.arg in _TOLERANCES | _DIGITS]
        node.keywords = [k for k in node.keywords if k.arg not in _TOLERANCES | _DIGITS]
        approximate = _callee(node) == "approx" and bool(node.args)
        for name, value in given + [("rel", value) for value in node.args[1:] if approximate]:
            number = getattr(value, "value", None)
            if isinstance(number, (int, float)) and abs(number) < 300:
                self.loosest = max(self.loosest, 10.0**-number if name in _DIGITS else number)
            elif isinstance(number, (int, float)):
                self.loosest = float("1e300")
        return node.args[0] if approximate else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        bound = node.comparators[-1]
        number = getattr(bound, "value", None)
        if _callee(node.left) == "abs" and isinstance(number, (int, float)):
            self.loosest = max(self.loosest, number)
            return node.left
        return self.generic_visit(node)


def _assertion(node: Any, literals: set[str]) -> Message:
    subjects = [node.test] if isinstance(node, ast.Assert) else getattr(node, "args", [])
    test = subjects[0] if subjects else node
    if isinstance(test, ast.Compare):
        subjects = [test.left, *test.comparators]
    plain = _callee(node) not in _CHECKS and not _fails(node) and bool(subjects)
    stripper = _WithoutTolerances()
    essence = stripper.visit(copy.deepcopy(test if isinstance(node, ast.Assert) else node))
    compared = [test] if isinstance(node, ast.Assert) else subjects
    is_method = _callee(node).startswith(("assert_called", "assert_any", "assert_has"))
    return {
        "line": node.lineno,
        "text": ast.unparse(node)[:120],
        "constant": plain and not is_method and all(_always_true(x, literals) for x in compared),
        "against_itself": plain
        and len(subjects) == 2
        and _digest(subjects[0]) == _digest(subjects[1]),
        "type_only": _callee(subjects[0] if subjects else node) in _TYPE_CHECKS
        or ast.unparse(test).endswith(" is not None"),
        "essence": _digest(essence),
        "tolerance": stripper.loosest,
    }


class _Reader:
    def __init__(self, tree: ast.Module) -> None:
        self._imports: dict[str, str] = {}
        self._parents = {c: node for node in ast.walk(tree) for c in ast.iter_child_nodes(node)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                self._imports.update({a.asname: a.name for a in node.names if a.asname})
            elif isinstance(node, ast.ImportFrom):
                names = {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
                self._imports.update(names)
            elif isinstance(node, ast.Assign) and _callee(node.value) == "import_module":
                arguments = getattr(node.value, "args", [])
                for argument in arguments[:1]:
                    self._imports[ast.unparse(node.targets[0])] = self._dotted(argument)

    def _dotted(self, node: ast.AST) -> str:
        if isinstance(node, ast.Constant):
            return str(node.value)
        head, dot, rest = ast.unparse(node).partition(".")
        return self._imports.get(head, head) + dot + rest

    def _ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while not isinstance(node := self._parents[node], (ast.Module, *_SCOPES)):
            yield node

    def _catches(self, node: ast.AST) -> Iterator[Message]:
        if isinstance(node, ast.Try):
            for handler in node.handlers:
                yield {
                    "line": handler.lineno,
                    "types": ast.unparse(handler.type) if handler.type else "BaseException",
                    "fails": _holds(handler.body, _fails),
                    "required": _holds(node.orelse, _fails),
                    "ends_by_failing": _holds(node.body[-1:], _fails),
                }
        elif isinstance(node, ast.Call) and _callee(node) in ("suppress", "raises") and node.args:
            yield {
                "line": node.lineno,
                "types": ", ".join(map(ast.unparse, node.args)),
                "expected": _callee(node) == "raises",
                "checked": bool(node.keywords or getattr(self._parents[node], "optional_vars", 0)),
            }

    def _patches(self, node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.Assign):
            for target in node.targets:
                if isinstance(target, ast.Attribute):
                    yield self._dotted(target)
                elif isinstance(target, ast.Subscript) and "modules" in ast.unparse(target.value):
                    yield self._dotted(target.slice)
        if not isinstance(node, ast.Call) or not node.args:
            return
        first = self._dotted(node.args[0])
        by_name = isinstance(node.args[0], ast.Constant)
        if _callee(node) in ("patch", "setattr", "delattr") and by_name:
            yield first
        elif _callee(node) in ("object", "setattr", "delattr") and len(node.args) > 1:
            yield f"{first}.{self._dotted(node.args[1])}"
        elif _callee(node) == "multiple":
            yield from (f"{first}.{keyword.arg}" for keyword in node.keywords)
        elif first == "sys.modules" and len(node.args) > 1:
            keys = getattr(node.args[1], "keys", [node.args[1]])
            yield from (self._dotted(key) for key in keys if key)

    def _skip(self, node: ast.AST) -> Message | None:
        call = self._parents.get(node)
        name = self._dotted(node) if isinstance(node, (ast.Attribute, ast.Name)) else ""
        kind = name.rpartition(".")[2].lower()
        kinds = ("skip", "skipif", "skipunless", "skiptest", "xfail", "importorskip")
        if kind not in kinds or not name.startswith(("pytest.", "unittest.", "self.")):
            return None
        called = call if isinstance(call, ast.Call) and call.func is node else None
        first = called.args[0] if called and called.args else None
        options = {k.arg: ast.unparse(k.value) for k in called.keywords} if called else {}
        above = list(self._ancestors(node))
        handler = next((a for a in above if isinstance(a, ast.ExceptHandler)), None)
        conditions = [a.test for a in above if isinstance(a, ast.If)]
        if first and kind in ("skipif", "skipunless", "xfail"):
            conditions.append(first)
        return {
            "line": getattr(node, "lineno", 0),
            "kind": kind,
            "argument": self._dotted(first) if first else "",
            "conditional": any(not _always_true(test, set()) for test in conditions),
            "after": ast.unparse(handler.type or ast.Name("Exception")) if handler else None,
            "strict": options.get("strict") == "True" or options.get("run") == "False",
        }

    def read(self, name: str, root: ast.AST, nodes: list[ast.AST]) -> Message:
        literals = _literal_names(root)
        rows = [n.args[1] for n in nodes if isinstance(n, ast.Call) and len(n.args) > 1]
        return {
            "name": name,
            "line": getattr(root, "lineno", 1),
            "digest": _digest(root) if name else _digest(*nodes),
            "rows": sum(
                len(getattr(row, "elts", ()))
                for row in rows
                if _callee(self._parents[row]) == "parametrize"
            ),
            "calls": sorted({_callee(node) for node in nodes} - {""}),
            "assertions": [_assertion(node, literals) for node in nodes if _asserts(node)],
            "catches": [catch for node in nodes for catch in self._catches(node)],
            "patches": [
                {"line": getattr(node, "lineno", 0), "name": patched}
                for node in nodes
                for patched in self._patches(node)
            ],
            "skips": [skip for node in nodes if (skip := self._skip(node))],
        }


def _split(node: ast.AST, prefix: str, outside: list[ast.AST]) -> Iterator[tuple[str, ast.AST]]:
    """The functions and methods by name; all other nodes go to `outside`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _FUNCTIONS):
            yield prefix + child.name, child
        elif isinstance(child, ast.ClassDef):
            yield from _split(child, f"{prefix}{child.name}::", outside)
        else:
            outside.append(child)
            yield from _split(child, prefix, outside)


def _facts(text: str) -> Message:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text.lstrip("\ufeff"))
            compile(tree, "suite", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        message = getattr(error, "msg", None) or str(error) or "it is nested too deeply"
        return {"syntax": {"line": getattr(error, "lineno", None) or 1, "message": message}}
    reader = _Reader(tree)
    outside: list[ast.AST] = []
    found = [reader.read(name, f, list(ast.walk(f))) for name, f in _split(tree, "", outside)]
    return {"functions": [*found, reader.read("", tree, outside)]}


def describe(request: Message, emit: Emit) -> Message:
    previous = request["previous"]
    return {"new": _facts(request["text"]), "old": _facts(previous) if previous else None}

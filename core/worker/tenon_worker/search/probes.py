"""Numbers the goals of a module, and swaps code that reports them into its live functions.

Probes cost nothing outside the target, where a tracer would slow every call that a library makes.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import gc
import types
from collections.abc import Iterator
from typing import Any

hits: set[int] = set()
operands: dict[int, list[Any]] = {}  # by goal: what its test last compared
_swapped: list[tuple[types.FunctionType, types.CodeType, types.CodeType]] = []
_on = False

OPERATORS = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
MATCHERS = ("startswith", "endswith", "get", "pop")


@contextlib.contextmanager
def uncounted() -> Iterator[None]:
    """What the target's code does meanwhile is not the case's doing."""
    before = set(hits)
    yield
    hits.intersection_update(before)


def _left(goal: int, value: Any) -> Any:
    operands[goal] = [value, None]
    return value


def _right(goal: int, value: Any) -> Any:
    operands.setdefault(goal, [None, None])[1] = value
    return value


def _test(goal: int, value: Any) -> bool:
    outcome = bool(value)
    hits.add(goal if outcome else goal + 1)
    return outcome


def _call(name: str, goal: int, *rest: ast.expr) -> ast.Call:
    return ast.Call(ast.Name("_tenon_" + name, ast.Load()), [ast.Constant(goal), *rest], [])


class Prober(ast.NodeTransformer):
    """Rewrites a tree. A goal is [kind, line, the goal before it, the line it leads to, text]."""

    def __init__(self) -> None:
        self.goals: list[list[Any]] = []
        self.current = -1

    def add(self, kind: str, line: int, before: int, to: int = 0, text: str = "") -> int:
        self.goals.append([kind, line, before, to, text[:200]])
        return len(self.goals) - 1

    def define(self, node: ast.AST) -> None:
        """Finds the functions in code that ran at import."""
        for child in ast.iter_child_nodes(node):
            if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
                self.function(child, -1)
            elif not isinstance(child, ast.expr):
                self.define(child)

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, before: int) -> None:
        skip = 0 if ast.get_docstring(node) is None else 1
        node.body = node.body[:skip] + self.block(node.body[skip:], before)

    def block(self, body: list[ast.stmt], before: int) -> list[ast.stmt]:
        probed: list[ast.stmt] = []
        for node in body:
            constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if not constant and not isinstance(node, (ast.Global, ast.Nonlocal)):
                raises = isinstance(node, ast.Raise)
                before = self.add("raise" if raises else "line", node.lineno, before)
                probed.append(self.probe(before, node))
                self.statement(node, before)
            probed.append(node)
        return probed

    def probe(self, goal: int, near: ast.AST) -> ast.stmt:
        return ast.copy_location(ast.Expr(_call("hit", goal)), near)

    def statement(self, node: Any, goal: int) -> None:
        self.current = goal
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            self.function(node, goal)
        elif isinstance(node, ast.ClassDef):
            self.define(node)
        elif isinstance(node, (ast.If, ast.While, ast.For, ast.AsyncFor)):
            self.branch(node, goal)
        elif hasattr(node, "cases"):
            for case in node.cases:
                text, line = ast.unparse(case.pattern), case.pattern.lineno
                taken = self.add("true", line, goal, case.body[0].lineno, text)
                case.body = [self.probe(taken, case.pattern), *self.block(case.body, taken)]
        elif hasattr(node, "body"):
            node.body = self.block(node.body, goal)
            for handler in getattr(node, "handlers", ()):
                text = ast.unparse(handler.type) if handler.type else "an exception"
                caught = self.add("except", handler.lineno, goal, handler.body[0].lineno, text)
                handler.body = [self.probe(caught, handler), *self.block(handler.body, caught)]
            for field in ("orelse", "finalbody"):
                if getattr(node, field, None):
                    setattr(node, field, self.block(getattr(node, field), goal))
        elif isinstance(node, ast.Assert):
            node.test = self.condition(node.test, split=True)
        else:
            self.generic_visit(node)

    def branch(self, node: Any, goal: int) -> None:
        loop = not hasattr(node, "test")
        if not loop and isinstance(node.test, ast.Constant):
            live = "body" if node.test.value else "orelse"
            setattr(node, live, self.block(getattr(node, live), goal))
            return
        text = ast.unparse(node.iter if loop else node.test)
        kinds = ("loop", "done") if loop else ("true", "false")
        taken = self.add(kinds[0], node.lineno, goal, node.body[0].lineno, text)
        passed = self.add(kinds[1], node.lineno, goal, 0, text)
        if not loop:
            node.test = self.condition(node.test, split=False)
        node.body = [self.probe(taken, node), *self.block(node.body, taken)]
        node.orelse = [self.probe(passed, node), *self.block(node.orelse, passed)]

    def condition(self, node: ast.expr, split: bool) -> ast.expr:
        """Each operand of `and` and `or` gets goals of its own: they lead the search inwards."""
        if isinstance(node, ast.BoolOp):
            node.values = [self.condition(value, split=True) for value in node.values]
            return node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self.condition(node.operand, split)
            return node
        if not split:
            return self.visit(node)  # type: ignore[no-any-return]
        text, line = ast.unparse(node), self.goals[self.current][1]
        goal = self.add("holds", line, self.current, 0, text)
        self.add("fails", line, self.current, 0, text)
        return ast.copy_location(_call("test", goal, self.visit(node)), node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        node.test = self.condition(node.test, split=True)
        node.body, node.orelse = self.visit(node.body), self.visit(node.orelse)
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        return node

    def compare(self, operator: str, left: ast.expr, right: ast.expr) -> tuple[ast.expr, ast.expr]:
        goal = self.add("compare", self.goals[self.current][1], self.current, 0, operator)
        return _call("left", goal, left), _call("right", goal, right)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        operator = OPERATORS.get(type(node.ops[0]))
        if operator:
            node.left, node.comparators[0] = self.compare(operator, node.left, node.comparators[0])
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        method = node.func
        plain = node.args and not isinstance(node.args[0], ast.Starred)
        if plain and isinstance(method, ast.Attribute) and method.attr in MATCHERS:
            method.value, node.args[0] = self.compare(method.attr, method.value, node.args[0])
        return node


def instrument(source: str) -> tuple[ast.Module, list[list[Any]]]:
    tree, prober = ast.parse(source), Prober()
    prober.define(tree)
    return ast.fix_missing_locations(tree), prober.goals


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield constant
            yield from codes_in(constant)


def install(module: types.ModuleType, source: str) -> str:
    """Returns the file name that the module's frames bear."""
    filename = str(module.__file__)
    compiled = compile(instrument(source)[0], filename, "exec", dont_inherit=True)
    probed = {(c.co_firstlineno, c.co_name, c.co_freevars): c for c in codes_in(compiled)}
    vars(builtins).update(
        _tenon_hit=hits.add, _tenon_test=_test, _tenon_left=_left, _tenon_right=_right
    )
    gc.unfreeze()
    for thing in gc.get_objects():
        if type(thing) is types.FunctionType and thing.__globals__ is vars(module):
            old = thing.__code__
            new = probed.get((old.co_firstlineno, old.co_name, old.co_freevars))
            if new and old.co_name != "<lambda>":
                _swapped.append((thing, old, new))
    gc.freeze()
    switch(on=True)
    return filename


def switch(*, on: bool) -> None:
    """Off, the functions have their own code again."""
    global _on
    for function, own, probed in _swapped if on != _on else ():
        function.__code__ = probed if on else own
    _on = on

"""Proves that a branch cannot be taken, from the conditions on the way to it in its own function.

Only parameters that are annotated int or bool and never assigned are followed, and the lengths of
those that are str, bytes or tuples. Any other condition may go either way.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Iterator
from typing import Any, Union

import z3

from .. import Emit, Message
from .answers import EFFORT

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
LEAVES = (ast.Return, ast.Raise, ast.Continue, ast.Break)
OPERATORS = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip


def _bound_names(scope: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif node is not scope:
            names.update(str(getattr(node, field, "")) for field in ("name", "asname", "rest"))
    return names


class Prover:
    def __init__(self, function: Function, shadowed: set[str]) -> None:
        arguments, bound = function.args, _bound_names(function)
        parameters = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
        defaults = [None] * (len(arguments.posonlyargs + arguments.args) - len(arguments.defaults))
        self.kinds = {
            each.arg: ast.unparse(each.annotation).partition("[")[0]
            for each, default in zip(
                parameters, [*defaults, *arguments.defaults, *arguments.kw_defaults]
            )
            if each.annotation and each.arg not in bound and self.suits(default)
        }
        self.has_len = "len" not in shadowed | {each.arg for each in parameters}

    @staticmethod
    def suits(default: ast.expr | None) -> bool:
        """`size: int = None` is common, and then the annotation is not the whole truth."""
        constant = isinstance(default, ast.Constant) and isinstance(
            default.value, (int, str, bytes)
        )
        return default is None or constant

    def number(self, node: ast.expr) -> Any:
        """None for what is not followed."""
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return z3.IntVal(int(node.value))
        if isinstance(node, ast.Name) and self.kinds.get(node.id) in ("int", "bool"):
            return z3.Int(node.id)
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "len" and self.has_len:
            name = ast.unparse(node.args[0]) if node.args else ""
            fixed = self.kinds.get(name) in ("str", "bytes", "tuple", "Tuple")
            return z3.Abs(z3.Int(f"len {name}")) if fixed else None
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return None if (inner := self.number(node.operand)) is None else -inner
        if not isinstance(node, ast.BinOp):
            return None
        left, right = self.number(node.left), self.number(node.right)
        if left is None or right is None:
            return None
        if isinstance(node.op, (ast.Mod, ast.FloorDiv)):
            if not z3.is_int_value(right) or right.as_long() <= 0:
                return None
            return left % right if isinstance(node.op, ast.Mod) else left / right
        return OPERATORS[type(node.op)](left, right) if type(node.op) in OPERATORS else None

    def truth(self, node: ast.expr) -> Any:
        if isinstance(node, ast.BoolOp):
            return (z3.And if isinstance(node.op, ast.And) else z3.Or)(
                *map(self.truth, node.values)
            )
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return z3.Not(self.truth(node.operand))
        if isinstance(node, ast.Compare):
            sides = [self.number(side) for side in (node.left, *node.comparators)]
            return z3.And(
                *(
                    OPERATORS[type(op)](a, b)
                    if a is not None and b is not None and type(op) in OPERATORS
                    else z3.FreshBool()
                    for op, a, b in zip(node.ops, sides, sides[1:])
                )
            )
        return z3.FreshBool() if (number := self.number(node)) is None else number != 0

    def dead(self, body: list[ast.stmt], known: list[Any]) -> Iterator[list[Any]]:
        for node in body:
            if isinstance(node, ast.If):
                test = self.truth(node.test)
                for outcome, block in ((True, node.body), (False, node.orelse)):
                    way = [*known, test if outcome else z3.Not(test)]
                    solver = z3.SimpleSolver()
                    solver.set("rlimit", EFFORT)
                    if solver.check(*way) == z3.unsat:
                        yield [node.lineno, outcome]
                    else:
                        yield from self.dead(block, way)
                if isinstance(node.body[-1], LEAVES):
                    known = [*known, z3.Not(test)]
            elif isinstance(node, (ast.For, ast.While, ast.With, ast.Try)):
                yield from self.dead(node.body, known)


def prove(request: Message, emit: Emit) -> Message:
    """`dead` has [line, outcome] for each `if` of `source` that cannot have that outcome. Only the
    functions that hold one of `lines` are looked at."""
    tree = ast.parse(request["source"])
    shadowed = _bound_names(tree)
    dead: list[Any] = []
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and any(
            node.lineno <= line <= (node.end_lineno or 0) for line in request["lines"]
        ):
            dead += Prover(node, shadowed).dead(node.body, [])
    return {"dead": dead}

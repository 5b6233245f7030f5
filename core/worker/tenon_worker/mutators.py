"""The small changes that mutation testing makes to a syntax tree."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from typing import Any

_SWAPS: dict[type, type] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Div,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_PAIRS = (("min", "max"), ("any", "all"), ("floor", "ceil"), ("argmin", "argmax"))
_OPPOSITES = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_STEPS = {
    "abs", "sorted", "reversed", "round", "sqrt", "copy", "deepcopy", "clone", "conj", "t",
    "lower", "upper", "strip", "lstrip", "rstrip",
}  # fmt: skip
_LEFT_ALONE = {"annotation", "returns", "decorator_list", "pattern", "format_spec", "type_params"}
_LOGGERS = {"log", "logger", "logging", "_log", "_logger", "LOG", "LOGGER"}

Change = tuple[str, ast.AST]


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _is_none(node: ast.AST | None) -> bool:
    return node is None or (isinstance(node, ast.Constant) and node.value is None)


def _call_changes(call: ast.Call) -> Iterator[Change]:
    """Its opposite in its place, or a step forgotten that leaves the value's kind as it is."""
    function = call.func
    name = getattr(function, "id", getattr(function, "attr", ""))
    if name in _OPPOSITES:
        field = "id" if isinstance(function, ast.Name) else "attr"
        yield "call", _with(call, func=_with(function, **{field: _OPPOSITES[name]}))
    elif name in _STEPS and isinstance(function, ast.Attribute) and not call.args:
        yield "call", function.value
    elif name in _STEPS and call.args and not isinstance(call.args[0], ast.Starred):
        yield "call", call.args[0]


def _expression_changes(node: ast.AST, parent: ast.AST) -> Iterator[Change]:
    if isinstance(node, ast.Compare):
        for index, op in enumerate(node.ops):
            ops = [*node.ops[:index], _SWAPS[type(op)](), *node.ops[index + 1 :]]
            yield "comparison", _with(node, ops=ops)
    elif isinstance(node, (ast.BinOp, ast.BoolOp)) and type(node.op) in _SWAPS:
        kind = "logic" if isinstance(node, ast.BoolOp) else "arithmetic"
        yield kind, _with(node, op=_SWAPS[type(node.op)]())
    elif isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.UAdd):
        yield "logic" if isinstance(node.op, ast.Not) else "arithmetic", node.operand
    elif isinstance(node, ast.Constant) and not isinstance(parent, (ast.JoinedStr, ast.Expr)):
        if isinstance(node.value, bool):
            yield "constant", ast.Constant(not node.value)
        elif isinstance(node.value, (int, float)):
            yield "constant", ast.Constant(node.value + 1)
        elif isinstance(node.value, str):
            yield "string", ast.Constant(f"~{node.value}~")
    elif isinstance(node, ast.Call):
        for keyword in node.keywords:
            if keyword.arg:
                others = [other for other in node.keywords if other is not keyword]
                yield "argument", _with(node, keywords=others)
        yield from _call_changes(node)
    decides = isinstance(parent, (ast.If, ast.IfExp)) and node is parent.test
    if decides and isinstance(node, (ast.Name, ast.Attribute, ast.Call, ast.Subscript)):
        yield "condition", ast.UnaryOp(ast.Not(), node)


def _statement_changes(node: ast.AST) -> Iterator[Change]:
    if isinstance(node, ast.Return) and not _is_none(node.value):
        yield "return", _with(node, value=ast.Constant(None))
    elif isinstance(node, (ast.Assign, ast.AnnAssign)) and not _is_none(node.value):
        yield "assignment", _with(node, value=ast.Constant(None))
    elif isinstance(node, ast.AugAssign) and type(node.op) in _SWAPS:
        yield "arithmetic", _with(node, op=_SWAPS[type(node.op)]())
        yield "assignment", ast.Assign([node.target], node.value, lineno=node.lineno)
    elif isinstance(node, ast.Expr) and isinstance(node.value, (ast.Call, ast.Await)):
        yield "call", ast.Pass()
    elif isinstance(node, ast.Continue):
        yield "loop", ast.Break()
    elif isinstance(node, ast.Break):
        yield "loop", ast.Continue()


def _only_logs(node: ast.AST) -> bool:
    if not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Call):
        return False
    return not _LOGGERS.isdisjoint(ast.unparse(node.value.func).split(".")[:-1])


def changes(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.AST, Change]]:
    """Each (parent, node, (kind, replacement)) below a node, in the order of the source."""
    for field, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) else [value]:
            if field in _LEFT_ALONE or not isinstance(node, ast.AST) or _only_logs(node):
                continue
            for change in (*_expression_changes(node, parent), *_statement_changes(node)):
                yield parent, node, change
            yield from changes(node)


def in_place_of(node: ast.AST, replacement: ast.AST) -> ast.AST:
    """The original stays as dead code, so that the function keeps its closure and its kind."""
    joined: ast.AST
    if isinstance(node, ast.stmt) and isinstance(replacement, ast.stmt):
        joined = ast.If(ast.Constant(True), [replacement], [node])
    else:
        assert isinstance(node, ast.expr) and isinstance(replacement, ast.expr)
        joined = ast.IfExp(ast.Constant(True), replacement, node)
    ast.copy_location(replacement, node)
    return ast.fix_missing_locations(ast.copy_location(joined, node))

"""Reads the usual limits that code takes for granted without checking them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from .guards import CONVERTING, MAX_CHOICES, value_of
from .limits import MAX_RANK, Limits

BRANCHING = (ast.If, ast.IfExp, ast.BoolOp, ast.Try, ast.Lambda, ast.FunctionDef, ast.ClassDef)


def _always_run(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, BRANCHING):
            yield child
            yield from _always_run(child)


def _changed(code: ast.AST) -> set[str]:
    """The variables that get a new value, other than the same one as an array."""
    kept = [
        node.targets[0]
        for node in ast.walk(code)
        if isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Call)
        and CONVERTING.search(ast.unparse(node.value.func))
    ]
    return {
        node.id
        for node in ast.walk(code)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node not in kept
    }


def _least_rank(node: ast.AST) -> tuple[str, int]:
    """`x[:, 0]` and `x.shape[1]` both need two axes of x."""
    if not isinstance(node, ast.Subscript):
        return "", 0
    axis = re.fullmatch(r"(\w+)\.shape\[(-?\d)]", ast.unparse(node))
    if axis:
        return axis[1], max(int(axis[2]) + 1, -int(axis[2]))
    indices = [ast.unparse(each) for each in getattr(node.slice, "elts", ())]
    sliced = any(":" in index or index == "..." for index in indices)  # else it may be a dict's key
    axes = [index for index in indices if not re.fullmatch(r"None|\.{3}|.*newaxis", index)]
    return getattr(node.value, "id", ""), len(axes) * sliced


def read(code: ast.AST, parameters: set[str], names: dict[str, Any]) -> dict[str, Limits]:
    found = {name: Limits("use", firm=False) for name in parameters}
    intact = parameters - _changed(code)
    for node in _always_run(code):
        name, rank = _least_rank(node)
        if name in intact and 1 < rank <= MAX_RANK:
            found[name].rank = found[name].rank.narrowed(">=", rank)
            found[name].line = getattr(node, "lineno", 0)
    for node in ast.walk(code):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            name = ast.unparse(node.slice).removesuffix(".lower()")
            table = value_of(node.value, names) if name in parameters else None
            if type(table) is dict and 1 < len(table) <= MAX_CHOICES:
                found[name].choices += [repr(key) for key in table if type(key) is str]
                found[name].line = node.lineno
    return found

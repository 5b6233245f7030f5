"""Prepares a fork for traced cases (core/cases/explore/guards.h): the target's functions, and those
that it takes from its own package, get code that goes through calls.py. It cannot be undone."""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import inspect
import sys
import types
from collections.abc import Iterator
from typing import Any

from .. import subject
from ..search import probes, scope
from . import calls, path

HOOKS = (
    "leaf",
    "function",
    "method",
    "attribute",
    "subscript",
    "contains",
    "percent",
    "format_spec",
)
MAX_HELPER_MODULES = 6
MAX_HELPER_BYTES = 40_000


def _hook(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(f"_tenon_{name}", ast.Load()), list(arguments), [])


class _Rewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        called = node.func
        if isinstance(called, ast.Attribute) and called.attr in calls.METHOD_NAMES:
            node.func = _hook("method", called.value, ast.Constant(called.attr))
        elif isinstance(called, ast.Name) and called.id in calls.FUNCTION_NAMES:
            node.func = _hook("function", called)
        elif getattr(called, "id", None) == "map" and node.args:
            mapped = node.args[0]
            is_traced = getattr(mapped, "id", None) in calls.FUNCTION_NAMES
            node.args[0] = _hook("function", mapped) if is_traced else mapped
        self.generic_visit(node)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if node.attr in calls.ATTRIBUTE_NAMES and isinstance(node.ctx, ast.Load):
            return _hook("attribute", node.value, ast.Constant(node.attr))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and not isinstance(node.slice, (ast.Slice, ast.Tuple)):
            return _hook("subscript", node.value, node.slice)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        is_form = isinstance(node.op, ast.Mod) and type(getattr(node.left, "value", 0)) is str
        return _hook("percent", node.left, node.right) if is_form else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                part.value = self.visit(part.value)
        only = node.values[0] if len(node.values) == 1 else None
        if not isinstance(only, ast.FormattedValue) or only.conversion != -1:
            return node
        return _hook("format_spec", only.value, only.format_spec or ast.Constant(""))

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if len(node.ops) > 1 or not isinstance(node.ops[0], (ast.In, ast.NotIn)):
            return node
        test = _hook("contains", node.left, node.comparators[0])
        return test if isinstance(node.ops[0], ast.In) else ast.UnaryOp(ast.Not(), test)


def _functions_of(owner: Any, module: types.ModuleType) -> Iterator[types.FunctionType]:
    for value in list(vars(owner).values()):
        if isinstance(value, type) and value.__module__ == module.__name__ and owner is module:
            yield from _functions_of(value, module)
        if isinstance(value, property):
            value = value.fget
        value = value.__func__ if isinstance(value, (staticmethod, classmethod)) else value
        while isinstance(value, types.FunctionType):
            if value.__globals__ is vars(module):
                yield value
            value = getattr(value, "__wrapped__", None)


def _rewrite(module: types.ModuleType, source: str) -> None:
    tree = ast.fix_missing_locations(_Rewriter().visit(ast.parse(source)))
    compiled = compile(tree, str(module.__file__), "exec", dont_inherit=True)
    codes = {(c.co_firstlineno, c.co_name, c.co_freevars): c for c in probes.codes_in(compiled)}
    for function in _functions_of(module, module):
        old = function.__code__
        if old.co_name != "<lambda>":
            function.__code__ = codes.get((old.co_firstlineno, old.co_name, old.co_freevars), old)


def _helpers(target: types.ModuleType) -> list[types.ModuleType]:
    package = target.__name__.partition(".")[0] + "."
    names = (
        value.__name__ if isinstance(value, types.ModuleType) else value.__module__
        for value in list(vars(target).values())
        if isinstance(value, (types.ModuleType, types.FunctionType))
    )
    near = [n for n in dict.fromkeys(names) if str(n).startswith(package) and n != target.__name__]
    return [sys.modules[name] for name in near if name in sys.modules][:MAX_HELPER_MODULES]


@functools.cache
def _install() -> None:
    vars(builtins).update({f"_tenon_{name}": getattr(calls, name) for name in HOOKS})
    target = subject.current()
    _rewrite(target.module, target.source)
    for module in _helpers(target.module):
        with contextlib.suppress(Exception):  # it may have no source
            if len(source := inspect.getsource(module)) < MAX_HELPER_BYTES:
                _rewrite(module, source)


def begin() -> None:
    _install()
    calls.begin()
    path.begin(scope.settings["filename"])

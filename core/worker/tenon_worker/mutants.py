"""Mutants of the target, swapped into its live functions (suite/run/mutation.h)."""

from __future__ import annotations

import ast
import contextlib
import copy
import functools
import gc
import types
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple, Union

from . import Emit, Message, mutators, subject

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
Edit = tuple[types.FunctionType, str, Any]


class Mutant(NamedTuple):
    classes: tuple[ast.ClassDef, ...]
    function: Function
    parent: ast.AST
    node: Any
    kind: str
    replacement: Any
    line: int


def _outermost_functions(
    node: ast.AST, classes: tuple[ast.ClassDef, ...] = ()
) -> Iterator[tuple[tuple[ast.ClassDef, ...], Function]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield classes, child
        elif isinstance(child, ast.ClassDef):
            yield from _outermost_functions(child, (*classes, child))
        elif not isinstance(child, ast.expr):
            yield from _outermost_functions(child, classes)


@functools.cache
def _mutants() -> list[Mutant]:
    target = subject.current()
    found = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(target.source)
    for classes, function in _outermost_functions(tree):
        name = ".".join(node.name for node in (*classes, function))
        if target.focus and not f"{name}.".startswith(f"{target.focus}."):
            continue
        body = range(function.body[0].lineno, (function.end_lineno or 0) + 1)
        entry = next((line for line in body if line in target.map.lines), 0)
        signature = set(ast.walk(function.args))
        for parent, node, (kind, replacement) in mutators.changes(function):
            if node not in signature:
                line = target.map.statement_of(getattr(node, "lineno", 0))
            elif parent is function.args and isinstance(node, ast.Constant):
                kind, line = "default", entry
            else:
                continue
            if line in target.map.lines:
                found.append(Mutant(classes, function, parent, node, kind, replacement, line))
    return found


_functions: dict[tuple[str, int], set[types.FunctionType]] = {}
_caches: set[Any] = set()


def find_live_functions() -> None:
    """Call it again after the target's file has been executed once more."""
    path = subject.current().path
    is_target = functools.cache(lambda name: subject.same_file(name, path))
    cached = type(is_target)
    refreeze = not _functions and gc.get_freeze_count() > 0
    if refreeze:
        gc.unfreeze()
    for thing in gc.get_objects():
        function = getattr(thing, "__wrapped__", None) if type(thing) is cached else thing
        if type(function) is not types.FunctionType:
            continue
        code = function.__code__
        if code.co_name != "<lambda>" and is_target(code.co_filename):
            _functions.setdefault((code.co_name, code.co_firstlineno), set()).add(function)
            if function is not thing:
                _caches.add(thing)
    if refreeze:
        gc.freeze()


def _replace_child(parent: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for field, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, field, new)
        elif isinstance(value, list):
            value[:] = [new if item is old else item for item in value]


def _compile(mutant: Mutant) -> types.CodeType:
    """The mutated function alone, inside its classes for the sake of super() and private names."""
    target = subject.current()
    outer: ast.stmt = mutant.function
    for owner in reversed(mutant.classes):
        inner, outer = outer, copy.copy(owner)
        outer.body = [inner]
    futures = [s for s in target.tree.body if getattr(s, "module", None) == "__future__"]
    changed = mutators.in_place_of(mutant.node, mutant.replacement)
    _replace_child(mutant.parent, mutant.node, changed)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.Module([*futures, outer], [])
            return compile(module, target.path, "exec", dont_inherit=True)
    finally:
        _replace_child(mutant.parent, changed, mutant.node)


def _code_edits(code: types.CodeType) -> Iterator[Edit]:
    for function in _functions.get((code.co_name, code.co_firstlineno), ()):
        if function.__code__.co_freevars == code.co_freevars:
            yield function, "__code__", code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _code_edits(constant)


def _default_edits(mutant: Mutant) -> Iterator[Edit]:
    definition, value = mutant.function, mutant.replacement.value
    arguments = definition.args
    first_line = min(node.lineno for node in (definition, *definition.decorator_list))
    for function in _functions.get((definition.name, first_line), ()):
        if mutant.node in arguments.defaults:
            pairs = zip(arguments.defaults, function.__defaults__ or ())
            yield (
                function,
                "__defaults__",
                tuple(value if n is mutant.node else v for n, v in pairs),
            )
        else:
            name = arguments.kwonlyargs[arguments.kw_defaults.index(mutant.node)].arg
            yield function, "__kwdefaults__", {**(function.__kwdefaults__ or {}), name: value}


def _carry_out(edits: list[Edit]) -> list[Edit]:
    """Returns the edits that undo these."""
    undo = [(function, name, getattr(function, name)) for function, name, _ in edits]
    for function, name, value in edits:
        setattr(function, name, value)
    for cache in _caches:
        cache.cache_clear()
    return undo


def _install(index: int) -> list[Edit]:
    mutant = _mutants()[index]
    if not _functions:
        find_live_functions()
    edits = _default_edits(mutant) if mutant.kind == "default" else _code_edits(_compile(mutant))
    return _carry_out(list(edits))


@contextlib.contextmanager
def applied(index: int) -> Iterator[None]:
    undo = _install(index)
    try:
        yield
    finally:
        _carry_out(undo)


def install(request: Message, emit: Emit) -> Message:
    """Put a mutant in place for the rest of this process's life."""
    return {"functions": len(_install(request["id"]))}


def describe(request: Message, emit: Emit) -> Message:
    find_live_functions()
    return {
        "mutants": [
            {
                "line": mutant.line,
                "function": mutant.function.lineno,
                "kind": mutant.kind,
                "before": ast.unparse(mutant.node)[:400],
                "after": ast.unparse(mutant.replacement)[:400],
            }
            for mutant in _mutants()
        ]
    }

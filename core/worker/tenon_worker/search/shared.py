"""What the target's functions change for all callers, and so must be set back between tests.

Each result maps a name to "copy" for a container, which is changed in place, or else to "".
"""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator
from typing import Any

CONTAINERS = (dict, list, set)
PLAIN = (type(None), bool, int, float, str, bytes, tuple, frozenset, *CONTAINERS)
CHANGES = {"append", "add", "update", "pop", "clear", "setdefault", "extend", "remove", "insert"}
MOST_ATTRIBUTES = 40  # each is read after every case


def _treatment(value: Any) -> str:
    return "copy" if isinstance(value, CONTAINERS) else ""


def _changed_in_place(node: ast.AST) -> ast.AST | None:
    stores = isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)
    changes = stores or isinstance(node, ast.Attribute) and node.attr in CHANGES
    return getattr(node, "value", None) if changes else None


def _functions(tree: ast.AST) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    return [n for n in ast.walk(tree) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef))]


def changed_globals(tree: ast.AST, scope: dict[str, Any]) -> dict[str, str]:
    names = [name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names]
    for function in _functions(tree):
        for changed in map(_changed_in_place, ast.walk(function)):
            if isinstance(changed, ast.Name) and isinstance(scope.get(changed.id), CONTAINERS):
                names.append(changed.id)
    return {name: _treatment(scope[name]) for name in names if name in scope}


def _stores(tree: ast.AST) -> Iterator[tuple[str, bool]]:
    """Each attribute that a function changes ("*" for any), and whether to one of its arguments."""
    for function in _functions(tree):
        parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
        given = {
            target
            for node in ast.walk(function)
            if isinstance(node, ast.Assign) and getattr(node.value, "id", "") in parameters
            for target in node.targets
        }
        for node in ast.walk(function):
            changed = _changed_in_place(node)
            if isinstance(changed, ast.Attribute):
                yield changed.attr, False
            elif isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
                if function.name != "__init__" or getattr(node.value, "id", "") != "self":
                    yield node.attr, node in given
            elif isinstance(node, ast.Name) and node.id == "setattr":
                yield "*", False


def changed_attributes(tree: ast.AST, scope: dict[str, Any]) -> dict[str, str]:
    """As "global.attribute", of the module's classes and of the instances of them that it holds.

    An object that holds more than plain data may own a resource that it sets up once. Setting its
    flags back would make it do so again, so only what a caller sets directly counts there.
    """
    stores = set(_stores(tree))
    defined = {node.name for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}
    classes = {name: scope[name] for name in defined if issubclass(type(scope.get(name)), type)}
    found = {}
    for name, holder in list(scope.items()):
        kind = type(holder)
        if name in classes:
            values, whole, any_name = dict(vars(holder)), True, False
        elif classes.get(kind.__name__) is kind and kind.__dictoffset__:
            own = object.__getattribute__(holder, "__dict__")
            values, whole = {**vars(kind), **own}, all(type(v) in PLAIN for v in own.values())
            any_name = whole and ("*", False) in stores
        else:
            continue
        for attribute, value in values.items():
            stored = (attribute, True) in stores or whole and (attribute, False) in stores
            comparable = type(value) in PLAIN and not (type(value) is float and math.isnan(value))
            if (stored or any_name) and comparable and not attribute.startswith("__"):
                found[f"{name}.{attribute}"] = _treatment(value)
    return dict(list(found.items())[:MOST_ATTRIBUTES])

"""Looks up the names in a requirement's clause."""

from __future__ import annotations

import ast
import builtins
import importlib

from .. import Emit, Message
from . import scope
from .trees import stored_names


def _is_module(name: str, tree: ast.AST) -> bool:
    """Whether every use is of something that a module of that name has."""
    nodes = list(ast.walk(tree))
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == name]
    wanted = [n.attr for n in nodes if isinstance(n, ast.Attribute) and n.value in uses]
    if len(wanted) < len(uses):
        return False
    try:
        module = importlib.import_module(name)
    except Exception:
        return False
    return all(hasattr(module, attribute) for attribute in wanted)


def expression(request: Message, emit: Emit) -> Message:
    """Its syntax `error`; or its `unknown` names, the `modules` it needs, and the `known` names."""
    try:
        tree = ast.parse(request["source"], mode="eval")
    except SyntaxError as error:
        return {"error": error.msg}
    known = [*request["known"], *scope.settings["spellings"], *scope.settings["symbols"]]
    known += dir(builtins)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    free = sorted(used - stored_names(tree) - set(known))
    modules = [name for name in free if _is_module(name, tree)]
    return {"unknown": [n for n in free if n not in modules], "modules": modules, "known": known}


def errors(request: Message, emit: Emit) -> Message:
    """The names of the exception classes that exist once the target is imported."""
    classes: list[type] = [BaseException]
    for each in classes:
        derived: list[type] = type.__subclasses__(each)
        classes += [sub for sub in derived if sub not in classes]
    return {"known": [each.__name__ for each in classes]}

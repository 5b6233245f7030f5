"""Facts about a library's callables. core/differential/api.c makes sense of them."""

from __future__ import annotations

import contextlib
import importlib
import inspect
from collections.abc import Iterator
from typing import Any

from tenon_worker import Emit, Message
from tenon_worker.domains import hints

MAX_DOC = 2500


def _resolve(path: str) -> tuple[Any, str]:
    """The object at a dotted path, and the module to import so as to reach it."""
    module, *rest = path.split(".")
    found = importlib.import_module(module)
    reached = module
    for name in rest:
        reached += "." + name
        if inspect.ismodule(getattr(found, name, found)):
            with contextlib.suppress(ImportError):
                importlib.import_module(reached)
                module = reached
        found = getattr(found, name)
    return found, module


def _public(space: Any) -> Iterator[tuple[str, Any]]:
    for name in dir(space):
        with contextlib.suppress(Exception):  # lazy and deprecated attributes may raise anything
            if not name.startswith("_"):
                yield name, getattr(space, name)


def _parameters(function: Any) -> list[Message] | None:
    try:
        parameters = hints.signature(function).parameters.values()
    except Exception:
        return None
    return [
        {"name": p.name, "kind": p.kind.name.lower(), "optional": p.default is not p.empty}
        for p in parameters
    ]


def _facts(path: str, module: str, function: Any) -> Message:
    doc, inputs = getattr(function, "__doc__", None), getattr(function, "nin", None)
    owner = getattr(function, "__self__", None)
    identity = (id(owner), id(function.__func__)) if inspect.ismethod(function) else id(function)
    return {
        "path": path,
        "module": module,
        "identity": str(identity),
        "home": str(getattr(function, "__module__", None) or "").partition(".")[0],
        "parameters": _parameters(function),
        "inputs": inputs if isinstance(inputs, int) else None,
        "doc": inspect.cleandoc(doc)[:MAX_DOC] if isinstance(doc, str) else "",
    }


def namespace(request: Message, emit: Emit) -> Message:
    """The `classes`, or else every function; of an object that has any of `methods`, those."""
    space, module = _resolve(request["path"])
    found = {}  # keeps each callable alive, so that no two share an id
    for name, value in _public(space):
        if name not in request["classes"] if request["classes"] else inspect.isclass(value):
            continue
        methods = {
            f"{name}.{m}": getattr(value, m) for m in request["methods"] if hasattr(value, m)
        }
        found.update(methods or {name: value})
    return {
        "apis": [
            _facts(f"{request['path']}.{name}", module, function)
            for name, function in found.items()
            if callable(function)
        ]
    }


def one(request: Message, emit: Emit) -> Message:
    function, module = _resolve(request["path"])
    if not callable(function):
        raise TypeError(f"it is a {type(function).__name__}, which cannot be called")
    return _facts(request["path"], module, function)


def class_named(request: Message, emit: Emit) -> Message:
    """The class in the module `path` that is a function's namesake, as LogSoftmax is."""
    space, _ = _resolve(request["path"])
    wanted = request["name"].replace("_", "").lower()
    names = (name for name, value in _public(space) if inspect.isclass(value))
    return {"name": next((name for name in names if name.lower() == wanted), None)}

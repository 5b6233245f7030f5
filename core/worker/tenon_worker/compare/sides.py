"""Sets up a process as one side of a comparison (core/compare/sides.h)."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
import inspect
import os
import sys
from typing import Any

from .. import Emit, Message, subject
from ..search import scope, shared
from . import behaviour, values


class _OldTree:
    """Sends to the old tree what any other finder would load from the working tree. The finder of
    an editable install pays no heed to sys.path."""

    def __init__(self, working: str, old: str) -> None:
        self.working, self.old = os.path.join(working, ""), os.path.join(old, "")

    def holds(self, path: Any) -> bool:
        if not isinstance(path, str) or not os.path.isabs(path) or path.startswith(self.old):
            return False
        real = os.path.join(os.path.realpath(path), "")
        return real.startswith(self.working) and not path.startswith(sys.prefix + "/lib")

    def moved(self, path: str) -> str:
        if not self.holds(path):
            return path
        return self.old + os.path.realpath(path)[len(self.working) :]

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        others = (finder for finder in sys.meta_path if finder is not self)
        specs = (finder.find_spec(name, path, target) for finder in others)
        spec: Any = next(filter(None, specs), None)
        if not spec or not self.holds(spec.origin) or not spec.origin.endswith(".py"):
            return spec
        folders = spec.submodule_search_locations
        return importlib.util.spec_from_file_location(
            name,
            self.moved(spec.origin),
            submodule_search_locations=folders and [self.moved(folder) for folder in folders],
        )


def _file_of(module: Any) -> str:
    with contextlib.suppress(Exception):
        return str(vars(module)["__file__"])
    return ""


def load(request: Message, emit: Emit) -> Message:
    """As subject.load; with `old_tree`, from there."""
    if request.get("old_tree"):
        tree = _OldTree(request["working_tree"], request["old_tree"])
        for name, module in list(sys.modules.items()):
            if tree.holds(_file_of(module)) and _file_of(module).endswith(".py"):
                del sys.modules[name]
        values.trees[request["old_tree"]] = request["working_tree"]
        sys.path[:] = map(tree.moved, sys.path)
        sys.meta_path.insert(0, tree)
    return subject.load(request, emit)


def imported(request: Message, emit: Emit) -> Message:
    """The real file of each of these modules that is loaded."""
    files = {name: _file_of(sys.modules.get(name)) for name in request["modules"]}
    return {name: os.path.realpath(file) for name, file in files.items() if file}


def _locate(request: Message) -> tuple[Any, list[str]]:
    """The longest start of a dotted name that is a module, and the rest."""
    sys.path.extend(path for path in request["paths"] if path not in sys.path)
    parts, rest = request["module"].split("."), (request.get("focus") or "").split(".")
    if request.get("by_path") and request["module"] not in sys.modules:
        subject.execute(request["module"], request["file"], keep=True)
    while True:
        try:
            return importlib.import_module(".".join(parts)), list(filter(None, rest))
        except ModuleNotFoundError as error:
            if len(parts) == 1 or not f"{'.'.join(parts)}.".startswith(f"{error.name}."):
                raise
            rest.insert(0, parts.pop())


def bind(request: Message, emit: Emit) -> Message:
    """Gives cases a module by the name `as`, and says what the rest of the name is in it."""
    try:
        module, rest = _locate(request)
        found = functools.reduce(getattr, rest, module)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
    scope.values[request["as"]] = module
    if any(base.__name__ == "Function" for base in getattr(found, "__mro__", ())[1:]):
        rest += ["apply"] * hasattr(found, "apply")  # as torch.autograd wants it called
    home = sys.modules.get(getattr(getattr(found, "__self__", found), "__module__", ""))
    files = dict.fromkeys(map(_file_of, (module, home)))
    return {
        "module": module.__name__,
        "focus": ".".join(rest),
        "files": [file for file in files if file.endswith(".py")],
        "is_callable": callable(found),
        "is_class": inspect.isclass(found) and rest[-1] != "apply",
    }


def missing(request: Message, emit: Emit) -> Message:
    """Which of these names a module lacks, once it is imported."""
    lacking = []
    module = subject.current().module
    for name in request["names"]:
        try:
            functools.reduce(getattr, name.split("."), module)
        except Exception:
            lacking.append(name)
    return {"names": lacking}


def prepare(request: Message, emit: Emit) -> Message:
    """The side that is not searched gets the search's scope, but no probes."""
    target = subject.current()
    scope.settings.setdefault("filename", target.path)
    rebound = shared.changed_globals(target.tree, vars(target.module))
    scope.prepare({**request["scope"], "globals": rebound})
    behaviour.prepare(request)
    return {}

"""The package under test: its public modules and names, and how a test imports them."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import pkgutil
import re
import sys
import types
from typing import Any

from .. import subject

NOT_LIBRARY = re.compile(r"_|(tests?|testing|conftest|setup|examples?|benchmarks?)$|test_")


def import_modules(package: types.ModuleType) -> None:
    """Every public module below it that can be imported."""
    for found in pkgutil.iter_modules(getattr(package, "__path__", ())):
        if not NOT_LIBRARY.match(found.name):
            with contextlib.suppress(BaseException):
                import_modules(importlib.import_module(f"{package.__name__}.{found.name}"))


def name() -> str:
    return subject.current().module.__name__


def top() -> str:
    return name().partition(".")[0]


def is_below(module: object, package: str) -> bool:
    return isinstance(module, str) and (module + ".").startswith(package + ".")


def modules() -> list[types.ModuleType]:
    """Private ones too; the shortest names first."""
    names = sorted((n for n in sys.modules if is_below(n, name())), key=lambda n: (n.count("."), n))
    return [sys.modules[n] for n in names if sys.modules[n] and sys.modules[n].__name__ == n]


def module_of(thing: Any) -> str | None:
    """Where a function or a class of the same distribution is defined."""
    module = getattr(thing, "__module__", None)
    return module if is_below(module, top()) else None


@functools.cache
def public() -> dict[str, tuple[str, Any]]:
    """Each public function and class by its name, with the nearest module that offers it."""
    found: dict[str, tuple[str, Any]] = {}
    for module in modules():
        if any(map(NOT_LIBRARY.match, module.__name__[len(name()) :].split(".")[1:])):
            continue
        offered = getattr(module, "__all__", vars(module))
        gathers = hasattr(module, "__all__") or hasattr(module, "__path__")
        for key, thing in list(vars(module).items()):
            home = getattr(thing, "__module__", None) if callable(thing) else None
            is_own = is_below(home, name() if gathers else module.__name__)
            if is_own and key in offered and not key.startswith("_"):
                found.setdefault(key, (module.__name__, thing))
    return found


@functools.cache
def imports() -> dict[str, str]:
    """The statement that imports each public name."""
    return {key: f"from {home} import {key}" for key, (home, _) in public().items()}


def parameters(thing: Any) -> list[inspect.Parameter]:
    """Raises ValueError or TypeError if it has no signature."""
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return [p for p in inspect.signature(thing).parameters.values() if p.kind not in variadic]


def snake_case(text: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", text).lower()

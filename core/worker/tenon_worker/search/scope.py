"""The names that cases may use, each defined by the statement that the test file will hold."""

from __future__ import annotations

import functools
import os
import types
from typing import Any

from .. import Message, sources, subject, variation
from . import probes

settings: Message = {}
values: dict[str, Any] = {"__name__": "test_generated"}


def prepare(request: Message) -> None:
    target = subject.current()
    if not settings:
        settings["filename"] = probes.install(target.module, target.source)
    variation.target_file = settings["filename"]
    settings.update(request)
    values[request["alias"]] = target.module


def define(name: str) -> bool:
    """False if it is no symbol. One that cannot be defined raises."""
    if name in values:
        return True
    source = settings["symbols"].get(name)
    if source:
        sources.register(f"<recipe {name}>", source)
        exec(compiled(source, filename=f"<recipe {name}>"), values)
    elif source is not None:
        values[name] = getattr(subject.current().module, name)
    return source is not None


def _define_all(code: types.CodeType) -> None:
    for name in code.co_names:
        if name not in _started and name in settings["symbols"]:
            _started.add(name)
            try:
                define(name)
            except Exception:
                continue  # co_names holds attributes too; a real use ends in a NameError
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            _define_all(constant)


_started: set[str] = set()


@functools.lru_cache(maxsize=2048)
def _compile(source: str, mode: str, filename: str) -> types.CodeType:
    code: types.CodeType = compile(source, filename, mode, dont_inherit=True)
    return code


def compiled(source: str, mode: str = "exec", filename: str = "<recipe>") -> types.CodeType:
    code = _compile(source, mode, filename)
    if not source.startswith(("import ", "from ")):
        _define_all(code)
    return code


def seed(statements: str) -> None:
    """Runs the recipes' seeding, without the stack trace that torch keeps for each other device."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        statements = statements.replace("torch.manual_seed", "torch.default_generator.manual_seed")
    exec(compiled(statements), values)


def evaluate(source: str, names: dict[str, Any] | None = None) -> Any:
    code = compiled(source, "eval")
    return eval(code, {**values, **(names or {})})


def recipe_for(section: str, value: Any) -> Any:
    """What a section of the recipes says of the value's class or its nearest base; or None."""
    entries = settings[section]
    return next((entries[b.__name__] for b in type(value).__mro__ if b.__name__ in entries), None)


def view(expression: str, value: Any) -> Any:
    return evaluate(expression.replace("$self", "viewed"), {"viewed": value})

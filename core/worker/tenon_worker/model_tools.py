"""The two tools of a model that need Python objects. Each runs in a fork of its own."""

from __future__ import annotations

import ast
import contextlib
import inspect
import os
import pkgutil
import sys
import traceback
from typing import Any

from tenon_worker import Emit, Message, withheld
from tenon_worker.domains import hints

MAX_MEMBERS = 80
_LONGEST_SWITCH = 5  # such as 1 or false


def _resolve(name: str, module: str) -> Any:
    try:
        return pkgutil.resolve_name(f"{module}:{name}")
    except (AttributeError, ValueError):
        return pkgutil.resolve_name(name)


def describe(request: Message, emit: Emit) -> Message:
    """Facts on a name of the target, or on a dotted name."""
    value = _resolve(request["name"], request["module"])
    facts: Message = {"type": type(value).__name__, "doc": inspect.getdoc(value)}
    with contextlib.suppress(TypeError, ValueError):
        facts["signature"] = str(hints.signature(value))
    with contextlib.suppress(TypeError, OSError):
        definition = inspect.unwrap(value)
        lines, facts["line"] = inspect.getsourcelines(definition)
        facts["file"] = inspect.getsourcefile(definition)
        facts["source"] = "".join(lines)
    if inspect.isclass(value) or inspect.ismodule(value):
        facts["members"] = [name for name in dir(value) if name[0] != "_"][:MAX_MEMBERS]
    elif not callable(value):
        facts.update(value=repr(value)[:1000], doc=None)
    return facts


def run(request: Message, emit: Emit) -> Message:
    """Run a snippet among the target's names, and print the value of its last expression."""
    namespace = {**vars(sys.modules[request["module"]]), "__name__": "snippet"}
    # tenon masks these values in the output, but a snippet could disguise them.
    for name in withheld.VARIABLES & set(os.environ):
        if len(os.environ[name]) > _LONGEST_SWITCH:
            os.environ[name] = "<sandbox.env>"
    try:
        body = ast.parse(request["code"], "snippet").body
        exec(compile(ast.Module(body[:-1], []), "snippet", "exec"), namespace)
        exec(compile(ast.Interactive(body[-1:]), "snippet", "single"), namespace)
    except (Exception, SystemExit):
        return {"traceback": traceback.format_exc()}
    return {}

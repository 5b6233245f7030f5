"""Finds the names that the code of a project's own recipes uses and nothing defines."""

from __future__ import annotations

import builtins
import re
import symtable
from collections.abc import Iterator

from .. import Emit, Message
from . import scope

HOLE = "_hole_"


def _global_names(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (symbol for symbol in table.get_symbols() if symbol.is_global())
    for child in table.get_children():
        yield from _global_names(child)


def _judge(text: str, defines: str | None) -> Message:
    try:
        table = symtable.symtable(re.sub(r"\$(?=[a-z_])", HOLE, text), "<recipe>", "exec")
    except (SyntaxError, ValueError, RecursionError) as error:
        return {"wrong": f"this is not Python: {error}"}
    bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    known = {*bound, *scope.settings["symbols"], *scope.values, *vars(builtins)}
    used = [s.get_name() for s in (*table.get_symbols(), *_global_names(table))]
    undefined = [name for name in used if name not in known and not name.startswith(HOLE)]
    if defines and defines not in bound and "import *" not in text:
        return {"wrong": f"this statement does not define {defines}"}
    if undefined:
        return {"undefined": undefined[0]}
    try:
        if defines:
            scope.define(defines)
    except Exception as error:
        return {"raised": {"type": type(error).__name__, "message": str(error)[:400]}}
    return {}


def check(request: Message, emit: Emit) -> Message:
    """A piece is {text, defines}; its verdict is empty, or has undefined, wrong or raised."""
    return {"verdicts": [_judge(piece["text"], piece["defines"]) for piece in request["pieces"]]}

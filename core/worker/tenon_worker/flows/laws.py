"""The scenarios of one flow: its result, and that a restored object goes on as the original."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator

from .. import Message
from . import package, trial
from .shown import Flow

MOST_STORES = 5
DRAWS = re.compile(r"random|\brand|seed|\brng\b")
_turn = 0


def _pairs(names: list[str], patterns: list[list[str]]) -> list[tuple[str, str]]:
    found = [
        (name, re.sub(saving, loading, name))
        for name in names
        for saving, loading in patterns
        if re.search(saving, name)
    ]
    return [(save, load) for save, load in found if load in names]


@functools.cache
def _function_pairs(patterns: tuple[tuple[str, str], ...]) -> list[tuple[str, str]]:
    return _pairs(list(package.public()), [list(pair) for pair in patterns])


def _round_trip(save: str, load: str, variable: str, needs_path: bool) -> str:
    if not needs_path:
        return f"restored = {load}({save}({variable}))"
    given = f"{variable}, path" if variable else "path"
    return f'path = tmp_path / "saved"\n{save}({given})\nrestored = {load}(path)'


def _required(thing: object) -> int:
    try:
        return sum(each.default is each.empty for each in package.parameters(thing))
    except (ValueError, TypeError):
        return 0


def _stores(variable: str, kind: type, patterns: list[list[str]]) -> Iterator[tuple[str, str]]:
    """Names and statements. The package's own pairs take turns, from one flow to the next."""
    global _turn
    yield "pickle", f"restored = pickle.loads(pickle.dumps({variable}))"
    for save, load in _pairs(dir(kind), patterns) if kind.__name__ in package.public() else ():
        needs_path = _required(getattr(kind, save)) > 1
        yield load, _round_trip(f"{variable}.{save}", f"{kind.__name__}.{load}", "", needs_path)
    pairs = _function_pairs(tuple((saving, loading) for saving, loading in patterns))
    for _ in pairs[:MOST_STORES]:
        _turn += 1
        save, load = pairs[_turn % len(pairs)]
        yield load, _round_trip(save, load, variable, _required(package.public()[save][1]) > 1)


def _renamed(expression: str, old: str, new: str) -> str:
    tree = ast.parse(expression)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id == old:
            node.id = new
    return ast.unparse(tree)


def scenarios(flow: Flow, patterns: list[list[str]]) -> Iterator[Message]:
    maker, user = flow.maker.name, flow.user.name
    known = {**package.imports(), **flow.known}
    about = {
        "flow": f"{user} of {maker}",
        "origin": flow.origin,
        "modules": [flow.maker.module, flow.user.module],
    }
    if not DRAWS.search("\n".join([*flow.statements, flow.checks[0].expression])):
        body = [*flow.statements, *(check.against(check.literal) for check in flow.checks)]
        gives = "the documented result" if flow.is_documented else "the result that it gives today"
        yield trial.Test(f"{user}_of_{maker}", "\n".join(body), known).attempt({
            **about, "law": "result", "specified_by": "docstring" if flow.is_documented else None,
            "claim": f"With what {maker} makes, {user} gives {gives}.",
        })  # fmt: skip
    check = flow.checks[0]
    assigned = trial.names_in("\n".join(flow.statements)) - set(flow.known)
    held = sorted(trial.names_in(check.expression) & set(flow.objects) & assigned)
    if check.literal in ("True", "False"):  # too much could be lost, and it would stay the same
        return
    if not held or not re.search(r"\((?!\))", check.expression) or "restored" in assigned:
        return
    same = check.against(check.expression, _renamed(check.expression, held[0], "restored"))
    for store, statements in _stores(held[0], flow.objects[held[0]], patterns):
        body = [*flow.statements, statements, same]
        yield trial.Test(f"{user}_is_the_same_after_{store}", "\n".join(body), known).attempt({
            **about, "law": f"restored by {store}", "specified_by": "property",
            "subject": flow.objects[held[0]].__name__,
            "claim": f"{user} gives the same for a {flow.objects[held[0]].__name__} "
            f"that {store} has restored.",
        })  # fmt: skip

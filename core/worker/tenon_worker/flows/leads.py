"""The requests of core/flow/stages/scenarios.c. A lead is something to try for scenarios."""

from __future__ import annotations

import ast
import contextlib
import functools
import itertools
import sys
from collections.abc import Iterable, Iterator
from typing import Any, Callable

from .. import Emit, Message
from . import arguments, laws, package, roles, shown, sources

Lead = Callable[[], Iterable[Message]]
_leads: list[Lead] = []


def _spread(items: list[Lead]) -> list[Lead]:
    """In an order of which any beginning samples the whole package."""
    return [items[i] for i in sorted(range(len(items)), key=lambda i: i * 0.6180339887 % 1)]


def _in_turn(*groups: list[Lead]) -> list[Lead]:
    return [lead for row in itertools.zip_longest(*map(_spread, groups)) for lead in row if lead]


def gather(request: Message, emit: Emit) -> Message:
    """Runs none of the package's code."""
    rules = request["rules"]
    usual = {**rules["imports"], **rules["helpers"]}
    documents, docstrings = sources.documents(request["root"]), sources.docstrings()
    examples = [ast.Module([s for s, _ in each.statements], []) for each in documents + docstrings]
    usage = arguments.Usage([*examples, *(tree for _, tree in sources.trees())])

    def follow(snippet: sources.Snippet) -> Iterator[Message]:
        for flow in shown.flows(snippet, rules["imports"]):
            yield from laws.scenarios(flow, rules["stores"])

    typed: list[Lead] = []
    played: list[Lead] = []
    varied: list[Lead] = []
    for name, (_, thing) in package.public().items():
        with contextlib.suppress(ValueError, TypeError):
            if role := next((role for role in rules["roles"] if roles.plays(role, thing)), None):
                lead = functools.partial(roles.scenarios, role, name, usage=usage, usual=usual)
                played.append(functools.partial(lead, None))
                varied += [functools.partial(lead, option) for option in arguments.options(thing)]
            else:
                typed += [functools.partial(follow, s) for s in arguments.chains(usage, name)]
    _leads[:] = [functools.partial(follow, snippet) for snippet in documents]
    _leads.extend(_in_turn(played, [functools.partial(follow, s) for s in docstrings], typed))
    _leads.extend(_spread(varied))
    return {
        "leads": len(_leads),
        "names": len(package.public()),
        "modules": sorted({thing.__module__ for _, thing in package.public().values()}),
        "examples": len(examples),
    }


class _ImportReporter:
    """Renews a lead's time limit, since a library may take long to import a part on first use."""

    def __init__(self, emit: Emit) -> None:
        self.emit = emit

    def find_spec(self, *arguments: object) -> None:
        self.emit({})


def follow_lead(request: Message, emit: Emit) -> Message:
    reporter: Any = _ImportReporter(emit)
    sys.meta_path.insert(0, reporter)
    try:
        for scenario in _leads[request["lead"]]():
            emit(scenario if scenario["outcome"] != "inapplicable" else {})
    finally:
        sys.meta_path.remove(reporter)
    return {}

"""Scenarios for a callable that plays a known part, such as an optimizer (data/flows.yaml)."""

from __future__ import annotations

import contextlib
import inspect
import re
import sys
from collections.abc import Iterator
from string import Template
from typing import Any

from .. import Message
from . import arguments, package, results, trial


def plays(role: Message, thing: Any) -> bool:
    home, _, base = role["base"].rpartition(".")
    with contextlib.suppress(AttributeError, KeyError, IndexError, TypeError, ValueError):
        wanted = getattr(sys.modules[home], base)
        if "first" in role:
            return bool(re.fullmatch(role["first"], package.parameters(thing)[0].name))
        return issubclass(thing, wanted) and thing is not wanted and not inspect.isabstract(thing)
    return False


def _scenario(
    law: Message, holes: dict[str, str], about: Message, known: dict[str, str]
) -> Message:
    def test(restore: str, ending: str = "") -> trial.Test:
        body = Template(law["body"]).substitute(
            holes, restore=Template(law.get(restore, "")).substitute(holes)
        )
        return trial.Test(Template(law["test"]).substitute(holes), body + ending, known)

    claim = Template(law["claim"]).substitute(holes)
    about = {**about, "law": law["law"], "claim": claim, "specified_by": "property"}
    ending = ""
    with contextlib.suppress(BaseException):
        if expression := law.get("record"):
            value = test("restore", f"return {expression}").run()
            if check := results.check_of(expression, value):
                ending = check.against(check.literal).replace("1e-5", "1e-4") + "  # recorded"
    outcome = test("restore", ending).attempt(about)
    if outcome["outcome"] == "broken" and "control" in law:
        outcome["is_promised"] = test("control").attempt(about)["outcome"] == "held"
    return outcome


def scenarios(
    role: Message,
    name: str,
    option: tuple[str, str] | None,
    usage: arguments.Usage,
    usual: dict[str, str],
) -> Iterator[Message]:
    """Those of the first way to call it with which any law holds."""
    known = {**package.imports(), **usual}
    thing = package.public()[name][1]
    given = {**role.get("options", {}), **dict([option] if option else [])}
    if "given" in role:
        given[package.parameters(thing)[0].name] = role["given"]
    label = f"{name} with {option[0]}={option[1]}" if option else name
    word = option and (option[1].strip('"') if '"' in option[1] else option[0])
    link = "_without_" if option and option[1] == "False" else "_with_"
    about = {
        "flow": name,
        "origin": f"its part as {role['role']}",
        "modules": [thing.__module__, *role["modules"]],
        "is_variant": bool(option),
    }
    for as_shown in (False, True):
        for shape in role.get("shapes", [""]):
            try:
                call = arguments.call(usage, name, given, role["size"], as_shown=as_shown)
            except ValueError:
                continue
            holes = {"call": call, "shape": shape, "label": label}
            holes["name"] = f"{name}{link}{word}" if option else name
            found = [_scenario(law, holes, about, known) for law in role["laws"]]
            if any(each["outcome"] == "held" for each in found):
                yield from found
                return

"""The Python of the laws that requirements state (core/check/stated.h)."""

from __future__ import annotations

import re
from typing import Any

from .. import Message
from ..domains import parts, shapes
from . import book
from .book import Inapplicable, mechanic
from .scene import Scene

COMPARISON = "got = $call\nassert_same(got, expected, $tolerance)"
EQUALITY = "got = $call\nassert got == expected"
REFUSAL = """\
try:
    got = $call
except {0}:
    pass
else:
    raise AssertionError("it raises no {0}")"""


def _reference_code(name: str, subject: str | None) -> str:
    """Statements that set `expected` to what a reference gives."""
    if book.callables.get(subject or "", {}).get("kind") != "class":
        return f"expected = {name}($arguments)"
    return f"twin = {name}($made_with)\n$history\nexpected = $on{{twin}}"


def spell_out(law: Message) -> None:
    stated, by_model = law["stated"], law["by_model"]
    who = "the model" if by_model else law["place"]
    if "expect" in stated:
        law["expect"] = stated["expect"]
        if by_model:
            law["claim"] = f"the model expects {stated['expect']}"
    elif "reference" in stated:
        law["prepare"] = _reference_code(stated["reference"], stated["for"])
        law["check"], law["when"] = COMPARISON, "not gives_itself()"
        law["claim"] = f"it differs from {stated['reference']}, the reference of {who}"
    elif stated["error"]:
        law["check"] = REFUSAL.format(stated["error"])
        law["let"] = {"expected": repr(stated["error"])}
        law["claim"] = f"{who} expects {stated['error']}"
    else:
        law["prepare"] = f"expected = {stated['value']}"
        law["check"] = EQUALITY if "approx(" in stated["value"] else COMPARISON
        law["claim"] = f"{who} expects {stated['value'][:80]}"
    if "example" in stated:
        law.update(raising="breaks", impure=True, nudge=0)
    else:
        law["when"] = f"within_limits() and {law.get('when', True)}"
        law["doubt"] = {"only the model says so": True} if by_model else {}
    if not by_model:
        law["cause"] = stated.get("expect") or stated.get("reference") or stated["example"]


@mechanic
def within_limits(scene: Scene) -> bool:
    given = {part["parameter"]: scene.value(part["text"]) for part in scene.call.arguments}
    sizes = shapes.Sizes(given)
    return all(
        parts.keeps(part, [part], given[part["parameter"]], sizes)
        for part in scene.law["limits"]
        if part["parameter"] in given
    )


@mechanic
def gives_itself(scene: Scene) -> bool:
    """Whether a method's result is of its own class, which the reference's cannot be."""
    return bool(scene.receiver) and isinstance(scene.result, type(scene.value(scene.receiver)))


def twin_holes(scene: Scene) -> Message:
    """What makes another object and does to it what was done to the receiver."""
    if not scene.maker:
        return {}
    receiver = rf"(?<![\w.]){re.escape(scene.receiver)}\b"
    history = [re.sub(receiver, "twin", text) for text in scene.history]
    made = dict(scene.lines)  # the receiver may have changed its arguments
    arguments = (
        f"{part['keyword']}=" * bool(part["keyword"]) + (made.get(part["text"]) or part["text"])
        for part in scene.maker.arguments
    )
    return {"made_with": ", ".join(arguments), "history": "\n".join(history)}


def as_written(scene: Scene, following: str) -> str | None:
    """An example of one call, as the one assertion that it was."""
    plain = re.fullmatch(r"expected = (.*)\ngot = (.*)\nassert got == expected", following)
    if not plain or "example" not in scene.law.get("stated", ()):
        return None
    line = scene.inlined(f"assert {plain[2]} == {plain[1]}")
    return line if line.startswith("assert ") else None


def _is_same(scene: Scene, first: Any, second: Any) -> bool:
    try:
        is_approximate = type(second).__name__.startswith("Approx")
        check = "assert a == b" if is_approximate else "assert_same(a, b, $tolerance)"
        scene.run(scene.expand(check), {"a": first, "b": second})
    except Exception:
        return False
    return True


def second_opinion(scene: Scene, names: dict[str, Any], held: bool) -> str | None:
    """What the model's reference makes of its example, whose run has left `names`."""
    law, refusal = scene.law, scene.law["stated"]["error"]
    if "second" not in law or not f"{scene.call.name}.".startswith(f"{law['second_for']}."):
        return None
    own = scene.fresh()
    try:
        scene.run(scene.expand(_reference_code(law["second"], law["second_for"])), own)
    except Exception as error:
        classes = {each.__name__ for each in type(error).__mro__}
        # A reference also raises wherever the docs say nothing.
        documented = re.search("(?i)raise|error|exception", law["stated"]["quote"] or "")
        return "agrees" if refusal and documented and refusal.split(".")[-1] in classes else None
    if not refusal and _is_same(scene, own["expected"], names["expected"]):
        return "agrees"
    if not held and "got" in names and _is_same(scene, own["expected"], names["got"]):
        raise Inapplicable("the model's own reference gives what the code does")
    return "is wrong" if held and not refusal else None


def weigh(scene: Scene, names: dict[str, Any], outcome: Message) -> Message:
    """Adds to the outcome of an example of the model's how far it can be trusted."""
    second = second_opinion(scene, names, outcome["outcome"] == "held")
    if outcome["outcome"] == "broken" and second != "agrees":
        outcome["doubt"] = "nothing checks the model's arithmetic"
    if scene.law["stated"]["error"]:
        outcome["refusal"] = True
    return {**outcome, "second": second}

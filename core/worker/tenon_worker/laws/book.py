"""The laws and the target's callables, as core/check/checker.c has sent them."""

from __future__ import annotations

import ast
import re
from typing import Any, Callable, TypeVar

from .. import Emit, Message, subject
from ..search import scope

Mechanic = TypeVar("Mechanic", bound=Callable[..., Any])

laws: list[Message] = []
callables: dict[str, Message] = {}
mechanics: dict[str, Callable[..., Any]] = {}


class Inapplicable(Exception):
    """A law cannot be tried on this case. Without a reason, it has nothing to say of it."""


def mechanic(function: Mechanic) -> Mechanic:
    """Lets a law's conditions call it, without its first argument, which is the scene."""
    mechanics[function.__name__] = function
    return function


def _spell_out(law: Message) -> None:
    """`expect` and `reference` are short forms of `check`."""
    if "expect" in law:
        text = str(law["expect"]).strip()
        condition = f"({text}\n)" if re.search("[#\n]|:=", text) else text
        law["check"] = f"got = result = $call\nassert {condition}"
        law.setdefault("claim", f"{law['expect']} does not hold")
    elif "reference" in law:
        law["prepare"] = f"{law.get('prepare', '')}\nexpected = ({law['reference']})($arguments)"
        law["check"] = "got = $call\nassert_same(got, expected, $tolerance)"
        law.setdefault("claim", f"it differs from {law['reference']}")


def _problem(law: Message) -> str:
    place = law.get("place") or law["name"]
    texts = [law.get(key, "") for key in ("prepare", "check", "when", "each", "all")]
    for key in ("let", "over", "given", "unless", "doubt"):
        texts += (law.get(key) or {}).values()
    for text in texts:
        for source in text if isinstance(text, list) else [text]:
            try:
                ast.parse(re.sub(r"\$(\w+)(\{[^{}]*\})?", r"\1", str(source)).strip())
            except (SyntaxError, ValueError) as error:
                return f"{place}: this is not Python: {getattr(error, 'msg', error)}"
    return ""


def prepare(request: Message, emit: Emit) -> Message:
    taken = []
    for name, source in request["helpers"].items():
        if scope.settings["symbols"].setdefault(name, source).strip() != source.strip():
            taken.append(f"the laws have a helper called {name}: give yours another name")
    laws[:] = request["laws"]
    callables.update(request["callables"])
    from . import stated  # which imports this

    for law in laws:
        if "stated" in law:
            stated.spell_out(law)
        _spell_out(law)
        law["problem"] = _problem(law)
    problems = (law["problem"] for law in laws if law["problem"] and not law.get("by_model"))
    exported = vars(subject.current().module).get("__all__")
    return {
        "problem": next(iter([*taken, *problems]), None),
        "exported": list(map(str, exported)) if isinstance(exported, (list, tuple)) else None,
    }


def wording(index: int) -> str:
    """All that a law says, for looking up which holes it uses."""
    law = laws[index]
    if "wording" not in law:
        law["wording"] = repr(law)
    return str(law["wording"])

"""Mechanics about an instance and its class."""

from __future__ import annotations

import contextlib
import inspect
import re
from typing import Any

from .. import Message, subject
from . import book, values
from .book import Inapplicable, mechanic
from .scene import Scene

# Names of methods that change an object, and of members that tell how it was fed.
NO_VIEW = re.compile(
    r"(^|_)(reset|clear|pop|popleft|step|steps|update|updates|close|flush|next|sample|copy|clone|"
    r"start|stop|batch|batches|calls?|last|latest|history|current|val|time|elapsed|plot|state|dict|"
    r"train|eval|init|finalize|forward|chunks|recent|prev|previous|id)($|_)"
)


def _own_classes(value: Any) -> list[type]:
    module = subject.current().module.__name__
    return [base for base in type(value).__mro__ if base.__module__ == module]


@mechanic
def defines(scene: Scene, value: Any, *names: str) -> bool:
    """Whether one of the target's classes gives the object any of these members."""
    return any(vars(base).get(name) for base in _own_classes(value) for name in names)


@mechanic
def derives_from(scene: Scene, value: Any, *names: str) -> bool:
    return any(base.__name__ in names for base in type(value).__mro__)


def takes(method: Any, count: int) -> bool:
    with contextlib.suppress(TypeError, ValueError):
        inspect.signature(method).bind(*range(count))
        return True
    return False


@mechanic
def can_call(scene: Scene, value: Any, name: str, count: int = 0) -> bool:
    return takes(getattr(value, name, None), count)


@mechanic
def is_new(scene: Scene) -> bool:
    """Whether nothing has been done with the object between its making and the call."""
    return bool(scene.maker) and not scene.history


@mechanic
def shares_parts(scene: Scene) -> bool:
    """Whether two objects made from the same arguments would hold the same changeable thing."""
    parts = [scene.value(part["text"]) for part in scene.maker.arguments] if scene.maker else []
    return any(
        not isinstance(part, (int, float, str, tuple, bytes, type(None)))
        and not values.library(part)
        for part in parts
    )


@mechanic
def member_says(scene: Scene, name: str, pattern: str) -> bool:
    docs = (
        inspect.getdoc(getattr(base, name, None) if name else base)
        for base in _own_classes(scene.value(scene.receiver))
    )
    return any(re.search(pattern, doc or "", re.IGNORECASE) for doc in docs)


@mechanic
def views(scene: Scene) -> list[str]:
    """The ways to look at the object that should not change it: ".mean", ".variance()"."""
    value, found = scene.value(scene.receiver), []
    for base in _own_classes(value):
        for name, member in vars(base).items():
            facts = book.callables.get(f"{base.__name__}.{name}", {})
            if isinstance(member, property):
                found.append(name)
            elif facts.get("kind") == "method" and facts["returns"] != "None":
                found += [f"{name}()"] * takes(getattr(value, name), 0)
    if not found:
        found = [
            n
            for n, v in getattr(value, "__dict__", {}).items()
            if type(v) in (int, float) or values.library(v)
        ]
    return [
        f".{view}"
        for view in dict.fromkeys(found)
        if view[0] != "_" and not NO_VIEW.search(view.rstrip("()"))
    ]


@mechanic
def exports(scene: Scene) -> list[Message]:
    """Pairs such as to_dict and from_dict, for forms that lose nothing and have one spelling."""
    value = scene.value(scene.receiver)
    forms = ("dict", "json", "bytes", "tuple", "list", "config", "string", "str", "record")
    pairs = [(f"{verb}_{form}", f"from_{form}") for form in forms for verb in ("to", "as", "get")]
    return [
        {"export": out, "rebuild": back}
        for out, back in [*pairs, ("serialize", "deserialize")]
        if defines(scene, value, out, back)
        and can_call(scene, value, out)
        and can_call(scene, type(value), back, 1)
    ]


def _others(value: Any, source: str) -> list[str]:
    if isinstance(value, bool):
        return [repr(not value)]
    if isinstance(value, (int, float)):
        return [
            repr(value + 1),
            repr(float(value)),
            repr(value * 2),
            repr(value + 1e-12),
            repr(-value),
        ]
    if isinstance(value, str):
        return [repr(value + "x"), repr(value.swapcase()), repr(f" {value}")]
    if isinstance(value, dict):
        return [f"dict(reversed({source}.items()))"]
    return [f"{source}[::-1]"] if isinstance(value, (list, tuple)) else []


@mechanic
def twins(scene: Scene) -> list[str]:
    """The making of the object again: the same way, and with one argument changed."""
    maker = scene.maker
    if not maker:
        raise Inapplicable
    found = [maker.text()]
    for name, facts in maker.facts["parameters"].items():
        with contextlib.suppress(Exception):
            part = maker.argument(name)
            value = scene.parameter_value(name, maker)
            if value is None:
                others = (
                    ['"a"']
                    if "str" in facts["annotation"]
                    else ["1"] * ("int" in facts["annotation"])
                )
            else:
                others = _others(value, part["text"] if part else repr(value))
            found += [maker.with_argument(name, other) for other in others]
    return list(dict.fromkeys(found))


@mechanic
def equal_twins(scene: Scene) -> list[str]:
    found = []
    for twin in twins(scene):
        with contextlib.suppress(Exception):
            found += [twin] * (scene.value(f"{twin} == {scene.receiver}") is True)
    return found


@mechanic
def splits(scene: Scene) -> list[Message]:
    """Loops that feed the varied arguments to `twin` in pieces."""
    lengths = {len(scene.value(part["text"])) for part in scene.varied}
    length = lengths.pop()
    if lengths or length < 3:
        raise Inapplicable
    found = []
    for step in dict.fromkeys([(length + 1) // 2, 1]):
        changes = {scene.call.parts.index(p): f"{p['text']}[i : i + {step}]" for p in scene.varied}
        call = scene.call.text({0: "twin", **changes})
        found.append({"pieces": f"for i in range(0, {length}, {step}):\n    {call}"})
    return found


@mechanic
def copier(scene: Scene) -> str:
    return "copy" if defines(scene, scene.value(scene.receiver), "copy") else "clone"


@mechanic
def member_source(scene: Scene, pattern: str) -> bool:
    """Whether the source of the object's class has a match."""
    return any(
        re.search(pattern, inspect.getsource(base))
        for base in _own_classes(scene.value(scene.receiver))
    )


@mechanic
def made_from_others(scene: Scene) -> bool:
    """Whether earlier statements have had a hand in the arguments that made the object."""
    return any(name not in scene.hoisted and name != scene.receiver for name, _ in scene.lines)


@mechanic
def unequal_lengths(scene: Scene) -> bool:
    """Whether the object was made of sequences that it may take to be of one length."""
    parts = [scene.value(part["text"]) for part in scene.maker.arguments] if scene.maker else []
    return len({len(p) for p in parts if hasattr(p, "__len__") and not isinstance(p, str)}) > 1


@mechanic
def changed_through_arguments(scene: Scene) -> bool:
    """Whether using a second object changes the first's state_dict even with nothing loaded."""
    names = scene.fresh()
    scene.value(scene.call.text(), names)
    names["twin"] = scene.value(scene.expand("$new"), names)
    before = values.leaves(scene.value(f"{scene.receiver}.state_dict()", names))
    scene.value(scene.expand("$on{twin}"), names)
    return (
        values.gap(values.leaves(scene.value(f"{scene.receiver}.state_dict()", names)), before) > 0
    )


@mechanic
def one_sample_a_call(scene: Scene) -> bool:
    """Whether the docs speak of one observation, so that an array's first axis is no batch."""
    return bool(
        re.search(
            r"(?i)\b(an?|one|single|new) (new )?"
            r"(sample|observation|vector|point|frame|image|measurement)\b",
            scene.doc(),
        )
    )

"""Makes the call of a callable's counterpart."""

from __future__ import annotations

from typing import Any

from .. import Message
from ..domains import grade
from . import book, values
from .book import Inapplicable, mechanic
from .scene import Call, Scene


def _partner(scene: Scene) -> tuple[str, Message]:
    """How to call it, and its parameters."""
    facts = book.callables[scene.partner or ""]
    bound = facts["kind"] not in ("function", "class") and scene.call.is_method
    leaf = (scene.partner or "").rpartition(".")[2]
    if facts["kind"] == "method" and not bound:
        raise Inapplicable
    return f"{scene.receiver}.{leaf}" if bound else facts["spelling"], facts["parameters"]


def _options(scene: Scene, parameters: Message, given: list[Message], filled: int) -> list[str]:
    """The same options by name, which both must have and take by the same default."""
    names, own = list(parameters)[filled:], scene.call.facts["parameters"]
    passed = {part["parameter"]: part["text"] for part in given}
    for name in names:
        if name in passed or parameters[name]["kind"] in (2, 4):
            continue
        if parameters[name]["fallback"] is None:
            raise Inapplicable(f"{scene.partner} also needs {name}")
        if name in own and own[name]["fallback"] != parameters[name]["fallback"]:
            raise Inapplicable(f"their defaults for {name} differ")
    if passed.keys() - set(names):
        raise Inapplicable
    return [f"{name}={text}" for name, text in passed.items()]


def _required(parameters: Message) -> list[str]:
    return [name for name, p in parameters.items() if p["fallback"] is None and p["kind"] < 2]


def _with_data(call: Call, count: int, source: str) -> str:
    if count == 1:
        return call.text({1: source})
    return call.text({i + 1: f"{source}[{i}]" for i in range(count)})


@mechanic
def way_back(scene: Scene) -> Message:
    """`back` undoes the call, given its result as `there`; `again` redoes it from `back`'s."""
    spelling, parameters = _partner(scene)
    own = scene.call.facts["parameters"]
    shared = [name for name in list(own)[1:] if name in list(parameters)[1:]]
    data = [p for p in scene.call.arguments if p["parameter"] not in shared and not p["keyword"]]
    wanted = [name for name in _required(parameters) if name not in shared]
    spread = len(wanted) > 1 and type(scene.result) is tuple and len(scene.result) == len(wanted)
    if not data or data != scene.call.arguments[: len(data)] or scene.result is None:
        raise Inapplicable
    if any("int" in values.dtype(scene.value(part["text"])) for part in data):
        raise Inapplicable  # what comes of integers is another law's business
    first = len(wanted) if spread else 1
    options = _options(scene, parameters, scene.call.arguments[len(data) :], first)
    sizes = [type(scene.value(part["text"])) is int for part in data[1:]]
    if sizes and all(sizes) and values.library(scene.value(data[0]["text"])):
        data = data[:1]  # the way back reads such sizes from the shape
    if not spread and not grade.admits(f"{scene.partner}:{next(iter(parameters))}", scene.result):
        raise Inapplicable(f"its result is no valid input of {scene.partner}")
    texts = [part["text"] for part in data]
    back = f"{spelling}({', '.join(['*' * spread + 'there', *options])})"
    return {
        "back": back,
        "start": texts[0] if len(texts) == 1 else f"({', '.join(texts)})",
        "again": _with_data(scene.call, len(data), "first"),
        "round": back.replace("there", scene.call.text(), 1),
        "partner": scene.partner,
    }


@mechanic
def alike(scene: Scene, got: Any, expected: Any) -> bool:
    """Whether two values have one form. Coming back in another is a design, and no slip."""
    if values.library(expected) or type(expected) in (list, tuple):
        texts = [value for value in values.leaves(expected).values() if isinstance(value, str)]
        same = values.leaves(got).keys() == values.leaves(expected).keys()
        return (
            type(got) is type(expected) is list
            and bool(texts)
            or same
            or type(got) is type(expected) is list
        )
    numbers = isinstance(got, (int, float)) and isinstance(expected, (int, float))
    return (
        numbers
        or type(got) is type(expected)
        and type(got).__module__ == "builtins"
        and not isinstance(got, dict)
    )


@mechanic
def in_place_call(scene: Scene) -> Message:
    """The counterpart's call on `twin`, a copy of the first argument."""
    spelling, parameters = _partner(scene)
    first, *rest = scene.call.arguments
    options = _options(scene, parameters, rest, 1)
    return {
        "changing": f"{spelling}({', '.join(['twin', *options])})",
        "start": first["text"],
        "partner": scene.partner,
    }


@mechanic
def class_call(scene: Scene) -> Message:
    """An instance of the counterpart, with the call's options, applied to the other arguments."""
    spelling, parameters = _partner(scene)
    given = [part for part in scene.call.arguments if part["parameter"] in parameters]
    data = [part for part in scene.call.arguments if part not in given]
    if not data or any(part["keyword"] for part in data):
        raise Inapplicable
    made = f"{spelling}({', '.join(_options(scene, parameters, given, 0))})"
    instance = scene.value(made)
    if not callable(instance) or values.is_module(instance) and instance.state_dict():
        raise Inapplicable
    return {
        "applied": f"{made}({', '.join(part['text'] for part in data)})",
        "partner": scene.partner,
    }


@mechanic
def removal(scene: Scene) -> Message:
    """The call that takes away what this one has put on its first argument."""
    spelling, parameters = _partner(scene)
    first, *rest = scene.call.arguments
    options = _options(scene, parameters, [p for p in rest if p["parameter"] in parameters], 1)
    return {
        "remove": f"{spelling}({', '.join([first['text'], *options])})",
        "start": first["text"],
        "partner": scene.partner,
    }


@mechanic
def along_an_axis(scene: Scene) -> list[str]:
    """Nothing; and for a vector, a statement that leaves only its first number."""
    text = scene.call.arguments[0]["text"]
    value = scene.value(text)
    is_vector = values.library(value) == "numpy" and value.ndim == 1 and len(value) > 1
    return ["", f"{text}[1:] = 0"] if is_vector and values.is_float(value) else [""]

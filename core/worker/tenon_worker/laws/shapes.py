"""Reads the shapes that a docstring gives for a callable's arrays."""

from __future__ import annotations

import ast
import contextlib
import math
import re
from typing import Any

from .. import Message
from ..domains import grade
from . import readings, values
from .book import Inapplicable, mechanic
from .scene import Scene

BRACKETED = r"\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)"
BATCH = re.compile(r"(?i)b|bs|bsz|n_?batch|batch(_?size)?|\.\.\.")
COUNT = re.compile(r"(?i)n|m|n(um)?_(samples|points|boxes|rows)")


def _plain(text: str) -> str:
    text = re.sub(r"\\(?:text|mathrm)\{([^{}]*)\}", r"\1", text)
    return " ".join(re.sub(r":\w+:(?=`)|[`${}\\]", "", text.replace("\\times", "*")).split())


def _axes(text: str) -> list[str]:
    axes = re.split(r",(?![^(]*\))", text)
    return [
        "..." if re.fullmatch(r"\*\w*|…|l?dots|ast(_\w)?", a.strip()) else a.strip()
        for a in axes
        if a.strip()
    ]


def _shapes_in(text: str, bare: bool = False) -> list[list[str]]:
    lead = (
        r"(?:^|\bor |[Ss]hape (?:of |is |= ?)?:? ?)" if bare else r"[Ss]hape(?:d| of| is| ?=|:)? ?"
    )
    first = re.search(lead + BRACKETED, _plain(text))
    others = re.findall(r"\bor " + BRACKETED, _plain(text)[first.end() :]) if first else []
    return [_axes(each) for each in [first[1], *others]] if first else []


def _listed(doc: str, title: str) -> str:
    """A line under "Shape:", as PyTorch's docstrings have them."""
    lines = re.findall(rf"(?im)^\s*- {title}: ((?:.+)(?:\n\s+(?!\s|- ).+)*)", doc)
    return str(lines[0]) if len(lines) == 1 else ""


def _documented(scene: Scene, part: Message) -> list[str] | None:
    """The axes that the docs give for an argument, if just one such shape has its rank."""
    name, doc = part["parameter"], scene.doc()
    facts = scene.call.facts["parameters"].get(name, {})
    inline = re.search(rf"`{name}`+,? (?:[\w-]+ ){{0,4}}(shape {BRACKETED})", " ".join(doc.split()))
    arrays = [p for p in scene.call.arguments if values.library(scene.value(p["text"]))]
    only = len(arrays) == doc.count("shape (") == 1 and not re.search(r"(?i)return|output", doc)
    stated = [p for p in grade.parts_of(f"{scene.call.name}:{name}") if p["firm"] and "shape" in p]
    found = (
        _shapes_in(facts.get("doc", ""))
        or _shapes_in(
            _listed(doc, name) or _listed(doc, "Input") * (part is scene.call.arguments[0]), True
        )
        or _shapes_in(inline[1] if inline else doc * only)
        or [
            [axis.strip().replace("*", "_") for axis in s[1:-1].split(",") if axis.strip()]
            for p in stated[:1]
            for s in p["shape"]
        ]
    )
    rank = len(scene.value(part["text"]).shape)
    fitting = [a for a in found if len(a) == rank or "..." in a and len(a) - 1 <= rank]
    plain = len(fitting) == 1 and fitting[0].count("...") < 2 and "[" not in "".join(fitting[0])
    return fitting[0] if plain else None


def _arrays(scene: Scene) -> list[tuple[Message, list[str], tuple[int, ...]]]:
    """Every array argument, with its axes. Inapplicable unless all are documented, and agree."""
    found = []
    for part in scene.call.arguments:
        value = scene.value(part["text"])
        if type(value) in (list, tuple) and re.search(
            r"(?i)array|tensor", str(scene.call.facts["parameters"].get(part["parameter"]))
        ):
            raise Inapplicable
        if values.library(value):
            axes = _documented(scene, part)
            if axes is None:
                raise Inapplicable
            found.append((part, axes, tuple(value.shape)))
    return found


def _sizes(scene: Scene) -> dict[str, Any]:
    """What the names in a shape stand for."""
    sizes: dict[str, Any] = {}
    for call in filter(None, (scene.maker, scene.call)):
        for name in call.facts["parameters"]:
            with contextlib.suppress(Exception):
                sizes[name] = scene.parameter_value(name, call)
    for _, axes, shape in _arrays(scene):
        actual: list[Any] = list(shape)
        if "..." in axes:
            at, count = axes.index("..."), len(shape) - len(axes) + 1
            actual[at : at + count] = [shape[at : at + count]]
        for axis, size in zip(axes, actual):
            named = axis == "..." or axis.isidentifier() and axis != "_"
            if (
                axis.isdigit()
                and int(axis) != size
                or named
                and sizes.setdefault(axis, size) != size
            ):
                raise Inapplicable
    return sizes


def _length(axis: str, sizes: dict[str, Any]) -> int | None:
    """None for a name that stands for nothing known."""
    try:
        names = {n.id for n in ast.walk(ast.parse(axis, mode="eval")) if isinstance(n, ast.Name)}
        functions = {"len": len, "min": min, "max": max, "ceil": math.ceil, "floor": math.floor}
        if names - sizes.keys() - functions.keys():
            if re.search("(?i)shape|dims|size", axis):
                raise Inapplicable
            return None
        length = eval(axis, {"__builtins__": {}, **functions, **sizes})
    except (SyntaxError, TypeError, ArithmeticError, AttributeError, IndexError):
        raise Inapplicable from None
    if type(length) not in (int, float) or length != int(length) or length < 1:
        raise Inapplicable
    return int(length)


def _output(scene: Scene) -> tuple[str, list[list[str]]]:
    listed = _listed(scene.doc(), "Output")
    text = listed or readings.about_result(scene)
    for name in scene.call.facts["parameters"]:  # "the area of `boxes`, an array of shape (N, 4)"
        if re.search(rf"\b{name},? (?:[\w-]+ ){{0,4}}shape \(", _plain(text)):
            return text, []
    return text, _shapes_in(text, bool(listed))


@mechanic
def documented_shape(scene: Scene) -> Message:
    text, shapes = _output(scene)
    like = re.search(r"same shape as (?:the )?(\w+)(?=[.,]|$| and)", _plain(text))
    if not values.library(scene.result) or len(shapes) != 1 and not like:
        raise Inapplicable
    if readings.HEDGED.search(re.sub(r"\bwhere\b.*", "", _plain(text))):
        raise Inapplicable("what the docstring says of the result has conditions")
    if like and not shapes:
        part = scene.call.argument(like[1])
        arrays = [p for p in scene.call.arguments if values.library(scene.value(p["text"]))]
        if not part or {tuple(scene.value(p["text"]).shape) for p in arrays} != {
            tuple(getattr(scene.value(part["text"]), "shape", [-1]))
        }:
            raise Inapplicable
        lengths: list[int | None] = list(scene.value(part["text"]).shape)
    else:
        sizes, lengths = _sizes(scene), []
        for axis in shapes[0]:
            if axis == "..." and axis not in sizes:
                raise Inapplicable
            lengths += sizes[axis] if axis == "..." else [_length(axis, sizes)]
    actual = tuple(scene.result.shape)
    if len(actual) == len(lengths):
        lengths = [size if length is None else length for length, size in zip(lengths, actual)]
    elif None in lengths:
        raise Inapplicable
    found = {
        "shape": repr(tuple(lengths)),
        "quote": readings.first_line(text, "(" if shapes else "same"),
    }
    options = [
        scene.value(p["text"])
        for call in filter(None, (scene.call, scene.maker))
        for p in call.arguments
        if p["keyword"]
    ]
    if any(isinstance(option, (bool, str)) for option in options):
        found["doubt"] = "the docstring may describe the default options alone"
    elif (
        shapes
        and all(a.isidentifier() or a == "..." for a in shapes[0])
        and re.search(r"size|scale|stride|pad|kernel|factor", " ".join(sizes))
        and len(actual) == len(lengths)
    ):
        found["doubt"] = "the docstring may use one letter for two sizes"
    return found


@mechanic
def batched(scene: Scene) -> bool:
    """Whether the docs give the varied argument a first axis of items, and it has several."""
    part = scene.varied[0]
    axes, shape = next((axes, shape) for each, axes, shape in _arrays(scene) if each is part)
    first = next(
        a[0] for _, a, _ in _arrays(scene) if a and (BATCH.fullmatch(a[0]) or COUNT.fullmatch(a[0]))
    )
    spread = axes[0] != "..." or len(shape) >= len(axes)
    return bool(
        _sizes(scene)
        and axes[0] == first
        and first not in axes[1:]
        and spread
        and len(shape) > 1
        and shape[0] > 1
    )


@mechanic
def batch_promise(scene: Scene) -> Message:
    """Quotes the shape. An axis that is only called N may be one of samples, and no batch."""
    axes = _documented(scene, scene.varied[0]) or []
    doc = scene.doc()
    outputs = _output(scene)[1]
    if outputs and any(not shape or shape[0] != axes[0] for shape in outputs):
        raise Inapplicable
    line = re.search(
        rf"[(\[] ?{re.escape(axes[0])}," if axes[0] != "..." else r"\((\*|\.\.\.)", doc
    )
    found = {
        "quote": readings.first_line(doc, line[0]) if line else f"{scene.varied[0]['parameter']}:"
    }
    apart = re.search(
        r"(?i)independent|separately|on its own|by itself|\bbatch"
        r"|\b(each|every|per)[ -](row|sample|item|image|sequence|box|example|vector)",
        doc,
    )
    gathers = re.search(
        r"(?i)\b(mean|cent(er|re|roid)\w*|column|feature|normali[sz]\w+|standard\w*|rank|other|whole|previous|consecutive|time|nearest)",
        doc,
    )
    is_module = scene.receiver and values.is_module(scene.value(scene.receiver))
    if (
        not BATCH.fullmatch(axes[0])
        and not is_module
        and (len(axes) < 4 or axes[0] != "N")
        and (not apart or gathers and not re.match("(?i)indep|separ|on|by|batch", apart[0]))
    ):
        if not apart:
            raise Inapplicable
        found["doubt"] = "the rows may be meant to bear on each other"
    return found


@mechanic
def unbatched(scene: Scene) -> Message:
    """For the only array of a call, whose docs allow leading axes that it does not have."""
    ((part, axes, shape),) = _arrays(scene)
    if axes[:1] != ["..."] or len(axes) < 2 or len(shape) != len(axes) - 1 or not _sizes(scene):
        raise Inapplicable
    line = re.search(r"\((\*|\.\.\.)", scene.doc())
    return {"quote": readings.first_line(scene.doc(), line[0]) if line else f"{part['parameter']}:"}


@mechanic
def has_shapes(scene: Scene) -> bool:
    return len(_arrays(scene)) == 1

"""Tells an error that is the code's own slip from its refusal of a bad call."""

from __future__ import annotations

import ast
import contextlib
import dis
import math
import os
import re
import sys
import traceback
import types
from typing import Any

from .. import Message, subject
from ..domains import grade
from ..search import scope
from . import calls, values
from .book import Inapplicable, mechanic
from .scene import Scene

RAISE = dis.opmap["RAISE_VARARGS"]
BAD_CALL = (
    r"unexpected keyword argument|missing \d+ required|takes .* positional|multiple values for"
)
# The words with which a declaration admits a class.
ADMITS = {
    "list": r"\blist\b|sequence|iterable|array[-_ ]?like", "tuple": r"\btuple\b|sequence|iterable",
    "float": r"\bfloat\b(?!\]|\d)", "int": r"\bint\b(?!\])", "str": r"\bstr\b(?!\])",
    "NoneType": r"Optional\[|\| None|None \|", "dict": r"\bdict\b|mapping", "set": r"\bset\b",
}  # fmt: skip


def message(error: BaseException | None) -> str:
    text = ""
    with contextlib.suppress(Exception):
        text = re.sub(" at 0x[0-9a-f]+", "", " ".join(str(error).split()))
    text = text if len(text) < 160 else text[:156] + " ..."
    return f"{type(error).__name__}{': ' * bool(text)}{text}"


def _frames(error: BaseException | None) -> list[tuple[types.FrameType, int]]:
    return list(traceback.walk_tb(error.__traceback__)) if error else []


def _is_ours(frame: types.FrameType) -> bool:
    """Of the target's package."""
    package = subject.current().module.__name__.partition(".")[0]
    return str(frame.f_globals.get("__name__")).partition(".")[0] == package


def passes_target(error: BaseException | None) -> bool:
    return any(f.f_code.co_filename == scope.settings["filename"] for f, _ in _frames(error))


def is_deliberate(error: BaseException) -> bool:
    """A `raise` or an `assert` of the target's package raised it."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return bool(
        trace
        and _is_ours(trace.tb_frame)
        and trace.tb_frame.f_code.co_code[trace.tb_lasti] == RAISE
    )


def place(error: BaseException | None) -> Message:
    """`site` is the last line of the package that it passed, and `line` the last of the target."""
    frames = _frames(error)
    frame, line = [(f, n) for f, n in frames if _is_ours(f)][-1]
    own = [n for f, n in frames if f.f_code.co_filename == scope.settings["filename"]]
    file = os.path.basename(frame.f_code.co_filename)
    return {"site": f"{type(error).__name__} at {file}:{line}", "line": own[-1]}


def _arguments(scene: Scene) -> list[tuple[str, Any, Message]]:
    facts = scene.call.facts["parameters"]
    given = [part for part in scene.call.arguments if part["parameter"]]
    return [(p["parameter"], scene.value(p["text"]), facts[p["parameter"]]) for p in given]


def _returns(scene: Scene, call: str) -> bool:
    with contextlib.suppress(Exception):
        scene.value(call, scene.fresh())
        return True
    return False


def _missing_attribute(scene: Scene, text: str) -> Message:
    if module := re.match(r"module '([\w.]+)' has no attribute", text):
        # What a package's compiled module holds depends on how it was built.
        is_compiled = not str(getattr(sys.modules.get(module[1]), "__file__", "")).endswith(".py")
        if is_compiled and ("." in module[1] or module[1].startswith("_")):
            raise Inapplicable
        return {}
    match = re.match(r"'(\w+)' object has no attribute '(\w+)'", text)
    if not match:
        raise Inapplicable
    kind, attribute = match.groups()
    receiver = type(scene.value(scene.receiver)) if scene.receiver else None
    if receiver and receiver.__name__ == kind:
        uses = re.findall(rf"\b{attribute}\b(.?.?.?)", subject.current().source)
        plain = all(_is_own_class(base) for base in receiver.__mro__[:-1])
        base = receiver.__subclasses__() or re.search("Mixin|Base|Abstract", kind)
        if plain and not base and len(uses) == 1 and "setattr" not in subject.current().source:
            return {}
    reads = scene.source()
    for name, value, facts in _arguments(scene):
        declared = facts["annotation"] or facts["doc"].partition(")")[0]
        admitted = re.search(
            ADMITS.get(kind, "$^"), declared.partition("[")[0] + "[", re.IGNORECASE
        )
        admitted = (
            admitted
            or re.match(r"(typing\.)?Union\[|.*\|", declared)
            and re.search(ADMITS.get(kind, "$^"), declared)
        )
        optional = value is None and facts["fallback"] == "None"
        if (
            type(value).__name__ == kind
            and admitted
            and f"{name}.{attribute}" in reads
            and not optional
        ):
            return {"quote": f"{name}:" if facts["annotation"] else name + " "}
    raise Inapplicable


def _is_own_class(kind: type) -> bool:
    return kind.__module__ == subject.current().module.__name__ or kind.__name__ == "Module"


def _stated_neighbours(scene: Scene, name: str, value: Any) -> list[str]:
    """Other values for a parameter, if the docs or a guard single this one out as allowed."""
    for part in grade.parts_of(f"{scene.call.name}:{name}"):
        if part["firm"] and "choices" in part:
            return list(part["choices"])
        if part["firm"] and "range" in part and type(value) in (int, float):
            low, high = map(float, part["range"][:2])
            if math.isfinite(high - low):
                return [repr(type(value)(low + (high - low) * share)) for share in (0.5, 0.25)]
            if value in (low, high):
                return [repr(value + (1 if value == low else -1))]
    return []


def _out_of_bounds(scene: Scene) -> Message:
    """The same data passes with another allowed option, or with fewer items."""
    arguments = _arguments(scene)
    sized = [v for _, v, _ in arguments if type(v) in (list, tuple, str, dict) or values.library(v)]
    if scene.history or any(
        not values.leaves(v) or getattr(v, "shape", v) in ("", (), [], {}) for v in sized
    ):
        raise Inapplicable
    for name, value, facts in arguments:
        if isinstance(scene.error, IndexError) and isinstance(value, str):
            continue  # an option may need more data than another
        for other in _stated_neighbours(scene, name, value):
            if _returns(scene, scene.call.with_argument(name, other)):
                vague = isinstance(scene.error, ZeroDivisionError) and (
                    "[" not in facts["doc"] or any(len(v) < 3 for v in sized)
                )
                doubt = "the value may be one at which it has no answer"
                return {
                    "quote": " ".join(facts["doc"].split(") ")[-1].split()[:4]) or name,
                    "doubt": doubt * vague,
                }
    lists = [
        (n, v)
        for n, v, _ in arguments
        if type(v) is list and len(v) > 1 and {*map(type, v)} == {float}
    ]
    numbers = [v for _, v, _ in arguments if type(v) in (int, float)]
    alone = isinstance(scene.error, IndexError) and len(lists) == len(sized) == 1 and not numbers
    if alone and _returns(scene, scene.call.with_argument(lists[0][0], repr(lists[0][1][:-1]))):
        return {}
    raise Inapplicable


def _failed_postcondition(frame: types.FrameType, line: int) -> Message:
    """An `assert` about what the function goes on to return, and not about what it was given."""
    for function in ast.walk(subject.current().tree):
        if isinstance(function, ast.FunctionDef) and function.name == frame.f_code.co_name:
            given = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
            for check, after in zip(function.body, function.body[1:]):
                if isinstance(check, ast.Assert) and check.lineno == line:
                    returned = getattr(getattr(after, "value", None), "id", None)
                    named = {n.id for n in ast.walk(check.test) if isinstance(n, ast.Name)}
                    if isinstance(after, ast.Return) and returned in named - given:
                        return {"quote": "assert "}
    raise Inapplicable


def _top_level_blocks() -> str:
    """The module's own `if` and `try` statements, but for the imports of type checkers."""
    blocks = [
        n for n in ast.parse(subject.current().source).body if isinstance(n, (ast.If, ast.Try))
    ]
    return "\n".join(text for text in map(ast.unparse, blocks) if "TYPE_CHECKING" not in text)


@mechanic
def slip(scene: Scene) -> Message:
    """The holes for an error that no valid call may end in."""
    error = scene.error
    assert error
    (frame, line), text, kind = _frames(error)[-1], str(error), type(error).__name__
    if kind in scene.doc() or is_deliberate(error) != isinstance(error, AssertionError):
        raise Inapplicable
    if not _is_ours(frame) and not isinstance(error, AttributeError):
        raise Inapplicable
    if isinstance(error, UnboundLocalError):
        found = {"doubt": "an argument may be one that it is not meant for" * calls.loose(scene)}
    elif isinstance(error, NameError):
        name = "".join(re.findall(r"'(\w+)'", text)[:1])
        is_optional = re.search(rf"(?m)^ +(from \S+ )?import .*\b{name}\b", _top_level_blocks())
        found = {"doubt": "it needs a package that may be optional" * bool(is_optional)}
    elif calls.has_callbacks(scene):
        raise Inapplicable
    elif isinstance(error, AttributeError):
        found = _missing_attribute(scene, text)
    elif isinstance(error, TypeError):
        plain = all(
            type(v).__module__ == "builtins" or values.library(v) for _, v, _ in _arguments(scene)
        )
        spread = "*" in "".join(traceback.format_tb(error.__traceback__)[-1:]) or scene.history
        if (
            not re.search(BAD_CALL, text)
            or not plain
            or spread
            or not re.match(r"[\w.]+\(\) ", text)
        ):
            raise Inapplicable
        found = {}
    elif isinstance(error, AssertionError):
        found = _failed_postcondition(frame, line)
        found["doubt"] = "an argument may be one that it is not meant for" * calls.loose(scene)
    else:
        found = _out_of_bounds(scene)
    return {**found, "kind": kind, "cause": f"a valid call ends in {kind}"}


@mechanic
def refuses(scene: Scene, error: BaseException) -> bool:
    """Whether the target's own file raises it on purpose."""
    frames = _frames(error)
    return is_deliberate(error) and frames[-1][0].f_code.co_filename == scope.settings["filename"]

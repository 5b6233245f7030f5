"""Mechanics about a call and its arguments."""

from __future__ import annotations

import contextlib
import copy
import random
import re
import sys
import types
from typing import Any

from ..domains import grade
from . import values
from .book import Inapplicable, mechanic
from .scene import Scene

# Names of numbers that are as often negative as not.
SIGNED = re.compile(
    r"(\w+_)?(x|y|z|v|values?|items?|numbers?|angles?|theta|phi|degrees|radians|lon\w*|loc|mean|mu|"
    r"offset|shift|delta|logits?|scores?|samples|data|xs|signal)\d?"
)
SPREAD = re.compile(r"(\w+_)?(std|stddev|sigmas?|var|variances?|temperature|bandwidth|radius|eps)")
OUTSIDE_INPUTS = {
    "urandom", "random", "getrandbits", "time", "time_ns", "now", "utcnow", "today", "perf_counter",
    "monotonic", "process_time", "getpid", "read", "stat",
}  # fmt: skip


@mechanic
def is_float(scene: Scene, value: Any, library: str = "") -> bool:
    """An array of floats, of that library if one is named."""
    return values.is_float(value) and library in ("", values.library(value))


@mechanic
def is_array(scene: Scene, value: Any, library: str = "") -> bool:
    return bool(values.library(value)) and library in ("", values.library(value))


@mechanic
def is_module(scene: Scene, value: Any) -> bool:
    return values.is_module(value)


@mechanic
def is_finite(scene: Scene, value: Any) -> bool:
    return values.is_finite(value)


@mechanic
def size(scene: Scene, value: Any) -> int:
    return values.size(value)


@mechanic
def gap(scene: Scene, got: Any, expected: Any) -> float:
    return values.gap(got, expected)


@mechanic
def wobbled(scene: Scene, value: Any) -> Any:
    """Moved by a few times what single precision rounds away."""
    return values.nudged(value, 4e-7, 1)


@mechanic
def largest(scene: Scene, value: Any) -> float:
    return float(max(map(abs, values.numbers_in(value)), default=0))


@mechanic
def says(scene: Scene, pattern: str) -> bool:
    """Whether the callable's docstring has a match."""
    return bool(re.search(pattern, " ".join(scene.doc().split()), re.IGNORECASE))


@mechanic
def named(scene: Scene, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, scene.call.leaf))


@mechanic
def written_with(scene: Scene, pattern: str) -> bool:
    """Whether its source has a match, or that of what it calls."""
    return bool(re.search(pattern, scene.source()))


@mechanic
def declared(scene: Scene, pattern: str) -> bool:
    """Whether the varied parameter's name, annotation or entry in the docstring has a match."""
    name = scene.varied[0]["parameter"]
    facts = scene.call.facts["parameters"][name]
    return bool(re.search(pattern, f"{name} {facts['annotation']} {facts['doc']}", re.IGNORECASE))


@mechanic
def holds_several(scene: Scene) -> bool:
    """Whether the varied parameter is meant for several arrays, so that one is a poor stand-in."""
    return declared(
        scene, r"^\w+ [^.]{0,12}(sequence|list|tuple|iterable)( of |\[)\S*(array|tensor)"
    )


@mechanic
def option(scene: Scene, pattern: str, otherwise: Any = None) -> Any:
    """The value for the first parameter with such a name, of the call or of its object."""
    for call in filter(None, (scene.call, scene.maker)):
        for name in call.facts["parameters"]:
            if re.fullmatch(pattern, name):
                return scene.parameter_value(name, call)
    return otherwise


@mechanic
def admitted(scene: Scene, value: Any) -> bool:
    """Whether the varied parameter's domain has room for another value."""
    return grade.admits(f"{scene.call.name}:{scene.varied[0]['parameter']}", value)


@mechanic
def holds_arrays(scene: Scene) -> bool:
    """Whether the receiver has floats of its own, which a law cannot convert."""
    receiver = scene.value(scene.receiver) if scene.receiver else None
    others: list[Any] = [
        scene.names.get(name) for name in scene.taken if name and name != scene.receiver
    ]
    inside = [item for each in others if type(each) in (list, tuple) for item in each]
    inside += getattr(receiver, "__dict__", {}).values()
    return any(map(values.is_float, inside)) or any(map(values.is_module, [receiver, *others]))


@mechanic
def made_with_arrays(scene: Scene) -> bool:
    given = scene.maker.arguments if scene.maker else []
    return any(values.library(scene.value(part["text"])) for part in given)


def is_degenerate(scene: Scene, names: dict[str, Any]) -> bool:
    """Whether the case has what no author means to allow: a standard deviation or the like that is
    zero or less, a large `eps`, or an object whose validation is off. `names` has the
    law's variables, where `whole` is an argument that it has rounded."""
    rounded = any(SPREAD.fullmatch(part["parameter"] or "") for part in scene.varied)
    if rounded and any(n.real <= 0 for n in values.numbers_in(names.get("whole", []))):
        return True
    for call in filter(None, (scene.call, scene.maker)):
        for part in call.arguments:
            name, value = part["parameter"] or "", scene.value(part["text"])
            default = call.facts["parameters"].get(name, {}).get("fallback")
            numbers = values.numbers_in(value) if SPREAD.fullmatch(name) else []
            if any(n.real <= 0 for n in numbers) and default not in ("0", "0.0"):
                return True
            if name.endswith("eps") and any(n.real > 0.01 for n in numbers):
                return True
            if name == "validate_args" and value is False:
                return True
    return False


@mechanic
def works_with_no_integers(scene: Scene) -> bool:
    """Whether the call returns once its tensors of integers are in double precision too."""
    parts = scene.call.parts
    tensors = {i: p["text"] for i, p in enumerate(parts) if p in scene.call.arguments}
    tensors = {i: t for i, t in tensors.items() if values.library(scene.value(t)) == "torch"}
    with contextlib.suppress(Exception):
        scene.value(
            scene.call.text({i: f"{t}.double()" for i, t in tensors.items()}), scene.fresh()
        )
        return True
    return False


@mechanic
def another_is_zero(scene: Scene) -> bool:
    """Whether an array other than the varied one holds only zeros."""
    others = [scene.value(p["text"]) for p in scene.call.arguments if p not in scene.varied]
    return any(values.is_float(other) and not largest(scene, other) for other in others)


@mechanic
def loose(scene: Scene, made_with: bool = False) -> bool:
    """Whether an argument is one that authors exclude without saying so: negative, zero, empty, or
    a word that the code does not know. With `made_with`, only the constructor's count."""
    for call in filter(None, (None if made_with else scene.call, scene.maker)):
        for part in call.arguments:
            value, name = scene.value(part["text"]), part["parameter"]
            parts = grade.parts_of(f"{call.name}:{name}")
            stated = any(p["firm"] and p.keys() & {"range", "choices"} for p in parts)
            if stated or isinstance(value, bool) or value is None:
                continue
            items = value if type(value) in (list, tuple) else [value]
            signed = SIGNED.fullmatch(name or "")
            if not signed and any(type(item) in (int, float) and item <= 0 for item in items):
                return True
            if isinstance(value, (str, list, tuple, dict, set, bytes)) and not value:
                return True
            made = scene.hoisted.get(part["text"]) or dict(scene.lines).get(part["text"], "")
            is_object = type(value).__module__ != "builtins" and not values.library(value)
            if is_object and re.search(r"[(=, ](-\d|0(\.0)?[,)])", made):
                return True
            compared = re.search(
                rf"\b{name}(\.lower\(\))? (==|in|!=) |match {name}\b", scene.source()
            )
            if (
                isinstance(value, str)
                and compared
                and not re.search(rf"""["']{re.escape(value)}["']""", scene.source())
            ):
                return True
    return False


@mechanic
def has_made_up_option(scene: Scene) -> bool:
    """Whether an object that the search has made stands in the place of a default."""
    for part in scene.call.arguments:
        value = scene.value(part["text"])
        fallback = scene.call.facts["parameters"].get(part["parameter"], {}).get("fallback")
        if (
            fallback
            and hasattr(value, "__dict__")
            and "(" in dict(scene.lines).get(part["text"], "")
        ):
            return not values.library(value)
    return False


@mechanic
def has_callbacks(scene: Scene) -> bool:
    """Whether the case passes code of its own, which may keep no promise."""
    return any(
        re.search(r"\blambda\b|^def |Namespace|mock\.", text) for _, text in scene.lines
    ) or any(
        isinstance(scene.value(part["text"]), (types.FunctionType, types.BuiltinFunctionType, type))
        for call in filter(None, (scene.call, scene.maker))
        for part in call.arguments
    )


def _generators() -> list[Any]:
    numpy, torch = sys.modules.get("numpy.random"), sys.modules.get("torch")
    return [
        random.getstate(),
        numpy and (numpy.get_state()[1].tobytes(), numpy.get_state()[2]),
        torch and torch.get_rng_state().tolist(),
    ]


@mechanic
def draws(scene: Scene) -> bool:
    """Whether the call takes anything from chance, a clock or the system."""
    names = scene.fresh()
    seen: list[Any] = []
    before = _generators()
    sys.setprofile(lambda _, event, called: seen.append(event == "c_call" and called.__name__))
    try:
        scene.value(scene.call.text(), names)
    finally:
        sys.setprofile(None)
    return not OUTSIDE_INPUTS.isdisjoint(seen) or before != _generators()


def unsteadiness(scene: Scene) -> str:
    """Why two calls cannot be compared; empty if they can."""
    if changes_arguments(scene):
        return "it changes its arguments"
    if draws(scene):
        return "it depends on chance"
    names = scene.fresh()
    first, second = (values.leaves(scene.value(scene.call.text(), names)) for _ in range(2))
    return "each call gives another result" if values.gap(second, first) > 1e-9 else ""


@mechanic
def mutable_default(scene: Scene) -> dict[str, str]:
    """Quotes a default that every call shares, if the case leaves one in place."""
    for name, facts in scene.call.facts["parameters"].items():
        shared = re.fullmatch(
            r"[\[{].*|(list|dict|set|np\.\w+|torch\.\w+)\(.*", facts["fallback"] or ""
        )
        if shared and not scene.call.argument(name):
            return {"quote": facts["fallback"]}
    return {}


@mechanic
def in_double(scene: Scene) -> str:
    """Statements that give the call's tensors, and its modules, double precision."""
    texts = [part["text"] for part in scene.call.parts[not scene.call.is_method :]]
    lines = []
    for text in filter(str.isidentifier, dict.fromkeys(texts)):
        value = scene.value(text)
        if values.is_module(value):
            lines.append(f"{text}.double()")
        elif values.is_float(value) and values.library(value) == "torch":
            lines += [f"{text} = {text}.double()"] * (values.dtype(value) != "float64")
    return "\n".join(lines)


@mechanic
def copyable(scene: Scene, how: Any = copy.deepcopy) -> bool:
    """Whether the arguments that made the object can themselves be copied that way."""
    if not scene.maker:
        raise Inapplicable
    for name, text in scene.lines:
        if name in scene.hoisted:
            how(scene.value(text))
    return True


@mechanic
def changes_arguments(scene: Scene) -> bool:
    names = scene.fresh()
    arguments = [scene.value(part["text"], names) for part in scene.call.arguments]
    if any(hasattr(argument, "__next__") for argument in arguments):
        return True
    before = values.leaves(arguments)
    scene.value(scene.call.text(), names)
    return values.gap(values.leaves(arguments), before) > 0


@mechanic
def first_argument(scene: Scene) -> Any:
    return scene.value(scene.call.arguments[0]["text"])


@mechanic
def owner(scene: Scene) -> Any:
    """The receiver; None for a function."""
    return scene.value(scene.receiver) if scene.receiver else None


@mechanic
def leaf(scene: Scene) -> str:
    return str(scene.call.leaf)


def _limit(scene: Scene, point: str) -> Any:
    """What the result tends to as the varied arrays come near, if it does so from every side on
    which it is defined; else None."""

    def near(seed: int, step: float, low: float) -> Any:
        names = scene.fresh()
        for place, part in enumerate(scene.varied):
            there = scene.value(point.replace("$x", part["text"]), names)
            names[part["text"]] = values.shifted(there, step * low, step, 10 * place + seed)
        with contextlib.suppress(Exception):
            return scene.value(scene.call.text(), names)

    steps = (1e-3, 0.2), (1e-4, 0.2), (1e-5, 0.2), (1e-4, -1), (1e-4, -1), (0.9, 0.2)
    *found, far = (near(seed, *step) for seed, step in enumerate(steps))
    finite = [each for each in found if each is not None and values.is_finite(each)]
    if len(finite) < 3 or max(values.gap(each, finite[2]) for each in finite) > 0.02:
        return None
    # A result that is small, and does not shrink with the step, is weighed against its own size.
    size = largest(scene, finite[2])
    if size > largest(scene, finite[0]) / 3 and values.gap(finite[1], finite[2]) > size / 5:
        return None
    settled = largest(scene, finite[2]) < 1e3 and values.gap(finite[1], finite[2]) < 0.004
    # Of two numbers the skewness is always zero, which says nothing of the point.
    constant = far is not None and values.gap(far, finite[2]) < 1e-4
    return finite[2] if settled and not constant else None


def _is_a_vector(scene: Scene) -> bool:
    """Whether the varied array is a point in a small space, whose origin is a point like others."""
    parts = grade.parts_of(f"{scene.call.name}:{scene.varied[0]['parameter']}")
    return any(re.search(r"\b[2-46],?\)", str(part.get("shape", ""))) for part in parts)


@mechanic
def points_with_zeros(scene: Scene) -> list[dict[str, str]]:
    """Calls with zeros among the varied arrays, at which a finite result is due."""
    found = []
    others = [scene.value(p["text"]) for p in scene.call.arguments if p not in scene.varied]
    if any(0 in values.numbers_in(other) for other in others if not isinstance(other, bool)):
        raise Inapplicable  # a factor of zero hides what does not converge
    for point in ("$x", "abs($x) * ($x != $x.min())", "0 * $x"):
        call = scene.varied_call(scene.call, point)
        with contextlib.suppress(Exception):
            if admitted(scene, scene.value(scene.expand(point))):
                finite = values.is_finite(scene.value(call, scene.fresh()))
                limit = None if finite else _limit(scene, point)
                due = finite or limit is not None
                way = {"there": call, "expected": f"about {values.brief(limit)}"}
                if not largest(scene, scene.value(scene.expand(point))) and not _is_a_vector(scene):
                    way["doubt"] = "data that is all zeros may be outside what it is meant for"
                found += [way] * due
    return found

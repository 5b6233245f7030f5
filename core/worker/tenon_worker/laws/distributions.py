"""Finds the density, the cdf and the sampler of a distribution, whatever its library calls them."""

from __future__ import annotations

import contextlib
import math
from typing import Any, Callable

from .. import Message
from . import objects
from .book import Inapplicable, mechanic
from .scene import Scene

MEMBERS = {
    "density": (
        "pdf",
        "pmf",
        "prob",
        "density",
        "logpdf",
        "log_pdf",
        "logpmf",
        "log_prob",
        "log_pmf",
    ),
    "cdf": ("cdf",),
    "icdf": ("icdf", "ppf", "quantile", "inv_cdf", "inverse_cdf"),
    "draw": ("sample", "rvs", "samples"),
}
STATISTICS = {
    "mean": ("mean",), "variance": ("variance", "var"), "mode": ("mode",), "entropy": ("entropy",),
}  # fmt: skip


def _is_torch(value: Any) -> bool:
    return any(
        base.__module__ == "torch.distributions.distribution" for base in type(value).__mro__
    )


def _first(value: Any) -> str:
    """Of a batch of distributions, the first stands for all."""
    return ".flatten()[0]" if _is_torch(value) and value.batch_shape else ""


def _source(role: str, name: str, receiver: str, value: Any) -> str:
    if role == "draw" and _is_torch(value):
        return f"lambda n: {receiver}.sample((n,)).reshape(n, -1)[:, 0].tolist()"
    if role == "draw":
        return f"lambda n: [float(x) for x in {receiver}.{name}({'size=' * (name == 'rvs')}n)]"
    point = "torch.tensor(float(x))" if _is_torch(value) else "x"
    call = f"float({receiver}.{name}({point}){_first(value)})"
    return f"lambda x: {f'math.exp({call})' if name.startswith('log') else call}"


@mechanic
def is_torch_distribution(scene: Scene, value: Any) -> bool:
    """With parameters that its constraints allow, whether or not it checks them."""
    return _is_torch(value) and all(
        bool(limit.check(getattr(value, name)).all())
        for name, limit in value.arg_constraints.items()
        if name in vars(value) and type(limit).__name__ != "_Dependent"
    )


@mechanic
def distribution(scene: Scene, *wanted: str) -> Message:
    """Holes for a distribution of one number: a lambda for each of MEMBERS that it has, an
    expression for each of STATISTICS, and the member's name as "…_name"."""
    value, holes = scene.value(scene.receiver), {}
    if _is_torch(value) and (value.event_shape or not is_torch_distribution(scene, value)):
        raise Inapplicable
    for role, names in MEMBERS.items():
        for name in names:
            if role not in holes and objects.takes(getattr(value, name, None), 1):
                holes.update(
                    {role: _source(role, name, scene.receiver, value), f"{role}_name": name}
                )
    if "density" not in holes and "cdf" not in holes:
        raise Inapplicable
    for role in STATISTICS.keys() & set(wanted):
        for name in STATISTICS[role]:
            with contextlib.suppress(AttributeError, NotImplementedError):
                called = "()" * callable(getattr(value, name))
                holes.setdefault(role, f"float({scene.receiver}.{name}{called}{_first(value)})")
                holes.setdefault(f"{role}_name", name)
    if not holes.keys() >= set(wanted):
        raise Inapplicable
    return holes


def _function(scene: Scene, role: str) -> Callable[[Any], Any]:
    function: Callable[[Any], Any] = scene.value(scene.holes[role])
    return function


@mechanic
def is_discrete(scene: Scene) -> bool:
    value = scene.value(scene.receiver)
    if _is_torch(value):
        return bool(value.support.is_discrete)
    with contextlib.suppress(Exception):
        return all(x == round(x) for x in _function(scene, "draw")(20))
    return "pmf" in scene.holes.get("density_name", "") or hasattr(value, "pmf")


def _bisect(cdf: Callable[[float], float], share: float) -> float:
    low, high = -1e4, 1e4
    for _ in range(50):
        middle = (low + high) / 2
        try:
            below = not cdf(middle) >= share
        except (ValueError, ArithmeticError):
            below = middle <= 0
        low, high = (middle, high) if below else (low, middle)
    return high


@mechanic
def typical_points(scene: Scene) -> list[Message]:
    """Where a continuous distribution has its mass, each with a step that is small there."""
    if is_discrete(scene):
        raise Inapplicable
    shares = (0.2, 0.35, 0.5, 0.65, 0.8)
    try:
        samples = sorted(_function(scene, "draw")(200))
        points = [samples[int(200 * share)] for share in shares]
    except Exception:
        points = [_bisect(_function(scene, "cdf"), share) for share in shares]
    steps = [min(b - a, c - b) / 20 for a, b, c in zip(points, points[1:], points[2:])]
    return [
        {"point": f"{point:.6g}", "step": f"{step:.2g}"}
        for point, step in zip(points[1:], steps)
        if math.isfinite(step) and step > 2e-4 * max(abs(point), 1e-3)
    ]


@mechanic
def in_support(scene: Scene, point: float) -> bool:
    value = scene.value(scene.receiver)
    return not _is_torch(value) or bool(
        value.support.check(scene.value(f"torch.tensor({point!r})")).all()
    )


@mechanic
def culprit(scene: Scene, otherwise: str) -> str:
    """Of the density, the cdf and the sampler, the one with which the other two disagree."""
    with contextlib.suppress(Exception):
        samples = sorted(_function(scene, "draw")(2000))
        edges, cdf = samples[200:1801:40], _function(scene, "cdf")
        density = _function(scene, "density")
        mass = sum(density((a + b) / 2) * (b - a) for a, b in zip(edges, edges[1:]))
        share = cdf(edges[-1]) - cdf(edges[0])
        drawn = abs(cdf(edges[0]) - 0.1) < 0.04 and abs(share - 0.8) < 0.05
        otherwise = "density" if drawn else "draw" if abs(mass - share) < 0.03 else "cdf"
    return str(scene.holes[f"{otherwise}_name"])


@mechanic
def invalid_spread(scene: Scene) -> bool:
    """Whether a parameter other than the location is not positive, and nothing has checked it."""
    if _is_torch(scene.value(scene.receiver)) or not scene.maker:
        return False
    given = {p["parameter"]: scene.value(p["text"]) for p in scene.maker.arguments}
    sizes = {
        k: v for k, v in given.items() if type(v) in (int, float) and k not in ("loc", "mu", "mean")
    }
    ends = [sizes[name] for name in ("low", "a", "lower", "high", "b", "upper") if name in sizes]
    chances = [value for name, value in sizes.items() if name in ("p", "prob")]
    return (
        any(v <= 0 for v in sizes.values())
        or ends != sorted(set(ends))
        or any(p >= 1 for p in chances)
    )

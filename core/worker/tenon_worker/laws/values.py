"""What laws need to know of numbers and arrays, whichever library made them."""

from __future__ import annotations

import cmath
import functools
import math
import numbers
import random
import re
from typing import Any, Callable

from ..search import scope

MAX_SHOWN = 150
USUAL_DTYPES = ("float32", "float64", "int32", "int64", "bool")
LIBRARIES = {"ndarray": "numpy", "Tensor": "torch", "Parameter": "torch", "ArrayImpl": "jax"}
LIBRARIES["EagerTensor"] = "tensorflow"


def library(value: Any) -> str:
    """Empty for what is no plain array."""
    return LIBRARIES.get(type(value).__name__, "")


def dtype(value: Any) -> str:
    kind = getattr(value, "dtype", "")
    return str(getattr(kind, "name", kind)).rpartition(".")[2]


def is_float(value: Any) -> bool:
    return bool(library(value)) and dtype(value) in ("float32", "float64")


def size(value: Any) -> int:
    return int(math.prod(value.shape))


def is_module(value: Any) -> bool:
    return any(
        base.__name__ == "Module" and base.__module__.startswith("torch")
        for base in type(value).__mro__
    )


@functools.cache
def _helper(name: str) -> Any:
    return scope.evaluate(name)


def leaves(value: Any) -> dict[str, Any]:
    return dict(_helper("leaves")(value))


def numbers_in(value: Any) -> list[Any]:
    if library(value) in ("numpy", "torch") and dtype(value) in USUAL_DTYPES:
        return list(value.reshape(-1).tolist())
    return [leaf for leaf in leaves(value).values() if isinstance(leaf, (int, float, complex))]


def is_finite(value: Any) -> bool:
    return all(isinstance(n, int) or cmath.isfinite(n) for n in numbers_in(value))


def is_ordinary(value: Any) -> bool:
    """A type's annotation admits much that its users never mean: sparse, masked, NaN, 8 bits."""
    if isinstance(value, (list, tuple, set, frozenset)):
        return all(is_ordinary(item) and item is not True for item in value)
    if isinstance(value, dict):
        return all(map(is_ordinary, value.values()))
    if isinstance(value, float):
        return math.isfinite(value)
    if is_module(value):
        return all(map(is_ordinary, value.parameters())) and "jit" not in type(value).__module__
    if not library(value):
        home = type(value).__module__.partition(".")[0]
        is_array = home in ("numpy", "torch") and type(value).__name__.endswith(("ray", "meter"))
        return not is_array and home != "unittest"
    if library(value) == "torch" and (
        value.is_nested or str(value.layout) != "torch.strided" or value.device.type != "cpu"
    ):
        return False
    return dtype(value) in USUAL_DTYPES and 0 < size(value) <= 4096 and is_finite(value)


def gap(got: Any, expected: Any) -> float:
    """The largest difference, as assert_same weighs it; infinite if they differ in form."""
    a, b = leaves(got), leaves(expected)
    if a.keys() != b.keys():
        return math.inf
    scale = max([1, *(abs(n) for n in b.values() if isinstance(n, float) and math.isfinite(n))])
    return max((_apart(a[path], b[path]) for path in b), default=0.0) / scale


def _apart(a: Any, b: Any) -> float:
    if a is b or a == b or a != a and b != b:
        return 0.0
    if isinstance(a, numbers.Complex) and isinstance(b, numbers.Complex):
        distance = float(abs(a - b))
        return math.inf if math.isnan(distance) else distance
    return math.inf


def mapped(value: Any, change: Callable[[list[float]], list[float]]) -> Any:
    """The same array or list of floats, with other numbers. Anything else stays."""
    if type(value) is float:
        return change([value])[0]
    if type(value) in (list, tuple):
        if value and all(type(item) is float for item in value):
            return type(value)(change(list(value)))
        return type(value)(mapped(item, change) for item in value)
    if not is_float(value):
        return value
    changed = change(list(leaves(value).values()))
    if library(value) == "torch":
        return value.new_tensor(changed).reshape(value.shape).requires_grad_(value.requires_grad)
    plain = scope.evaluate("np.array")(changed, dtype(value)).reshape(value.shape)
    makers = {"numpy": "np.asarray", "jax": "jnp.asarray", "tensorflow": "tf.constant"}
    return scope.evaluate(makers[library(value)])(plain)


def nudged(value: Any, by: float, seed: int) -> Any:
    """As rounding might have left it. Zeros stay."""
    draw = random.Random(seed)
    by = max(by, 1e-6) if dtype(value) == "float32" else by
    return mapped(value, lambda items: [n * (1 + by * draw.uniform(-1, 1)) for n in items])


def shifted(value: Any, least: float = 0.01, most: float = 0.03, seed: int = 1) -> Any:
    draw = random.Random(seed)
    return mapped(value, lambda items: [n + draw.uniform(least, most) for n in items])


def tamed(value: Any, place: int) -> Any:
    """Numbers that meet most unwritten conditions: distinct, between 0 and 1, and rising within an
    argument and from each to the next."""

    def rising(items: list[float]) -> list[float]:
        shares = ((i + 1) / (len(items) + 1) for i in range(len(items)))
        return [(0.15 + 0.7 * share**1.3) * (1 - 0.3 / (place + 1)) for share in shares]

    return mapped(value, rising)


def brief(value: Any) -> str:
    try:
        text = repr(value)
    except Exception:
        text = f"a {type(value).__name__}"
    text = re.sub(r",\s*(grad_fn=<\w+>|requires_grad=True)| at 0x[0-9a-f]+", "", text)
    text = " ".join(text.split()) if "\n" in text else text
    return text if len(text) <= MAX_SHOWN else text[: MAX_SHOWN - 4] + " ..."


def _is_flat(value: Any) -> bool:
    """Whether `leaves` has made it."""
    return type(value) is dict and all(str(key)[:1] in ("", "[") for key in value)


def contrast(got: Any, expected: Any) -> tuple[str, str]:
    """Both in brief; or where that would hide the difference, the place of the largest."""
    texts = brief(got), brief(expected)
    cut = any(text.endswith(" ...") for text in texts)
    if texts[0] != texts[1] and not cut and not _is_flat(got):
        return texts
    a, b = (value if _is_flat(value) else leaves(value) for value in (got, expected))
    if a.keys() != b.keys():
        if _is_flat(got) and _is_flat(expected):
            return f"{len(a)} values", f"{len(b)} values"
        shapes = [getattr(value, "shape", None) for value in (got, expected)]
        return (
            texts
            if None in shapes
            else (f"shape {tuple(got.shape)}", f"shape {tuple(expected.shape)}")
        )
    path = max(b, key=lambda path: _apart(a[path], b[path]))
    place = f" at {path}" if path else ""
    return brief(a[path]) + place, brief(b[path]) + place

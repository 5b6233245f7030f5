"""Puts a law's code as a person would write it for the values at hand."""

from __future__ import annotations

import math
import re
import sys
from typing import Any

from . import values

SAME = re.compile(r"^assert_same\(got, expected(?:, ([-\de.* ]+))?\)$", re.MULTILINE)
ROUNDING = {"float32": 1e-5, "float64": 1e-12}


def _is_exact(value: Any) -> bool:
    if type(value) in (list, tuple):
        return all(map(_is_exact, value))
    return type(value) in (int, str, bool, type(None)) or type(value) is float and value == value


def _is_flat(items: Any) -> bool:
    return all(type(item) in (int, float) for item in items)


def _room(got: Any, expected: Any, tolerance: float, held: bool) -> str:
    """The absolute tolerance. A law that held is given no more than rounding needs."""
    scale = max([1, *(abs(n) for n in values.numbers_in(expected) if isinstance(n, float))])
    rounding = min(tolerance, ROUNDING.get(values.dtype(expected), 1e-12))
    share = rounding if held and values.gap(got, expected) <= rounding / 10 else tolerance
    if not share:
        return "0"
    exponent = math.log10(share * scale)
    return f"1e{math.ceil(exponent) if held else math.floor(exponent)}"


def _assertion(got: Any, expected: Any, tolerance: float, held: bool) -> str | None:
    if type(expected) in (list, tuple) and values.library(got) == "numpy":
        expected = sys.modules["numpy"].array(expected) if _is_flat(expected) else expected
    if not values.is_finite(expected) or values.library(got) != values.library(expected):
        return None
    if not tolerance and _is_exact(expected) and type(got) is type(expected):
        return "assert got == expected"
    room = _room(got, expected, tolerance, held)
    if isinstance(expected, float) and isinstance(got, float):
        return f"assert math.isclose(got, expected, rel_tol=0, abs_tol={room})"
    if values.library(expected) == "torch":
        other = ", check_dtype=False" * (got.dtype != expected.dtype)
        return f"torch.testing.assert_close(got, expected, rtol=0, atol={room}{other})"
    numeric = values.library(expected) == "numpy" and values.dtype(expected) in values.USUAL_DTYPES
    if numeric and got.shape == expected.shape:
        return f"np.testing.assert_allclose(got, expected, rtol=0, atol={room})"
    return None


def reworded(code: str, names: dict[str, Any], held: bool) -> str:
    """`names` has what running it left. Where the call raised, `got` is not among them."""
    same = SAME.search(code)
    if same and "expected" in names:
        tolerance = math.prod(float(factor) for factor in (same[1] or "0").split("*"))
        got = names.get("got", names["expected"])
        code = code.replace(same[0], _assertion(got, names["expected"], tolerance, held) or same[0])
    return re.sub(r"(?ms)^( *)got = (?!.*\bgot\b)", r"\1", code)

"""Puts a law's code as a person would write it for the values at hand."""

from __future__ import annotations

import ast
import contextlib
import inspect
import math
import re
import sys
from typing import Any

from . import values

SAME = re.compile(r"^assert_same\(got, expected(?:, ([-\de.* ]+))?\)$", re.MULTILINE)
THREE_LINES = re.compile(
    r"^expected = (?P<expected>.+)\ngot = (?P<got>.+)\n(?P<check>\S*assert.*\bgot\b.*)$",
    re.MULTILINE,
)
LINE_ROOM = 84
CONSTANTS = (int, float, str, bytes, bool, type, type(None))
ROUNDING = {"float32": 1e-5, "float64": 1e-12}


def _is_exact(value: Any) -> bool:
    if type(value) in (list, tuple):
        return all(map(_is_exact, value))
    return type(value) in (int, str, bool, type(None)) or type(value) is float and value == value


def _is_flat(items: Any) -> bool:
    return all(type(item) in (int, float) for item in items)


def _equals_would_do(got: Any, expected: Any) -> bool:
    """Whether `==` would hold once the values are right: no floats, and the same containers."""
    if type(got) is not type(expected):
        return False
    if type(got) is dict:
        return _equals_would_do(list(got.values()), list(expected.values()))
    if type(got) in (list, tuple):
        alike = all(_equals_would_do(a, b) for a, b in zip(got, expected))
        return alike and (len(got) >= len(expected) or bool(got) and _is_exact_data(expected))
    return _is_exact_data(got)


def _is_exact_data(value: Any) -> bool:
    if type(value) in (list, tuple, set, frozenset):
        return all(map(_is_exact_data, value))
    return (
        type(value) in (int, str, bool, bytes, type(None)) or type(value).__module__ == "datetime"
    )


def _is_equal_object(got: Any, expected: Any) -> bool:
    """A container without floats, or of a Python class that says itself what is equal."""
    with contextlib.suppress(Exception):
        floats = any(isinstance(number, float) for number in values.numbers_in(got))
        holds = type(got) in (list, tuple, dict, set) and not floats
        return (holds or inspect.isfunction(type(got).__eq__)) and (got == expected) is True
    return False


def _loose_assertion(got: Any, expected: Any, tolerance: float, held: bool) -> str | None:
    """The author of a requirement need not know whether a result is a tuple, or an int."""
    if _equals_would_do(got, expected):
        return "assert got == expected"
    flat = all(type(side) in (list, tuple) and _is_flat(side) for side in (got, expected))
    if (flat or _is_flat([got, expected])) and values.is_finite(expected):
        room = _room(got, expected, tolerance, held)
        return f"assert got == pytest.approx(expected, abs={room})"
    return None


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


def _inlined(code: str, names: dict[str, Any]) -> str:
    """One line for `expected = …`, `got = …` and the assertion, where they fit into one."""
    code = re.sub(
        r"(?m)^assert (\w+) != (\w+) or got == expected$",
        lambda match: f"assert got == expected\nassert {match[1]} == {match[2]}",
        code,
    )
    code = re.sub(r"(?m)^got = (\w+)\nassert got == expected\Z", r"assert \1 == expected", code)
    match = THREE_LINES.search(code)
    if not match or re.search(r"\b(got|expected)\b", code[match.end() :] + match["got"]):
        return code
    sides = {name: match[name] for name in ("got", "expected")}
    operands = (ast.Call, ast.Attribute, ast.Name, ast.Subscript, ast.Constant, ast.List)
    trees = [ast.parse(side, mode="eval").body for side in sides.values()]
    first, second = ({n.id for n in ast.walk(tree) if isinstance(n, ast.Name)} for tree in trees)
    shared = [names.get(name) for name in first & second]
    # One line evaluates `got` first, which must not be able to change what `expected` reads.
    if not all(isinstance(tree, operands) for tree in trees) or not all(
        inspect.isroutine(each) or inspect.ismodule(each) or type(each) in CONSTANTS
        for each in shared
    ):
        return code
    line = re.sub(r"\b(got|expected)\b", lambda name: sides[name[1]], match["check"])
    return code.replace(match[0], line) if len(line) <= LINE_ROOM else code


def reworded(code: str, names: dict[str, Any], held: bool, stated: bool) -> str:
    """`names` has what running it left. Where the call raised, `got` is not among them."""
    same = SAME.search(code)
    if same and "expected" in names:
        tolerance = math.prod(float(factor) for factor in (same[1] or "0").split("*"))
        got = names.get("got", names["expected"])
        plain = _assertion(got, names["expected"], tolerance, held)
        if held and not plain and _is_equal_object(got, names["expected"]):
            plain = "assert got == expected"
        if (stated or held) and not plain:
            plain = _loose_assertion(got, names["expected"], tolerance, held and not stated)
        code = code.replace(same[0], plain or same[0])
    code = re.sub(r"(?ms)^( *)got = (?!.*\bgot\b)", r"\1", code)
    return _inlined(code, names) if held else code

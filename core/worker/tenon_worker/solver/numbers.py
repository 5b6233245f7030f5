"""Numbers that behave as usual, and also know how they follow from the case's own.

Native code sees a plain int or float, so what passes through it is simply taken as given.
"""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from typing import Any, Callable

from . import path

WORD_BITS = 32
MAX_POWER = 4


class _Traced:
    term: str


class Int(int, _Traced):
    __hash__ = int.__hash__


class Float(float, _Traced):
    __hash__ = float.__hash__


def is_traced(value: Any) -> bool:
    return isinstance(value, _Traced)


def is_number(value: Any) -> bool:
    return isinstance(value, int) or isinstance(value, float) and math.isfinite(value)


def plain(value: Any) -> Any:
    if not is_traced(value):
        return value
    return int.__add__(value, 0) if isinstance(value, int) else float.__mul__(value, 1.0)


def named(value: Any, term: str) -> Any:
    traced = Float(value) if isinstance(value, float) else Int(value)
    traced.term = term
    return traced


def derived(value: Any, text: str | None) -> Any:
    if text is None or not is_number(value) or not path.has_room():
        return value
    return named(value, path.define("Real" if isinstance(value, float) else "Int", text))


def term(value: Any, real: bool = False) -> str:
    if is_traced(value):
        text = str(value.term)
        return f"(to_real {text})" if real and isinstance(value, int) else text
    exact = Fraction(repr(value)) if type(value) is float else Fraction(value)
    size = f"(/ {abs(exact.numerator)}.0 {exact.denominator}.0)" if real else str(abs(exact))
    return f"(- {size})" if exact < 0 else size


def _floor_quotient(a: str, b: str, real: bool) -> str:
    if real:
        return f"(to_real (to_int (/ {a} {b})))"
    return f"(ite (> {b} 0) (div {a} {b}) (div (- {a}) (- {b})))"


def _bitwise(name: str, left: Any, right: Any) -> str | None:
    traced, mask = (left, right) if is_traced(left) else (right, left)
    if name == "and" and not is_traced(mask) and 0 <= mask < 1 << WORD_BITS:
        if not mask & (mask + 1):
            return f"(mod {traced.term} {mask + 1})"
        bits = [1 << i for i in range(mask.bit_length()) if mask >> i & 1]
        return f"(+ 0 {' '.join(f'(* {b} (mod (div {traced.term} {b}) 2))' for b in bits)})"
    if not all(0 <= plain(side) < 1 << WORD_BITS for side in (left, right)):
        return None
    width = 16 if max(plain(left), plain(right)) < 1 << 12 else WORD_BITS
    words = (f"((_ int2bv {width}) {term(side)})" for side in (left, right))
    return f"(bv2int (bv{name} {' '.join(words)}))"


def _arithmetic(name: str, left: Any, right: Any, real: bool) -> str | None:
    a, b = term(left, real), term(right, real)
    if name in ("add", "sub", "mul", "truediv"):
        return f"({ {'add': '+', 'sub': '-', 'mul': '*', 'truediv': '/'}[name] } {a} {b})"
    if name == "floordiv":
        return _floor_quotient(a, b, real)
    if name == "mod":
        positive = not real and not is_traced(right) and right > 0
        return f"(mod {a} {b})" if positive else f"(- {a} (* {b} {_floor_quotient(a, b, real)}))"
    if name in ("and", "or", "xor"):
        return _bitwise(name, left, right)
    if is_traced(right) or not isinstance(right, int) or not 0 < right < 64:
        return None
    if name == "pow":
        return f"(* {' '.join([a] * right)})" if 1 < right <= MAX_POWER else None
    return f"({'*' if name == 'lshift' else 'div'} {a} {1 << right})"


def _operator(name: str, reflected: bool) -> Callable[..., Any]:
    compute = getattr(operator, f"__{name}__")

    def method(self: Any, other: Any, *modulus: Any) -> Any:
        left, right = (other, self) if reflected else (self, other)
        if modulus:
            return pow(plain(left), plain(right), *modulus)
        result = compute(plain(left), plain(right))
        if not is_number(other) or not is_number(result):
            return result
        if name in ("floordiv", "mod", "truediv") and is_traced(right):
            bool(right)
        return derived(result, _arithmetic(name, left, right, isinstance(result, float)))

    return method


def relation(symbol: str, left: Any, right: Any) -> str:
    real = isinstance(left, float) or isinstance(right, float)
    return f"({symbol} {term(left, real)} {term(right, real)})"


def _comparison(name: str, symbol: str) -> Callable[..., Any]:
    def method(self: Any, other: Any) -> Any:
        outcome = getattr(operator, name)(plain(self), plain(other))
        return path.decide(relation(symbol, self, other), outcome) if is_number(other) else outcome

    return method


def truncated(value: Any) -> Any:
    if isinstance(value, int):
        return value
    x = value.term
    return derived(int(plain(value)), f"(ite (< {x} 0.0) (- (to_int (- {x}))) (to_int {x}))")


def _install(kind: type) -> None:
    names = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]
    for name in names + ["and", "or", "xor", "lshift", "rshift"] * (kind is Int):
        setattr(kind, f"__{name}__", _operator(name, reflected=False))
        setattr(kind, f"__r{name}__", _operator(name, reflected=True))
    for name, symbol in {
        "eq": "=",
        "ne": "distinct",
        "lt": "<",
        "le": "<=",
        "gt": ">",
        "ge": ">=",
    }.items():
        setattr(kind, f"__{name}__", _comparison(name, symbol))
    others: dict[str, Callable[..., Any]] = {
        "__bool__": lambda self: self != 0,
        "__neg__": lambda self: 0 - self,
        "__pos__": lambda self: self,
        "__abs__": lambda self: derived(abs(plain(self)), f"(abs {self.term})"),
        "__divmod__": lambda self, other: (self // other, self % other),
        "__floor__": lambda self: truncated(self // 1),
        "__ceil__": lambda self: -truncated(-self // 1),
        "__deepcopy__": lambda self, memo: self,
    }
    for name, method in others.items():
        setattr(kind, name, method)


_install(Int)
_install(Float)

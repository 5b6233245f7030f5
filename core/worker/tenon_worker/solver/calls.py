"""Stands in for the builtins, methods and attributes that would forget how a value is traced."""

from __future__ import annotations

import contextlib
import functools
import re
from typing import Any, Callable

from . import numbers, path, patterns, texts

MAX_CHOICES = 64
MAX_DIGITS = 18
_measured: dict[int, tuple[int, Any]] = {}  # a case's lists and arrays, by id, with their leaves


def begin() -> None:
    _measured.clear()


def leaf(number: int, value: Any) -> Any:
    """Stands around each number, text, list and array of a traced case."""
    if type(value) in (int, float):
        name = path.variable(number, type(value).__name__, value)
        return numbers.named(value, name) if numbers.is_number(value) else value
    if type(value) in (str, bytes):
        return texts.of_case(number, value)
    _measured[id(value)] = number, value
    return value


def _size(number: int, role: str, size: int, axis: int = 0) -> Any:
    return numbers.named(size, path.variable(number, role, size, axis))


class Shape(tuple):  # type: ignore[type-arg]
    traced_length: Any

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice) or numbers.plain(key) < 0:
            rank = numbers.relation("=", self.traced_length, len(self))
            path.decide(rank, True, incidental=True)
        return super().__getitem__(key)


def _shape_of(array: Any) -> Shape:
    """Raises KeyError for an array that is not the case's own."""
    number = _measured[id(array)][0]
    shape = Shape(_size(number, "size", int(n), axis) for axis, n in enumerate(array.shape))
    shape.traced_length = _size(number, "rank", len(shape))
    return shape


def _product(sizes: Any) -> Any:
    total = 1
    for size in sizes[:]:
        total = total * size
    return total


def attribute(owner: Any, name: str) -> Any:
    value = getattr(owner, name)
    with contextlib.suppress(Exception):
        if name == "shape" and isinstance(value, tuple):
            return _shape_of(owner)
        if name in ("ndim", "size") and isinstance(value, int):
            return _shape_of(owner).traced_length if name == "ndim" else _product(_shape_of(owner))
    return value


def _len(result: int, value: Any) -> Any:
    if texts.is_traced(value):
        return texts.length(value)
    if hasattr(value, "traced_length"):
        return value.traced_length if numbers.plain(value.traced_length) == result else result
    if hasattr(value, "shape"):
        return _shape_of(value)[0]
    return _size(_measured[id(value)][0], "length", result)


def _int(result: int, value: Any, base: int = 10) -> Any:
    if numbers.is_traced(value):
        return numbers.truncated(value)
    if not texts.is_traced(value) or not texts.plain(value).isalnum():
        return result
    total = 0
    for code in texts.codes_of(value):
        c = numbers.term(code)
        digit = f"(- {c} (ite (<= {c} 57) 48 (ite (<= {c} 90) 55 87)))"
        total = total * base + numbers.derived(int(chr(numbers.plain(code)), base), digit)
    return total


def _note_digits(value: Any, base: int = 10) -> None:
    """In front of int(text), which raises where this fails."""
    if texts.is_traced(value) and len(value):
        letters = [(65, 54 + base), (97, 86 + base)] * (base > 10)
        ranges = [(48, 47 + min(base, 10)), *letters]
        codes = texts.codes_of(value)
        holds = all(any(a <= numbers.plain(c) <= b for a, b in ranges) for c in codes)
        path.decide(path.all_of([texts.is_within(code, ranges) for code in codes]), holds)


def _note_date(year: Any, month: Any, day: Any, *time: Any) -> None:
    """In front of making a date. Every month has the days that it asks for."""
    limits = [(year, 9999), (month, 12), (day, 28)]
    if any(numbers.is_traced(part) for part, _ in limits):
        holds = all(1 <= numbers.plain(part) <= most for part, most in limits)
        path.decide(path.all_of([texts.is_within(p, [(1, most)]) for p, most in limits]), holds)


def _digits(result: str, value: Any, width: int = 1) -> Any:
    """A number as text. The terms hold while it keeps its number of digits."""
    if not isinstance(value, numbers.Int) or not result.isdigit() or len(result) > MAX_DIGITS:
        return result
    count = len(result)
    least = 10 ** (count - 1) if count > width else 0
    fits = texts.is_within(value, [(least, 10**count - 1)])
    path.decide(fits, True, incidental=count <= width)
    digits = [value] if count == 1 else [value // 10**i % 10 for i in reversed(range(count))]
    return texts.made(result, [digit + ord("0") for digit in digits])


def _formatted(result: str, form: str, values: Any) -> Any:
    """What `"%02d" % n`, `f"{n:02d}"` or the like has made of one number."""
    value = values[0] if type(values) is tuple and len(values) == 1 else values
    decimal = re.fullmatch(r"%?(0[0-9]+)?[dis]?", form)
    return _digits(result, value, int(decimal[1] or 1)) if decimal else result


def percent(form: str, values: Any) -> Any:
    return _formatted(form % values, form, values)


def format_spec(value: Any, spec: str) -> Any:
    return _formatted(format(value, spec), spec, value)


def _str(result: str, value: Any) -> Any:
    if isinstance(value, numbers.Int):
        return _digits(result, value)
    return value if texts.is_traced(value) and isinstance(value, str) else result


def _position(result: int, choices: Any, wanted: Any) -> Any:
    term = "(- 1)"
    for index in reversed(range(min(len(choices), MAX_CHOICES))):
        term = f"(ite {_equality(wanted, choices[index])} {index} {term})"
    return numbers.derived(result, term)


def _lookup(result: Any, table: Any, key: Any) -> Any:
    """A table of numbers or of characters, under a traced index."""
    if not isinstance(key, numbers.Int) or texts.is_traced(table) or len(table) > MAX_CHOICES:
        return result
    if isinstance(table, str):
        return texts.made(result, [_lookup(ord(result), list(map(ord, table)), key)])
    if not isinstance(table, (list, tuple)) or not all(isinstance(n, int) for n in table):
        return result
    term = "0"
    for index, item in enumerate(table):
        term = f"(ite (= {key.term} {index}) {numbers.term(item)} {term})"
    return numbers.derived(numbers.plain(result), term)


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    len: _len,
    int: _int,
    str: _str,
    ord: lambda result, text: texts.codes_of(text)[0],
    float: lambda result, value: value * 1.0 if numbers.is_traced(value) else result,
    type: lambda result, value: type(texts.plain(numbers.plain(value))),
}
_METHODS: dict[str, Callable[..., Any]] = {
    "size": lambda result, array, *axis: _shape_of(array)[axis[0]] if axis else _shape_of(array),
    "dim": lambda result, array: _shape_of(array).traced_length,
    "ndimension": lambda result, array: _shape_of(array).traced_length,
    "numel": lambda result, array: _product(_shape_of(array)),
    **{how: functools.partial(patterns.note, how) for how in ("match", "fullmatch", "search")},
    "zfill": lambda result, text, width: texts.joined(result, [result[: -len(text)], text]),
    **dict.fromkeys(("date", "datetime"), lambda result, *arguments: result),
    "index": _position,
    "find": _position,
    "join": lambda result, glue, parts: result if glue else texts.joined(result, parts),
}
FUNCTION_NAMES = {function.__name__ for function in _FUNCTIONS}
METHOD_NAMES = set(_METHODS)
ATTRIBUTE_NAMES = {"shape", "ndim", "size"}


def _follow(rule: Callable[..., Any] | None, result: Any, *arguments: Any) -> Any:
    """The real call has been made, so a rule that does not fit only loses the trace."""
    with contextlib.suppress(Exception):
        return rule(result, *arguments) if rule else result
    return result


def function(called: Any) -> Callable[..., Any]:
    def traced(*arguments: Any, **options: Any) -> Any:
        if called is int and arguments:
            _note_digits(*arguments)
        result = called(*arguments, **options)
        rule = next((rule for real, rule in _FUNCTIONS.items() if real is called), None)
        return result if options else _follow(rule, result, *arguments)

    return traced


def method(owner: Any, name: str) -> Callable[..., Any]:
    def traced(*arguments: Any, **options: Any) -> Any:
        if name == "join" and isinstance(owner, (str, bytes)) and len(arguments) == 1:
            arguments = (list(arguments[0]),)
        if name == "index" and len(arguments) == 1 and isinstance(owner, (str, list, tuple)):
            contains(arguments[0], owner)
        if name in ("date", "datetime"):
            with contextlib.suppress(Exception):  # another method of that name
                _note_date(*arguments)
        result = getattr(owner, name)(*arguments, **options)
        return result if options else _follow(_METHODS[name], result, owner, *arguments)

    return traced


def subscript(table: Any, key: Any) -> Any:
    if isinstance(table, dict) and (numbers.is_traced(key) or texts.is_traced(key)):
        contains(key, table)
    return _follow(_lookup, table[key], table, key)


def _equality(value: Any, other: Any) -> str:
    if texts.is_traced(value):
        return texts.equality(value, other)
    if not numbers.is_traced(value):
        raise TypeError
    return numbers.relation("=", value, other) if numbers.is_number(other) else "false"


def _membership(value: Any, choices: Any) -> str:
    if isinstance(choices, range) and choices.step == 1:
        return f"(<= {numbers.term(choices.start)} {value.term} {numbers.term(choices.stop - 1)})"
    if isinstance(choices, (str, bytes)) and texts.is_traced(value):
        return texts.containment(choices, value)
    if not isinstance(choices, (bytes, list, tuple, set, frozenset, dict)):
        raise TypeError
    ordered = sorted(choices, key=repr)[:MAX_CHOICES]
    return path.any_of([_equality(value, choice) for choice in ordered])


def contains(value: Any, choices: Any) -> bool:
    if texts.is_traced(choices) or not (numbers.is_traced(value) or texts.is_traced(value)):
        return value in choices
    outcome = texts.plain(numbers.plain(value)) in choices
    with contextlib.suppress(Exception):
        path.decide(_membership(value, choices), outcome)
    return outcome

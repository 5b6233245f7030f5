"""Evaluates formulas with mpmath, raising the precision until the value stops changing.

The C side, which also describes how numbers are written, is core/oracle/referee.c.
"""

from __future__ import annotations

import ast
import math
import signal
import time
from typing import Any, Callable

import mpmath
from mpmath import mp

from tenon_worker import Emit, Message, formulas

Number = Any
Array = tuple[list[int], list[Number]]  # the shape, and the flat values
Function = Callable[[list[Array]], list[Number]]

# Few, so that mpmath's tables for each are made once.
PRECISIONS = (96, 192, 384, 768, 1536, 3072, 6144)
NAMES = {**vars(mpmath), **vars(formulas)}


class OutOfTime(BaseException):
    """Not an Exception, or mpmath might take it for a failed method and try the next."""


def _give_up(*_: object) -> None:
    raise OutOfTime


def _read_number(word: str) -> Number:
    if "," in word:
        return mp.mpc(*map(float.fromhex, word.split(",")))
    return mp.mpf(float.fromhex(word)) if "x" in word else int(word)


def _read_array(text: str) -> Array:
    shape, values = text.split(":")
    return [int(size) for size in shape.split()], [_read_number(word) for word in values.split()]


def _write(values: list[Number]) -> str:
    if all(isinstance(v, int) for v in values):
        return " ".join(["integer", *(str(int(v)) for v in values)])
    if any(isinstance(v, mp.mpc) and v.imag for v in values):
        parts = (part for v in values for part in (mp.re(v), mp.im(v)))
        return " ".join(["complex", *((float(part) + 0.0).hex() for part in parts)])
    return " ".join(["real", *((float(mp.re(v)) + 0.0).hex() for v in values)])


def _flatten(value: Any) -> list[Number]:
    if isinstance(value, (list, tuple, mp.matrix)):
        return [number for part in value for number in _flatten(part)]
    return [value]


def _nest(shape: list[int], values: list[Number]) -> Any:
    if not shape:
        return values[0]
    step = len(values) // shape[0]
    return [_nest(shape[1:], values[i : i + step]) for i in range(0, len(values), step)]


def _over_lanes(formula: Callable[..., Any], arrays: list[Array], axis: int | None) -> list[Number]:
    shape = arrays[0][0]
    if axis is None or len(shape) < 2:
        return _flatten(formula(*(values for _, values in arrays)))
    step = math.prod(shape[axis % len(shape) + 1 :])
    block = step * shape[axis]
    result = []
    for start in range(0, len(arrays[0][1]), block):
        lanes = [
            _flatten(formula(*(values[start + i : start + block : step] for _, values in arrays)))
            for i in range(step)
        ]
        result += _flatten(list(zip(*lanes)))
    return result


def _compile(request: Message, text: str) -> Function:
    options = {name: ast.literal_eval(value) for name, value in request["options"].items()}
    formula = eval(f"lambda {', '.join(request['names'])}: ({text}\n)", {**NAMES, **options})
    if request["form"] == "elementwise":
        return lambda arrays: _flatten(formula(*(values[0] for _, values in arrays)))
    if request["form"] == "lanes":
        return lambda arrays: _over_lanes(formula, arrays, options.get("axis"))
    return lambda arrays: _flatten(formula(*(_nest(*array) for array in arrays)))


def _differentiate(function: Function, order: int, wrt: int) -> Function:
    """Central differences of the sum. The second derivative is that of the first partial one."""

    def derivative(arrays: list[Array]) -> list[Number]:
        shape, values = arrays[wrt]
        least = min([1, *(abs(v) for _, others in arrays for v in others if v)])
        steps = [mp.ldexp(abs(v) or least, -max(64, mp.prec // 5)) for v in values]

        def total(*moves: tuple[int, int]) -> Number:
            moved = list(values)
            for index, sign in moves:
                moved[index] += sign * steps[index]
            return mp.fsum(function([*arrays[:wrt], (shape, moved), *arrays[wrt + 1 :]]))

        def jumps() -> bool:
            """A central difference gives the mean of two sides. Pieces meet at round numbers."""
            if len(values) > 1 or values[0] not in range(-8, 9):
                return False
            middle = total()
            sides = [
                (total((0, sign)) - middle) * sign / steps[0]
                if order == 1
                else (total((0, 2 * sign)) - 2 * total((0, sign)) + middle) / steps[0] ** 2
                for sign in (1, -1)
            ]
            scale = max(1, abs(middle), *map(abs, sides))
            return bool(abs(sides[0] - sides[1]) > mp.ldexp(scale, -20))

        def partial(i: int) -> Number:
            if order == 1:
                terms = [total((i, 1)), -total((i, -1))]
            elif i == 0:
                terms = [total((0, 2)), -2 * total(), total((0, -2))]
            else:
                terms = [a * b * total((0, a), (i, b)) for a in (1, -1) for b in (1, -1)]
            difference = mp.fsum(terms)
            # What is left may be rounding; a zero asks for more precision.
            if abs(difference) < mp.ldexp(abs(terms[0]), 30 - mp.prec):
                return mp.zero
            return difference / (2 * steps[i]) / (1 if order == 1 else 2 * steps[0])

        return [mp.nan] if jumps() else [partial(i) for i in range(len(values))]

    return derivative


def _same(old: list[Number], new: list[Number], normwise: bool) -> bool:
    floor = max(map(abs, new), default=0) if normwise else mp.ldexp(1, -1074)
    return all(abs(a - b) <= mp.ldexp(max(abs(b), floor), -60) for a, b in zip(old, new))


def _settle(request: Message, function: Function, arrays: list[Array]) -> str:
    careful, order = request["careful"], request["order"]
    parts = [part for _, values in arrays for v in values for part in (v.real, v.imag) if part]
    # Sums lose their small terms, in the same way at two precisions, unless both span the inputs.
    span = max((abs(mp.mag(part)) for part in parts), default=0)
    if not careful:
        span = min(span, 280) if len(parts) > 1 else 0
    # A zero may be all that cancellation has left.
    trust_zero = 1536 if careful else 768 if order else 384
    previous = None
    for precision in PRECISIONS:
        if precision < 64 + 64 * order + span:
            continue
        mp.prec = precision
        values = function(arrays)
        if not all(mp.isfinite(v) for v in values):
            return "undefined"
        if all(isinstance(v, int) for v in values) and not order:
            return _write(values)
        nonzero = any(values) if request["normwise"] else all(values)
        stable = not careful or (previous and _same(previous, values, request["normwise"]))
        if stable and (nonzero or precision >= trust_zero):
            return _write(values)
        previous = values
    return "unknown"


def _answer(request: Message, function: Function, where: Function | None, case: list[str]) -> str:
    mp.prec = PRECISIONS[1]
    arrays = [_read_array(text) for text in case]
    try:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, request["case_seconds"])
            if where and not all(where(arrays)):
                return "undefined"
            return _settle(request, function, arrays)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except ZeroDivisionError:
        return "undefined"
    except ValueError as error:
        return "undefined" if "pole" in str(error) else "unknown"
    except NameError:
        raise
    except (OutOfTime, Exception):
        return "unknown"


def evaluate(request: Message, emit: Emit) -> Message:
    """Answers `cases` in order: at least `minimum`, and more until `seconds` of CPU are spent."""
    signal.signal(signal.SIGVTALRM, _give_up)
    function = _compile(request, request["formula"])
    if request["order"]:
        function = _differentiate(function, request["order"], request["wrt"])
    where = _compile(request, request["where"]) if request["where"] else None
    deadline = time.process_time() + request["seconds"]
    answers: list[str] = []
    for case in request["cases"]:
        if len(answers) >= request["minimum"] and time.process_time() > deadline:
            break
        answers.append(_answer(request, function, where, case))
    return {"answers": answers}

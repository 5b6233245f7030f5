"""Limits on an argument, which are written as the clauses of core/target/clause.h."""

from __future__ import annotations

import dataclasses
import math
import re
from typing import NamedTuple

MAX_RANK, MAX_SIZE = 6, 4096
FLOATS = ["float32", "float64", "float16", "bfloat16"]
INTEGERS = ["int64", "int32", "int16", "int8", "uint8"]
DTYPES = [*FLOATS, *INTEGERS, "bool", "complex64", "complex128"]


class Interval(NamedTuple):
    low: float = -math.inf
    high: float = math.inf
    low_open: bool = False
    high_open: bool = False

    def holds(self, number: float) -> bool:
        above = number > self.low if self.low_open else number >= self.low
        return above and (number < self.high if self.high_open else number <= self.high)

    def narrowed(self, relation: str, bound: float) -> Interval:
        found = self
        if relation in (">", ">=", "==") and bound >= self.low:
            found = found._replace(low=bound, low_open=relation == ">")
        if relation in ("<", "<=", "==") and bound <= self.high:
            found = found._replace(high=bound, high_open=relation == "<")
        return found if found.low < found.high or found.holds(found.low) else self

    def whole(self) -> Interval:
        """The same integers, with both ends included."""
        low = math.floor(self.low) + 1 if self.low_open else self.low
        high = math.ceil(self.high) - 1 if self.high_open else self.high
        return Interval(low, high) if low <= high else self

    def __str__(self) -> str:
        low, high = (f"{end:.15g}" if math.isfinite(end) else "" for end in self[:2])
        return low if low == high else f"{low}{'<' * self.low_open}..{'<' * self.high_open}{high}"


ANY = Interval()


@dataclasses.dataclass
class Limits:
    """What one source says of one parameter. A value outside `firm` limits is invalid; outside
    others it is only unusual."""

    origin: str
    line: int = 0
    firm: bool = True
    type: str = ""
    rank: Interval = ANY
    shape: list[str] = dataclasses.field(default_factory=list)  # any of them
    dtype: list[str] = dataclasses.field(default_factory=list)
    range: Interval = ANY
    length: Interval = ANY
    choices: list[str] = dataclasses.field(default_factory=list)

    def stated(self) -> dict[str, str]:
        found = {}
        for name in ("type", "rank", "shape", "dtype", "range", "length", "choices"):
            value = getattr(self, name)
            text = "|".join(dict.fromkeys(value)) if isinstance(value, list) else str(value)
            if text:
                found[name] = text
        return found

    def forget(self, name: str) -> None:
        setattr(self, name, getattr(Limits(""), name))

    def __str__(self) -> str:
        return ", ".join(f"{name} {text}" for name, text in self.stated().items())


def shape_of(axes: list[str]) -> str:
    """ "(B, *, 3)" from the ways in which people write axes; "" if they are no shape.

    In the result * is one axis of any size, ... any number of axes, and B... the same with a name.
    """
    found = []
    for axis in (re.sub(r"\\text|[\\{}`$\s]", "", axis) for axis in axes):
        several = re.fullmatch(r"\*([A-Za-z]\w*)|([A-Za-z]\w*)\.{3}", axis, re.ASCII)
        if several:
            found.append(f"{several[1] or several[2]}...")
        elif re.fullmatch(r"\.{3}|…|[lc]?dots|\*#?\w*", axis):
            found.append("...")
        elif re.fullmatch(r"\d+", axis, re.ASCII) and int(axis) <= MAX_SIZE:
            found.append(str(int(axis)))
        elif re.fullmatch(r"[A-Za-z]\w*", axis, re.ASCII) and axis not in ("None", "any", "Any"):
            found.append(axis)
        elif re.fullmatch(r"[\w#?:*+/.=-]+", axis):
            found.append("*")
        else:
            return ""
    if "".join(found).count("...") > 1 or len(found) > MAX_RANK or found == ["..."]:
        return ""
    return f"({', '.join(found)}{',' * (len(found) == 1)})"

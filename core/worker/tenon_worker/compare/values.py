"""Describes all of a value, where search/observe.py sums up what is too long for a test.

The form is that of core/cases/run/value.h. A long run of numbers is `packed`: doubles, in hex.
"""

from __future__ import annotations

import array
import collections.abc
import contextlib
import enum
import functools
import inspect
import io
import re
import sys
from typing import Any

from .. import Message, variation
from ..search import observe, scope
from .inputs import dtype_of, is_network

FEW_NUMBERS = 16
MOST_NUMBERS = 1 << 17
MOST_ITEMS = 200
MOST_TEXT = 4000
MOST_DEPTH = 6
MOST_VALUES = 3000
BUILT_IN = {"float64": "float", "int64": "int", "bool": "bool", "complex128": "complex"}

trees: dict[str, str] = {}  # on the old side: where it lies, and what it stands for


@functools.lru_cache(maxsize=4096)
def _getter(view: str) -> Any:
    source = f"lambda viewed: ({view.replace('$self', 'viewed')})"
    return eval(scope.compiled(source, "eval"), scope.values)


@functools.cache
def _is_own(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return isinstance(file, str) and variation.is_own(file)


def _public_names(value: Any) -> list[str]:
    names = [*getattr(value, "_fields", ()), *getattr(value, "__dict__", ())]
    names += [*value._parameters, *value._buffers] if is_network(value) else []
    for base in filter(_is_own, type(value).__mro__):
        names += [name for name, member in vars(base).items() if inspect.isdatadescriptor(member)]
        names += [
            n for n, member in vars(base).items() if type(member) is functools.cached_property
        ]
    return [n for n in dict.fromkeys(names) if isinstance(n, str) and re.match(r"[a-zA-Z]\w*$", n)]


class Describer:
    """With `opaque`, the project's objects show only in what their methods give."""

    def __init__(self, views: Message, opaque: bool) -> None:
        self.views, self.opaque = views, opaque
        self.left = 0
        self.consumes = False
        self.around: list[int] = []

    def variable(self, value: Any, consumes: bool) -> Message:
        self.left, self.consumes = MOST_VALUES, consumes
        return self.describe(value, "")

    def describe(self, value: Any, dtype: str) -> Message:
        self.left -= 1
        kind = type(value)
        if kind in (float, complex):
            return {"type": kind.__name__, **observe.numbers([value], [], dtype)}
        if value is None or kind in (bool, int, str, bytes):
            return {"type": kind.__name__, **self.plain(value)}
        if self.left < 0 or len(self.around) > MOST_DEPTH or id(value) in self.around:
            return {}
        self.around.append(id(value))
        try:
            return {"class": kind.__name__, **self.compound(value, dtype)}
        finally:
            self.around.pop()

    def plain(self, value: Any) -> Message:
        for old, working in trees.items() if type(value) is str else ():
            value = value.replace(old, working)
        if type(value) is int and value.bit_length() > MOST_TEXT:
            return self.parts(["$self.bit_length()", "$self % 1000003"], value)
        if isinstance(value, (str, bytes)) and len(value) > MOST_TEXT:
            return self.parts(["len($self)", "$self[:60]", "checksum_of($self)"], value)
        return {"text": repr(value)}

    def parts(self, views: list[str], value: Any, dtype: str = "") -> Message:
        found = {}
        for view in views:
            with contextlib.suppress(Exception):
                found[view] = self.describe(_getter(view)(value), dtype)
        return {"parts": found}

    def compound(self, value: Any, dtype: str) -> Message:
        kind = type(value)
        if kind.__module__ == "numpy" and dtype_of(value) and value.shape == ():
            found = self.describe(value.item(), "".join(observe.DTYPE.findall(dtype_of(value))))
            text = isinstance(value, (str, bytes))
            return found if text else {**found, "type": BUILT_IN.get(*[dtype_of(value)] * 2)}
        if isinstance(value, enum.Enum):
            return {"type": kind.__name__, **self.parts(["$self.name", "$self.value"], value)}
        if isinstance(value, (list, tuple)):
            return self.sequence(value, dtype)
        if isinstance(value, dict):
            return {"type": "dict", **self.mapping(value)}
        if isinstance(value, (set, frozenset)):
            return {"type": kind.__name__, **self.parts(["len($self)", "sorted($self)"], value)}
        if any(map(_is_own, kind.__mro__)) and not isinstance(value, type) or is_network(value):
            return self.own(value)
        return self.foreign(value)

    def sequence(self, value: Any, dtype: str) -> Message:
        found: Message = {"type": "list" if isinstance(value, list) else "tuple"}
        kinds = set(map(type, value))
        whole = kinds in ({int}, {bool}) and max(map(abs, value)) < 2**53
        if len(value) > MOST_NUMBERS:
            step = len(value) // MOST_NUMBERS + 1
            views = ["len($self)", f"$self[::{step}]", "$self[-64:]"]
            return {**found, **self.parts(views, value, dtype)}
        if len(value) > FEW_NUMBERS and (whole or kinds == {float}):
            precision = "int64" if whole else observe.precision_of(value[:FEW_NUMBERS], dtype)
            return {
                **found,
                "packed": array.array("d", value).tobytes().hex(),
                "precision": precision,
            }
        if value and dtype and kinds <= {float, complex}:
            return {**found, **observe.numbers(list(value), [len(value)], dtype)}
        if len(value) > MOST_ITEMS:
            half = MOST_ITEMS // 2
            views = ["len($self)", f"$self[:{half}]", f"$self[-{half}:]"]
            return {**found, **self.parts(views + ["checksum_of($self)"] * (kinds == {str}), value)}
        return {**found, "items": [self.describe(item, dtype) for item in value]}

    def mapping(self, value: Any) -> Message:
        with contextlib.suppress(observe.NotLiteral):
            if len(value) <= MOST_ITEMS:
                keys = [observe.literal(key) for key in value]
                return {"keys": keys, "items": [self.describe(v, "") for v in value.values()]}
        return self.parts(["len($self)", "sorted($self.items())"], value)

    def own(self, value: Any) -> Message:
        kind = type(value)
        if self.opaque:
            return {}
        views = [f"$self.{name}" for name in _public_names(value)]
        if isinstance(value, collections.abc.Iterator):
            views += ["drained($self)"] * self.consumes
        elif isinstance(value, collections.abc.Sized) and not is_network(value):
            views += ["len($self)", "drained($self)"]
        prints_itself = "__str__" in vars(kind) or isinstance(value, (str, int, BaseException))
        found = self.parts(views + ["str($self)"] * prints_itself, value)
        return found if kind.__name__.startswith("_") else {"type": kind.__name__, **found}

    def foreign(self, value: Any) -> Message:
        kind = type(value)
        name = next((base.__name__ for base in kind.__mro__ if base.__name__ in self.views), None)
        if name:
            dtype = "".join(observe.DTYPE.findall(str(getattr(value, "dtype", "")))[:1])
            parts: Message = {}
            for group in self.views[name]:
                tried = (self.parts([view], value, dtype)["parts"] for view in group)
                parts.update(next(filter(None, tried), {}))
            return {"type": name, "parts": parts}
        if inspect.iscoroutine(value):
            return {"type": "coroutine", **self.parts(["awaited($self)"] * self.consumes, value)}
        if isinstance(value, collections.abc.Iterator) and not isinstance(value, io.IOBase):
            return {"type": "iterator", **self.parts(["drained($self)"] * self.consumes, value)}
        if isinstance(value, type):
            return self.parts(["$self.__name__"] * (value.__name__[0] != "_"), value)
        if callable(value):
            return {}
        text = repr(value)
        exact = len(text) < MOST_TEXT and not re.search(r"0x[0-9a-f]{6}|\d\.\d{4}", text)
        views = ["repr($self)"] if exact else [f"$self.{n}" for n in _public_names(value)[:24]]
        return {"type": kind.__name__, **self.parts(views, value)}

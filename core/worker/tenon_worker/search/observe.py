"""Describes Python values as the typed values of core/cases/run/value.h."""

from __future__ import annotations

import cmath
import contextlib
import copy
import enum
import functools
import itertools
import math
import re
import struct
import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any

from .. import Message
from . import scope

MAX_NUMBERS = 64  # that are given one by one; more are summarised
MAX_TEXT = 700
MAX_CONTENTS = 160
MAX_HELD = 32
MAX_SUMMARISED = 1_000_000
MAX_READ = 500  # elements of an array
SAMPLE = 8
DTYPE = re.compile(r"bfloat16|float(?:16|32|64)|complex(?:64|128)")
PRIVATE = re.compile(r"_[A-Za-z]")
SEQUENCES = (list, tuple)


class NotLiteral(Exception):
    pass


def literal(value: Any, depth: int = 0) -> str:
    """Source text that gives an equal value."""
    kind = type(value)
    if value is None or kind in (bool, int, bytes, str):
        return repr(value)
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f'float("{value}")'
    if depth < 6 and kind in (*SEQUENCES, set, frozenset, dict) and len(value) <= MAX_SUMMARISED:
        items = [literal(item, depth + 1) for item in value]
        if kind is dict:
            values = (literal(item, depth + 1) for item in value.values())
            return "{" + ", ".join(f"{key}: {item}" for key, item in zip(items, values)) + "}"
        if kind is list:
            return "[" + ", ".join(items) + "]"
        if kind is tuple:
            return "(" + ", ".join(items) + ("," if len(items) == 1 else "") + ")"
        return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
    if scope.recipe_for("assertions", value) or (
        isinstance(value, tuple) and any(getattr(item, "ndim", 0) for item in value)
    ):
        raise NotLiteral  # and printing its arrays would take long
    text = f"{kind.__name__}.{value.name}" if isinstance(value, enum.Enum) else ""
    with contextlib.suppress(Exception):
        text = value.__name__ if isinstance(value, type) else text or repr(value)
        text = re.sub(r"\bDecimal\('(0|-?[1-9]\d*)'\)", r"Decimal(\1)", text)  # as linters ask
        # An object that holds computed floats is described by its parts, which get a tolerance.
        inexact = re.search(r"""(?<![\w'"])-?\d+\.\d{7}|\n""", text)
        if (
            len(text) < MAX_TEXT
            and not inexact
            and not PRIVATE.match(text)
            and (scope.evaluate(text) == value) is True
        ):
            return text
    raise NotLiteral


def _is_single(number: float) -> bool:
    try:
        return bool(struct.unpack("f", struct.pack("f", number))[0] == number)
    except OverflowError:
        return False


def precision_of(numbers: list[Any], declared: str) -> str:
    """A Python float has no dtype, but long digits that single precision holds come from there."""
    is_complex = any(isinstance(number, complex) for number in numbers)
    parts = [float(p) for n in numbers for p in (n.real, n.imag) if math.isfinite(p)]
    if not declared and all(map(_is_single, parts)):
        declared = "float32" if any(float(f"{part:.12g}") != part for part in parts) else ""
    if is_complex:
        return "complex64" if declared in ("float32", "complex64") else "complex128"
    return {"complex64": "float32", "complex128": ""}.get(declared, declared) or "float64"


def numbers(values: list[Any], shape: list[int], declared: str) -> Message:
    dtype = precision_of(values, declared)
    wide = "complex128" if "complex" in dtype else "float64"
    texts = [
        [repr(float(n.real)), repr(float(n.imag))] if "complex" in dtype else repr(float(n))
        for n in values
    ]
    return {"numbers": {"dtype": wide, "shape": shape, "value": texts}, "precision": dtype}


def _all(kinds: tuple[type, ...], items: Iterable[Any]) -> bool:
    return all(isinstance(item, kinds) for item in items)


def _has_set(value: Any) -> bool:
    inner = value.values() if type(value) is dict else value if type(value) in SEQUENCES else ()
    return isinstance(value, (set, frozenset)) or any(map(_has_set, inner))


def _is_targets(kind: type) -> bool:
    return bool(vars(kind).get("__module__") == scope.values[scope.settings["alias"]].__name__)


def _is_long(container: Any) -> bool:
    return len(container) > MAX_HELD or any(
        True for _ in itertools.islice(copy.deepcopy(container), MAX_HELD, None)
    )


def _attributes(value: Any) -> list[str]:
    names = [*getattr(value, "_fields", ()), *getattr(value, "__dict__", ())]
    for base in type(value).__mro__:
        if _is_targets(base):
            names += [n for n, member in vars(base).items() if isinstance(member, property)]
            names += list(vars(base).get("__slots__", ()))
    return [n for n in dict.fromkeys(names) if isinstance(n, str) and re.match(r"[a-zA-Z]\w*$", n)]


def _flattened(items: Any) -> tuple[list[Any], list[int]]:
    """The elements of nested lists of equal lengths, and their shape."""
    flat, shape = [items], []
    while flat and type(flat[0]) is list:
        shape.append(len(flat[0]))
        flat = [item for row in flat for item in row]
    return flat, shape


def _kind(value: Any) -> Message:
    kind: Any = type(value)
    return dict(_kind_of(kind))


@functools.lru_cache(256)
def _kind_of(kind: type) -> Message:
    name = kind.__name__
    if name.startswith("_"):
        return {}
    with contextlib.suppress(Exception):
        spelled = scope.settings["spellings"].get(name, name)
        if scope.evaluate(spelled) is kind:
            return {"type": name, "class": spelled}
    return {"type": name}


def _sampled(groups: list[list[str]], size: int) -> list[list[str]]:
    """The views of an array that is too large to go through in Python. The sample shows its
    order, and its library's own sum any other element."""
    sample = f"[::{size // MAX_READ + 1 | 1}].tolist()"
    flat = [v for group in groups for v in group[:1] if v.endswith(".tolist()") and "grad" not in v]
    total = [[f"abs({view.removesuffix('.tolist()')}).sum().item()"] for view in flat]
    return [[view.replace(".tolist()", sample) for view in group] for group in groups] + total


class Observer:
    """`disk` says which values the machine decides. With `unordered`, a value also gets the views
    that would hold if its order or a part of it were to change."""

    def __init__(self, disk: Any, unordered: bool) -> None:
        self.disk, self.unordered = disk, unordered

    def describe(self, value: Any, depth: int = 0, dtype: str = "") -> Message:
        found = _kind(value)
        kind = type(value)
        if isinstance(value, (float, complex)):
            return found if self.disk.decides_floats else {**found, **numbers([value], [], dtype)}
        if array := self.array(value):
            return {**found, **array}
        if (depth < 3 or scope.recipe_for("assertions", value)) and (viewed := self.viewed(value)):
            return {**found, **viewed} if not callable(value) else self.module(value, viewed, depth)
        if kind in SEQUENCES and value and _all((float, complex), value):
            if self.disk.decides_floats:
                return {}
            if self.unordered and len(value) <= SAMPLE:  # some of them may be steady
                found["items"] = [self.describe(item, depth, dtype) for item in value]
            if len(value) <= MAX_NUMBERS:
                return {**found, **numbers(list(value), [len(value)], dtype)}
            if len(value) > MAX_TEXT // 4:  # too long to print, whatever its digits
                return {**found, "parts": self.summary(value, depth, dtype), "viewed": True}
        try:
            text = literal(value)
        except (NotLiteral, ValueError, RecursionError):
            text = ""
        if kind in (*SEQUENCES, dict, set, frozenset, str, bytes, int) and len(text) > MAX_TEXT:
            return {**found, "parts": self.summary(value, depth, dtype), "viewed": True}
        if isinstance(value, dict) and not text and (contents := self.contents(value, depth)):
            return {**found, "parts": contents, "viewed": True}
        if isinstance(value, (*SEQUENCES, dict)) and not hasattr(value, "_fields"):
            return {**found, **self.container(value, depth + (not text), dtype)}
        if not text or "nan" in text and kind in (set, frozenset):
            parts = {**self.attributes(value, depth), **self.contents(value, depth)}
            return {**found, "parts": parts or self.shown(value, depth)}
        if self.disk.decides(value, text):
            return found
        found["text"] = text
        if self.unordered and kind is str and len(re.findall(r"\w+", value)) > 1:
            found["unordered"] = self.parts([r'sorted(re.findall(r"\w+", $self))'], value, 3, "")
        return found

    def parts(self, views: list[str], value: Any, depth: int, dtype: str) -> Message:
        found = {}
        for view in views:
            with contextlib.suppress(Exception):
                found[view] = Observer(self.disk, False).describe(
                    scope.view(view, value), depth, dtype
                )
        return found

    def array(self, value: Any) -> Message | None:
        """One that is short enough to write out, with its library's own assertion."""
        recipe = scope.recipe_for("assertions", value)
        try:
            if not recipe or not 0 < math.prod(value.shape) <= MAX_NUMBERS:
                return None
            items, dtype = scope.view(recipe["items"], value), str(value.dtype)
        except Exception:
            return None
        flat, shape = _flattened(items)
        implied = any(word in recipe.get("implied", "").split() for word in dtype.split("."))
        if _all((int,), flat) and "equal" in recipe:
            found, form = {"text": repr(items)}, recipe["equal"]
        elif _all((float, complex), flat) and not self.disk.decides_floats:
            found, form = numbers(flat, shape, "".join(DTYPE.findall(dtype)[:1])), recipe["close"]
        else:
            return None
        form = form.replace("$dtype", "" if implied else f", dtype={dtype}")
        form = form.replace("$nan", ", equal_nan=True" * any(map(cmath.isnan, flat)))
        inner = self.parts(recipe.get("also", []), value, 3, "")
        also = {view: part for view, part in inner.items() if "form" in part}
        also.update(self.parts([] if implied else recipe.get("typed", []), value, 3, ""))
        parts = self.parts(recipe.get("otherwise", []), value, 3, "")
        tolerant = {"has_default_tolerance": True} if recipe.get("tolerant") else {}
        return {**found, **tolerant, "form": form, "also": also, "parts": parts, "viewed": True}

    def module(self, value: Any, viewed: Message, depth: int) -> Message:
        return {**_kind(value), "parts": {**viewed["parts"], **self.attributes(value, depth)}}

    def viewed(self, value: Any) -> Message | None:
        """A recipe's views of a type. Of those in one group, the first that works counts."""
        groups = scope.recipe_for("views", value)
        if groups is None:
            return None
        dtype = ""
        with contextlib.suppress(Exception):
            dtype = DTYPE.findall(str(value.dtype))[0]
        with contextlib.suppress(Exception):
            if (size := math.prod(value.shape)) > MAX_READ:
                groups = _sampled(groups, size)
        parts: Message = {}
        for group in groups:
            for view in group:
                found = self.parts([view], value, 3, dtype).get(view, {})
                if found.get("parts") or found.keys() & {"text", "numbers", "items"}:
                    parts[view] = found
                    break
        return {"parts": parts, "viewed": True}

    def container(self, value: Any, depth: int, dtype: str) -> Message:
        if depth > 3:
            return {}
        if len(value) > MAX_TEXT // 3 or depth and len(value) > 8 and not self.is_plain(value):
            return {"parts": self.ends(value, depth, dtype)}
        if isinstance(value, dict):
            with contextlib.suppress(NotLiteral):
                keys = [literal(key) for key in value]
                if not any(map(self.disk.decides, value, keys)):
                    items = [self.describe(item, depth, dtype) for item in value.values()]
                    return {"keys": keys, "items": items}
            return {"parts": self.parts(["len($self)"], value, depth, dtype)}
        found: Message = {"items": [self.describe(item, depth, dtype) for item in value]}
        listing = self.disk.is_listing(value)
        if (self.unordered or listing) and len(value) > 1 and self.is_plain(value):
            order = "" if len(set(map(type, value))) == 1 else ", key=repr"
            disk = self.disk.without_listings()
            found["unordered"] = Observer(disk, False).parts(
                [f"sorted($self{order})"], value, depth, dtype
            )
        return {"unordered": found.get("unordered", {})} if listing else found

    @staticmethod
    def is_plain(value: Any) -> bool:
        with contextlib.suppress(NotLiteral, ValueError, RecursionError):
            return bool(literal(value))
        return False

    def ends(self, value: Any, depth: int, dtype: str) -> Message:
        keys = [*list(value)[:3], list(value)[-1]] if isinstance(value, dict) else [0, 1, -1]
        views = [f"$self[{literal(key)}]" for key in keys if self.is_plain(key)]
        return self.parts(["len($self)", *views], value, depth, dtype)

    def summary(self, value: Any, depth: int, dtype: str) -> Message:
        """Of a literal too long to print: a few items to read, and a sum that all of them move."""
        kind = type(value)
        if kind is int:
            return self.parts(["$self.bit_length()", "checksum_of($self)"], value, depth, dtype)
        if kind in (set, frozenset):
            return self.parts(["len($self)", "checksum_of(sorted($self))"], value, depth, dtype)
        views = ["len($self)", "$self[:60]"] if kind in (str, bytes) else []
        items = list(value.values()) if kind is dict else value
        flat = "$self.values()" if kind is dict else "$self"
        if not views and _all(SEQUENCES, items):
            flat, items = f"x for row in {flat} for x in row", [x for row in items for x in row]
        numeric = not views and _all((int, float, complex), items) and not _all((int,), items)
        if kind in SEQUENCES and items is value and _all((int, float, complex), items):
            views = ["len($self)", f"$self[::{max(2, len(value) // SAMPLE) | 1}]"]
        if views and not numeric and self.disk.decides(value, repr(value)):
            return {}
        parts = self.parts(views, value, depth, dtype) if views else self.ends(value, depth, dtype)
        if numeric:
            total = f"weighted_sum({flat})"
            parts.update(self.parts([total], value, depth, precision_of(items, dtype)))
            sizes = [abs(item) for item in items if cmath.isfinite(item)]
            parts.get(total, {})["scale"] = min(2 * sum(sizes), sys.float_info.max)
        elif not _has_set(value) and not self.disk.decides(value, repr(value)):
            parts.update(self.parts(["checksum_of($self)"], value, depth, dtype))
        return parts

    def contents(self, value: Any, depth: int) -> Message:
        """What an instance of one of the target's classes holds, by the protocols that it has."""
        if depth or callable(value) or isinstance(value, BaseException):
            return {}
        own = {n for base in type(value).__mro__ if _is_targets(base) for n in vars(base)}
        views = []
        if isinstance(value, Mapping) and own:
            views = ["dict($self.items())"]
        elif {"__iter__", "__len__"} <= own and "__next__" not in own:
            views = ["set($self)" if isinstance(value, Set) else "list($self)"]
        views += ["str($self)"] * ("__str__" in own and type(value).__str__ != type(value).__repr__)
        for view in views:
            with contextlib.suppress(Exception):
                if not view.startswith("str(") and _is_long(value):
                    continue
                held = scope.view(view, copy.deepcopy(value))  # reading may reorder or drain it
                if len(literal(held)) < MAX_CONTENTS:
                    return {view: Observer(self.disk, False).describe(held, 1)}
        return {}

    def shown(self, value: Any, depth: int) -> Message:
        """An object without public parts may still have a text for its users."""
        has_text = any("__str__" in vars(base) for base in type(value).__mro__[:-1])
        fit = has_text and not callable(value) and depth < 2
        return self.parts(["str($self)"] * fit, value, 3, "")

    def attributes(self, value: Any, depth: int) -> Message:
        opaque = isinstance(value, (type, type(sys), type(literal), str))
        if opaque or depth >= 3 or depth >= 2 and not _is_targets(type(value)):
            return {}
        found = {}
        for name in _attributes(value)[: 8 if depth else 24]:
            with contextlib.suppress(Exception):
                part = getattr(value, name)
                step = 1 if _is_targets(type(part)) and part is not value else 2
                found[f"$self.{name}"] = self.describe(part, depth + step)
        return dict(sorted(found.items(), key=lambda entry: "parts" in entry[1]))

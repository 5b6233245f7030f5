"""Resolves annotations, and writes each in one plain form: `list[int] | None`."""

from __future__ import annotations

import ast
import collections.abc
import contextlib
import copy
import enum
import functools
import importlib
import inspect
import os
import pathlib
import re
import sys
import types
import typing
from collections.abc import Iterator
from typing import Any

from .limits import DTYPES, Limits, shape_of

MAX_DEPTH, MAX_TEXT = 4, 300
UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))
WRAPPERS = ("Final", "ClassVar", "Required", "NotRequired", "ReadOnly")
BOUNDS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<=", "min_length": ">=", "max_length": "<="}


class ArrayLike:
    """Stands for an array, a number, or nested lists of numbers."""


class DTypeLike:
    """Stands for what NumPy takes as a dtype."""


class Unresolved(type):
    """A class of which only the name is known."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unresolved(name, (), {})

    def __getitem__(cls, arguments: Any) -> Any:
        return cls


# The names that mean the same in every plain form.
FIXED: dict[str, Any] = {
    **{name: getattr(collections.abc, name) for name in collections.abc.__all__},
    **{kind.__name__: kind for kind in (list, tuple, dict, set, frozenset, type, object)},
    **{kind.__name__: kind for kind in (int, float, complex, bool, str, bytes)},
    **{"Any": Any, "Literal": typing.Literal, "ArrayLike": ArrayLike, "DTypeLike": DTypeLike},
}


# What the commonest names mean in the module that only type checkers have.
TYPESHED: dict[str, Any] = {
    "StrPath": typing.Union[str, os.PathLike],
    "StrOrBytesPath": typing.Union[str, bytes, os.PathLike],
    "FileDescriptorOrPath": typing.Union[int, str, bytes, os.PathLike],
    "ReadableBuffer": typing.Union[bytes, bytearray, memoryview],
    **dict.fromkeys(("SupportsRead", "SupportsReadline", "SupportsWrite"), typing.IO),
    **dict.fromkeys(("SupportsItems", "SupportsKeysAndGetItem"), collections.abc.Mapping),
}


class _Portable(ast.NodeTransformer):
    """Spells `A | B` as every Python can evaluate it, and looks up the names in `known`."""

    def __init__(self, known: dict[str, Any]) -> None:
        self.known = known

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.Name, ast.Attribute)):
            text = ast.unparse(node)
            return ast.parse(f"_known[{text!r}]", mode="eval").body if text in self.known else node
        node = self.generic_visit(node)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            both = f"_union[{ast.unparse(node.left)}, {ast.unparse(node.right)}]"
            return ast.parse(both, mode="eval").body
        return node


def _for_type_checkers(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            yield from node.body
        elif isinstance(node, (ast.If, ast.Try)):
            yield from _for_type_checkers(node.body + node.orelse)


@functools.cache
def stub(module_name: str) -> list[ast.stmt]:
    """The statements of the .pyi file beside a module, which a type checker reads in its place."""
    with contextlib.suppress(OSError, SyntaxError, ValueError, KeyError, AttributeError):
        return ast.parse(pathlib.Path(f"{sys.modules[module_name].__file__}i").read_bytes()).body
    return []


def _define(node: ast.stmt, names: dict[str, Any]) -> None:
    if isinstance(node, ast.ImportFrom) and node.module == "_typeshed":
        names.update(
            {a.asname or a.name: TYPESHED[a.name] for a in node.names if a.name in TYPESHED}
        )
    if isinstance(node, ast.AnnAssign) and node.value:
        node = ast.Assign([node.target], node.value, lineno=0)
    with contextlib.suppress(Exception):  # such as an import that only a checker has
        text = ast.unparse(_Portable({}).visit(copy.deepcopy(node)))
        exec(f"from __future__ import annotations\n{text}", names)


@functools.cache
def namespace(module_name: str) -> dict[str, Any]:
    """A copy of a module's globals, with what it defines under TYPE_CHECKING or in its stub."""
    module = sys.modules.get(module_name) or types.ModuleType("")
    names = {**{name: getattr(typing, name) for name in typing.__all__}, **vars(module)}
    names["_union"] = typing.Union
    with contextlib.suppress(OSError, TypeError, SyntaxError):
        source = inspect.getsource(module)
        for node in _for_type_checkers(ast.parse(source).body if "TYPE_CHECKING" in source else []):
            _define(node, names)
    for node in stub(module_name):
        _define(node, names)
        names.update(vars(module))  # the real classes, and not the stub's likenesses of them
    return names


def resolve(annotation: Any, names: dict[str, Any], known: dict[str, Any] | None = None) -> Any:
    """The hint for an annotation or its source text; Any if it means nothing here."""
    missing: dict[str, Any] = {"_known": known}
    with contextlib.suppress(Exception):
        annotation = getattr(annotation, "__forward_arg__", annotation)
        while isinstance(annotation, str):
            node = ast.parse(f"({annotation}\n)", mode="eval").body
            if not isinstance(node, ast.Constant):
                annotation = ast.unparse(_Portable(known or {}).visit(node))
                break
            annotation = node.value
        holder = types.SimpleNamespace(__annotations__={"hint": annotation})
        for _ in range(16):
            try:
                return typing.get_type_hints(holder, names, missing, include_extras=True)["hint"]
            except NameError as error:
                name = str(error).split("'")[1]
                missing[name] = Unresolved(name, (), {})
    return Any


def signature(thing: Any) -> inspect.Signature:
    """Without evaluating lazy annotations, whose names may exist for type checkers alone."""
    if sys.version_info >= (3, 14):
        import annotationlib

        return inspect.signature(thing, annotation_format=annotationlib.Format.FORWARDREF)
    return inspect.signature(thing)


def own_annotations(kind: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(kind, format=annotationlib.Format.FORWARDREF)
    found = vars(kind).get("__annotations__")  # a descriptor, for `type` itself
    return dict(found) if isinstance(found, dict) else {}


def is_typed_dict(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, dict) and hasattr(hint, "__total__")


def is_jaxtyped(hint: Any) -> bool:
    return isinstance(getattr(hint, "dim_str", None), str)


def is_protocol(hint: Any) -> bool:
    return isinstance(hint, type) and bool(vars(hint).get("_is_protocol"))


@functools.cache
def keys_of(kind: Any) -> dict[str, tuple[Any, bool]]:
    """For each key of a TypedDict, its hint and whether it is required."""
    return {
        key: (
            resolve(annotation, namespace(kind.__module__)),
            key in kind.__required_keys__ and "NotRequired[" not in str(annotation),
        )
        for key, annotation in own_annotations(kind).items()
    }


@functools.cache
def protocol_members(protocol: type) -> list[str]:
    found: dict[str, None] = {}
    for base in protocol.__mro__:
        if is_protocol(base) and base.__name__ != "Protocol" or base.__module__.endswith(".abc"):
            found.update(dict.fromkeys(own_annotations(base)))
            for name, value in vars(base).items():
                if inspect.isfunction(value) or isinstance(value, property):
                    found[name] = None
    return [name for name in found if not re.match("__(init|annotate|subclasshook)", name)]


def unwrapped(hint: Any) -> Any:
    """Without the aliases and qualifiers that say nothing of a value's type."""
    for _ in range(16):
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin is typing.Annotated or getattr(origin, "_name", "") in WRAPPERS:
            hint = arguments[0]
        elif type(hint).__name__ == "InitVar":
            hint = hint.type
        elif type(origin or hint).__name__ == "TypeAliasType" and not _numpy_name(hint):
            alias, hint = origin or hint, Any
            with contextlib.suppress(Exception):
                hint = alias.__value__
                hint = hint[arguments] if arguments else hint
        elif isinstance(hint, typing.TypeVar):
            bound = resolve(hint.__bound__ or Any, namespace(hint.__module__))
            constraints: Any = hint.__constraints__
            hint = typing.Union[constraints] if constraints else bound
        else:
            break
    return type(None) if hint is None else hint


def _numpy_name(hint: Any) -> str:
    module = sys.modules.get("numpy.typing")
    return next((n for n in ("ArrayLike", "DTypeLike") if hint is getattr(module, n, 0)), "")


def options(hint: Any) -> list[Any]:
    """The members of a union, or the hint alone."""
    if type(hint) is type:
        return [hint]
    hint = unwrapped(hint)
    if _numpy_name(hint):
        return [FIXED[_numpy_name(hint)]]
    if typing.get_origin(hint) not in UNIONS:
        return [hint]
    members = list(typing.get_args(hint))
    for name in ("ArrayLike", "DTypeLike"):  # a union that holds one of these has flattened it
        inside = typing.get_args(getattr(sys.modules.get("numpy.typing"), name, None))
        if inside and all(member in members for member in inside):
            members = [FIXED[name], *(member for member in members if member not in inside)]
    return [option for member in members for option in options(member)]


class Classes:
    """Writes hints, and remembers what each name in them stands for."""

    def __init__(self) -> None:
        self.by_name: dict[str, Any] = {}

    def name(self, kind: Any) -> str:
        for name in (kind.__name__, f"{kind.__module__}.{kind.__name__}"):
            if (FIXED[name] if name in FIXED else self.by_name.setdefault(name, kind)) is kind:
                return name
        return "Any"

    def homes(self) -> dict[str, str]:
        """What `located` needs to find them again in another process."""
        return {
            name: f"{kind.__module__} {getattr(kind, '__qualname__', kind.__name__)}"
            for name, kind in self.by_name.items()
        }

    def text(self, hint: Any, depth: int = MAX_DEPTH) -> str:
        texts = [self._option(option, depth) for option in options(hint)] if depth else ["Any"]
        text = "Any" if "Any" in texts else " | ".join(dict.fromkeys(texts))
        return self.text(hint, depth - 1) if len(text) > MAX_TEXT and depth > 1 else text

    def _option(self, hint: Any, depth: int) -> str:
        kind, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if hint is type(None):
            return "None"
        if getattr(kind, "_name", "") == "Literal":
            return f"Literal[{', '.join(map(self._literal, arguments))}]"
        if getattr(hint, "_name", "") == "LiteralString":
            return "str"
        if is_jaxtyped(hint):
            return self.text(hint.array_type, depth)
        if hasattr(hint, "__supertype__"):
            homeless = hint.__module__ == "typing"  # before Python 3.10
            return self.text(hint.__supertype__, depth) if homeless else self.name(hint)
        if kind is Any or not inspect.isclass(kind) or isinstance(kind, Unresolved):
            return "Any"
        name = self.name(kind)
        if name == "Callable" and arguments:
            given = "..."
            if isinstance(arguments[0], list):
                given = f"[{', '.join(self.text(each, depth - 1) for each in arguments[0])}]"
            return f"{name}[{given}, {self.text(arguments[-1], depth - 1)}]"
        items = ["..." if each is ... else self.text(each, depth - 1) for each in arguments]
        holds_items = name in FIXED or kind.__module__ in ("collections", "typing", "re", "os")
        says_more = set(items) - {"Any", "..."} or kind is tuple and items and "..." not in items
        return f"{name}[{', '.join(items)}]" if holds_items and says_more else name

    def _literal(self, value: Any) -> str:
        if isinstance(value, enum.Enum):
            return f"{self.name(type(value))}.{value.name}"
        return repr(value)

    def limits(self, hint: Any, line: int) -> Limits:
        found = Limits("annotation", line, type=self.text(hint))
        members = typing.get_args(hint) if typing.get_origin(hint) in UNIONS else [hint]
        for member in members:
            for mark in getattr(member, "__metadata__", ()):
                _read_mark(mark, found)
        arrays = [each for each in options(hint) if is_jaxtyped(each) or _dtypes(each)]
        for array in arrays:
            found.dtype += _dtypes(array)
            found.shape.append(_shape(array))
        if "" in found.shape:
            found.shape = []
        if not all(map(_dtypes, arrays)):
            found.dtype = []
        if found.type == "Any":  # beside a class that cannot be had, the other options are usual
            every = options(hint)
            known = [self.text(each) for each in every if not isinstance(each, Unresolved)]
            found.type = " | ".join(known) if len(known) < len(every) and "Any" not in known else ""
            found.firm = not found.type
        return found


def _read_mark(mark: Any, limits: Limits) -> None:
    """The bounds in `Annotated[int, Gt(0)]`, as annotated-types and pydantic give them."""
    for inner in getattr(mark, "metadata", None) or ():
        _read_mark(inner, limits)
    for attribute, relation in BOUNDS.items():
        bound, measure = getattr(mark, attribute, None), "length" if "_" in attribute else "range"
        if isinstance(bound, (int, float)):
            setattr(limits, measure, getattr(limits, measure).narrowed(relation, bound))


def _dtypes(hint: Any) -> list[str]:
    if is_jaxtyped(hint):
        allowed = hint.dtypes if isinstance(hint.dtypes, (tuple, list)) else ()
        return [name for name in DTYPES if name in allowed]
    numpy, arguments = sys.modules.get("numpy"), typing.get_args(hint)
    if not numpy or typing.get_origin(hint) is not numpy.ndarray or len(arguments) != 2:
        return []
    scalars = [typing.get_origin(s) or s for a in typing.get_args(arguments[1]) for s in options(a)]
    kinds = tuple(scalar for scalar in scalars if isinstance(scalar, type))
    names = [name for name in DTYPES if name != "bfloat16"]
    found = [name for name in names if issubclass(numpy.dtype(name).type, kinds)]
    return sorted(found, key=lambda name: name != "float64") if found != names else []


def _shape(hint: Any) -> str:
    if not is_jaxtyped(hint):
        return ""
    return shape_of([axis.rpartition("=")[2] for axis in hint.dim_str.split()])


def located(homes: dict[str, str]) -> dict[str, Any]:
    """The inverse of Classes.homes, with the fixed names."""
    found = dict(FIXED)
    for name, home in homes.items():
        module, path = home.split(" ", 1)
        found[name] = Unresolved(path.rpartition(".")[2], (), {})
        head, *rest = path.split(".")
        with contextlib.suppress(Exception):
            outer = getattr(importlib.import_module(module), head, None) or namespace(module)[head]
            found[name] = functools.reduce(getattr, rest, outer)
    return found

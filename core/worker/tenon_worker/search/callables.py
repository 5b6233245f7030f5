"""One callable of the target, or a class from elsewhere that its inputs need."""

from __future__ import annotations

import ast
import inspect
from typing import Any

from .. import Message, subject
from ..domains import hints
from .usage import Function, Usage

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
KINDS = ("positional", "ordinary", "rest", "keyword", "options")  # in the order of inspect's
STUB_RESULTS = {int: "2", float: "1.5", bool: "True", str: '"a"', bytes: 'b"a"', type(None): "None"}
STUB_RESULTS.update({list: "[]", dict: "{}", tuple: "()"})


def text_of(node: ast.AST | None) -> str:
    return ast.unparse(node) if node else ""


def _parameter(name: str, kind: str, annotation: str, fallback: str, hint: list[Any]) -> Message:
    """`hint` is the module in which the annotation stands, and the annotation if there is one."""
    return {
        "name": name,
        "kind": kind,
        "annotation": annotation,
        "fallback": fallback,
        "hint": hint,
    }


def declared(node: Function, bound: bool) -> list[Message]:
    spec, module = node.args, subject.current().module.__name__
    ordered = spec.posonlyargs + spec.args
    defaults: list[Any] = [None] * (len(ordered) - len(spec.defaults)) + spec.defaults
    rows = [(a, int(a in spec.args), d) for a, d in zip(ordered, defaults)][bound:]
    rows += [(spec.vararg, 2, None)] if spec.vararg else []
    rows += [(a, 3, d) for a, d in zip(spec.kwonlyargs, spec.kw_defaults)]
    rows += [(spec.kwarg, 4, None)] if spec.kwarg else []
    found = []
    for argument, kind, default in rows:
        annotation = text_of(argument.annotation)
        hint = [module, annotation] if annotation else [module]
        found.append(_parameter(argument.arg, KINDS[kind], annotation, text_of(default), hint))
    return found


def _home(thing: Any, name: str) -> str:
    """The module of the class that declares a constructor's parameter."""
    for base in getattr(thing, "__mro__", ()):
        written = hasattr(vars(base).get("__init__"), "__code__")
        generated = hasattr(base, "__dataclass_fields__") or hasattr(base, "__attrs_attrs__")
        if name in hints.own_annotations(base) or written and not generated:
            return str(base.__module__)
    return str(getattr(thing, "__module__", "builtins"))


def _inspected(thing: Any) -> list[Message]:
    if hasattr(thing, "__supertype__"):
        return [_parameter("value", "positional", "", "", [thing.__module__, thing.__supertype__])]
    if hints.is_typed_dict(thing):
        return [
            _parameter(key, "keyword", "", "" if required else "None", [thing.__module__, hint])
            for key, (hint, required) in hints.keys_of(thing).items()
        ]
    try:
        found = hints.signature(thing).parameters.values()
    except Exception:
        return []
    return [
        _parameter(
            p.name,
            KINDS[p.kind],
            "" if p.annotation is p.empty else inspect.formatannotation(p.annotation),
            "" if p.default is p.empty else repr(p.default)[:80],
            [_home(thing, p.name), *(() if p.annotation is p.empty else [p.annotation])],
        )
        for p in found
        if p.name != "self"
    ]


class Entry:
    """A class stands for its constructor. One from elsewhere has no node."""

    def __init__(self, name: str, kind: str, node: Any, live: Any, owner: Entry | None) -> None:
        self.name, self.kind, self.node, self.live, self.owner = name, kind, node, live, owner
        self.line: int = node.lineno if node else 0
        self.fields: dict[str, Usage] = owner.fields if owner else {}
        self.code: Function | None = node if kind != "class" else None
        self.bound = kind != "function"
        if kind == "class" and node:
            own = {child.name: child for child in node.body if isinstance(child, FUNCTIONS)}
            self.code = own.get("__init__") or own.get("__new__") or own.get("__post_init__")
        self.doc = (ast.get_docstring(node) if node else inspect.getdoc(live)) or ""
        if self.code and self.code is not node:
            self.doc = f"{self.doc}\n\n{ast.get_docstring(self.code) or ''}".strip()
        if self.code and self.code.name != "__post_init__":
            static = "staticmethod" in map(text_of, self.code.decorator_list)
            self.bound &= not static
            self.parameters = declared(self.code, self.bound)
        else:
            self.parameters = _inspected(live)
        if kind == "class" and self.parameters and self.parameters[-1]["kind"] == "options":
            self.inherit()
        self.usages = {p["name"]: Usage(p["name"]) for p in self.parameters}
        self.annotations = {p["name"]: p.pop("hint") for p in self.parameters}
        self.documented: set[str] = set()  # the parameters that its own docstring describes
        self.overloads: list[list[Message]] = []
        self.callers: list[list[Any]] = []
        self.callees: dict[str, None] = {}

    def inherit(self) -> None:
        """A constructor's `**options` usually go to its base class."""
        for base in self.live.__mro__[1:-1]:
            found = _inspected(vars(base)["__init__"]) if "__init__" in vars(base) else []
            names = {p["name"] for p in self.parameters}
            if names <= {"args", "kwargs"} and found:
                self.parameters = found
                continue
            extra = [p for p in found if p["name"] not in names and p["fallback"]]
            self.parameters[-1:-1] = [{**p, "kind": "keyword"} for p in extra]
            if found and found[-1]["kind"] != "options":
                break

    def overload(self, variants: list[Function]) -> None:
        """Callers are held to the overloads, whatever the implementation says."""
        self.overloads = [declared(variant, self.bound) for variant in variants]
        for variant in self.overloads:  # `__x` is the older way to say that x is positional
            for row, own in zip(variant, self.parameters):
                if row["kind"] == "positional" or row["name"].startswith("__"):
                    row["name"] = own["name"]
        rows = [p for variant in self.overloads for p in variant]
        for name, hint in self.annotations.items():
            given = [p["hint"][1:] for p in rows if p["name"] == name]
            if given and all(given):
                hint[1:] = [annotation for (annotation,) in given]

    def whole_doc(self) -> str:
        return self.doc or inspect.cleandoc(str(getattr(self.live, "__doc__", None) or ""))

    def bases(self) -> list[type]:
        return list(getattr(self.live, "__mro__", (self.live, object))[:-1])

    def members(self) -> list[str]:
        """The attributes that the instances of a class have."""
        if self.kind != "class" or not inspect.isclass(self.live):
            return []
        found = [*dir(self.live), *self.fields]
        for base in self.bases():
            found += hints.own_annotations(base)
            constructor = getattr(vars(base).get("__init__"), "__code__", None)
            found += constructor.co_names if constructor and not self.node else ()
        return list(dict.fromkeys(found))

    def stubs(self) -> list[str]:
        """What a subclass must define, as source text that does the least it can."""
        names = sorted(getattr(self.live, "__abstractmethods__", ()))
        names = hints.protocol_members(self.live) if hints.is_protocol(self.live) else names
        return [self.stub(name) for name in names]

    def stub(self, name: str) -> str:
        member = inspect.getattr_static(self.live, name, None)
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        scope = hints.namespace(self.live.__module__)
        if not inspect.isfunction(function):
            declared = (hints.own_annotations(base).get(name) for base in self.bases())
            return f"{name} = {_stub_result(next(filter(None, declared), Any), scope) or None}"
        returns = hints.signature(function).return_annotation
        result = "None" if name == "__init__" else _stub_result(returns, scope)
        start = "async def" if inspect.iscoroutinefunction(function) else "def"
        if isinstance(member, property):
            return f"@property\ndef {name}(self):\n    return {result or None}"
        result = result or "args[0] if args else None"
        return f"{start} {name}(self, *args, **kwargs):\n    return {result}"


def _stub_result(annotation: Any, scope: dict[str, Any]) -> str:
    first = hints.options(hints.resolve(annotation, scope))[0]
    kind = getattr(first, "__origin__", first)
    return next((text for known, text in STUB_RESULTS.items() if known is kind), "")

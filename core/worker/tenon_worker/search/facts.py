"""Reports what the source and the live objects say about the target (core/target/facts.h)."""

from __future__ import annotations

import ast
import contextlib
import inspect
import re
import sys
import types
from collections.abc import Iterator
from typing import Any

from .. import Emit, Message, subject
from . import probes, shared, texts
from .usage import Function, Reader, Usage, demands

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
KINDS = ("positional", "ordinary", "rest", "keyword", "options")  # in the order of inspect's
MISSING = object()


def _text(node: ast.AST | None) -> str:
    return ast.unparse(node) if node else ""


def _definitions(body: list[ast.stmt]) -> Iterator[Function | ast.ClassDef]:
    for node in body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            if not any(_text(d).endswith(("overload", "deleter")) for d in node.decorator_list):
                yield node
        elif isinstance(node, (ast.If, ast.Try, ast.With)):
            yield from _definitions(node.body + getattr(node, "orelse", []))


def _registered(tree: ast.Module, name: str) -> Iterator[tuple[Function, str]]:
    """The implementations of a function that dispatches on its first argument, with their types."""
    for node in tree.body:
        if not isinstance(node, FUNCTIONS) or not node.args.args:
            continue
        for mark in node.decorator_list:
            if _text(getattr(mark, "func", mark)) == f"{name}.register":
                yield node, _text([*getattr(mark, "args", ()), node.args.args[0].annotation][0])


def _declared(node: Function, bound: bool) -> list[Message]:
    spec = node.args
    ordered = spec.posonlyargs + spec.args
    defaults: list[Any] = [None] * (len(ordered) - len(spec.defaults)) + spec.defaults
    rows = [(a, int(a in spec.args), d) for a, d in zip(ordered, defaults)][bound:]
    rows += [(spec.vararg, 2, None)] if spec.vararg else []
    rows += [(a, 3, d) for a, d in zip(spec.kwonlyargs, spec.kw_defaults)]
    rows += [(spec.kwarg, 4, None)] if spec.kwarg else []
    return [
        {"name": a.arg, "kind": KINDS[k], "annotation": _text(a.annotation), "fallback": _text(d)}
        for a, k, d in rows
    ]


def _inspected(thing: Any) -> list[Message]:
    try:
        found = inspect.signature(thing).parameters.values()
    except Exception:
        return []
    return [
        {
            "name": p.name,
            "kind": KINDS[p.kind],
            "annotation": "" if p.annotation is p.empty else inspect.formatannotation(p.annotation),
            "fallback": "" if p.default is p.empty else repr(p.default)[:80],
        }
        for p in found
        if p.name != "self"
    ]


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*FUNCTIONS, ast.ClassDef, ast.expr)):
            yield child
            yield from _own_nodes(child)
        elif isinstance(child, ast.expr):
            yield from ast.walk(child)


class Entry:
    """One callable. A class stands for its constructor."""

    def __init__(self, name: str, kind: str, node: Any, live: Any, owner: Entry | None) -> None:
        self.name, self.kind, self.node, self.live, self.owner = name, kind, node, live, owner
        self.fields: dict[str, Usage] = owner.fields if owner else {}
        self.code: Function | None = node if kind != "class" else None
        if kind == "class" and node:
            own = {child.name: child for child in node.body if isinstance(child, FUNCTIONS)}
            self.code = own.get("__init__") or own.get("__new__") or own.get("__post_init__")
        self.doc = (ast.get_docstring(node) if node else inspect.getdoc(live)) or ""
        if self.code and self.code is not node:
            self.doc = f"{self.doc}\n\n{ast.get_docstring(self.code) or ''}".strip()
        if self.code and self.code.name != "__post_init__":
            static = "staticmethod" in map(_text, self.code.decorator_list)
            self.parameters = _declared(self.code, kind != "function" and not static)
        else:
            self.parameters = _inspected(live)
        if kind == "class" and self.parameters and self.parameters[-1]["kind"] == "options":
            self.inherit()
        self.usages = {p["name"]: Usage(p["name"]) for p in self.parameters}
        docs = texts.parameter_docs(self.doc or getattr(live, "__doc__", None) or "")
        for name, usage in self.usages.items():
            usage.doc = docs.get(name, "")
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


class Survey:
    def __init__(self, module: types.ModuleType, tree: ast.Module) -> None:
        self.module, self.tree, self.scope = module, tree, vars(module)
        self.entries: dict[str, Entry] = {}
        self.unusable: list[list[Any]] = []
        for node in _definitions(tree.body):
            live = self.scope.get(node.name, MISSING)
            if not callable(live):
                self.unusable.append([node.lineno, node.name, "is not there after the import"])
            elif isinstance(node, ast.ClassDef) and inspect.isclass(live):
                self.add_class(node.name, node, live)
            elif not isinstance(node, ast.ClassDef):
                self.entries[node.name] = Entry(node.name, "function", node, live, None)

    def add_class(self, name: str, node: ast.ClassDef, live: Any) -> None:
        owner = self.entries[name] = Entry(name, "class", node, live, None)
        for child in _definitions(node.body):
            member, full = vars(live).get(child.name), f"{name}.{child.name}"
            marks = " ".join(map(_text, child.decorator_list))
            if isinstance(child, ast.ClassDef):
                if inspect.isclass(member):
                    self.add_class(full, child, member)
            elif child is not owner.code and child.name not in ("__new__", "__init__"):
                kind = "static" if re.search("staticmethod|classmethod", marks) else "method"
                kind = "property" if "property" in marks else kind
                kind, full = ("setter", full + "=") if ".setter" in marks else (kind, full)
                self.entries[full] = Entry(full, kind, child, member, owner)

    def value(self, node: ast.AST) -> Any:
        """What a dotted name means at module level."""
        if isinstance(node, ast.Name):
            return self.scope.get(node.id, MISSING)
        whole = self.value(node.value) if isinstance(node, ast.Attribute) else MISSING
        if isinstance(node, ast.Attribute) and whole is not MISSING:
            with contextlib.suppress(Exception):
                return getattr(whole, node.attr)
        return MISSING

    def constants(self, node: ast.expr, spread: bool) -> list[str]:
        if spread and hasattr(node, "elts"):
            return [text for element in node.elts for text in self.constants(element, False)]
        value = self.value(node)
        if value is MISSING:
            with contextlib.suppress(Exception):
                value = ast.literal_eval(node)
        if value is MISSING or isinstance(value, types.ModuleType):
            return []
        if spread or type(value) in (int, float, str, bytes):
            return texts.literals(value)
        return [_text(node)]

    def resolve(self, entry: Entry, node: ast.expr) -> Entry | None:
        head, _, name = _text(node).rpartition(".")
        owner = entry.owner or entry
        if head in ("self", "cls") or head.startswith("super("):
            for base in getattr(owner.live, "__mro__", ())[head.startswith("super(") :]:
                found = self.entries.get(f"{base.__name__}.{name}".removesuffix(".__init__"))
                if found:
                    return found
        return self.entries.get(_text(node))

    def callee(self, entry: Entry, node: ast.expr) -> list[Usage]:
        found = self.resolve(entry, node)
        if found:
            if found.name not in entry.callees and len(found.callers) < 8:
                found.callers.append([node.lineno, _text(node) + "(…)", entry.name])
            entry.callees[found.name] = None
            return list(found.usages.values())
        code = getattr(self.value(node), "__code__", None)
        if isinstance(code, types.CodeType):
            return [Usage(name) for name in code.co_varnames[: code.co_argcount]]
        return []

    def read(self, entry: Entry) -> None:
        for name, usage in entry.usages.items() if entry.kind == "class" else ():
            usage.handed_to.append(entry.fields.setdefault(name, Usage(name)))
        for base in entry.live.__mro__[1:] if entry.kind == "class" else ():
            inherited = self.entries.get(base.__name__)
            for name, usage in inherited.usages.items() if inherited else ():
                if name in entry.usages:
                    entry.usages[name].handed_to.append(usage)
        reader = Reader(entry.usages, entry.fields, self.constants, lambda n: self.callee(entry, n))
        for statement in entry.code.body if entry.code else ():
            reader.visit(statement)
        for function, kind in _registered(self.tree, entry.name) if entry.usages else ():
            next(iter(entry.usages.values())).add("types", kind)
            for statement in function.body:
                reader.visit(statement)

    def literals(self, node: ast.AST) -> list[str]:
        """Those in some code and in the globals that it reads, less those of error messages."""
        found: list[str] = []
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Constant) and not isinstance(node, ast.Expr):
                found += texts.literals(child.value)
                if isinstance(child.value, str) and re.search(
                    r"\\[dsw]|\][+*]|\.[*+]", child.value
                ):
                    found += texts.literals(texts.samples(child.value))
            elif isinstance(child, ast.Name):
                found += texts.literals(self.scope.get(child.id))
            elif not isinstance(child, ast.Raise):
                found += self.literals(child)
        return list(dict.fromkeys(found))

    def conditions(self, entry: Entry) -> Message:
        guards, raises, limits, fronts = [], [], [], {}
        for node in _own_nodes(entry.code) if entry.code else ():
            if isinstance(node, (ast.If, ast.While)):
                guards.append([node.lineno, _text(node.test), ""])
                fronts[node.body[-1]] = node.test
                if isinstance(node.body[-1], ast.Raise) and entry.code and node in entry.code.body:
                    limits += [[node.lineno, *found] for found in demands(node.test, False)]
            elif isinstance(node, ast.Raise) and node.exc:
                raises.append([node.lineno, _text(node), _text(fronts.get(node))])
            elif isinstance(node, ast.Assert):
                raises.append([node.lineno, "raise AssertionError", f"not ({_text(node.test)})"])
                limits += [[node.lineno, *found] for found in demands(node.test, True)]
        return {"guards": guards, "raises": raises, "demands": limits}

    def describe(self, entry: Entry) -> Message:
        node, code = entry.node, entry.code
        for parameter in entry.parameters:
            usage = entry.usages[parameter["name"]]
            parameter.update(doc=usage.doc, usage=usage.report())
            with contextlib.suppress(Exception):
                parameter["fallback_type"] = type(ast.literal_eval(parameter["fallback"])).__name__
        found = {
            "name": entry.name,
            "kind": entry.kind,
            "owner": entry.owner and entry.owner.name,
            "doc": entry.doc,
            "parameters": entry.parameters,
            "callers": entry.callers,
            "callees": list(entry.callees),
            "module": None if node else entry.live.__module__,
        }
        if node:
            found.update(self.conditions(entry), line=node.lineno, last_line=node.end_lineno)
            found["examples"] = [[node.lineno + 1 + n, *e] for n, *e in texts.examples(entry.doc)]
            found["literals"] = (self.literals(code or node) + texts.quoted(entry.doc))[:96]
        if code:
            yields = any(isinstance(n, (ast.Yield, ast.YieldFrom)) for n in _own_nodes(code))
            found.update(is_async=isinstance(code, ast.AsyncFunctionDef), is_generator=yields)
            found["returns"] = _text(code.returns)
        if entry.kind == "class":
            found["bases"] = [base.__name__ for base in entry.live.__mro__[:-1]]
            found["members"] = [n for n in [*dir(entry.live), *entry.fields] if n[:2] != "__"]
            found["abstract"] = sorted(getattr(entry.live, "__abstractmethods__", ()))
            found["values"] = texts.members(entry.name, entry.live)
        return found

    def foreign(self) -> Iterator[Entry]:
        """The classes from elsewhere that annotations and isinstance checks name."""
        wanted: dict[str, None] = {}
        for entry in self.entries.values():
            for parameter in entry.parameters:
                wanted.update(
                    dict.fromkeys(re.findall(r"[A-Za-z_][\w.]*", parameter["annotation"]))
                )
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Call) and _text(node.func) == "isinstance" and node.args:
                wanted.update(dict.fromkeys(re.findall(r"[A-Za-z_][\w.]*", _text(node.args[-1]))))
        for name in wanted:
            with contextlib.suppress(Exception):
                live = self.value(ast.parse(name, mode="eval").body)
                home = live.__module__.partition(".")[0]
                plain = home in ("builtins", "typing", "collections", "abc", "numbers", "types")
                if inspect.isclass(live) and name not in self.entries and not plain:
                    yield Entry(name, "class", None, live, None)

    def import_of(self, name: str, value: Any) -> str:
        """The statement that gives a test this global; "" to take it from the target."""
        if isinstance(value, types.ModuleType):
            home, _, own = value.__name__.rpartition(".")
        else:
            home, own = getattr(value, "__module__", ""), getattr(value, "__name__", "")
        if home == self.module.__name__ or not own.isidentifier():
            return ""
        renamed = own if own == name else f"{own} as {name}"
        if home and getattr(sys.modules.get(home), own, None) is value:
            return f"from {home} import {renamed}"
        return f"import {renamed}" if sys.modules.get(own) is value else ""

    def names(self) -> Message:
        found = {}
        for name, value in list(self.scope.items()):
            if name.isidentifier() and not name.startswith("__"):
                found[name] = ""
                with contextlib.suppress(Exception):
                    found[name] = "" if name in self.entries else self.import_of(name, value)
        return found

    def instances(self) -> Message:
        """Globals that hold an instance of one of the module's classes."""
        classes = tuple(e.live for e in self.entries.values() if e.kind == "class")
        found = {}
        for name, value in list(self.scope.items()):
            if any(base in classes for base in type(value).__mro__):
                found[name] = type(value).__name__
        return found


def gather(request: Message, emit: Emit) -> Message:
    target = subject.current()
    tree = ast.parse(target.source)
    survey = Survey(target.module, tree)
    entries = sorted(survey.entries.values(), key=lambda entry: entry.node.lineno)
    for entry in entries:
        survey.read(entry)
    for _ in range(3):
        for entry in entries:
            for usage in [*entry.usages.values(), *(() if entry.owner else entry.fields.values())]:
                usage.spread()
    nodes = list(ast.walk(tree))
    imported = [a.name for n in nodes if isinstance(n, ast.Import) for a in n.names]
    imported += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    imported += ["asyncio" for n in nodes if isinstance(n, ast.AsyncFunctionDef)]
    packages = (name.partition(".")[0] for name in [target.module.__name__, *imported])
    aliases = {
        name: repr(value)[:300]
        for name, value in survey.scope.items()
        if type(value).__module__ in ("typing", "types") and hasattr(value, "__args__")
    }
    return {
        "doc": ast.get_docstring(tree) or "",
        "examples": texts.examples(ast.get_docstring(tree) or ""),
        "callables": [survey.describe(entry) for entry in entries],
        "foreign": [survey.describe(entry) for entry in survey.foreign()],
        "libraries": [name for name in dict.fromkeys(packages) if name in sys.modules],
        "unusable": survey.unusable,
        "goals": probes.instrument(target.source)[1],
        "names": survey.names(),
        "instances": survey.instances(),
        "type_aliases": aliases,
        "rebound": shared.changed_globals(tree, survey.scope),
        "attributes": shared.changed_attributes(tree, survey.scope),
        "literals": survey.literals(tree)[:400],
    }

"""Reports what the source and the live objects say about the target (core/target/facts.h)."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import re
import sys
import types
from collections.abc import Iterator
from typing import Any

from .. import Emit, Message, subject
from ..domains import hints
from ..domains.mine import Miner
from ..domains.project import Project
from . import probes, shared, texts
from .callables import FUNCTIONS, Entry, text_of
from .foreign import Foreign
from .usage import Function, Reader, Usage

MISSING = object()
ENTRY = r"(?m)^[^.\n]*\b{}\b[^.\n]*:|^\s*(Param\w+|Arg\w+)\n\s*---"


def _definitions(body: list[ast.stmt]) -> Iterator[Function | ast.ClassDef]:
    for node in body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            if not any(text_of(d).endswith(("overload", "deleter")) for d in node.decorator_list):
                yield node
        elif isinstance(node, (ast.If, ast.Try, ast.With)):
            yield from _definitions(node.body + getattr(node, "orelse", []))


def _stubbed(body: list[ast.stmt], path: list[str]) -> Iterator[Function]:
    for node in body:
        if isinstance(node, ast.If):
            yield from _stubbed(node.body + node.orelse, path)
        elif isinstance(node, ast.ClassDef) and node.name == path[0] and path[1:]:
            yield from _stubbed(node.body, path[1:])
        elif isinstance(node, FUNCTIONS) and [node.name] == path:
            yield node


def _overloads(body: list[ast.stmt], dotted: str) -> list[Function]:
    """The signatures that a type checker holds callers to, if they are not the definition's."""
    path = dotted.removesuffix("=").split(".")
    return list(_stubbed(hints.stub(subject.current().module.__name__), path)) or [
        node
        for node in body
        if isinstance(node, FUNCTIONS)
        and node.name == path[-1]
        and any(text_of(mark).endswith("overload") for mark in node.decorator_list)
    ]


def _registered(tree: ast.Module, name: str) -> Iterator[tuple[Function, str]]:
    """The implementations of a function that dispatches on its first argument, with their types."""
    for node in tree.body:
        if not isinstance(node, FUNCTIONS) or not node.args.args:
            continue
        for mark in node.decorator_list:
            if text_of(getattr(mark, "func", mark)) == f"{name}.register":
                yield node, text_of([*getattr(mark, "args", ()), node.args.args[0].annotation][0])


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*FUNCTIONS, ast.ClassDef, ast.expr)):
            yield child
            yield from _own_nodes(child)
        elif isinstance(child, ast.expr):
            yield from ast.walk(child)


class Survey:
    def __init__(self, module: types.ModuleType, tree: ast.Module) -> None:
        self.module, self.tree, self.scope = module, tree, vars(module)
        self.entries: dict[str, Entry] = {}
        self.unusable: list[list[Any]] = []
        for node in _definitions(tree.body):
            try:
                self.add(node)
            except Exception as error:  # an object may answer any question with an error
                self.unusable.append([node.lineno, node.name, f"cannot be inspected: {error!r}"])

    def add(self, node: Function | ast.ClassDef) -> None:
        live = self.scope.get(node.name, MISSING)
        if not callable(live):
            self.unusable.append([node.lineno, node.name, "is not there after the import"])
        elif isinstance(node, ast.ClassDef) and inspect.isclass(live):
            self.add_class(node.name, node, live)
        elif not isinstance(node, ast.ClassDef):
            self.entries[node.name] = Entry(node.name, "function", node, live, None)
            self.entries[node.name].overload(_overloads(self.tree.body, node.name))

    def add_class(self, name: str, node: ast.ClassDef, live: Any) -> None:
        owner = self.entries[name] = Entry(name, "class", node, live, None)
        owner.overload(_overloads(node.body, f"{name}.__init__"))
        for child in _definitions(node.body):
            member, full = vars(live).get(child.name), f"{name}.{child.name}"
            marks = " ".join(map(text_of, child.decorator_list))
            if isinstance(child, ast.ClassDef):
                if inspect.isclass(member):
                    self.add_class(full, child, member)
            elif child is not owner.code and child.name not in ("__new__", "__init__"):
                kind = "static" if re.search("staticmethod|classmethod", marks) else "method"
                kind = "property" if "property" in marks else kind
                kind, full = ("setter", full + "=") if ".setter" in marks else (kind, full)
                self.entries[full] = Entry(full, kind, child, member, owner)
                self.entries[full].overload(_overloads(node.body, full))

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
        return [text_of(node)]

    def resolve(self, entry: Entry, node: ast.expr) -> Entry | None:
        head, _, name = text_of(node).rpartition(".")
        owner = entry.owner or entry
        if head in ("self", "cls") or head.startswith("super("):
            for base in getattr(owner.live, "__mro__", ())[head.startswith("super(") :]:
                found = self.entries.get(f"{base.__name__}.{name}".removesuffix(".__init__"))
                if found:
                    return found
        return self.entries.get(text_of(node))

    def callee(self, entry: Entry, node: ast.expr) -> list[Usage]:
        found = self.resolve(entry, node)
        if found:
            if found.name not in entry.callees and len(found.callers) < 8:
                found.callers.append([node.lineno, text_of(node) + "(…)", entry.name])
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
        guards, raises, fronts = [], [], {}
        for node in _own_nodes(entry.code) if entry.code else ():
            if isinstance(node, (ast.If, ast.While)):
                guards.append([node.lineno, text_of(node.test), ""])
                fronts[node.body[-1]] = node.test
            elif isinstance(node, ast.Raise) and node.exc:
                raises.append([node.lineno, text_of(node), text_of(fronts.get(node))])
            elif isinstance(node, ast.Assert):
                raises.append([node.lineno, "raise AssertionError", f"not ({text_of(node.test)})"])
        return {"guards": guards, "raises": raises}

    def describe(self, entry: Entry, foreign: Foreign) -> Message:
        node, code = entry.node, entry.code
        for parameter in entry.parameters:
            usage = entry.usages[parameter["name"]]
            parameter.update(doc=usage.doc, usage=usage.report())
            parameter["domain"] = foreign.miner.report(entry, parameter)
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
            # A decorator may have been given the docstring.
            given = entry.kind == "function" and not entry.doc and node.decorator_list
            doc, start = (entry.whole_doc(), given[0]) if given else (entry.doc, node)
            found["examples"] = texts.examples(doc, subject.current().source, start.lineno)
            found["literals"] = (self.literals(code or node) + texts.quoted(entry.doc))[:96]
        if code:
            yields = any(isinstance(n, (ast.Yield, ast.YieldFrom)) for n in _own_nodes(code))
            found.update(is_async=isinstance(code, ast.AsyncFunctionDef), is_generator=yields)
            found["returns"] = text_of(code.returns)
        if entry.kind == "class":
            found["bases"] = [base.__name__ for base in entry.bases()] + foreign.protocols(entry)
            found["members"] = [name for name in entry.members() if name[:2] != "__"]
            found["abstract"] = entry.stubs()
            found["values"] = texts.members(entry.name, entry.live)
        return found

    def checked_classes(self) -> list[type]:
        """Those that isinstance checks name."""
        found = [
            self.value(name)
            for node in ast.walk(self.tree)
            if isinstance(node, ast.Call) and text_of(node.func) == "isinstance" and node.args
            for name in getattr(node.args[-1], "elts", node.args[-1:])
        ]
        return [kind for kind in found if inspect.isclass(kind)]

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


@functools.cache
def _survey() -> Survey:
    target = subject.current()
    return Survey(target.module, ast.parse(target.source))


def docstrings(request: Message, emit: Emit) -> Message:
    """Those that may describe a parameter. Their entries come back with the request to gather."""
    found = [
        entry.whole_doc()
        for entry in _survey().entries.values()
        if any(re.search(ENTRY.format(name), entry.whole_doc()) for name in entry.usages)
    ]
    return {"docs": list(dict.fromkeys(found))}


def _document(entry: Entry, entries: Message, miner: Miner) -> None:
    for name, (kind, text) in entries.get(entry.whole_doc(), {}).items():
        if name in entry.usages:
            entry.usages[name].doc = (f"({kind}) {text}" if kind else text)[:600]
            entry.documented.add(name)
            miner.prose[entry.usages[name].doc] = [kind, text[:2000]]


@functools.cache
def project(root: str | None) -> Project:
    return Project(root, subject.current().module)


def gather(request: Message, emit: Emit) -> Message:
    target, survey = subject.current(), _survey()
    tree = survey.tree
    miner = Miner(survey.entries, project(request.get("project")))
    entries = sorted(survey.entries.values(), key=lambda entry: entry.node.lineno)
    for entry in entries:
        _document(entry, request.get("entries") or {}, miner)
        survey.read(entry)
    for _ in range(3):
        for entry in entries:
            for usage in [*entry.usages.values(), *(() if entry.owner else entry.fields.values())]:
                usage.spread()
    for entry in entries:
        miner.describe(entry)
    foreign = Foreign(miner)
    foreign.gather(survey.checked_classes())
    nodes = list(ast.walk(tree))
    imported = [a.name for n in nodes if isinstance(n, ast.Import) for a in n.names]
    imported += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    imported += ["asyncio" for n in nodes if isinstance(n, ast.AsyncFunctionDef)]
    packages = (name.partition(".")[0] for name in [target.module.__name__, *imported])
    return {
        "doc": ast.get_docstring(tree) or "",
        "examples": texts.examples(ast.get_docstring(tree) or "", subject.current().source, 1),
        "callables": [survey.describe(entry, foreign) for entry in entries],
        "foreign": [survey.describe(entry, foreign) for entry in foreign.entries],
        "libraries": [name for name in dict.fromkeys(packages) if name in sys.modules],
        "unusable": survey.unusable,
        "goals": probes.instrument(target.source)[1],
        "names": {**survey.names(), **foreign.imports},
        "instances": survey.instances(),
        "for_grading": miner.for_grading(),
        "rebound": shared.changed_globals(tree, survey.scope),
        "attributes": shared.changed_attributes(tree, survey.scope),
        "literals": survey.literals(tree)[:400],
    }

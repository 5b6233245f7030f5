"""Gives each parameter its domain: the limits of each source, in the order in which they count."""

from __future__ import annotations

import ast
import contextlib
import inspect
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .. import Message
from ..search import texts
from . import hints, prose
from .guards import Guards, value_of
from .limits import Limits
from .project import Call, Project

if TYPE_CHECKING:
    from ..search.callables import Entry

MAX_CANDIDATES = 4
PLAIN_TYPES = (int, float, bool, str, bytes, list, tuple, dict, set)
ARRAY_CALLS = re.compile(
    r"(np|numpy|torch)\.(random\.)?(array|tensor|zeros|ones|eye|arange|linspace|randn?)"
)


def _union(*types: str) -> str:
    return " | ".join(dict.fromkeys(part for text in types for part in prose.alternatives(text)))


class Miner:
    def __init__(self, entries: dict[str, Entry], project: Project) -> None:
        self.entries, self.project = entries, project
        self.classes = hints.Classes()
        self.calls = project.calls(list(entries))
        self.candidates: dict[frozenset[str], list[type]] = {}
        self.prose: dict[str, list[str]] = {}  # a parameter's documentation -> [type, description]

    def names(self, entry: Entry, module: str) -> dict[str, Any]:
        """What the names in a callable's annotations mean."""
        found = dict(hints.namespace(module))
        owner = entry.live if entry.kind == "class" else entry.owner and entry.owner.live
        if inspect.isclass(owner):
            nested = {name: each for name, each in vars(owner).items() if inspect.isclass(each)}
            found = {**nested, **found, "Self": owner}
        for holder in (owner, getattr(entry.live, "__func__", entry.live)):
            variables = getattr(holder, "__type_params__", ())
            found.update({v.__name__: v for v in variables} if type(variables) is tuple else {})
        return found

    def annotated(self, entry: Entry, name: str) -> Limits:
        module, *annotations = entry.annotations[name]
        names = self.names(entry, module)
        found = [hints.resolve(annotation, names) for annotation in annotations] or [Any]
        limits = self.classes.limits(found[0], entry.line)
        if len(found) > 1:  # one for each overload
            limits = self.classes.limits(names["_union"][tuple(found)], entry.line)
        return limits

    def type_named(self, entry: Entry, code: str) -> str:
        """The plain form of a type in a docstring or an isinstance check; "" if there is none."""
        hint = hints.resolve(code, self.names(entry, self.project.module.__name__))
        if isinstance(hint, hints.Unresolved):
            libraries = [
                sys.modules.get(name) for name in ("torch", "numpy", "pathlib", "datetime")
            ]
            known = [getattr(m, hint.__name__, None) for m in libraries if code != "object"]
            found = [*self.project.named(hint.__name__), *filter(inspect.isclass, known)]
            hint = found[0] if found else Any
        kinds = hint if isinstance(hint, tuple) else (hint,)
        text = _union(*map(self.classes.text, kinds))
        return "" if "Any" in text.split(" | ") else text

    def documented(self, entry: Entry, name: str, annotation: str) -> list[Limits]:
        kind, text = self.prose.get(entry.usages[name].doc, ("", ""))
        text += prose.shape_section(f"{entry.doc}\n{entry.owner.doc if entry.owner else ''}", name)
        found = prose.read(name, kind, text, annotation, lambda code: self.type_named(entry, code))
        for limits in found:
            limits.line = entry.line
            limits.firm &= name in entry.documented or not entry.usages[name].doc
        return found

    def used_as(self, entry: Entry, name: str) -> str:
        """The other types that the code makes room for."""
        usage = entry.usages[name].seen
        found = [self.type_named(entry, code) for code in usage["types"]]
        return _union(*found, "None" * ("none" in usage["flags"]))

    def defaulted(self, entry: Entry, parameter: Message) -> Limits:
        found = Limits("default", entry.line, firm=False)
        with contextlib.suppress(Exception):
            value = value_of(
                ast.parse(parameter["fallback"], mode="eval").body, vars(self.project.module)
            )
            if type(value) in PLAIN_TYPES or texts.members("", type(value)):
                found.type = self.classes.text(type(value))
        return found

    def arguments(self, entry: Entry, name: str) -> Iterator[tuple[Call, ast.expr]]:
        positions = [p["name"] for p in entry.parameters if p["kind"] in ("positional", "ordinary")]
        for call in self.calls.get(entry.name, ()):
            node = call.arguments.get(positions.index(name) if name in positions else name)
            node = node or call.arguments.get(name)
            if node:
                yield call, node

    def called(self, entry: Entry, name: str) -> Limits:
        """The types that the project passes. Its values become constants to try."""
        found = Limits("call site", firm=False)
        for call, node in self.arguments(entry, name):
            kind = self.type_of(entry, node)
            if kind and all(
                self.type_of(entry, n) for n in ast.walk(node) if isinstance(n, ast.Call)
            ):
                free = [n for n in ast.walk(node) if isinstance(n, ast.Name)]
                if len(free) == sum(isinstance(n, ast.Call) for n in ast.walk(node)):
                    entry.usages[name].add("constants", ast.unparse(node))
            if kind and not found.type:
                found.origin, found.line = f"call site in {call.path}", call.line
            found.type = _union(found.type, kind)
        return found if found.type != "None" else Limits("call site")

    def type_of(self, entry: Entry, node: ast.expr) -> str:
        if isinstance(node, ast.Call):
            called = ast.unparse(node.func)
            if ARRAY_CALLS.fullmatch(called):
                return self.type_named(entry, "Tensor" if called[0] == "t" else "ndarray")
            return (
                self.type_named(entry, called) if called[0].isupper() and "." not in called else ""
            )
        if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            item = _union(*(self.type_of(entry, each) or "?" for each in node.elts))
            item = "float" if item in ("int | float", "float | int") else item
            whole = type(node).__name__.lower()
            plain = not item or "?" in item or len(item) > 40
            return whole if plain else f"{whole}[{item}{', ...' * (whole == 'tuple')}]"
        if isinstance(node, (ast.Dict, ast.Lambda, ast.JoinedStr)):
            return {ast.Dict: "dict", ast.Lambda: "Callable"}.get(type(node), "str")
        with contextlib.suppress(ValueError, TypeError):
            value = ast.literal_eval(node)
            return self.classes.text(type(value)) if value is not ... else ""
        return ""

    def having(self, wanted: set[str]) -> list[type]:
        """The project's classes that have all of these attributes, the target's own first."""
        key = frozenset(wanted)
        if key not in self.candidates:
            own = [e.live for e in self.entries.values() if wanted <= set(e.members())]
            found = [kind for kind in own if not hints.is_protocol(kind)]
            found = found or [k for k in self.project.classes(wanted) if not hints.is_protocol(k)]
            self.candidates[key] = found[:MAX_CANDIDATES]
        return self.candidates[key]

    def shaped_like(self, entry: Entry, usage: Any) -> str:
        """The classes that have what the code reads of a value, unless plain data has that too."""
        wanted = {name for name in usage.seen["attributes"] if not name.startswith("__")}
        arrays = [
            getattr(sys.modules.get(m), n, int)
            for m, n in (("numpy", "ndarray"), ("torch", "Tensor"))
        ]
        if not wanted and usage.inner and "iterated" in usage.seen["flags"]:
            item = self.shaped_like(entry, usage.inner)
            return item and f"Iterable[{item}]"
        if not wanted or any(wanted <= set(dir(kind)) for kind in (*PLAIN_TYPES, *arrays)):
            return ""
        return _union(*map(self.classes.text, self.having(wanted)))

    def domain(self, entry: Entry, parameter: Message, guard: Limits | None) -> list[Limits]:
        name = parameter["name"]
        annotated = self.annotated(entry, name)
        found = [annotated, *self.documented(entry, name, annotated.type), guard or Limits("")]
        found += [self.defaulted(entry, parameter), self.called(entry, name)]
        if not any(limits.type for limits in found) and entry.node:
            found.append(
                Limits("use", entry.line, False, self.shaped_like(entry, entry.usages[name]))
            )
        if parameter["kind"] in ("rest", "options"):  # the others speak of the whole, not an item
            found = found[:1]
        said: dict[str, str] = {}
        for limits in sorted(found, key=lambda limits: not limits.firm):
            if limits.type and limits not in (annotated, guard):
                limits.type = _union(limits.type, self.used_as(entry, name))
            if said.get("type", limits.type) in ("int", "int | None"):
                limits.range = limits.range.whole()
            for facet, text in limits.stated().items():
                known = said.get(facet) or facet == "rank" and said.get("shape")
                if known and (facet == "type" or not limits.firm or known == text):
                    limits.forget(facet)
                said.setdefault(facet, text)
        return [limits for limits in found if limits.stated()]

    def describe(self, entry: Entry) -> None:
        guards = Guards([parameter["name"] for parameter in entry.parameters], self.classes)
        if entry.code:
            guards.read(entry.code, vars(self.project.module))
        for parameter in entry.parameters:
            parameter["domain"] = [
                {"limits": str(each), "origin": each.origin, "line": each.line, "firm": each.firm}
                for each in self.domain(entry, parameter, guards.limits.get(parameter["name"]))
            ]

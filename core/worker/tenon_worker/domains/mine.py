"""Gives each parameter its domain: the limits of each source, in the order in which they count."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import inspect
import re
import sys
import typing
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .. import Message
from ..search import texts
from ..search.usage import Usage
from . import hints, prose, uses, variables
from .guards import Guards, guard_lines, value_of
from .limits import Limits
from .project import Call, Project

if TYPE_CHECKING:
    from ..search.callables import Entry

MAX_CANDIDATES = 4
MANY = ("rest", "options")
PLAIN_TYPES = (int, float, bool, str, bytes, list, tuple, dict, set)
ADMITS = {
    "float": "int",
    "ArrayLike": "list tuple ndarray Tensor int float",
    "Iterable": "list tuple set dict ndarray Tensor",
    "Mapping": "dict",
}
ARRAY_CALLS = re.compile(
    r"(np|numpy|torch)\.(random\.)?(array|tensor|zeros|ones|eye|arange|linspace|randn?)"
)


def _union(*types: str) -> str:
    return " | ".join(dict.fromkeys(part for text in types for part in prose.alternatives(text)))


def _beyond(types: str, known: str) -> str:
    """Those of the types that are of another kind than any known one."""
    heads = {re.sub(r"\[.*|.*\.", "", each) for each in prose.alternatives(known)}
    for head in list(heads):
        heads.update(ADMITS.get(head, "").split())
    others = [t for t in prose.alternatives(types) if re.sub(r"\[.*|.*\.", "", t) not in heads]
    return _union(*others) if "Literal" not in heads else ""


class Miner:
    def __init__(self, entries: dict[str, Entry], project: Project) -> None:
        self.entries, self.project = entries, project
        self.classes = hints.Classes()
        modules = filter(inspect.ismodule, vars(project.module).values())
        self.libraries = {module.__name__.partition(".")[0] for module in modules}
        self.calls = project.calls(list(entries))
        self.candidates: dict[tuple[frozenset[str], bool], list[type]] = {}
        self.prose: dict[str, list[str]] = {}  # a parameter's documentation -> [type, description]
        self.whole_calls: Message = {}
        self.domains: dict[Usage, tuple[Entry, list[Limits]]] = {}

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

    def hint(self, entry: Entry, name: str) -> Any:
        """The union of a parameter's annotations, of which each overload has one."""
        module, *annotations = entry.annotations[name]
        names = self.names(entry, module)
        found = [
            hints.resolve(re.sub(r"\w+\.Self\b", "Self", a) if type(a) is str else a, names)
            for a in annotations
        ]
        return names["_union"][tuple(found)] if len(found) > 1 else [*found, Any][0]

    def variables(self, entry: Entry) -> Message:
        owner = entry.live if entry.kind == "class" else entry.owner and entry.owner.live
        own = getattr(owner, "__parameters__", ())
        names = entry.usages if type(own) is tuple and own else ()
        return {name: list(variables.places(self.hint(entry, name), own)) for name in names}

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
        said = prose.in_passing(entry.doc, name)
        text = f"{text.rstrip('.')}.{said}" if text and said else text or said
        text += prose.shape_section(f"{entry.doc}\n{entry.owner.doc if entry.owner else ''}", name)
        found = prose.read(name, kind, text, annotation, lambda code: self.type_named(entry, code))
        if self.libraries & {"torch", "jax", "tensorflow"} or "numpy" not in self.libraries:
            found[1].type = "" if found[0].type else found[1].type  # "array" is no ndarray here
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
            if ARRAY_CALLS.fullmatch(called) and node.args:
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

    def having(self, wanted: set[str], as_data: bool = False) -> list[type]:
        """The project's classes that have all of these attributes, the target's own first."""

        def fits(kind: type) -> bool:
            has_method = any(inspect.isfunction(getattr(kind, name, None)) for name in wanted)
            return not hints.is_protocol(kind) and not (as_data and has_method)

        key = frozenset(wanted), as_data
        if key not in self.candidates:
            own = [e.live for e in self.entries.values() if wanted <= set(e.members())]
            found = list(filter(fits, own)) or list(filter(fits, self.project.classes(wanted)))
            self.candidates[key] = found[:MAX_CANDIDATES]
        return self.candidates[key]

    def shaped_like(self, entry: Entry, usage: Usage) -> str:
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
        flags = usage.seen["flags"]
        kinds = [*map(self.classes.text, self.having(wanted, "has_methods" not in flags))]
        # `if end is None: begin, end = begin.begin, begin.end` takes an interval or a number.
        return _union(*kinds, "float" * bool(kinds and "ordered" in flags))

    def domain(
        self, entry: Entry, parameter: Message, guard: Limits, more: list[Limits]
    ) -> list[Limits]:
        name = parameter["name"]
        annotated = self.classes.limits(self.hint(entry, name), entry.line)
        documented, usual = self.documented(entry, name, annotated.type)
        called = self.called(entry, name)
        beyond = _beyond(called.type, _union(documented.type, self.used_as(entry, name)))
        if documented.type and beyond and not annotated.type:  # such calls cannot be invalid
            usual.type = usual.type or documented.type
            documented.type = _union(documented.type, beyond)
        found = [annotated, documented, usual, guard, self.defaulted(entry, parameter), called]
        if not any(limits.type for limits in found) and entry.node:
            found.append(
                Limits("use", entry.line, False, self.shaped_like(entry, entry.usages[name]))
            )
        found += more
        if parameter["kind"] in MANY:  # the others speak of the whole, not an item
            found = found[:1]
        said: dict[str, str] = {}
        for limits in sorted(found, key=lambda limits: not limits.firm):
            if limits.type and limits not in (annotated, guard):
                limits.type = _union(limits.type, self.used_as(entry, name))
            if said.get("type", limits.type) in ("int", "int | None"):
                limits.range = limits.range.whole()
            for facet, text in limits.stated().items():
                known = said.get(facet) or facet == "rank" and said.get("shape")
                narrows = facet == "type" and limits.origin == "docstring" and not annotated.type
                repeats = facet == "type" or not limits.firm and facet != "shape"
                if known == text or known and repeats and not narrows:
                    limits.forget(facet)
                said.setdefault(facet, text)
        return [limits for limits in found if limits.stated()]

    def overloads(self, entry: Entry) -> list[Message]:
        """None if they name the parameters differently, since arguments are known by name.
        `f(a: AnyStr, b: AnyStr)` has one for str and one for bytes."""
        scope = self.names(entry, self.project.module.__name__)
        variants = [(variant, scope) for variant in entry.overloads]
        words = re.findall(r"\w+", " ".join(p["annotation"] for p in entry.parameters))
        for word in () if variants else dict.fromkeys(words):
            variable = scope.get(word)
            if isinstance(variable, typing.TypeVar) and words.count(word) > 1 and not variants:
                kinds = variable.__constraints__
                variants = [(entry.parameters, {**scope, word: kind}) for kind in kinds]
        found = []
        for variant, names in variants if len(variants) > 1 else ():
            if any(p["name"] not in entry.usages or p["kind"] in MANY for p in variant):
                return []
            hinted = {p["name"]: hints.resolve(p["annotation"] or Any, names) for p in variant}
            types = {name: self.classes.text(hint) for name, hint in hinted.items()}
            required = [p["name"] for p in variant if not p["fallback"]]
            found.append({"types": types, "required": required})
        return found

    def same_forms(self, entry: Entry) -> Iterator[tuple[str, Limits]]:
        """Gives axes in common to a parameter with "the same shape as x", and to x."""
        for name in sorted(entry.documented):
            text = self.prose[entry.usages[name].doc][1]
            other, shape, firm = prose.same_form(text, set(entry.usages) - {name})
            own = self.documented(entry, other, "")[0].shape if other and firm else []
            if len(own) == 1 and not re.search(r"[*.]", own[0]):  # all of its axes have names
                yield name, Limits("docstring", entry.line, shape=own)
            elif other:
                for each in (name, other):
                    yield each, Limits("docstring", entry.line, firm, shape=[shape])

    def for_grading(self) -> Message:
        """What grade.py needs beside the domains."""
        return {"classes": self.classes.homes(), "callables": self.whole_calls}

    def describe(self, entry: Entry) -> None:
        guards = Guards([parameter["name"] for parameter in entry.parameters], self.classes)
        shown: dict[str, Limits] = {}
        if entry.code:
            guards.read(entry.code, vars(self.project.module))
            shown = uses.read(entry.code, set(entry.usages), vars(self.project.module))
        self.whole_calls[entry.name] = {
            "guards": guard_lines(entry.code, set(entry.usages)) if entry.code else [],
            "overloads": self.overloads(entry),
            "variables": self.variables(entry),
        }
        tied = list(self.same_forms(entry))
        for parameter in entry.parameters:
            name = parameter["name"]
            more = [*(limits for each, limits in tied if each == name), shown.get(name, Limits(""))]
            domain = self.domain(entry, parameter, guards.limits.get(name, Limits("")), more)
            self.domains[entry.usages[name]] = entry, domain

    def handed_on(self, usage: Usage) -> list[Limits]:
        """From the parameter that a value is passed on to: its choices, or all of its domain if
        nothing else is known of the value."""
        reached = list(usage.handed_to)
        for each in reached:
            reached += [other for other in each.handed_to if other not in reached]
        own = self.domains[usage][1]
        takers = [
            self.domains[each] for each in reached if each in self.domains and each is not usage
        ]
        found = [
            dataclasses.replace(limits, origin=f"use in {entry.name}", firm=False)
            for entry, domain in takers
            for limits in domain
            if limits.choices or not own and len(takers) == 1
        ]
        if not own or any(limits.choices or "Literal[" in limits.type for limits in own):
            return [] if own else found
        choices = [choice for limits in found for choice in limits.choices]
        return [Limits(each.origin, each.line, False, choices=choices) for each in found[:1]]

    def report(self, entry: Entry, parameter: Message) -> list[Message]:
        """Once every callable has been described."""
        usage = entry.usages[parameter["name"]]
        passed = [] if parameter["kind"] in MANY else self.handed_on(usage)
        return [
            {"limits": str(each), "origin": each.origin, "line": each.line, "firm": each.firm}
            for each in [*self.domains[usage][1], *passed]
        ]

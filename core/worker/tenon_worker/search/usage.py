"""What a function's code does with each of its parameters."""

from __future__ import annotations

import ast
from typing import Any, Callable, Union

from .. import Message

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
LISTS = ("flags", "types", "attributes", "constants", "keys", "aliases")
ITERATING = {"len", "list", "tuple", "set", "sorted", "iter", "enumerate", "zip", "sum", "reversed"}


class Usage:
    def __init__(self, name: str = "", depth: int = 0) -> None:
        self.name, self.depth, self.arity = name, depth, -1
        self.seen: dict[str, dict[str, None]] = {field: {} for field in LISTS}
        self.inner: Usage | None = None
        self.handed_to: list[Usage] = []
        self.doc = ""

    def add(self, field: str, *texts: str) -> None:
        for text in texts:
            if len(self.seen[field]) < 48 and len(text) < 160:
                self.seen[field][text] = None

    def item(self) -> Usage:
        if self.depth >= 2:
            return Usage(depth=self.depth)
        self.inner = self.inner or Usage(depth=self.depth + 1)
        return self.inner

    def absorb(self, other: Usage) -> None:
        for field in LISTS:
            self.add(field, *other.seen[field])
        if other.name and other.name != self.name:
            self.add("aliases", other.name)
        self.arity = max(self.arity, other.arity)
        self.doc, other.doc = self.doc or other.doc, other.doc or self.doc
        if other.inner and self.depth < 2:
            self.item().absorb(other.inner)

    def spread(self) -> None:
        for other in self.handed_to:
            self.absorb(other)
        if self.inner:
            self.inner.spread()

    def report(self) -> Message:
        found: Message = {field: list(texts) for field, texts in self.seen.items() if texts}
        return {**found, "arity": self.arity, "item": self.inner and self.inner.report()}


class Reader(ast.NodeVisitor):
    """Follows parameters through plain assignments, loops, `self.name` and calls."""

    def __init__(
        self,
        names: dict[str, Usage],
        fields: dict[str, Usage],
        constants: Callable[[ast.expr, bool], list[str]],
        callee: Callable[[ast.expr], list[Usage]],
    ) -> None:
        self.names, self.fields = dict(names), fields
        self.constants, self.callee = constants, callee

    def find(self, node: ast.AST) -> Usage | None:
        if isinstance(node, ast.Name):
            return self.names.get(node.id)
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
            return self.fields.setdefault(node.attr, Usage(node.attr))
        if isinstance(node, ast.BoolOp):
            return self.find(node.values[0])
        if isinstance(node, ast.IfExp):
            return self.find(node.body) or self.find(node.orelse)
        if isinstance(node, ast.Subscript):
            whole = self.find(node.value)
            return whole and (whole if isinstance(node.slice, ast.Slice) else whole.item())
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            whole = self.find(node.func.value)
            if whole and node.func.attr in ("get", "pop"):
                return whole.item()
            if node.func.attr in ("lower", "upper", "strip", "values", "copy"):
                return whole
        if isinstance(node, ast.Call) and node.args:
            called = ast.unparse(node.func)
            if called in ("list", "tuple", "sorted", "iter", "reversed") or "convert" in called:
                return self.find(node.args[0])
        return None

    def note(self, node: ast.AST, field: str, *texts: str) -> None:
        usage = self.find(node)
        if usage:
            usage.add(field, *texts)

    def bind(self, target: ast.expr, usage: Usage | None) -> None:
        if usage and isinstance(target, ast.Name):
            self.names.setdefault(target.id, usage)
        elif usage and isinstance(target, (ast.Tuple, ast.List)):
            usage.add("flags", "iterated")
            for element in target.elts:
                self.bind(element, usage.item())
        elif usage and isinstance(target, ast.Attribute):
            field = self.find(target)
            usage.handed_to += [field] if field else []

    def loop(self, target: ast.expr, source: ast.expr) -> None:
        called = ast.unparse(source.func) if isinstance(source, ast.Call) else ""
        if isinstance(source, ast.Call) and isinstance(target, ast.Tuple):
            if called == "zip":
                for element, argument in zip(target.elts, source.args):
                    self.loop(element, argument)
            elif called == "enumerate" and source.args:
                self.loop(target.elts[-1], source.args[0])
            elif isinstance(source.func, ast.Attribute) and source.func.attr == "items":
                self.loop(target.elts[-1], source.func.value)
        usage = self.find(source)
        if usage:
            usage.add("flags", "iterated")
            self.bind(target, usage.item())

    def generic_visit(self, node: Any) -> None:
        for clause in getattr(node, "generators", ()):
            self.loop(clause.target, clause.iter)
        if isinstance(node, (ast.For, ast.AsyncFor)):
            self.loop(node.target, node.iter)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            for target in getattr(node, "targets", None) or [node.target]:  # type: ignore[union-attr]
                self.bind(target, self.find(node.value))
        elif isinstance(node, (ast.If, ast.IfExp, ast.While)):
            self.note(node.test, "flags", "tested")
        elif isinstance(node, ast.UnaryOp):
            negated = isinstance(node.op, ast.Not)
            self.note(node.operand, "flags", "tested" if negated else "arithmetic")
        elif isinstance(node, (ast.BinOp, ast.AugAssign)):
            sides = [side for side in ast.iter_child_nodes(node) if isinstance(side, ast.expr)]
            textual = any(isinstance(getattr(side, "value", 0), str) for side in sides)
            for side in sides:
                self.note(side, *(("types", "str") if textual else ("flags", "arithmetic")))
        elif isinstance(node, ast.withitem):
            self.note(node.context_expr, "flags", "entered")
        elif isinstance(node, ast.Starred):
            self.note(node.value, "flags", "iterated")
        elif isinstance(node, ast.Attribute):
            self.note(node.value, "attributes", node.attr)
        elif isinstance(node, ast.Subscript):
            self.note(node.value, "flags", "indexed")
            self.note(node.value, "keys", *self.constants(node.slice, False))
            self.note(node.slice, "constants", *self.constants(node.value, True))
        elif isinstance(node, ast.Compare):
            self.comparison(node)
        elif isinstance(node, ast.Call):
            self.call(node)
        super().generic_visit(node)

    def comparison(self, node: ast.Compare) -> None:
        for left, operator, right in zip(
            [node.left, *node.comparators], node.ops, node.comparators
        ):
            inside = isinstance(operator, (ast.In, ast.NotIn))
            if ast.unparse(right) == "None":
                self.note(left, "flags", "none")
                continue
            self.note(left, "constants", *self.constants(right, inside))
            self.note(right, "keys" if inside else "constants", *self.constants(left, False))
            if inside:
                self.note(right, "flags", "iterated")
            elif isinstance(operator, (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
                self.note(left, "flags", "ordered")
                self.note(right, "flags", "ordered")

    def call(self, node: ast.Call) -> None:
        called, arguments = ast.unparse(node.func), node.args
        usage = self.find(node.func)
        if usage:
            usage.add("flags", "called")
            if not any(isinstance(argument, ast.Starred) for argument in arguments):
                usage.arity = len(arguments)
        if isinstance(node.func, ast.Attribute):
            self.note(node.func.value, "flags", "has_methods")
        if called == "isinstance" and len(arguments) == 2:
            for kind in getattr(arguments[1], "elts", [arguments[1]]):
                self.note(arguments[0], "types", ast.unparse(kind))
        elif called in ("hasattr", "getattr") and len(arguments) > 1:
            name = getattr(arguments[1], "value", None)
            self.note(arguments[0], "attributes", *([name] if isinstance(name, str) else []))
        elif arguments and (called in ITERATING or called in ("callable", "range")):
            flag = {"callable": "called", "range": "arithmetic"}.get(called, "iterated")
            self.note(arguments[0], "flags", flag)
        elif arguments and isinstance(node.func, ast.Attribute):
            if node.func.attr in ("get", "pop", "setdefault"):
                self.note(node.func.value, "keys", *self.constants(arguments[0], False))
                self.note(arguments[0], "constants", *self.constants(node.func.value, True))
            elif node.func.attr in ("startswith", "endswith"):
                self.note(node.func.value, "constants", *self.constants(arguments[0], False))
            elif node.func.attr in ("match", "search", "fullmatch", "findall", "finditer"):
                self.note(arguments[-1], "types", "str")
        self.hand_over(node)

    def hand_over(self, node: ast.Call) -> None:
        parameters = self.callee(node.func)
        by_name = {parameter.name: parameter for parameter in parameters}
        pairs = list(zip(node.args, parameters))
        pairs += [(k.value, by_name.get(k.arg, Usage(k.arg))) for k in node.keywords if k.arg]
        for argument, parameter in pairs:
            usage = self.find(argument)
            if usage:
                usage.handed_to.append(parameter)
            elif isinstance(argument, ast.Constant):
                parameter.add("constants", *self.constants(argument, False))
        for keyword in node.keywords:
            if not keyword.arg:
                self.note(keyword.value, "keys", *(repr(name) for name in by_name))

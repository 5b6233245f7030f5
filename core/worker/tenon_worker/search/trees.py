"""Parses recipes and examples into the trees of core/cases/model/node.h.

A node is {k: kind, t: text, c: children, kw: keyword}. What the search has no kind for is a
"form": its text with a mark in the place of each child.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import inspect
import re
from typing import Any

from .. import Emit, Message, subject
from . import scope, texts

HOLE = "_hole_"
SCOPES = (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SEQUENCES = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set"}


def _is_needless_cast(call: ast.Call) -> bool:
    """As in `int(5)`, which linters refuse."""
    given = [type(each.value).__name__ for each in call.args if isinstance(each, ast.Constant)]
    return len(call.args) == 1 and not call.keywords and given == [_dotted(call.func)]


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        head = _dotted(node.value)
        return head and f"{head}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def stored_names(node: ast.AST) -> set[str]:
    found = set()
    for child in ast.walk(node):
        if isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            found.add(child.id)
        elif isinstance(child, ast.arg):
            found.add(child.arg)
    return found


def _node(kind: str, text: str = "", children: list[Message] | None = None) -> Message:
    return {"k": kind, "t": text, "c": children or []}


class Converter(ast.NodeTransformer):
    """With `own`, names mean what they do in the target, and unknown ones become holes."""

    def __init__(self, own: bool, exported: dict[int, str]) -> None:
        self.own, self.exported = own, exported
        self.bound: set[str] = set()
        self.local: set[str] = set()
        self.imports: dict[str, str] = {}
        self.marked: list[Message] = []

    def name(self, dotted: str) -> Message:
        head, *rest = dotted.split(".")
        if head in self.local:
            return _node("code", dotted)
        if head in self.bound:
            return _node("name", dotted)
        spellings, symbols = scope.settings["spellings"], scope.settings["symbols"]
        if self.own and head in spellings and head not in self.imports:
            dotted = ".".join([spellings[head], *rest])
            found = self.exported_as(dotted)
            return found or _node("name", dotted)
        known = head in symbols or head in self.imports or hasattr(builtins, head)
        if head.startswith(HOLE) or self.own and not known:
            hole = _node("hole", head[len(HOLE) :] if head.startswith(HOLE) else "?" + head)
            return _node("form", ".".join(["\1", *rest]), [hole]) if rest else hole
        return self.own and self.exported_as(dotted) or _node("name", dotted)

    def exported_as(self, dotted: str) -> Message | None:
        """`nn.Linear` in an example is the target's own Linear."""
        parts = dotted.split(".")
        with contextlib.suppress(Exception):
            names: dict[str, Any] = {}
            exec(self.imports.get(parts[0], ""), names)
            value = scope.evaluate(parts[0], names)
            for count in range(1, len(parts) + 1):
                own = self.exported.get(id(value))
                if own:
                    text = ".".join([scope.settings["spellings"][own], *parts[count:]])
                    return {**_node("name", text), "own": ".".join([own, *parts[count:]])}
                value = getattr(value, parts[count])
        return None

    def constant(self, value: Any) -> Message:
        if isinstance(value, str) and (
            value.isprintable() or value.isascii() and "\0" not in value
        ):
            harmless = value.lstrip("/~.") if texts.names_a_real_path(value) else value
            return _node("str", harmless)
        kind = {int: "int", float: "float", bool: "bool", type(None): "none"}.get(type(value))
        return _node(kind or "code", "..." if value is ... else repr(value).replace("inf", "1e999"))

    def call(self, node: ast.Call) -> Message:
        function = node.func
        head = _dotted(function).partition(".")[0]
        on_value = not head or head in self.bound or head.startswith(HOLE)
        if isinstance(function, ast.Attribute) and on_value:
            found = _node("method", function.attr, [self.operand(function.value)])
        else:
            found = _node("call", "", [self.operand(function)])
        for argument in node.args:
            if isinstance(argument, ast.Starred):
                found["c"].append({**self.operand(argument.value), "kw": "*"})
            else:
                found["c"].append(self.tree(argument))
        found["c"] += [{**self.tree(k.value), "kw": k.arg or "**"} for k in node.keywords]
        return found

    def operand(self, node: ast.expr) -> Message:
        bare = isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Lambda, ast.IfExp, ast.Compare))
        return _node("form", "(\1)", [self.tree(node)]) if bare else self.tree(node)

    def tree(self, node: ast.expr) -> Message:
        if _dotted(node):
            return self.name(_dotted(node))
        if isinstance(node, ast.Constant):
            return self.constant(node.value)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            number = getattr(node.operand, "value", None)
            if isinstance(number, (int, float)):
                return self.constant(-number)
        if isinstance(node, ast.Call):
            return self.tree(node.args[0]) if _is_needless_cast(node) else self.call(node)
        if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            return _node(SEQUENCES[type(node)], "", [self.tree(item) for item in node.elts])
        if isinstance(node, ast.Dict) and all(node.keys):
            pairs = zip(node.keys, node.values)
            return _node("dict", "", [self.tree(part) for pair in pairs for part in pair if part])
        return self.form(node)

    def form(self, node: ast.AST) -> Message:
        outer, self.marked = self.marked, []
        text = ast.unparse(self.generic_visit(node))
        marked, self.marked = self.marked, outer
        order = [marked[int(number)] for number in re.findall(r"_mark(\d+)_", text)]
        return _node("form", re.sub(r"_mark\d+_", "\1", text), order)

    def mark(self, child: Message) -> str:
        self.marked.append(child)
        return f"_mark{len(self.marked) - 1}_"

    def generic_visit(self, node: ast.AST) -> ast.AST:
        outer = self.local
        if isinstance(node, (*SCOPES, *COMPREHENSIONS)):
            self.local = outer | stored_names(node)
        if not isinstance(node, ast.JoinedStr):
            super().generic_visit(node)
        self.local = outer
        return node

    def visit(self, node: ast.AST) -> ast.AST:
        primary = isinstance(node, (ast.Constant, ast.Call, ast.List, ast.Dict)) or _dotted(node)
        if primary and isinstance(node, ast.expr):
            return ast.Name(self.mark(self.tree(node)), ast.Load())
        return self.generic_visit(node)

    def statements(self, body: list[ast.stmt]) -> list[Message]:
        """Each is {kind, value, binds}. The body of a `with` follows it, as all else does."""
        found: list[Message] = []
        for node in body:
            targets = getattr(node, "targets", [])
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                for alias in list(node.names):
                    node.names = [alias]
                    self.imports[(alias.asname or alias.name).partition(".")[0]] = ast.unparse(node)
            elif isinstance(node, ast.Expr):
                found.append({"kind": "assign", "value": self.tree(node.value), "binds": []})
            elif isinstance(node, ast.Assign) and [type(t) for t in targets] == [ast.Name]:
                value = self.tree(node.value)
                found.append({"kind": "assign", "value": value, "binds": [targets[0].id]})
            elif isinstance(node, ast.With):
                for item in node.items:
                    binds = (
                        [item.optional_vars.id] if isinstance(item.optional_vars, ast.Name) else []
                    )
                    value = self.tree(item.context_expr)
                    found.append({"kind": "enter", "value": value, "binds": binds})
                    self.bound.update(binds)
                found += self.statements(node.body)
            else:
                found.append(self.compound(node))
            self.bound.update(found[-1]["binds"] if found else ())
        return found

    def compound(self, node: ast.stmt) -> Message:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            name, node.name = node.name, "_defined_"
            self.bound.add(name)
            value = self.form(node)
            at = value["t"].partition("_defined_")[0].count("\1")
            value["c"].insert(at, _node("name", name))
            value["t"] = value["t"].replace("_defined_", "\1")
            return {"kind": "plain", "value": value, "binds": [name]}
        binds = sorted(stored_names(node))
        self.bound.update(binds)
        return {"kind": "plain", "value": self.form(node), "binds": binds}


def parse(request: Message, emit: Emit) -> Message:
    """A snippet is {own, parts: [source, …]}."""
    module = subject.current().module
    exported = {}
    for name in request["defined"]:
        value: Any = vars(module).get(name)
        with contextlib.suppress(Exception):
            exported[id(inspect.unwrap(value))] = name
        exported[id(value)] = name
    replies: list[Message] = []
    for snippet in request["snippets"]:
        converter = Converter(snippet["own"], exported)
        statements: list[Message] = []
        try:
            for place, source in enumerate(snippet["parts"], 1):
                text = source if snippet["own"] else re.sub(r"\$(?=[a-z_])", HOLE, source)
                found = converter.statements(ast.parse(text).body)
                if found and snippet.get("documented") and not texts.SKIPPED.search(source):
                    found[-1]["example"] = place
                statements += found
            replies.append({"statements": statements, "imports": converter.imports})
        except (SyntaxError, ValueError, RecursionError) as error:
            replies.append({"error": str(error)})
    return {"snippets": replies}

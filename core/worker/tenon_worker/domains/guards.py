"""Reads limits from the checks with which a function begins, and from the helpers that it calls."""

from __future__ import annotations

import ast
import contextlib
import copy
import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from ..search import texts
from ..search.probes import OPERATORS
from . import hints
from .limits import ANY, DTYPES, MAX_RANK, MAX_SIZE, Limits, shape_of

MAX_HELPER_DEPTH, MAX_CHOICES = 2, 32
OPPOSITES = {"<": ">=", "<=": ">", "==": "!=", "in": "not in"}
OPPOSITES.update({second: first for first, second in OPPOSITES.items()})
MIRRORS = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
CHECKING = re.compile(r"check|assert|validat|ensure|verify|require|expect", re.IGNORECASE)
CONVERTING = re.compile(r"(as\w*array|array|as_tensor|convert_to_tensor)$")
MEASURING = re.compile(r"^\(?(len\(|[\w.]+\.(shape|size|n?dim|dtype)\b)|as\w*array\(")
MEASURES = (
    ("rank", r"(\w+)\.(?:shape\.)?(?:ndims?|dim\(\)|rank|ndimension\(\))"),
    ("rank", r"len\((\w+)\.(?:shape|size\(\))\)"),
    ("length", r"len\((\w+)\)"),
    ("dtype", r"(\w+)\.dtype"),
    ("shape", r"(?:tuple\()?(\w+)\.(?:shape|size\(\))(\[-\d:\])?\)?"),
    ("axis", r"(\w+)\.(?:shape\[|size\()(-?\d)[])]"),
    ("value", r"(\w+)"),
)
MISSING = object()


def _demands(test: ast.expr, holds: bool) -> Iterator[tuple[ast.expr, str, ast.expr]]:
    """The comparisons that are true if the test is as `holds` says."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from _demands(test.operand, not holds)
    elif isinstance(test, ast.BoolOp):
        # `x is None or x > 0` limits every x that is not None.
        given = re.fullmatch(r"(\w+) is (not )?None", ast.unparse(test.values[0]))
        if isinstance(test.op, ast.And) == holds:
            for part in test.values:
                yield from _demands(part, holds)
        elif given and len(test.values) == 2 and bool(given[2]) != holds:
            found = _demands(test.values[1], holds)
            yield from (d for d in found if given[1] in re.findall(r"\w+", ast.unparse(d[0])))
    elif isinstance(test, ast.Call) and ast.unparse(test.func) == "isinstance" and holds:
        if len(test.args) == 2:
            yield test.args[0], "isinstance", test.args[1]
    elif isinstance(test, ast.Compare) and (holds or len(test.ops) == 1):
        for left, node, right in zip([test.left, *test.comparators], test.ops, test.comparators):
            relation = OPERATORS.get(type(node), "")
            relation = relation if holds else OPPOSITES.get(relation, "")
            yield left, relation, right
            yield right, MIRRORS.get(relation, ""), left


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self.values = values

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.Name, ast.Attribute)) and ast.unparse(node) in self.values:
            return copy.deepcopy(self.values[ast.unparse(node)])
        return self.generic_visit(node)


class Guards:
    def __init__(self, parameters: list[str], classes: hints.Classes) -> None:
        self.live = set(parameters)  # the names that still hold what the caller passed
        self.classes = classes
        self.limits: dict[str, Limits] = {}
        self.axes: dict[str, dict[int, int]] = {}
        self.line, self.firm = 0, True

    def of(self, name: str) -> Limits:
        found = self.limits.setdefault(name, Limits("guard", self.line))
        found.firm &= self.firm
        return found

    def read(self, code: ast.FunctionDef | ast.AsyncFunctionDef, names: dict[str, Any]) -> None:
        body = code.body
        if code.name == "__post_init__":
            fields: dict[str, ast.expr] = {f"self.{name}": ast.Name(name) for name in self.live}
            body = [_Substitution(fields).visit(copy.deepcopy(node)) for node in body]
        self.block(body, names, 0)
        for name, sizes in self.axes.items():
            self.join_axes(self.limits[name], sizes)

    def block(self, body: list[ast.stmt], names: dict[str, Any], depth: int) -> None:
        for node in body:
            self.line = self.line if depth else node.lineno
            if isinstance(node, ast.Assert):
                self.condition(node.test, True, names)
            elif isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise):
                self.condition(node.test, False, names)
                self.block(node.orelse, names, depth)
            elif isinstance(node, ast.If) and node.orelse:
                self.alternatives(node, names)
            elif isinstance(node, ast.If):
                given = re.fullmatch(r"(\w+) is not None", ast.unparse(node.test))
                if given:
                    outer, self.live = self.live, self.live & {given[1]}
                    self.block(node.body, names, depth)
                    self.live = outer
            elif isinstance(node, (ast.Expr, ast.Assign)) and isinstance(node.value, ast.Call):
                self.helper(node.value, isinstance(node, ast.Expr), names, depth)
            if isinstance(node, ast.Assign):
                self.unpacking(node)
            self.pass_over(node)

    def alternatives(self, node: ast.If, names: dict[str, Any]) -> None:
        """`if mode == "a": … elif mode == "b": … else: raise` lists the choices."""
        tests: list[ast.expr] = []
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(rest[0], ast.If):
            test, rest = rest[0].test, rest[0].orelse
            either = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or)
            tests += getattr(test, "values", []) if either else [test]
        found = [re.fullmatch(r"(\w+) (==|is|in) (.*)", ast.unparse(test)) for test in tests]
        subjects = {match and match[1] for match in found}
        if (
            rest
            and isinstance(rest[-1], ast.Raise)
            and len(subjects) == 1
            and subjects <= self.live
        ):
            listed = [f"*({m[3]})" if m[2] == "in" else f"({m[3]})" for m in found if m]
            whole = f"{subjects.pop()} in [{', '.join(listed)}]"
            self.condition(ast.parse(whole, mode="eval").body, True, names)

    def pass_over(self, node: ast.stmt) -> None:
        """A check after a `return` is not made of every call."""
        call = getattr(node, "value", None)
        converts = isinstance(call, ast.Call) and CONVERTING.search(ast.unparse(call.func))
        kept = [ast.unparse(a) for a in getattr(call, "args", ())[:1]] if converts else []
        for child in ast.walk(node):
            self.firm &= not isinstance(child, ast.Return)
            stores = isinstance(getattr(child, "ctx", None), ast.Store)
            if isinstance(child, ast.Name) and stores and child.id not in kept:
                self.live.discard(child.id)

    def unpacking(self, node: ast.Assign) -> None:
        whole = re.fullmatch(r"(\w+)\.(?:shape|size\(\))", ast.unparse(node.value))
        if whole and whole[1] in self.live and isinstance(node.targets[0], ast.Tuple):
            axes = node.targets[0].elts
            starred = any(isinstance(axis, ast.Starred) for axis in axes)
            self.narrow(whole[1], "rank", ">=" if starred else "==", len(axes) - starred)

    def helper(self, call: ast.Call, alone: bool, names: dict[str, Any], depth: int) -> None:
        """A call that stands alone is there for its checks, whatever its name."""
        named = CHECKING.search(ast.unparse(call.func))
        if named and call.args:
            self.named_helper(call, names)
        if (named or alone) and depth < MAX_HELPER_DEPTH:
            with contextlib.suppress(OSError, TypeError, SyntaxError, ValueError):
                self.enter(value_of(call.func, names), call, depth)

    def named_helper(self, call: ast.Call, names: dict[str, Any]) -> None:
        """Such as check(x > 0), check_shape(x, ["B", "3"]) or assert_rank(x, 2)."""
        called = ast.unparse(call.func)
        first = ast.unparse(call.args[0])
        given = [value_of(a, names) for a in [*call.args[1:], *(k.value for k in call.keywords)]]
        if first not in self.live:
            self.condition(call.args[0], True, names)
        elif given and "shape" in called.lower() and _shape(given[0]):
            self.of(first).shape = [_shape(given[0])]
        elif given and re.search("(?i)rank$|n?dims?$", called) and type(given[0]) is int:
            self.narrow(first, "rank", "==", given[0])

    def enter(self, function: Any, call: ast.Call, depth: int) -> None:
        """Reads a helper's checks as though they stood in the place of the call."""
        declared = hints.signature(function)
        bound = declared.bind(*call.args, **{k.arg: k.value for k in call.keywords if k.arg})
        code: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        values: dict[str, ast.expr] = {}
        for name, parameter in declared.parameters.items():
            plain = type(parameter.default) in (int, float, str)
            absent = ast.Constant(parameter.default) if plain else ast.Name("_")
            given = bound.arguments.get(name)
            values[name] = given if isinstance(given, ast.expr) else absent
        stored = {n.id for n in ast.walk(code) if isinstance(n, ast.Name)} - set(values)
        outer = self.live, self.firm
        self.live = self.live - stored  # the helper's own variables of the same names
        body = [ast.parse(ast.unparse(_Substitution(values).visit(n))).body[0] for n in code.body]
        self.block(body, getattr(inspect.unwrap(function), "__globals__", {}), depth + 1)
        self.live, self.firm = outer

    def condition(self, test: ast.expr, holds: bool, names: dict[str, Any]) -> None:
        for left, relation, right in _demands(test, holds):
            if any(isinstance(n, ast.Name) and n.id in self.live for n in ast.walk(right)):
                self.same_shape(f"{ast.unparse(left)} {relation} {ast.unparse(right)}")
                continue
            for measure, pattern in MEASURES:
                match = re.fullmatch(pattern, ast.unparse(left))
                if match and match[1] in self.live:
                    self.demand(match, measure, relation, value_of(right, names))
                    break

    def same_shape(self, comparison: str) -> None:
        match = re.fullmatch(r"(\w+)(\.shape|\.size\(\)) == (\w+)\2", comparison)
        if match and {match[1], match[3]} <= self.live:
            first, second = self.of(match[1]), self.of(match[3])
            shape = first.shape or second.shape or [shape_of([f"*{match[1]}"])]
            first.shape, second.shape = first.shape or shape, second.shape or shape

    def demand(self, match: re.Match[str], measure: str, relation: str, value: Any) -> None:
        name = match[1]
        many = isinstance(value, (tuple, list, set, frozenset, dict))
        values = list(value) if many and relation != "==" else [value]
        values = sorted(values, key=repr) if isinstance(value, (set, frozenset)) else values
        listed = relation == "==" or relation == "in" and many
        if relation == "isinstance" and measure == "value":
            kinds = [self.classes.text(kind) for kind in values]
            if "Any" not in kinds:
                self.of(name).type = " | ".join(dict.fromkeys(kinds))
        elif measure == "dtype" and listed:
            found = [re.sub(r".*\.|\W", "", getattr(v, "__name__", str(v))) for v in values]
            self.of(name).dtype = found if set(found) <= set(DTYPES) else []
        elif measure == "shape" and listed and all(isinstance(v, tuple) for v in values):
            shapes = [shape_of(["..."] * bool(match[2]) + list(map(str, v))) for v in values]
            self.of(name).shape = shapes if all(shapes) else []
        elif measure == "axis" and relation == "==" and type(value) is int:
            self.of(name)
            self.axes.setdefault(name, {})[int(match[2])] = value
        elif measure == "value" and relation == "in" and many and 0 < len(values) <= MAX_CHOICES:
            if all(
                value is None or type(value) is bool or texts.literals(value, 2) for value in values
            ):
                self.of(name).choices = list(map(repr, values))
        elif measure in ("value", "rank", "length") and {type(v) for v in values} <= {int, float}:
            if relation == "in" and values:
                self.narrow(name, measure, ">=", min(values))
                self.narrow(name, measure, "<=", max(values))
            elif not many:
                self.narrow(name, measure, relation, value)

    def narrow(self, name: str, measure: str, relation: str, bound: float) -> None:
        most = {"rank": MAX_RANK, "length": MAX_SIZE}.get(measure)
        if relation in MIRRORS and relation != "!=" and (not most or 0 <= bound < most):
            field = "range" if measure == "value" else measure
            interval = getattr(self.of(name), field).narrowed(relation, bound)
            setattr(self.of(name), field, interval.whole() if most else interval)

    def join_axes(self, limits: Limits, sizes: dict[int, int]) -> None:
        """`x.ndim == 2` and `x.shape[1] == 3` make the shape (*, 3)."""
        rank = int(limits.rank.low) if limits.rank.low == limits.rank.high else 0
        if rank:
            axes = [str(sizes.get(at, sizes.get(at - rank, "?"))) for at in range(rank)]
        else:
            axes = [str(sizes.get(at, "?")) for at in range(max(sizes) + 1)] + ["..."]
            axes += [str(sizes.get(at, "?")) for at in range(min(sizes), 0)]
        if not limits.shape and shape_of(axes):
            limits.shape = [shape_of(axes)]
            limits.rank = ANY if rank else limits.rank


def names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def guard_lines(code: ast.FunctionDef | ast.AsyncFunctionDef, parameters: set[str]) -> list[int]:
    """Those of the checks that ask only about the arguments, their sizes and the instance."""
    given, local = parameters | {"self"}, set()
    checks: list[tuple[ast.AST, ast.stmt]] = []
    for node in ast.walk(code):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            local.add(node.id)
        elif isinstance(node, ast.Assert):
            checks.append((node.test, node))
        elif isinstance(node, ast.If):
            last = [*node.body[-1:], *node.orelse[-1:]]
            checks += [(node.test, end) for end in last if isinstance(end, (ast.Raise, ast.Assert))]
        elif isinstance(node, (ast.Expr, ast.Assign)):
            if CHECKING.search(ast.unparse(getattr(node.value, "func", ast.Name("")))):
                checks.append((node.value, node))
            elif names_in(node.value) & given and MEASURING.search(ast.unparse(node.value)):
                given = given.union(*map(names_in, getattr(node, "targets", ())))
    return [
        line
        for test, node in checks
        if names_in(test) & given and not names_in(test) & local - given
        for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)
    ]


def value_of(node: ast.expr, names: dict[str, Any]) -> Any:
    """That of literals and dotted names; nothing is called."""
    if not any(isinstance(child, (ast.Call, ast.Await, ast.Yield)) for child in ast.walk(node)):
        with contextlib.suppress(Exception):
            return eval(ast.unparse(node), dict(names))
    return MISSING


def _shape(spec: Any) -> str:
    """From what a helper is given: ["B", "N", "3"], (None, 3) or "b n 3"."""
    axes = re.findall(r"[^\s,()\[\]]+", spec) if isinstance(spec, str) else spec
    if not isinstance(axes, (list, tuple)) or not axes:
        return ""
    return shape_of(["..." if axis is ... else str(axis) for axis in axes])

"""Follows a snippet, and finds the flows in it: what one module makes, another uses."""

from __future__ import annotations

import ast
import contextlib
import inspect
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import package, results, sources, trial

MOST_STATEMENTS = 8
MOST_FLOWS = 6


class Named(NamedTuple):
    name: str
    module: str


class Flow(NamedTuple):
    origin: str
    statements: list[str]
    checks: list[results.Check]
    maker: Named
    user: Named
    is_documented: bool  # the snippet shows the same result
    objects: dict[str, type]  # the variables that hold one of the package's objects
    known: dict[str, str]


class Step(NamedTuple):
    statement: ast.stmt
    changes: set[str]
    crossing: tuple[Named, Named] | None


def _stored(statement: ast.AST) -> set[str]:
    nodes = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    defined = {getattr(statement, "name", "")} - {""}
    return defined | {node.id for node in nodes if isinstance(node.ctx, ast.Store)}


def _is_dotted_name(node: ast.AST) -> bool:
    return (
        _is_dotted_name(node.value)
        if isinstance(node, ast.Attribute)
        else isinstance(node, ast.Name)
    )


class Follower:
    def __init__(self, snippet: sources.Snippet, usual: dict[str, str]) -> None:
        self.snippet, self.usual = snippet, usual
        self.space: dict[str, Any] = {"__name__": "scenario"}
        self.known: dict[str, str] = {}
        self.starred: list[str] = []
        self.made: dict[str, Named] = {}
        self.steps: list[Step] = []

    def bind(self, name: str, statement: str) -> None:
        exec(statement, self.space)
        _, thing = package.public().get(name, ("", self))
        is_public = self.space.get(name) is thing  # one suite imports each name in one way
        self.known[name] = package.imports()[name] if is_public else statement

    def take_import(self, statement: ast.Import | ast.ImportFrom) -> None:
        home = getattr(statement, "module", None)
        for alias in statement.names:
            if alias.name == "*":
                self.starred.append(__import__(str(home), fromlist=["*"]).__name__)
            elif "._" not in f".{home}.{alias.name}":
                text = f"import {ast.unparse(alias)}"
                name = alias.asname or alias.name.partition(".")[0]
                self.bind(name, f"from {home} {text}" if home else text)

    def import_of(self, name: str, statement: ast.stmt) -> str | None:
        """For a name that the snippet takes for granted."""
        if name in package.public():
            return package.imports()[name]
        for home in (*self.starred, package.name(), package.top()):
            if name in vars(sys.modules[home]) and package.module_of(
                getattr(sys.modules[home], name)
            ):
                return f"from {home} import {name}"
        if name in self.usual:
            return self.usual[name]
        imported = getattr(self.snippet.module, name, None)
        module = imported.__name__ if isinstance(imported, type(sys)) else name
        if module in sys.modules and "._" not in f".{module}":
            return f"import {module}" + f" as {name}" * (module != name)
        nodes = (node for node in ast.walk(statement) if isinstance(node, ast.Attribute))
        used = [node.attr for node in nodes if getattr(node.value, "id", None) == name]
        for home in (package.name(), package.top()):
            if used and all(hasattr(sys.modules[home], each) for each in used):
                return f"import {home} as {name}"
        return None

    def callee(self, node: ast.AST) -> Named | None:
        if not isinstance(node, ast.Call):
            return None
        with contextlib.suppress(Exception):
            if not _is_dotted_name(node.func):
                return self.callee(getattr(node.func, "value", node.func))
            called = eval(ast.unparse(node.func), self.space)
            owner = called.__self__ if inspect.ismethod(called) else None
            if module := package.module_of(called if owner is None else type(owner)):
                return Named(str(sources.called_name(node)), module)
        return None

    def maker_of(self, node: ast.AST) -> Named | None:
        while isinstance(node, (ast.Subscript, ast.Attribute, ast.Starred)):
            node = node.value
        return self.made.get(node.id) if isinstance(node, ast.Name) else self.callee(node)

    def crossing_in(self, statement: ast.stmt) -> tuple[Named, Named] | None:
        for call in ast.walk(statement):
            if not isinstance(call, ast.Call) or not (user := self.callee(call)):
                continue
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            given += [item for each in given for item in getattr(each, "elts", ())]
            for maker in filter(None, map(self.maker_of, [*given, call.func])):
                is_own = any(package.is_below(n.module, package.name()) for n in (maker, user))
                if is_own and maker.module != user.module:
                    receiver = self.maker_of(call.func)
                    is_method = receiver and receiver.module == user.module
                    return maker, receiver if receiver and is_method else user
        return None

    def run(self, statement: ast.stmt) -> Any:
        for name in sorted(trial.names_in(statement) - _stored(statement) - set(self.space)):
            if not trial.is_builtin(name) and (text := self.import_of(name, statement)):
                self.bind(name, text)
        crossing = self.crossing_in(statement)
        changes = _stored(statement)
        if isinstance(statement, ast.Expr):
            value = eval(ast.unparse(statement), self.space)
            is_returned = any(value is self.space.get(n) for n in trial.names_in(statement))
            if value is None or (is_returned and isinstance(statement.value, ast.Call)):
                changes = trial.names_in(statement) - set(self.known)
        else:
            maker = self.maker_of(statement.value) if isinstance(statement, ast.Assign) else None
            exec(ast.unparse(statement), self.space)
            for name in changes:
                self.known.pop(name, None)
                self.made.pop(name, None)
            self.made.update(dict.fromkeys(changes, maker) if maker else {})
            targets = getattr(statement, "targets", [statement])
            if not all(isinstance(t, (ast.Name, ast.Tuple, ast.FunctionDef)) for t in targets):
                changes = trial.names_in(statement) - set(self.known)
            value = self.space.get(getattr(targets[0], "id", ""))
        self.steps.append(Step(statement, changes, crossing))
        return value

    def slice(self) -> list[Step]:
        """The last step, after those that it depends on."""
        chosen = [self.steps[-1]]
        last = self.steps[-1].statement
        needed = trial.names_in(getattr(last, "value", last))
        for step in self.steps[-2::-1]:
            if step.changes & needed:
                chosen.insert(0, step)
                assigns = isinstance(step.statement, ast.Assign) and step.changes == _stored(
                    step.statement
                )
                needed -= step.changes if assigns else set()
                needed |= trial.names_in(step.statement.value if assigns else step.statement)  # type: ignore[attr-defined]
        return chosen

    def flow_to(self, value: Any, shown: str) -> Flow | None:
        steps = self.slice()
        crossing = next((step.crossing for step in reversed(steps) if step.crossing), None)
        if not crossing or len(steps) > MOST_STATEMENTS or value is None:
            return None
        last = steps[-1].statement
        statements = [ast.unparse(step.statement) for step in steps]
        expression = ast.unparse(last.value)  # type: ignore[attr-defined]
        is_documented = "".join(shown.split()) in ("".join(f(value).split()) for f in (repr, str))
        if isinstance(last, ast.Assign) and isinstance(value, Iterator):
            return None  # later statements are to read it
        if check := results.check_of(expression, value):
            checks, statements = [check], statements[:-1]
        elif steps[-1].crossing and not steps[-1].changes - _stored(last):
            variable = ast.unparse(last.targets[0]) if isinstance(last, ast.Assign) else "result"
            statements[-1] = f"{variable} = {expression}"
            checks, is_documented = results.checks_of_object(variable, value), False
        else:
            return None
        objects = {n: type(v) for n, v in self.space.items() if package.module_of(type(v))}
        known = {**self.usual, **self.known}
        flow = Flow(
            self.snippet.origin, statements, checks, *crossing, is_documented, objects, known
        )
        return flow if checks else None


def flows(snippet: sources.Snippet, usual: dict[str, str]) -> list[Flow]:
    """A statement that fails is passed over. `usual` has the imports of customary names."""
    follower = Follower(snippet, usual)
    found: list[Flow] = []
    for statement, shown in snippet.statements:
        value = getattr(statement, "value", None)
        if isinstance(value, ast.Call) and ast.unparse(value.func) == "print":
            if len(value.args) != 1:
                continue
            statement = ast.Expr(value.args[0])
        try:
            with trial.confined():
                if isinstance(statement, (ast.Import, ast.ImportFrom)):
                    follower.take_import(statement)
                    continue
                result = follower.run(statement)
                is_simple = isinstance(statement, (ast.Expr, ast.Assign))
                flow = follower.flow_to(result, shown) if is_simple else None
                found += [flow] if flow else []
        except BaseException:
            for name in _stored(statement):
                follower.space.pop(name, None)
    most = MOST_FLOWS * (1 if snippet.module else 10)
    return sorted(found, key=lambda flow: not flow.is_documented)[:most]

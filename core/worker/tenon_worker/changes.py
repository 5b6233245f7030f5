"""Says of a test that failed what it expected and what it got, and which calls it makes."""

from __future__ import annotations

import ast
import builtins
import copy
import linecache
from typing import Any

from . import Message

_MAX_VALUE = 300
_SIMPLE = (ast.Assert, ast.Expr, ast.Assign, ast.Return)


def _short(text: str) -> str:
    text = " ".join(text.split()) if "\n" in text else text
    return text if len(text) <= _MAX_VALUE else text[: _MAX_VALUE - 3] + "..."


def _pair(expected: object, got: object) -> tuple[str, str]:
    """Long values are shown from just before the place where they part."""
    old, new = repr(expected), repr(got)
    same = next((i for i, (a, b) in enumerate(zip(old, new)) if a != b), min(len(old), len(new)))
    if same > _MAX_VALUE // 2:
        old, new = "..." + old[same - 40 :], "..." + new[same - 40 :]
    return _short(old), _short(new)


class _Substitute(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self._values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._values.get(node.id, node) if isinstance(node.ctx, ast.Load) else node


def _row(function: ast.FunctionDef, item: Any) -> dict[str, ast.expr]:
    """The test's parameters, as its row spells them if that can be found."""
    spec = getattr(item, "callspec", None)
    if spec is None:
        return {}
    for mark in function.decorator_list:
        for node in ast.walk(mark) if isinstance(mark, ast.Call) and mark.args else ():
            if isinstance(node, ast.Call) and any(
                word.arg == "id" and getattr(word.value, "value", None) == spec.id
                for word in node.keywords
            ):
                assert isinstance(mark, ast.Call)
                names = ast.literal_eval(mark.args[0])
                names = names.replace(",", " ").split() if isinstance(names, str) else names
                return dict(zip(names, node.args))
    return {name: ast.Constant(value) for name, value in spec.params.items()}


def _expectation(statement: ast.stmt) -> ast.Call | None:
    """The `pytest.raises(...)` or `pytest.warns(...)` that a statement opens with."""
    call = statement.items[0].context_expr if isinstance(statement, ast.With) else None
    if isinstance(call, ast.Call) and ast.unparse(call.func) in ("pytest.raises", "pytest.warns"):
        return call
    return None


def _subject(assertion: ast.stmt) -> ast.expr | None:
    """What an assertion is about; None for any other statement."""
    if isinstance(assertion, ast.Assert):
        return assertion.test.left if isinstance(assertion.test, ast.Compare) else assertion.test
    call = assertion.value if isinstance(assertion, ast.Expr) else None
    if isinstance(call, ast.Call) and call.args and "assert_" in ast.unparse(call.func):
        return call.args[0]
    return None


def _actions(body: list[ast.stmt]) -> list[ast.stmt]:
    kept: list[ast.stmt] = []
    for statement in body:
        if isinstance(statement, ast.With):
            inner = _actions(statement.body)
            opened = copy.copy(statement)
            opened.body = inner or [ast.Pass()]
            kept += inner if _expectation(statement) else [opened]
        elif _subject(statement) is None:
            kept.append(statement)
    return kept


def _calls(body: list[ast.stmt]) -> list[str]:
    """The test without its checks; once for each assertion, where those make the calls."""

    def calls_code(node: ast.expr) -> bool:
        names = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        return (
            isinstance(node, ast.Call)
            and not hasattr(builtins, getattr(node.func, "id", ""))
            and not names & {"result", "capsys"}
        )

    asserted = [(i, subject) for i, each in enumerate(body) if (subject := _subject(each))]
    if asserted and all(calls_code(subject) for _, subject in asserted):
        cases = [[*_actions(body[:i]), ast.Expr(subject)] for i, subject in asserted]
    else:
        cases = [_actions(body)]
    return ["\n".join(map(ast.unparse, case)) for case in cases if case]


def _spell(node: ast.expr, before: list[ast.stmt]) -> str:
    """An expression with each call in place of the variable that took its result, where nothing
    has used that variable since."""
    values: dict[str, ast.expr] = {}
    for action in _actions(before):
        for name in ast.walk(action):
            values.pop(getattr(name, "id", ""), None)
        if isinstance(action, ast.Assign) and isinstance(action.targets[0], ast.Name):
            values[action.targets[0].id] = action.value
    return _short(ast.unparse(_Substitute(values).visit(copy.deepcopy(node))))


def _difference(
    body: list[ast.stmt], line: int, error: BaseException, compared: tuple[Any, ...] | None
) -> Message:
    raised = _short(f"raises {type(error).__name__}: {error}".removesuffix(": "))
    index = next((i for i, s in enumerate(body) if s.lineno <= line <= (s.end_lineno or 0)), None)
    if index is None:
        return {"new": raised}
    statement = body[index]
    if isinstance(statement, ast.With) and (call := _expectation(statement)):
        verb = ast.unparse(call.func).rpartition(".")[2]
        old = ", ".join(map(ast.unparse, [*call.args, *call.keywords]))
        if str(error).startswith("DID NOT"):
            raised = f"{verb} nothing"
        elif isinstance(error, AssertionError) and (cause := error.__context__):
            raised = _short(f"raises {type(cause).__name__}: {cause}")
        checked = _short(ast.unparse(statement.body[-1]))
        return {"checked": checked, "old": _short(f"{verb} {old}"), "new": raised}
    if isinstance(statement, ast.With):
        return _difference([*body[:index], *statement.body], line, error, compared)
    subject = _subject(statement)
    if subject is None:
        value = getattr(statement, "value", None) if isinstance(statement, _SIMPLE) else None
        return {"checked": _short(ast.unparse(value or statement)), "old": "returns", "new": raised}
    found = {"checked": _spell(subject, body[:index]), "old": "True", "new": raised}
    if not isinstance(statement, ast.Assert):
        arguments = getattr(getattr(statement, "value", None), "args", [])
        found["old"] = _short(ast.unparse(arguments[1])) if len(arguments) > 1 else "holds"
    elif isinstance(statement.test, ast.Compare):
        found["old"] = _short(ast.unparse(statement.test.comparators[0]))
    if isinstance(error, AssertionError) and compared:
        operator, got, expected = compared
        old, found["new"] = _pair(expected, got)
        found["old"] = old if operator in ("==", "is") else f"{operator} {old}"
    elif isinstance(error, AssertionError):
        plain = isinstance(statement, ast.Assert) and found["old"] == "True"
        found["new"] = "False" if plain else _short(str(error))
    return found


def describe(
    item: Any, line: int, error: BaseException | None, compared: tuple[Any, ...] | None
) -> Message:
    """`line` is where the test's own frame stood; `compared` is pytest's (operator, left, right).

    Gives `calls`, and as many of `checked`, `old` and `new` as can be told.
    """
    first = int(item.location[1] or 0) + 1
    function = next(
        node
        for node in ast.walk(ast.parse("".join(linecache.getlines(str(item.path)))))
        if isinstance(node, ast.FunctionDef)
        and first in (node.lineno, *(each.lineno for each in node.decorator_list))
    )
    substitute = _Substitute(_row(function, item))
    body = [substitute.visit(statement) for statement in function.body]
    difference = _difference(body, line, error, compared) if error else {}
    return {"calls": _calls(body), **difference}

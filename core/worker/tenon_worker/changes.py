"""Says of a test that failed what it expected and what it got, and which calls it makes."""

from __future__ import annotations

import ast
import builtins
import copy
import linecache
from typing import Any

from . import Message

_MAX_VALUE = 300
_FEW_ITEMS = 6
_CONSUMERS = ("list", "tuple", "next", "sorted")
_EXPECTATIONS = ("pytest.raises", "pytest.warns")
_SIMPLE = (ast.Assert, ast.Expr, ast.Assign, ast.Return)


def _short(text: str) -> str:
    text = " ".join(text.split()) if "\n" in text else text
    return text if len(text) <= _MAX_VALUE else text[: _MAX_VALUE - 3] + "..."


def _first_difference(expected: Any, got: object) -> tuple[str, str] | None:
    """Of two long lists, the first item that differs. `expected` may be a `pytest.approx`."""
    items = getattr(expected, "expected", expected)
    if not (type(items) is type(got) is list and len(items) == len(got) > _FEW_ITEMS):
        return None
    single = copy.copy(expected)
    wrong = []
    for index, (old, new) in enumerate(zip(items, got)):
        if items is not expected:
            single.expected = [old]
        if [new] != ([old] if items is expected else single):
            wrong.append(index)
    at = wrong[0]
    return (
        _short(f"[{at}] is {items[at]!r}"),
        _short(f"[{at}] is {got[at]!r} ({len(wrong)} of {len(items)} items differ)"),
    )


def _pair(expected: Any, got: object) -> tuple[str, str]:
    """Long values are shown from just before the place where they part."""
    is_approx = type(expected).__module__.startswith("_pytest")
    if (is_approx or type(expected) is list) and (items := _first_difference(expected, got)):
        return items
    old, new = repr(expected.expected if is_approx else expected), repr(got)
    same = next((i for i, (a, b) in enumerate(zip(old, new)) if a != b), min(len(old), len(new)))
    if same > _MAX_VALUE // 2:
        old, new = "..." + old[same - 40 :], "..." + new[same - 40 :]
    return _short(old), _short(new)


class _Substitute(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self._values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._values.get(node.id, node) if isinstance(node.ctx, ast.Load) else node


def _rows(function: ast.FunctionDef, item: Any) -> list[dict[str, ast.expr]]:
    """The test's parameters, as its row spells them if that can be found. A row with no id cannot
    be replaced alone, so the other rows of its table follow it."""
    spec = getattr(item, "callspec", None)
    if spec is None:
        return [{}]
    marks = [
        mark
        for mark in function.decorator_list
        if isinstance(mark, ast.Call) and ast.unparse(mark.func).endswith("parametrize")
    ]
    table = getattr(marks[0].args[-1], "elts", []) if len(marks) == 1 and marks[0].args else []
    if not table:
        return [{name: ast.Constant(value) for name, value in spec.params.items()}]
    names = ast.literal_eval(marks[0].args[0])
    names = names.replace(",", " ").split() if isinstance(names, str) else names
    rows = []
    for row in table:
        is_param = isinstance(row, ast.Call) and ast.unparse(row.func) == "pytest.param"
        rows.append(dict(zip(names, row.args if is_param else row.elts if names[1:] else [row])))
    index = spec.indices[names[0]]
    own = rows.pop(index)
    has_id = any(word.arg == "id" for word in getattr(table[index], "keywords", ()))
    return [own] if has_id else [own, *rows]


def _expectation(statement: ast.stmt) -> ast.Call | None:
    """The `pytest.raises(...)` or `pytest.warns(...)` among a statement's contexts."""
    for item in statement.items if isinstance(statement, ast.With) else ():
        call = item.context_expr
        if isinstance(call, ast.Call) and ast.unparse(call.func) in _EXPECTATIONS:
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
            expectation = _expectation(statement)
            opened.items = [item for item in opened.items if item.context_expr is not expectation]
            kept += [opened] if opened.items else inner
        elif isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "_":
            kept.append(ast.Expr(statement.value))
        elif _subject(statement) is None:
            kept.append(statement)
    return kept


def _call_in(subject: ast.expr) -> ast.expr | None:
    """The call that an assertion makes itself; None if it only looks at what is there."""
    if isinstance(subject, ast.UnaryOp):
        return _call_in(subject.operand)
    if isinstance(subject, (ast.Attribute, ast.Subscript)):
        return _call_in(subject.value)
    if not isinstance(subject, ast.Call):
        return None
    function = getattr(subject.func, "id", "")
    if hasattr(builtins, function) and function not in _CONSUMERS:
        return _call_in(subject.args[0]) if subject.args else None
    names = {name.id for name in ast.walk(subject) if isinstance(name, ast.Name)}
    return None if names & {"result", "capsys"} else subject


def _calls(body: list[ast.stmt]) -> list[str]:
    """The test without its checks; once for each assertion, where those make the calls."""
    made = [(i, _call_in(subject)) for i, each in enumerate(body) if (subject := _subject(each))]
    cases = [[*_actions(body[:i]), ast.Expr(call)] for i, call in made if call]
    if not made or len(cases) < len(made):
        cases.insert(0, _actions(body))
    return list(dict.fromkeys("\n".join(map(ast.unparse, case)) for case in cases if case))


def _spell(node: ast.expr, before: list[ast.stmt]) -> str:
    """An expression with each call in place of the variable that took its result, where nothing
    has used that variable since; else with the statement that came last."""
    actions = _actions(before)
    values: dict[str, ast.expr] = {}
    for action in actions:
        for name in ast.walk(action):
            values.pop(getattr(name, "id", ""), None)
        if isinstance(action, ast.Assign) and isinstance(action.targets[0], ast.Name):
            values[action.targets[0].id] = action.value
    text = ast.unparse(_Substitute(values).visit(copy.deepcopy(node)))
    if actions and text == ast.unparse(node) and not _call_in(node):
        text += f" after {ast.unparse(actions[-1])}"
    return _short(text)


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
        checked = _short(ast.unparse((_actions([statement]) or statement.body)[-1]))
        return {"checked": checked, "old": _short(f"{verb} {old}"), "new": raised}
    if isinstance(statement, ast.With):
        return _difference([*body[:index], *statement.body], line, error, compared)
    inner = [each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.stmt)]
    if any(each.lineno <= line <= (each.end_lineno or 0) for each in inner):
        return _difference(inner, line, error, compared)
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


def _set_up(test: ast.FunctionDef, module: ast.Module) -> list[ast.stmt]:
    """The statements of the test's fixtures, where those only make a value."""
    wanted = {parameter.arg for parameter in test.args.args}
    found: list[ast.stmt] = []
    for fixture in module.body:
        if isinstance(fixture, ast.FunctionDef) and fixture.name in wanted:
            *statements, last = fixture.body
            if isinstance(last, ast.Return) and last.value and not fixture.args.args:
                value = ast.unparse(last.value)
                found += (
                    statements
                    + ast.parse(f"{fixture.name} = {value}").body[: value != fixture.name]
                )
    return found


def describe(
    item: Any, line: int, error: BaseException | None, compared: tuple[Any, ...] | None
) -> Message:
    """`line` is where the test's own frame stood; `compared` is pytest's (operator, left, right).

    Gives `calls`, and as many of `checked`, `old` and `new` as can be told.
    """
    first = int(item.location[1] or 0) + 1
    module = ast.parse("".join(linecache.getlines(str(item.path))))
    function = next(
        node
        for node in ast.walk(module)
        if isinstance(node, ast.FunctionDef)
        and first in (node.lineno, *(each.lineno for each in node.decorator_list))
    )
    bodies = [_Substitute(row).visit(copy.deepcopy(function)).body for row in _rows(function, item)]
    difference = _difference(bodies[0], line, error, compared) if error else {}
    bodies = [_set_up(function, module) + body for body in bodies]
    return {"calls": [call for body in bodies for call in _calls(body)], **difference}

"""Gives a model's parametrised test one list of named rows, so that each can be judged alone."""

from __future__ import annotations

import ast
import itertools
import re

MAX_ROWS = 60


class NoRowsError(Exception):
    """Says what the test must change."""


def _items(node: ast.expr, module: ast.Module) -> list[ast.expr]:
    for statement in module.body if isinstance(node, ast.Name) else ():
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == ast.unparse(
            node
        ):
            node = statement.value
    if isinstance(node, (ast.List, ast.Tuple)):
        return [
            item
            for each in node.elts
            for item in (_items(each.value, module) if isinstance(each, ast.Starred) else [each])
        ]
    bounds = re.fullmatch(r"range\((-?\d+(, -?\d+)?(, -?[1-9]\d*)?)\)", ast.unparse(node))
    if bounds:
        numbers = range(*map(int, bounds[1].split(",")))[: MAX_ROWS + 1]
        return [ast.Constant(number) for number in numbers]
    raise NoRowsError("give parametrize its rows as a literal list")


def _is_call_of(node: ast.expr, ending: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).endswith(ending)


def _table(mark: ast.Call, module: ast.Module) -> tuple[list[str], list[tuple[list[str], str]]]:
    """The names of its columns, and each row's values and id."""
    given = dict(zip(("argnames", "argvalues"), mark.args))
    given.update((keyword.arg or "**", keyword.value) for keyword in mark.keywords)
    if not {"argnames", "argvalues"} <= given.keys() <= {"argnames", "argvalues", "ids"}:
        raise NoRowsError("give parametrize only names, rows and ids")
    names = re.findall(r"\w+", ast.unparse(given["argnames"]))
    is_bare = len(names) == 1 and isinstance(given["argnames"], ast.Constant)
    ids = getattr(given.get("ids"), "elts", [])
    rows = []
    for index, item in enumerate(_items(given["argvalues"], module)):
        name = ids[index] if index < len(ids) else None
        if isinstance(item, ast.Call) and _is_call_of(item, "pytest.param"):
            if any(keyword.arg != "id" for keyword in item.keywords):
                raise NoRowsError("a row may have an id, but no marks")
            values, name = item.args, item.keywords[0].value if item.keywords else name
        else:
            values = [item] if is_bare else _items(item, module)
        if len(values) != len(names):
            raise NoRowsError("each row of parametrize needs one value for each name")
        rows.append(([ast.unparse(value) for value in values], str(getattr(name, "value", ""))))
    return names, rows


def _id_for(name: str, values: list[str], taken: set[str]) -> str:
    words = re.sub(r"[^\w.-]+", "_", name or values[0].replace("-", "minus "), flags=re.ASCII)
    base = words.strip("_")[:30] or "empty"
    free = next(
        n for i in itertools.count(1) if (n := f"{base}_{i}" if i > 1 else base) not in taken
    )
    taken.add(free)
    return free


def with_named_rows(test: ast.FunctionDef, module: ast.Module, text: str) -> str:
    """`text` is the test's own, and comes back as it is if it has no parameters."""
    marks = [
        m for m in test.decorator_list if isinstance(m, ast.Call) and _is_call_of(m, "parametrize")
    ]
    if not marks:
        return text
    tables = [_table(mark, module) for mark in marks]
    names = [name for columns, _ in tables for name in columns]
    rows = list(itertools.islice(itertools.product(*(rows for _, rows in tables)), MAX_ROWS + 1))
    if not 0 < len(rows) <= MAX_ROWS:
        raise NoRowsError(f"give it from 1 to {MAX_ROWS} rows")
    quoted = ", ".join(f'"{name}"' for name in names)
    listed = [
        "@pytest.mark.parametrize(",
        f"    ({quoted})," if names[1:] else f"    {quoted},",
        "    [",
    ]
    taken: set[str] = set()
    for row in rows:
        values = [value for own, _ in row for value in own]
        name = _id_for("-".join(filter(None, (name for _, name in row))), values, taken)
        listed.append(f'        pytest.param({", ".join(values)}, id="{name}"),')
    lines = text.split("\n")
    first = (test.end_lineno or 0) - len(lines) + 1
    for mark in reversed(marks):
        new = [" " * test.col_offset + line for line in [*listed, "    ],", ")"]]
        lines[mark.lineno - first : (mark.end_lineno or 0) - first + 1] = new * (mark is marks[0])
    return "\n".join(lines)

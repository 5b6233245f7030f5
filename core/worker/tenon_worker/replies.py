"""Takes a model's test code apart into fragments that can be judged alone.

Only imports are run, to learn whether they work and what they bind.
"""

from __future__ import annotations

import ast
import builtins
import importlib.util
import re
import sys
import sysconfig
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from tenon_worker import Emit, Message, rows

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
TEST_LINE = re.compile(r"\s*(?:async +)?def +(test\w*)")
MAX_SYNTAX_ERRORS = 50
MISSING = object()


def split(request: Message, emit: Emit) -> Message:
    """Give the `fragments` of `code`, and the names that `header` binds."""
    target = sys.modules[request["module"]]
    header: dict[str, Any] = {"__name__": "test_header", "__file__": request["test_file"]}
    _run(request["header"], header)
    lines = request["code"].split("\n")
    tree, fragments = _parse(lines)
    for node in tree.body:
        if not isinstance(node, (ast.Import, ast.ImportFrom)):
            fragments += _fragments_of(node, tree, lines)
    used = {name for fragment in fragments for name in fragment.get("uses", ())}
    for name, text in _imports(tree, used):
        fragments.append(_import_fragment("import", name, text, header, target))
    for name in sorted(used - set(header)):
        guess = _guess_import(name, target)
        if guess:
            fragments.append(_import_fragment("guess", name, guess, header, target))
    return {
        "fragments": fragments,
        "known": sorted({*header, *vars(builtins)}),
        "reaching": [name for name, value in header.items() if _reaches(name, value, target)],
    }


def _run(source: str, namespace: dict[str, Any]) -> str | None:
    try:
        exec(source, namespace)
    except BaseException as error:
        return f"{type(error).__name__}: {error}"
    return None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _statement_around(lines: list[str], at: int) -> tuple[int, int]:
    """The lines of the test, or else of the top-level statement, that holds line `at`."""

    def begins(index: int, margin: int) -> bool:
        text = lines[index].strip()
        return bool(text) and _indent(lines[index]) <= margin and text[0] not in ")]}#"

    start = at
    while start and not (begins(start, 0) or TEST_LINE.match(lines[start])):
        start -= 1
    margin = _indent(lines[start])
    end = start + 1
    while end < len(lines) and (end <= at or not begins(end, margin)):
        end += 1
    if lines[start].startswith("@") and end < len(lines):
        end = _statement_around(lines, end)[1]
    above = start - 1
    while above >= 0 and lines[above].strip():
        if begins(above, margin):
            if not lines[above].lstrip().startswith("@"):
                break
            start = above
        above -= 1
    return start, end


def _parse(lines: list[str]) -> tuple[ast.Module, list[Message]]:
    """Blank out of `lines` each statement that does not compile, and report it."""
    broken: list[Message] = []
    for _ in range(MAX_SYNTAX_ERRORS):
        source = "\n".join(lines)
        try:
            compile(source, "reply", "exec", dont_inherit=True)
            return ast.parse(source), broken
        except SyntaxError as error:
            at = max(0, min(error.lineno or 1, len(lines)) - 1)
            while at and not lines[at].strip():
                at -= 1
            start, end = _statement_around(lines, at)
            names = [found[1] for found in map(TEST_LINE.match, lines[start:end]) if found]
            problem = f"{type(error).__name__}: {error.msg}, at `{lines[at].strip()[:80]}`"
            broken.append({"kind": "broken", "name": "".join(names[:1]), "error": problem})
            lines[start:end] = [""] * (end - start)
    return ast.Module([], []), broken


def _first_line(node: ast.stmt, lines: list[str]) -> int:
    """From 0, with its decorators and the comment above it."""
    first = min(item.lineno for item in [node, *getattr(node, "decorator_list", [])]) - 1
    while first and lines[first - 1].startswith(" " * node.col_offset + "#"):
        first -= 1
    return first


def _text(node: ast.stmt, lines: list[str]) -> str:
    if lines[node.lineno - 1][: node.col_offset].strip():
        return ast.unparse(node)  # it shares its line with another statement
    return "\n".join(lines[_first_line(node, lines) : node.end_lineno])


def _bound(node: ast.AST) -> set[str]:
    names = set()
    for item in ast.walk(node):
        if isinstance(item, ast.Name) and not isinstance(item.ctx, ast.Load):
            names.add(item.id)
        elif isinstance(item, ast.arg):
            names.add(item.arg)
        elif isinstance(item, ast.alias):
            names.add(item.asname or item.name.split(".")[0])
        elif isinstance(getattr(item, "name", None), str):
            names.add(getattr(item, "name"))  # noqa: B009 (definitions, handlers and patterns)
    return names


def _fragment(kind: str, name: str, node: ast.AST, text: str) -> Message:
    nodes = list(ast.walk(node))
    decorators = "".join(map(ast.unparse, getattr(node, "decorator_list", [])))
    fixtures = {item.arg for item in nodes if isinstance(item, ast.arg)}
    for listed in re.findall(r"usefixtures\((.*?)\)", decorators):
        fixtures.update(re.findall(r"\w+", listed))
    imported = [item.name for item in nodes if isinstance(item, ast.Import) for item in item.names]
    imported += [item.module or "" for item in nodes if isinstance(item, ast.ImportFrom)]
    return {
        "kind": kind,
        "name": name,
        "text": text,
        "binds": [name] if name else [],
        "uses": sorted({item.id for item in nodes if isinstance(item, ast.Name)} - _bound(node)),
        "fixtures": sorted(fixtures),
        "packages": sorted({name.split(".")[0] for name in imported}),
        "automatic": "autouse=True" in decorators or name.startswith(("setup_", "teardown_")),
    }


def _is_test(node: ast.stmt) -> bool:
    return isinstance(node, FUNCTIONS) and node.name.startswith("test")


def _test_fragment(node: Any, tree: ast.Module, lines: list[str], parent: str = "") -> Message:
    text, error = _text(node, lines), None
    try:
        text = rows.with_named_rows(node, tree, text)
    except rows.NoRowsError as problem:
        error = str(problem)
    module: Any = ast.parse(f"if 1:\n{text}" if text[0].isspace() else text)
    rewritten = module.body[0].body[0] if text[0].isspace() else module.body[0]
    fragment = _fragment("test", node.name, rewritten, text)
    return {**fragment, "binds": [], "parent": parent, "seed": _seed(node), "error": error}


def _fragments_of(node: ast.stmt, tree: ast.Module, lines: list[str]) -> list[Message]:
    if _is_test(node):
        return [_test_fragment(node, tree, lines)]
    if isinstance(node, ast.ClassDef) and any(map(_is_test, node.body)):
        tests = [
            _test_fragment(item, tree, lines, node.name) for item in node.body if _is_test(item)
        ]
        head = "\n".join(lines[_first_line(node, lines) : _first_line(node.body[0], lines)])
        node.body = [item for item in node.body if not _is_test(item)]
        text = head.rstrip() + "\n" + "\n\n".join(_text(item, lines) for item in node.body)
        return [_fragment("class", node.name, node, text.rstrip()), *tests]
    if isinstance(node, DEFINITIONS):
        return [_fragment("definition", node.name, node, _text(node, lines))]
    if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
        return []
    fragment = _fragment("statement", "", node, _text(node, lines))
    changed = re.match(r"(\w+)[.\[]", ast.unparse(node))
    binds = set().union(*map(_bound, getattr(node, "targets", [node])))
    return [{**fragment, "binds": sorted(binds), "changes": changed and changed[1]}]


class _WithoutAssertions(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> Any:
        return [ast.Expr(call) for call in _outer_calls(node.test)] or ast.Pass()

    def visit_With(self, node: ast.With) -> Any:
        self.generic_visit(node)
        return node.body if ast.unparse(node.items[0]).startswith("pytest.") else node


def _outer_calls(node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, ast.Call):
        if not ast.unparse(node.func).startswith("pytest."):
            yield node
        return
    for child in ast.iter_child_nodes(node):
        yield from _outer_calls(child)


def _seed(test: Any) -> str | None:
    if any(argument.arg != "self" for argument in test.args.args):
        return None
    body = test.body[1:] if ast.get_docstring(test) else test.body
    copy = ast.parse(ast.unparse(ast.Module(body, [])))
    return ast.unparse(_WithoutAssertions().visit(copy))


def _imports(tree: ast.Module, used: set[str]) -> Iterator[tuple[str, str]]:
    """Each name that the code imports, with a statement that imports it alone."""
    for node in tree.body:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.asname or alias.name.split(".")[0], f"import {ast.unparse(alias)}"
        elif isinstance(node, ast.ImportFrom):
            start = f"from {'.' * node.level}{node.module or ''} import "
            for alias in node.names:
                if alias.name != "*":
                    yield alias.asname or alias.name, start + ast.unparse(alias)
                    continue
                starred: dict[str, Any] = {}
                _run(start + "*", starred)
                yield from ((name, start + name) for name in sorted(used & set(starred)))


def _reaches(name: str, value: object, target: ModuleType) -> bool:
    """Whether the code under test can be had from this value."""
    if isinstance(value, ModuleType):
        return f"{target.__name__}.".startswith(f"{value.__name__}.")
    package = target.__name__.split(".")[0]
    home = str(getattr(value, "__module__", "")).split(".")[0]
    return home == package or (vars(target).get(name, MISSING) is value and home != "builtins")


def _import_fragment(
    kind: str, name: str, text: str, header: dict[str, Any], target: ModuleType
) -> Message:
    namespace: dict[str, Any] = {}
    error = _run(text, namespace)
    value = namespace.get(name, MISSING)
    return {
        "kind": kind,
        "name": name,
        "text": text,
        "binds": [name],
        "error": error and f"`{text}` fails with {error}",
        "reaching": not error and _reaches(name, value, target),
        "rebinds": not error and header.get(name, value) is not value,
    }


def _guess_import(name: str, target: ModuleType) -> str | None:
    """The import that a name most likely lacks: from the target, pytest or Python's library."""
    value = vars(target).get(name, MISSING)
    if isinstance(value, ModuleType):
        return f"import {value.__name__}" + (f" as {name}" if value.__name__ != name else "")
    if value is not MISSING:
        return f"from {target.__name__} import {name}"
    if name in ("pytest", target.__name__.split(".")[0]):
        return f"import {name}"
    spec = None if name.startswith("_") else importlib.util.find_spec(name)
    origin = str(spec and spec.origin)
    standard = origin.startswith((sysconfig.get_path("stdlib"), "built-in", "frozen"))
    return f"import {name}" if standard and "-packages" not in origin else None

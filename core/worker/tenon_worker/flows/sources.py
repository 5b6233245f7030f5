"""What shows how the package is used: docstrings, the project's documents, its own code."""

from __future__ import annotations

import ast
import contextlib
import doctest
import functools
import inspect
import re
import textwrap
import tokenize
import types
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from . import package

MOST_FILES = 60
MOST_BYTES = 400_000
DOCUMENTS = ("README*", "doc*/**/*.md", "doc*/**/*.rst", "example*/*.py")
FENCED = re.compile(r"^ *```+ *(?:py|python3?|pycon)?\s*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
INDENTED = re.compile(r"(?:::|:: *(?:py|python3?|pycon)) *\n\n((?:(?:[ \t]+.*)?\n)+)")


class Snippet(NamedTuple):
    origin: str
    statements: list[tuple[ast.stmt, str]]  # each with the output that is shown for it
    module: types.ModuleType | None = None  # whose names it may use without importing them


def _parse(source: str, shown: str = "") -> list[tuple[ast.stmt, str]]:
    try:
        body = ast.parse(textwrap.dedent(source)).body
    except (SyntaxError, ValueError):
        return []
    return [(each, shown.strip() if each is body[-1] else "") for each in body]


def _in_prose(text: str) -> list[tuple[ast.stmt, str]]:
    if ">>>" not in text:
        return [
            s for block in FENCED.findall(text) or INDENTED.findall(text) for s in _parse(block)
        ]
    try:
        examples = doctest.DocTestParser().get_examples(re.sub(r"(?m)^ *```.*", "", text))
    except ValueError:
        return []
    return [s for e in examples if not e.exc_msg for s in _parse(e.source, e.want)]


@functools.cache
def documents(root: str | None) -> list[Snippet]:
    found = []
    paths = [path for pattern in DOCUMENTS for path in sorted(Path(root or "").glob(pattern))]
    for path in paths[:MOST_FILES] if root else ():
        with contextlib.suppress(OSError, ValueError):
            if path.stat().st_size < MOST_BYTES:
                text = path.read_text(encoding="utf-8-sig", errors="replace")
                statements = _parse(text) if path.suffix == ".py" else _in_prose(text)
                found.append(Snippet(str(path.relative_to(root or "")), statements))
    return [snippet for snippet in found if snippet.statements]


def _documented() -> Iterator[tuple[str, object]]:
    yield from ((module.__name__, module) for module in package.modules())
    for name, (_, thing) in package.public().items():
        yield name, thing
        for member, value in vars(thing).items() if isinstance(thing, type) else ():
            if not member.startswith("_") and callable(value):
                yield f"{name}.{member}", value


@functools.cache
def docstrings() -> list[Snippet]:
    found = []
    for name, thing in _documented():
        if isinstance(thing.__doc__, str) and (statements := _in_prose(thing.__doc__ + "\n")):
            found.append(Snippet(f"the docstring of {name}", statements, inspect.getmodule(thing)))
    return found


@functools.cache
def trees() -> list[tuple[types.ModuleType, ast.Module]]:
    found = []
    for module in package.modules():
        with contextlib.suppress(Exception), tokenize.open(str(module.__file__)) as file:
            found.append((module, ast.parse(file.read())))
    return found


def called_name(node: ast.AST) -> str | None:
    called = node.func if isinstance(node, ast.Call) else None
    return getattr(called, "id", None) or getattr(called, "attr", None)

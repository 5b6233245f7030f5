"""Runs one scenario as the test that it would be, and tells what it reached."""

from __future__ import annotations

import ast
import builtins
import contextlib
import io
import re
import sys
import tempfile
import textwrap
import tokenize
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from .. import Message, effects
from . import package

MOST_NAME = 60


@contextlib.contextmanager
def confined() -> Iterator[Path]:
    """Gives a folder to write to. Raises PermissionError after a try to write elsewhere."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with (
            effects.watching(tempfile.gettempdir()) as seen,
            contextlib.redirect_stdout(io.StringIO()),
        ):
            yield Path(folder)
        if seen:
            raise PermissionError(seen[0])


class Reach:
    """The package's lines that have run."""

    def __init__(self) -> None:
        self.lines: set[tuple[str, int]] = set()
        self.prefix = package.name() + "."

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        is_own = f"{frame.f_globals.get('__name__')}.".startswith(self.prefix)
        return self.on_line if is_own else None

    def on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        return self.on_line


def names_in(source: str | ast.AST) -> set[str]:
    tree = ast.parse(source) if isinstance(source, str) else source
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


class Test:
    """`known` has the import statement, or the definition, of each name that a body may use."""

    def __init__(self, name: str, body: str, known: dict[str, str]) -> None:
        self.name = "test_" + package.snake_case(name)
        self.body = _with_double_quotes(body.rstrip("\n"))
        self.needs: dict[str, str] = {}
        left = sorted(names_in(body) - _assigned(body))
        while left:
            if (each := left.pop(0)) in known and each not in self.needs:
                self.needs[each] = known[each]
                left += sorted(names_in(known[each]) - _assigned(known[each]))

    def text(self, remark: str = "") -> str:
        fixtures = "tmp_path" if "tmp_path" in names_in(self.body) else ""
        return f"def {self.name}({fixtures}):{remark}\n{textwrap.indent(self.body, '    ')}\n"

    def run(self, reach: Reach | None = None) -> Any:
        """What the body returns. Raises what it raises."""
        space: dict[str, Any] = {"__name__": "scenario"}
        with confined() as folder:
            exec("\n".join([*self.needs.values(), self.text()]), space)
            sys.settrace(reach.on_call if reach else None)
            try:
                return space[self.name](*[folder] * space[self.name].__code__.co_argcount)
            finally:
                sys.settrace(None)

    def attempt(self, about: Message) -> Message:
        """`about` with the outcome: held, broken or inapplicable."""
        reach = Reach()
        outcome, reason = "held", ""
        try:
            self.run(reach)
        except BaseException as error:
            outcome = "broken" if isinstance(error, AssertionError) else "inapplicable"
            reason = " ".join(str(error).split())[:200]
        return {
            **about,
            "name": self.name,
            "outcome": outcome if len(self.name) <= MOST_NAME else "inapplicable",
            "reason": reason,
            "body": self.body,
            "text": self.text("" if about["specified_by"] else "  # recorded"),
            "needs": self.needs,
            "lines": sorted(zlib.crc32(repr(line).encode()) for line in reach.lines),
        }


def _assigned(source: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(source)))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {n.arg for n in nodes if isinstance(n, ast.arg)}


def is_builtin(name: str) -> bool:
    return hasattr(builtins, name) and name != "_"


def _with_double_quotes(source: str) -> str:
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.STRING and re.fullmatch(r"b?'[^'\"\n]*'", token.string):
            row, start, end = token.start[0] - 1, token.start[1], token.end[1]
            lines[row] = lines[row][:start] + token.string.replace("'", '"') + lines[row][end:]
    return "\n".join(lines)

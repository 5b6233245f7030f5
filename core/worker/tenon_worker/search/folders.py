"""Loosens the facts that a disk decides: a folder's size and order, and where programs lie."""

from __future__ import annotations

import ast
import os
import re

from .observe import Fact

# Of an absolute path: alone, in a list with colons, or after a compiler's flag such as -I.
_TOP_FOLDER = re.compile(r"(?<![\w./~])(?:-[A-Za-z]+)?(/\w+)/")


def _path(node: ast.expr) -> str:
    """That a literal names, as text or as a call such as PosixPath("a/b"); else empty."""
    node = node.args[0] if isinstance(node, ast.Call) and node.args else node
    value = node.value if isinstance(node, ast.Constant) else None
    return os.fsdecode(value) if isinstance(value, (str, bytes)) else ""


def _parts(node: ast.AST) -> list[ast.expr]:
    return getattr(node, "elts", None) or getattr(node, "values", [])


def _listing(node: ast.AST, entries: set[str]) -> list[ast.expr]:
    """The items of a list or tuple that names several entries and nothing else."""
    items = node.elts if isinstance(node, (ast.List, ast.Tuple)) else []
    named = all(os.path.basename(_path(item).rstrip("/")) in entries for item in items)
    return items if named and len(items) > 1 else []


def _loosened(fact: Fact, entries: set[str], smallest_folder: float) -> Fact:
    expression, relation, text = fact
    if relation != "==" or expression.startswith("len("):
        return fact
    if text.isdigit():  # a sum of sizes is no smaller than one of them
        return [expression, "isinstance", "int"] if int(text) >= smallest_folder else fact
    value = ast.parse(text, mode="eval").body
    if items := _listing(value, entries):
        in_order = ", ".join(ast.unparse(item) for item in sorted(items, key=_path))
        return [f"sorted({expression})", "==", f"[{in_order}]"]
    if _parts(value) and any(_listing(part, entries) for part in ast.walk(value)):
        return [f"len({expression})", "==", str(len(_parts(value)))]
    return fact


def _without_places(fact: Fact, case_text: str) -> Fact:
    expression, relation, text = fact
    tops = _TOP_FOLDER.findall(text) if relation == "==" else []
    if not any(top not in case_text and os.path.isdir(top) for top in tops):
        return fact
    value = ast.parse(text, mode="eval").body
    if parts := _parts(value):
        return [f"len({expression})", "==", str(len(parts))]
    if isinstance(value, ast.Call):
        return [expression, "type", ast.unparse(value.func).rpartition(".")[2]]
    return [expression, "isinstance", "bytes" if text[0] == "b" else "str"]


def portable(facts: list[Fact], case_text: str, working_folder: str) -> list[Fact]:
    """The facts of a case whose files are still there, as they would hold on any disk."""
    facts = [_without_places(fact, case_text) for fact in facts]
    found = list(os.walk(working_folder))
    entries = {name for _, folders, files in found for name in folders + files}
    names_working_folder = re.search(r"""["']\./?["']""", case_text)
    sizes = [os.path.getsize(path) for path, *_ in found[0 if names_working_folder else 1 :]]
    if not entries and not sizes:
        return facts
    smallest = min(filter(None, sizes), default=float("inf"))
    return [_loosened(fact, entries, smallest) for fact in facts]

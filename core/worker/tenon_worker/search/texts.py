"""What docstrings, constants and regular expressions offer as inputs."""

from __future__ import annotations

import ast
import contextlib
import doctest
import enum
import os
import re
import sys
import textwrap
from collections.abc import Iterator
from typing import Any

FENCED = re.compile(r"```(?:python|py)?\n(.*?)```", re.DOTALL)
SKIP = "  # doctest: +SKIP"
SKIPPED = re.compile(r"#\s*x?doctest:.*\+(SKIP|IGNORE_WANT|REQUIRES)")
SKIPS_THE_REST = re.compile(r"^\s*#\s*xdoctest:.*\+(SKIP|IGNORE_WANT|REQUIRES)", re.MULTILINE)
QUOTED = re.compile(r"""(?<!\w)(?:"([^"\n]{1,40})"|'([^'\n]{1,40})')""")
CLASSES = {"DIGIT": "1", "SPACE": " ", "WORD": "a", "NOT_DIGIT": "a", "NOT_WORD": "-"}


def _prompted(doc: str) -> Iterator[tuple[str, str]]:
    """The statements after `>>>`, each with the output shown for it."""
    parser = doctest.DocTestParser()
    try:  # a project may have directives of its own, which the parser would refuse
        parsed = parser.get_examples(doc.replace("doctest:", "doctest\0"))
    except ValueError:
        lines = [line.split(">>> ")[1] for line in doc.splitlines() if ">>> " in line]
        parsed = [doctest.Example(f"{line}{SKIP}", "") for line in lines]
    pending, skipping = "", False
    for index, example in enumerate(parsed):
        pending += example.source.replace("\0", ":")
        # Some write `>>>` in front of continuation lines too.
        continued = index + 1 < len(parsed) and parsed[index + 1].source[0].isspace()
        skipping |= bool(SKIPS_THE_REST.search(pending))
        if _parses(pending) and (example.want or not continued):
            want = example.want.split("```")[0].rstrip("\n")
            told = skipping or not want and re.search(r"(?i)#.*(raise|error|fail)", pending)
            yield pending.rstrip() + (SKIP if told else ""), want
            pending = ""
        elif pending.count("\n") > 12 or example.want:
            pending = ""


def examples(doc: str, source: str, start: int) -> list[list[Any]]:
    """[line, statement, the output shown] for `>>>` and fenced code, in a docstring that stands in
    `source` at or after line `start`. One that promises nothing carries a SKIP directive."""
    found = list(_prompted(doc)) if ">>>" in doc else []
    for block in FENCED.finditer(doc):
        text = textwrap.dedent(block[1])
        statements = ast.parse(text).body if _parses(text) else []
        found += [(ast.unparse(statement) + SKIP, "") for statement in statements]
    lines, line, placed = source.splitlines() if found else [], start - 1, []
    for statement, output in [pair for pair in found if ast.parse(pair[0]).body][:200]:
        head = statement.partition("\n")[0].removesuffix(SKIP)
        line = next((n + 1 for n in range(line, len(lines)) if head in lines[n]), max(line, start))
        placed.append([line, statement, output])
    return placed


def _parses(text: str) -> bool:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError):
        return False
    return True


def quoted(doc: str) -> list[str]:
    return [text for match in QUOTED.finditer(doc) for text in literals(match[1] or match[2])]


def literals(value: Any, depth: int = 0) -> list[str]:
    """Source text for the short numbers and strings in a value."""
    if isinstance(value, re.Pattern):
        return [text for sample in samples(value.pattern) for text in literals(sample)]
    if type(value) in (int, float):
        return [repr(value)] if abs(value) < 1e6 else []
    if type(value) in (str, bytes):
        return [repr(value)] if len(value) <= 80 and not names_a_real_path(value) else []
    if type(value) in (list, tuple, set, frozenset, dict) and depth < 2:
        items = sorted(value, key=repr) if isinstance(value, (set, frozenset)) else list(value)
        return [text for item in items[:32] for text in literals(item, depth + 1)]
    return []


def names_a_real_path(value: str | bytes) -> bool:
    """A delivered test runs outside the sandbox, where such a string could do harm."""
    text = os.fsdecode(value)
    top = "/" + text.lstrip("/").partition("/")[0]
    return (
        text.startswith(("~", "..")) or text.startswith("/") and top != "/" and os.path.exists(top)
    )


def members(name: str, value: Any) -> list[str]:
    if isinstance(value, enum.EnumMeta):
        return [f"{name}.{member}" for member in list(value.__members__)[:24]]
    return []


def samples(pattern: Any) -> list[str]:
    """A few strings that a regular expression is likely to match."""
    parser = sys.modules.get("re._parser") or sys.modules["sre_parse"]
    with contextlib.suppress(Exception):
        parsed = parser.parse(pattern, re.VERBOSE if "\n " in pattern else 0)
        return list(dict.fromkeys(_sample(parsed, variant) for variant in range(6)))
    return []


def _sample(items: Any, variant: int) -> str:
    text = ""
    for code, argument in items:
        name = str(code)
        if name == "LITERAL":
            text += chr(argument)
        elif name in ("ANY", "NOT_LITERAL", "NEGATE"):
            text += "x"
        elif name == "RANGE":
            text += chr(min(argument[0] + variant % 2, argument[1]))
        elif name == "CATEGORY":
            text += CLASSES.get(str(argument).removeprefix("CATEGORY_"), "x")
        elif name == "IN":
            text += _sample(argument[:1], variant)
        elif name == "BRANCH":
            text += _sample(argument[1][variant % len(argument[1])], variant)
        elif name == "SUBPATTERN":
            text += _sample(argument[3], variant)
        elif name.endswith("_REPEAT"):
            text += _sample(argument[2], variant) * min(
                max(argument[0], variant % 3), argument[1], 64
            )
    return text

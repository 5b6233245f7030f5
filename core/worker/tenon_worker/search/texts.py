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
from typing import Any

FENCED = re.compile(r"```(?:python|py)?\n(.*?)```", re.DOTALL)
QUOTED = re.compile(r"""(?<!\w)(?:"([^"\n]{1,40})"|'([^'\n]{1,40})')""")
CLASSES = {"DIGIT": "1", "SPACE": " ", "WORD": "a", "NOT_DIGIT": "a", "NOT_WORD": "-"}


def examples(doc: str) -> list[list[Any]]:
    """[line in the docstring, statement, the output shown] for `>>>` and fenced code."""
    found: list[list[Any]] = []
    if ">>>" in doc:
        try:
            parsed = doctest.DocTestParser().get_examples(re.sub(r"#\s*x?doctest:.*", "", doc))
        except ValueError:
            lines = enumerate(doc.splitlines())
            parsed = [
                doctest.Example(t.split(">>> ")[1], "", lineno=n) for n, t in lines if ">>> " in t
            ]
        pending = ""
        for example in parsed:
            # Some write `>>>` in front of continuation lines too.
            if example.source[0].isspace() and found and not pending:
                pending = found.pop()[1] + "\n"
            pending += example.source
            if _parses(pending):
                found.append(
                    [example.lineno, pending.rstrip(), example.want.split("```")[0].strip()]
                )
            if _parses(pending) or pending.count("\n") > 12 or example.want:
                pending = ""
    for block in FENCED.finditer(doc):
        text = textwrap.dedent(block[1])
        for statement in ast.parse(text).body if _parses(text) else ():
            found.append([doc.count("\n", 0, block.start()), ast.unparse(statement), ""])
    return [example for example in found if ast.parse(example[1]).body][:80]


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

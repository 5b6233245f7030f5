"""Judges a docstring's example as doctest does, and finds an assertion that says the same."""

from __future__ import annotations

import ast
import contextlib
import doctest
import io
import math
import re
import traceback
from collections.abc import Iterator
from typing import Any

from .. import Message, subject
from . import scope

DIRECTIVE = re.compile(r"#\s*x?doctest:([^\n'\"]*)$", re.MULTILINE)
TRACEBACK = re.compile(
    r"Traceback \((?:most recent call last|innermost last)\):\s*$.*?^(\w.*)",
    re.MULTILINE | re.DOTALL,
)
NUMPY_SCALAR = re.compile(r"\bnp\.(?:\w+\(([^()]*)\)|(True|False)_)")
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
PRINTED = "capsys.readouterr().out"
# How NumPy, SciPy and Sage mark an output that is only an illustration.
ILLUSTRATION = re.compile(r"(?i)#\s*(?:may|might|can|results? may) vary|#\s*(?:random|uninitiali)")
# What these say is that the example needs something that is not here.
MISSING = (NameError, ImportError, OSError, EOFError)


def _flags(source: str, want: str) -> int:
    """Unless they are turned off, an ellipsis counts, as under pytest, and the indentation of an
    array's rows does not."""
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE * bool(re.search(r"\],?\n *\[", want))
    for sign, name in re.findall(r"([-+])(\w+)", " ".join(DIRECTIVE.findall(source))):
        flag = doctest.OPTIONFLAGS_BY_NAME.get(name, 0)
        flags = flags | flag if sign == "+" else flags & ~flag
    return flags


def _matches(want: str, got: str, flags: int) -> bool:
    return doctest.OutputChecker().check_output(want, got, flags)


def _error_text(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(type(error), error)).lstrip()


class Example:
    def __init__(self, source: str, want: str) -> None:
        is_remark = "print" not in source and re.fullmatch(r"# [A-Za-z ]+", want)
        want = "" if is_remark else want
        self.source, self.want = source, want and want + "\n"
        self.flags = _flags(source, want)
        shown = TRACEBACK.match(self.want)
        self.error = shown[1] if shown else ""
        self.displays = isinstance(ast.parse(source).body[-1], ast.Expr)

    def accepts_error(self, error: BaseException) -> bool:
        """The class may be shown with its module or without."""
        name, colon, detail = self.error.partition(":")
        got = _error_text(error).partition(":")
        same = name.strip().rpartition(".")[2] == got[0].strip().rpartition(".")[2]
        lenient = self.flags & doctest.IGNORE_EXCEPTION_DETAIL
        return same and bool(lenient or _matches(colon + detail, got[1] + got[2], self.flags))

    def accepts(self, printed: str, value: Any) -> bool:
        """Projects have their runner show NumPy's scalars bare, or objects by their str()."""
        if self.error or not self.want:
            return not self.error
        shown = [""] if value is None else [f"{value!r}\n"]
        if not isinstance(value, (str, bytes, type(None))):
            shown += [NUMPY_SCALAR.sub(r"\1\2", shown[0]), f"{value}\n"]
        texts = [printed + text for text in shown]
        return any(_matches(self.want, t + "\n" * (t[-1:] not in "\n"), self.flags) for t in texts)

    def fails_in_its_docstring(self, earlier: list[str]) -> bool:
        """The test keeps only some of the statements in front of it; here they all run."""
        names = {**scope.values, **vars(subject.current().module)}
        for source in earlier:
            with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                exec(source, names)
        tree = ast.parse(self.source)
        last = tree.body.pop()
        value = None
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                exec(compile(tree, "<example>", "exec"), names)
                if isinstance(last, ast.Expr):
                    value = eval(compile(ast.Expression(last.value), "<example>", "eval"), names)
                else:  # within a `with` or a loop, too, the prompt shows each expression
                    exec(compile(ast.Interactive([last]), "<example>", "single"), names)
            except Exception as error:
                return not self.accepts_error(error)
        return not self.accepts(printed.getvalue(), value)

    def comparisons(self, name: str) -> Iterator[list[str]]:
        """With the value that is shown, which outlasts a change in how it is printed."""
        with contextlib.suppress(SyntaxError, ValueError):
            shown = ast.parse(self.want.strip(), mode="eval").body
            if isinstance(shown, ast.Call) and "..." not in self.want:
                if ast.unparse(shown.func) in ("array", "tensor") and len(shown.args) == 1:
                    items = ast.literal_eval(shown.args[0])
                    if not shown.keywords and not re.search(r"\.\d{3}", self.want):
                        yield [f"{name}.tolist()", "==", repr(items)]
                elif not re.search(r"\.\d{7}|\b_", self.want):
                    yield [name, "==", ast.unparse(shown)]

    def checks(
        self, name: str, has_value: bool, printed: str, earlier: str, *, holds: bool
    ) -> Iterator[list[str]]:
        """[left, relation, right] and any tolerance, the most readable first."""
        want = self.want.replace("<BLANKLINE>", "")
        shown = f'repr({name}) + "\\n"'
        if has_value and not printed:
            with contextlib.suppress(Exception):
                value = ast.literal_eval(want)
                if type(value) is float and value:
                    yield [
                        name,
                        "close",
                        repr(value),
                        "rel=1e-12" + ", abs=0" * (abs(value) < 1e-3),
                    ]
                if value is True and re.search(
                    r"close\(|equal\(| (==|!=|is|in|[<>]=?) ", self.source
                ):
                    yield [name, "true", ""]
                if "..." not in want or isinstance(value, str) and "..." not in value:
                    yield [name, "is" if isinstance(value, bool) else "==", repr(value)]
            if holds:
                yield from self.comparisons(name)
            yield [f"repr({name})", "==", repr(want[:-1])]
            yield [f"str({name})", "==", repr(want[:-1])]
        else:
            output = f"{PRINTED}[{len(earlier)}:]" if earlier else PRINTED
            shown = f"{output} + {shown}" if has_value else output
            yield [shown, "==", repr(want)]
        names = [n for n, flag in doctest.OPTIONFLAGS_BY_NAME.items() if flag & self.flags]
        flags = " | ".join(f"doctest.{name}" for name in names) or "0"
        yield [f"doctest.OutputChecker().check_output({self.want!r}, {shown}, {flags})", "true", ""]

    def demanded_error(self) -> Message:
        name, _, detail = self.error.partition(":")
        pattern = ".*".join(re.escape(part) for part in detail.strip().split("..."))
        found: Message = {"type": "Exception", "module": "builtins"}
        with contextlib.suppress(Exception):
            kind = eval(name.strip().rpartition(".")[2], vars(subject.current().module))
            found = {"type": kind.__name__, "module": kind.__module__}
        if pattern and not self.flags & doctest.IGNORE_EXCEPTION_DETAIL:
            found["match"] = pattern.replace("\\ ", " ")
        return found


def _is_short_for(short: str, long: str, least_digits: int) -> bool:
    mantissa, _, exponent = short.partition("e")
    unit = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    has_digits = len(mantissa.lstrip("-0.").replace(".", "")) >= least_digits
    return has_digits and abs(float(short) - float(long)) < unit


def _is_shown_as(shown: str, printed: str, rounding: float, want: str) -> bool:
    """Rounded or cut to its digits, or apart by what another processor's rounding explains."""
    value, real = float(shown), float(printed)
    if math.isclose(value, real, rel_tol=rounding):
        return True
    if max(abs(value), abs(real)) < 1e-8 and min(abs(value), abs(real)) < 1e-15:
        return 0 in (value, real) or max(abs(value), abs(real)) > 1e-19  # noise around a zero
    if abs(value - real) < 1e-15 and any(abs(float(n)) > 0.1 for n in NUMBER.findall(want)):
        return True  # what is left of a difference
    is_rounded = "." in shown or "." in printed and bool(re.search(r"\d\.\d", want))
    return (
        is_rounded
        and _is_short_for(shown, printed, 2)
        or ("." in printed and _is_short_for(printed, shown, 8))
    )


def _only_looks_different(want: str, got: str) -> bool:
    """In spaces, quotes, the order of keys or the spelling of numbers, or in their last digits."""
    want, got = (
        NUMPY_SCALAR.sub(r"\1\2", re.sub(r"\s#\s.*|, dtype=(bool|int64)", "", text))
        for text in (want, got)
    )
    with contextlib.suppress(Exception):
        if ast.literal_eval(want) == ast.literal_eval(got):
            return True
    forms = {re.sub(r"[\s()]", "", NUMBER.sub("0", text)) for text in (want, got)}
    pairs = zip(NUMBER.findall(want), NUMBER.findall(got))
    rounding = 3e-6 if re.search(r"float32|tensor\(", got) and "float64" not in got else 1e-12
    return len(forms) == 1 and all(_is_shown_as(*pair, rounding, want) for pair in pairs)


def _is_a_sketch(request: Message, error: BaseException) -> bool:
    """It has `...` for an argument, or a variable such as `input` that it never made."""
    gap = re.search(r"[(,=] ?\.\.\.[,)]", "\n".join([*request["earlier"], request["source"]]))
    return bool(gap) or "builtin_function_or_method" in str(error)


def _holds(check: list[str], names: dict[str, Any]) -> bool:
    left, relation, right, *tolerance = check
    if tolerance:
        relation, right = "==", f"pytest.approx({right}, {tolerance[0]})"
    with contextlib.suppress(Exception):
        test = left if relation == "true" else f"{left} {relation} {right}"
        return bool(scope.evaluate(test, names))
    return False


def judge(
    request: Message, names: dict[str, Any], printed: tuple[str, str], error: BaseException | None
) -> Message:
    """`printed` is what the earlier statements and the last one printed. Gives `outcome`; for a
    broken example `verdict`, `got` and `expected`; and the test's `check` or what it `raises`."""
    example, name = Example(request["source"], request["want"]), request["name"]
    value = names.get(name) if example.displays else None
    holds = example.accepts_error(error) if error else example.accepts(printed[1], value)
    if not holds and (
        isinstance(error, MISSING)
        or (error and _is_a_sketch(request, error))
        or (not error and ILLUSTRATION.search(example.source + example.want))
        or not example.fails_in_its_docstring(request["earlier"])
    ):
        return {"outcome": "inapplicable"}
    found: Message = {"outcome": "held" if holds else "broken"}
    if example.error:
        found["raises"] = example.demanded_error()
    elif example.want:
        has_value = value is not None or bool(error) and example.displays
        has_value = has_value and not example.source.startswith("print(")
        checks = example.checks(name, has_value, printed[1], printed[0], holds=holds)
        found["check"] = next((c for c in checks if _holds(c, names) == holds), None)
    if not holds:
        got = _error_text(error) if error else printed[1] + ("" if value is None else repr(value))
        expected = example.error or example.want
        question = not error and not example.error and _only_looks_different(example.want, got)
        if not error and not got and not example.displays and "print" not in example.source:
            return {"outcome": "inapplicable"}  # an assignment, with its value as an illustration
        if question and re.search(r"(?i)(array|tensor)[(: ]", got):
            return {"outcome": "inapplicable"}  # each release of its library prints it another way
        found.update(
            verdict="question" if question else "defect",
            got=got.strip() or "nothing",
            expected=expected.replace("<BLANKLINE>", "").strip() or "no error",
        )
    return found

"""Domains are read from what people write, and the tests keep to them."""

import ast
import re
import textwrap

import pytest
from program import Tenon

FLAGS = ("--generator", "search", "--seed", 1, "--set", "run.mutation_seconds=0")
FLAGS += ("--set", "run.epoch=1")
PARTS = """
    import dataclasses

    @dataclasses.dataclass
    class Item:
        price: float

    class Truck:
        def __init__(self, capacity: int = 3):
            self.capacity, self.cargo = capacity, []
"""
STATED = '''
    from __future__ import annotations

    from typing import TYPE_CHECKING, Literal, Optional, Protocol

    import numpy as np
    from numpy.typing import NDArray

    if TYPE_CHECKING:
        from _typeshed import StrPath
        from absent import Thing
        from shop.parts import Item

    class Priced(Protocol):
        price: float

    class Shaped:
        """What jaxtyping makes of Float[np.ndarray, "*batch n 3"]."""

        array_type, dim_str, dtypes = np.ndarray, "*batch n 3", ("float32",)

    def annotated(a: list[Item], b: Optional[Literal["up", "down"]], c: Priced, d: Shaped,
                  e: NDArray[np.int32], f: list[Thing], g: StrPath, h: Thing | None): ...

    def numpy_style(a, b, c, d, e, f, g, h):
        """Does nothing.

        Parameters
        ----------
        a : array_like, shape (n, 3)
        b : array_like
            Must have the same shape as `a`.
        c : 4 element sequence
        d : {'linear', 'nearest'}, optional
        e : float in [0, 1]
        f : tuple of 2 floats
        g : np.ndarray [shape=(..., n)]
        h : scalar
            It is usually between 1 and 2.
        """

    def google_style(a, b, c, d):
        """Does nothing.

        Args:
            a (np.ndarray): (B, N, 3) points.
            b (str): one of "mean", "sum".
            c (int, optional): bins, must be positive.
            d: A float in the range [0, 1).
        """

    def headed(a):
        """Args:
            a (bytes): anything.
        """

    def sphinx_style(a, b):
        """Does nothing.

        :param a: a 3x3 matrix
        :type a: numpy.ndarray
        :param int b: at most 10
        """

    def _check_shape(x, shape): ...

    def _positive(value):
        if value <= 0:
            raise ValueError(value)

    def guarded(a, b, c, d, e):
        _check_shape(a, ["B", 3])
        _positive(b)
        assert c.shape == d.shape
        if e == "x":
            return 1
        elif e in ("y", "z"):
            return 2
        else:
            raise ValueError(e)

    _SCALES = {"cm": 100, "m": 1}

    def used(a, b, c, d, e=0.5):
        return a[:, 0] * _SCALES[b]

    def wrapper(unit):
        return used(None, unit, 1, 2)

    def stubbed(a): ...
'''
DOMAINS = """
    Valid annotated a: type list[Item] (annotation
    Valid annotated b: type Literal['up', 'down'] | None (annotation
    Valid annotated c: type Priced (annotation
    Valid annotated d: type ndarray, shape (batch..., n, 3), dtype float32 (annotation
    Valid annotated e: type ndarray, dtype int32 (annotation
    Valid annotated f: type list (annotation
    Valid annotated g: type str | PathLike (annotation
    Usual annotated h: type None (annotation
    Valid numpy_style a: type ArrayLike, shape (n, 3) (docstring
    Valid numpy_style b: shape (n, 3) (docstring
    Valid numpy_style c: type list | tuple | ndarray, length 4 (docstring
    Usual numpy_style c: shape (4,) (docstring
    Valid numpy_style d: type Literal['linear', 'nearest'] (docstring
    Valid numpy_style e: type float, range 0..1 (docstring
    Valid numpy_style f: type tuple[float, ...], length 2 (docstring
    Valid numpy_style g: type ndarray, shape (..., n) (docstring
    Usual numpy_style h: range 1..2 (docstring
    Valid google_style a: type ndarray, shape (B, N, 3) (docstring
    Valid google_style b: type str, choices 'mean'|'sum' (docstring
    Valid google_style c: type int, range 1.. (docstring
    Valid google_style d: range 0..<1 (docstring
    Valid headed a: type bytes (docstring
    Valid sphinx_style a: type ndarray, shape (3, 3) (docstring
    Valid sphinx_style b: type int, range ..10 (docstring
    Valid guarded a: shape (B, 3) (guard
    Valid guarded b: range 0<.. (guard
    Valid guarded c: shape (c...,) (guard
    Valid guarded d: shape (c...,) (guard
    Valid guarded e: choices 'x'|'y'|'z' (guard
    Usual used a: rank 2.. (use
    Usual used b: choices 'cm'|'m' (use
    Usual used c: type str | int (call site in README.md
    Usual used d: type int | list[float] (call site in shop/stated.py
    Usual used e: type float (default
    Usual wrapper unit: choices 'cm'|'m' (use in used
    Valid stubbed a: type bytes (annotation
"""
KEPT = '''
    from typing import AnyStr, Literal, overload

    import numpy as np

    def weigh(points, weights):
        """Weighs.

        Parameters
        ----------
        points : ndarray, shape (N, 3)
        weights : ndarray, shape (N,)
        """
        if len(points) != len(weights):
            return "uneven"
        return "even"

    def double(n: int):
        if isinstance(n, str):
            return "text"
        if n is None:
            raise TypeError("n is missing")
        return 2 * n

    @overload
    def fetch(key: int, raw: Literal[True]) -> str: ...
    @overload
    def fetch(key: str, raw: Literal[False]) -> str: ...
    def fetch(key, raw):
        if raw == isinstance(key, str):
            return "no overload"
        return "found"

    def join(a: AnyStr, b: AnyStr):
        if type(a) is not type(b):
            return "mixed"
        return a + b

    def push(values: list[int | str]):
        if values:
            values.pop()

    def has_room(truck):
        return len(truck.cargo) < truck.capacity

    def halve(size: int):
        return size // 2
'''


def make_project(folder, files):
    for name, text in {"shop/__init__.py": "", "shop/parts.py": PARTS, **files}.items():
        path = folder / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
    return Tenon(folder / "project", folder)


def expects(suite, text):
    """In an assertion, or as the last value of a row of parameters."""
    return f'== "{text}"' in suite or f'"{text}", id=' in suite


def requirements_of(tenon):
    [path] = tenon.cwd.glob(".tenon/sessions/*/requirements.md")
    return path


def test_each_domain_is_listed_with_its_source(tmp_path):
    files = {
        "shop/stated.py": STATED,
        "shop/stated.pyi": "def stubbed(a: bytes) -> None: ...",
        "tests/test_delivered.py": """
            from shop.stated import used

            used(table, "m", b"made up", b"made up")

            # tenon://2/shop.stated/00000000/00000000
        """,
        "README.md": '```python\nused(table, "m", "label", depth)\n```',
        "tests/test_mine.py": """
            from shop.stated import used

            def test_used():
                used(table, "m", 3, [1.5])
                with pytest.raises(TypeError):
                    used(table, "m", b"never", b"never")
        """,
    }
    tenon = make_project(tmp_path, files)
    tenon("run", "shop/stated.py", *FLAGS, "--max-calls", 40, "--out", "test_out.py")
    line = r"(\w+) values of \w+\. `in (\w+), (.*)` (\(.*), line \d+\)"
    listed = {" ".join(row) for row in re.findall(line, requirements_of(tenon).read_text())}
    assert set(textwrap.dedent(DOMAINS).strip().splitlines()) - listed == set(), listed


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    tenon = make_project(tmp_path_factory.mktemp("domains"), {"shop/kept.py": KEPT})
    tenon("run", "shop/kept.py", *FLAGS, "--max-calls", 1200, "--out", "test_out.py")
    tenon.suite = (tenon.cwd / "test_out.py").read_text()
    tenon.report = tenon("report").stdout
    return tenon


@pytest.mark.parametrize(
    ("name", "invalid"),
    [("weigh", "uneven"), ("fetch", "no overload"), ("join", "mixed"), ("double", "text")],
)
def test_what_only_an_invalid_call_gives_is_not_tested(kept, name, invalid):
    assert re.search(rf"(assert|=) {name}\(", kept.suite)
    assert not expects(kept.suite, invalid)


def test_an_invalid_call_may_test_a_raise(kept):
    assert re.search(r"pytest.raises\(TypeError.*\n.*double\(None\)", kept.suite)
    assert "reached only by invalid calls: n is outside its domain in double" in kept.report


def test_a_real_class_is_built_and_a_variable_has_its_type(kept):
    assert "Truck(" in kept.suite and "SimpleNamespace" not in kept.suite
    assert "values: list[int | str] = [" in kept.suite


def test_an_edited_domain_binds_the_search(kept):
    path = requirements_of(kept)
    text = path.read_text().replace("size: type int", "size: type int, range 700..710")
    path.write_text(text.replace("n: type int", "n: type int | str"))
    kept("resume", path.parent.name, "--headless")
    suite = (kept.cwd / "test_out.py").read_text()
    calls = [node for node in ast.walk(ast.parse(suite)) if isinstance(node, ast.Call)]
    sizes = [call.args[0].value for call in calls if ast.unparse(call.func) == "halve"]
    assert sizes and all(700 <= size <= 710 for size in sizes)
    assert expects(suite, "text")

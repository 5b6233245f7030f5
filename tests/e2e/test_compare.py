"""`tenon compare`: two revisions, or a rewrite and its reference."""

import json
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from contained import environment_python, run_contained
from terminal import Terminal

# For each name, what is replaced in the module and by what. Only the last few keep their behaviour.
TEXT = """
import random
from ._limits import clamp

def stem(name: str):
    return name.removesuffix(".txt")

def percent(part: int):
    return clamp(part)

def median(values: list[float]):
    values = sorted(values)
    return values[len(values) // 2]

def total(numbers: list[int]):
    return sum(numbers)

def check(n: int):
    if n > 9:
        raise ValueError(n)

def gone():
    return 1

class Tally:
    def __init__(self):
        self._count = 0

    def add(self, step: int):
        self._count += step

    def value(self):
        return self._count

def mean(xs):
    if len(xs) == 0:
        return 0.0
    return sum(xs) / len(xs)

def cubic(x: float):
    return x**3 - 3 * x**2 + 3 * x - 1

def jitter(x: float):
    return x + random.uniform(-1, 1)

def guarded(text: str):
    if hash(text) == 1:
        return "never"
    return text
"""
EDITS = [
    ("removesuffix", "rstrip"),
    ("values = sorted(values)", "values.sort()"),
    ("sum(numbers)", "sum(numbers[:300])"),
    ("ValueError", "KeyError"),
    ("def gone", "def fresh"),
    ("+= step", "+= abs(step)"),
    ("_count", "_sum"),
    ("len(xs) == 0", "not xs"),
    ("x**3 - 3 * x**2 + 3 * x - 1", "((x - 3) * x + 3) * x - 1"),
    ("x + random", "x - random"),
    ('"never"', '"not ever"'),
]


@pytest.fixture
def git(project):
    def run(*args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *identity, *args], cwd=project, text=True)

    run("init", "-q")
    return run


@pytest.fixture
def commit(git):
    return lambda: (git("add", "-A"), git("commit", "-qm", "Before"))


def edit(path, *replacements):
    text = path.read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)


def by_name(outcome, module):
    return {row["api"].removeprefix(f"{module}."): row for row in outcome.jsonl}


def replay(row, project, environment="python"):
    python = environment_python(environment)
    return run_contained([python, row["repro"]], python=python, cwd=project).returncode


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".tenon" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def test_an_edit_is_answered_for_each_callable(tenon, project, write, git, commit, tmp_path):
    write("pyproject.toml", '[project]\nname = "shop"\n')
    write(".gitignore", "_built.py\n")
    write("src/shop/__init__.py", "from ._built import VERSION\n")
    write("src/shop/_built.py", "VERSION = 1\n")
    limits = write("src/shop/_limits.py", "TOP = 100\ndef clamp(n):\n    return min(n, TOP)\n")
    text = write("src/shop/text.py", TEXT)
    commit()
    edit(limits, ("100", "101"))
    git("add", limits)
    edit(text, *EDITS)
    (project / "pyproject.toml").touch()  # so that git would like to refresh its index
    before = files_of(project)
    reports = {name: tmp_path / f"report.{name}" for name in ("junit", "sarif", "markdown")}
    options = [word for name, path in reports.items() for word in (f"--{name}", path)]

    rows = by_name(tenon("compare", "--json", "--max-calls", 2500, *options, expect=1), "shop.text")

    assert files_of(project) == before
    changed = ["stem", "percent", "median", "total", "check", "Tally.add"]
    assert {name: row["verdict"] for name, row in rows.items()} == {
        **dict.fromkeys(changed, "changed"),
        **dict.fromkeys(["Tally", "Tally.value", "mean", "cubic"], "same"),
        **{"gone": "removed", "fresh": "new", "jitter": "unstable", "guarded": "unreached"},
    }
    assert [rows["percent"][key] for key in ("input", "old", "new")] == [
        "percent(101)",
        "100",
        "101",
    ]
    assert rows["median"]["new"].startswith("values == [")
    assert rows["check"]["old"] == "raises ValueError: 10"
    assert rows["mean"]["changed_lines"] == {"reached": 1, "total": 1}
    assert rows["guarded"]["unreached"] == ["src/shop/text.py:47"]
    failing = [*changed, "gone"]
    assert len(ET.parse(reports["junit"]).findall(".//failure")) == len(failing)
    results = json.loads(reports["sarif"].read_text())["runs"][0]["results"]
    places = [result["locations"][0]["physicalLocation"] for result in results]
    assert {
        "artifactLocation": {"uri": "src/shop/_limits.py"},
        "region": {"startLine": 1},
    } in places
    assert '+    return name.rstrip(".txt")' in reports["markdown"].read_text()

    assert {replay(rows[name], project) for name in failing} == {1}
    git("reset", "-q", "--hard")
    assert {replay(rows[name], project) for name in failing} == {0}
    assert "no Python source differs from HEAD" in tenon("compare").stderr


def test_code_that_moves_is_compared_with_where_it_was(tenon, write, commit):
    write("pkg/__init__.py", "")
    home = write("pkg/maths.py", "def half(n: int):\n    return n // 2\n")
    commit()
    home.write_text("from ._moved import half\n")
    write("pkg/_moved.py", "def half(n: int):\n    return int(n / 2)\n")

    (row,) = tenon("compare", "--json", "--max-calls", 300, expect=1).jsonl

    assert (row["api"], row["input"], row["old"]) == ("pkg.maths.half", "half(-1)", "-1")


def test_bad_usage_names_the_cause(tenon, write, commit):
    module = write("limits.py", "def clamp(n):\n    return min(n, 9)\n")
    commit()
    assert "no revision 'nowhere'" in tenon("compare", "--against", "nowhere", expect=2).stderr
    assert "two callables" in tenon("compare", "--reference", "limits.clamp", expect=2).stderr
    assert "has no clam" in tenon("compare", "limits.py:clam", expect=2).stderr
    edit(module, ("9)", "9"))
    assert "limits.py:2:" in tenon("compare", expect=2).stderr


def test_the_workbench_keeps_or_accepts_a_change(tenon, project, write, commit, plain_pytest):
    module = write("limits.py", "def clamp(n: int):\n    return min(n, 9)\n")
    commit()
    edit(module, ("9", "8"))
    with Terminal(tenon, "compare", "--max-calls", "300") as terminal:
        assert "DIFF" in terminal.text and "clamp(9)" in terminal.text
        assert "✓    2 +     return min(n, 8)" in terminal.text
        terminal.press("t", "i", "r")
        assert "intended   limits.clamp" in terminal.text
        assert terminal.finish("q") == 0

    assert "1 failed" in plain_pytest().stdout
    edit(module, ("8", "7"))
    tenon("compare", "--max-calls", 300, expect=1)  # the mark was for another edit


def test_a_rewrite_is_held_to_its_reference(tenon, project, write):
    write(
        "plain.py",
        """
        import numpy as np

        def variance(x: np.ndarray):
            return ((x - x.mean()) ** 2).mean()
        """,
    )
    write(
        "fast.py",
        """
        import numpy as np

        def right(x):
            x.max()  # which an empty array does not have
            centred = (x - x.mean()).ravel()
            return centred @ centred / x.size

        def one_pass(x):
            return (x * x).mean() - x.mean() ** 2 if x.dtype == "float32" else right(x)
        """,
    )
    command = ("compare", "--json", "--max-calls", 1500, "--reference", "plain.variance")

    (right,) = tenon(*command, "fast.right").jsonl
    (wrong,) = tenon(*command, "fast.py:one_pass", expect=1).jsonl

    assert right["verdict"] == "same" and right["cases"] > 200
    assert "in float64" in wrong["note"] and Path(wrong["repro"]).is_absolute()
    assert replay(wrong, project) == 1


def test_a_helper_that_runs_only_at_the_import_leaves_no_line_unreached(tenon, commit, write):
    module = write(
        "plural.py",
        """
        RULES = {}

        def _add(word):
            RULES[word] = word + "s"

        _add("cat")

        def plural(word: str) -> str:
            return RULES.get(word, word)
        """,
    )
    commit()
    edit(module, ('word + "s"', 'f"{word}s"'))
    assert tenon("compare", "--json", "--max-calls", 200).json["verdict"] == "same"
    edit(module, ("{word}s", "{word}es"))
    assert tenon("compare", "--json", "--max-calls", 200, expect=1).json["new"] == "'cates'"

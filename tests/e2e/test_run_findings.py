"""A run's suspected bugs as findings: ids, scripts, marks, baselines, exports and the browser."""

import json
import shutil
import textwrap
from pathlib import Path

import pytest
from contained import environment_python, run_contained
from program import FIXTURES, Tenon
from terminal import Terminal

RUN = ("run", "src/shop/stats.py", "--max-calls", 300, "--set", "run.mutation_seconds=0", "--json")
STATS = r'''
    import ctypes


    def median(values: list[int]) -> float:
        """The middle value.

        >>> median([1, 2, 3, 4])
        2.5
        """
        return sorted(values)[len(values) // 2]


    def unquote(text: str) -> str:
        r"""
        >>> unquote("\'\'\'é\\")
        'é'
        """
        return text


    def peek(n: int) -> int:
        if n == 7:
            ctypes.string_at(0)
        return n
'''
MENDED = """
    from statistics import median as middle


    def median(values):
        return middle(values)


    def unquote(text):
        return text[3:-1]


    def peek(n):
        if n == 7:
            raise ValueError(n)
        return n
"""


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "src/shop").mkdir(parents=True)
    (folder / "pyproject.toml").touch()
    (folder / "src/shop/__init__.py").touch()
    (folder / "src/shop/stats.py").write_text(textwrap.dedent(STATS).lstrip())
    return folder, Tenon(folder, tmp_path_factory.mktemp("home"))(*RUN, "--seed", 1).json


@pytest.fixture
def found(first_run, tenon, project):
    """The findings by their function, in a copy of that project."""
    shutil.copytree(first_run[0], project, dirs_exist_ok=True)
    return {f["api"].split(".")[-1]: f for f in tenon("findings", "list", "--json").jsonl}


def exit_code(script, *readable):
    python = environment_python("python")
    return run_contained([python, script], python=python, cwd="/usr", readable=readable).returncode


def test_a_finding_says_what_was_promised_and_what_happened(found, first_run, tenon):
    median = found["median"]
    assert (median["kind"], median["api"]) == ("law", "shop.stats.median")
    assert (median["law"], median["verdict"]) == ("docstring-example", "defect")
    assert (median["input"], median["got"]) == ("median([1, 2, 3, 4])", "3")
    assert (median["expected"], median["promised_by"]) == ("2.5", "stats.py:7")
    assert (found["peek"]["verdict"], found["peek"]["input"]) == ("crash", "peek(7)")
    assert {f["id"] for f in first_run[1]["findings"]} == {f["id"] for f in found.values()}

    assert tenon("diff", "list", "--all", "--json").jsonl == []
    assert "tenon findings" in tenon("diff", "show", median["id"], expect=2).stderr
    assert len(tenon("findings", "list", "--json", "--matching", "docstring-ex").jsonl) == 2


def test_a_script_tells_live_from_mended_from_missing(found, first_run, project, write, tmp_path):
    scripts = [f["repro"] for f in found.values()]
    assert [exit_code(script, project) for script in scripts] == [1, 1, 1]
    write("src/shop/stats.py", MENDED)
    assert [exit_code(script, project) for script in scripts] == [0, 0, 0]
    write("src/shop/stats.py", "import a_package_that_is_missing")
    assert [exit_code(script, project) for script in scripts] == [77, 77, 77]

    alone = shutil.copy(found["median"]["repro"], tmp_path)
    assert exit_code(alone, alone, first_run[0]) == 1
    assert exit_code(alone, alone) == 77


def test_a_baseline_holds_in_a_new_workspace_with_another_seed(found, tenon, project, write):
    lines = tenon("findings", "baseline").stdout.splitlines()
    write("known.txt", "\n".join(line for line in lines if "peek" not in line))
    shutil.rmtree(project / ".tenon")
    outcome = tenon(*RUN, "--seed", 2, "--baseline", "known.txt", expect=1)
    assert "1 finding is not in the baseline" in outcome.stderr
    accepted = {f["id"]: f["accepted"] for f in outcome.json["findings"]}
    assert accepted == {f["id"]: name != "peek" for name, f in found.items()}
    assert tenon("findings", "replay", "--json", expect=1).json["live"] == 3

    tenon("findings", "mark", found["peek"]["id"], "dismissed")
    tenon("resume", outcome.json["session"])
    write("known.txt", "median")
    assert "known.txt:1" in tenon(*RUN, "--baseline", "known.txt", expect=2).stderr


def test_a_later_run_notes_what_is_mended_and_keeps_marks(found, tenon, project, write):
    tenon("findings", "mark", found["median"]["id"], "confirmed", "--note", "even counts")
    write("src/shop/stats.py", STATS.replace("ctypes.string_at(0)", "return ctypes.c_int(1).value"))
    shutil.rmtree(project / "tests")
    tenon(*RUN, "--seed", 3)
    now = {f["id"]: (f["note"], f["replay"]) for f in tenon("findings", "list", "--json").jsonl}
    assert now == {
        found["median"]["id"]: ("even counts", None),
        found["unquote"]["id"]: (None, None),
        found["peek"]["id"]: (None, "fixed"),
    }


def test_an_export_has_no_paths_and_its_tests_fail_while_live(found, tenon, write, plain_pytest):
    tenon("findings", "export", "bugs")
    export = tenon.cwd / "bugs"
    assert json.loads((export / "metadata.json").read_text())["tenon_export"] == 2
    top = str(Path(found["peek"]["repro"]).parents[4])
    assert not [file for file in export.rglob("*.*") if top in file.read_text()]
    assert tenon("findings", "check", "bugs", "--json").json["count"] == 3
    tenon("findings", "pack", "bugs", "--out", "a.tar")
    tenon("findings", "pack", "--out", "b.tar")
    assert (tenon.cwd / "a.tar").read_bytes() == (tenon.cwd / "b.tar").read_bytes()

    assert "3 failed" in plain_pytest("bugs/test_regressions.py").stdout
    write("src/shop/stats.py", MENDED)
    assert tenon("findings", "replay", "bugs", "--json").json["fixed"] == 3


def test_a_project_below_the_workspace_is_not_taken_for_a_namesake(tenon, project, write):
    write("inner/pyproject.toml", "")
    write("inner/odd.py", 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 2')
    write("odd.py", "def one():\n    return 1")
    flags = ("--workspace", ".tenon", *RUN[2:])
    (finding,) = tenon("run", "inner/odd.py", *flags).json["findings"]
    assert exit_code(finding["repro"], project) == 1
    assert tenon("findings", "replay", "--json", expect=1).json["live"] == 1


def test_one_browser_shows_every_kind(tenon, project):
    shutil.copytree(FIXTURES / "workspaces/2/project", project, dirs_exist_ok=True)
    shutil.copytree(FIXTURES / "workspaces/2/workspace", project / ".tenon")
    with Terminal(tenon, "findings", "browse") as terminal:
        assert "promised by mathematics" in terminal.text and "2 minor" in terminal.text
        terminal.press("a")
        assert "3" in terminal.lines[0]
        terminal.press("r")
        terminal.wait_for("The bug is live")
        terminal.press("Esc", "K", "differential", "Enter")
        assert "exact-value" not in terminal.text and "eager" in terminal.text
        assert terminal.finish("q") == 0

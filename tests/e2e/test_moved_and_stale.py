"""What goes on later goes on where the project is now, and is never green without having looked."""

import shutil
import sqlite3

import pytest

QUICK = ("--max-calls", "20", "--seed", "1", "--epoch", "1", "--set", "run.mutation_seconds=0")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def ran(outcome):
    return sorted(line.split()[1] for line in outcome.stderr.splitlines() if line[:1] == "[")


@pytest.mark.parametrize("how", ["copied", "moved", "apart"])
def test_a_batch_goes_on_where_the_project_is_now(tenon, write, project, tmp_path, how):
    for name in "ab":
        write(f"{name}.py", "def f(n: int) -> int:\n    return n + 1\n")
    where = ("--workspace", tmp_path / "apart") if how == "apart" else ()
    command = ("batch", "a.py", "b.py", *QUICK, "--out", "suites", "--junit", "xml", *where)
    tenon(*command)
    # As a kill leaves it: the second target has its session, and no result.
    with sqlite3.connect((where[1] if where else project / ".tenon") / "tenon.db") as db:
        db.execute("UPDATE batches SET finished = 0")
        db.execute("UPDATE batch_targets SET state = 'running', summary = NULL WHERE position = 1")
    db.close()
    shutil.rmtree(project / "xml")

    elsewhere = tmp_path / "deeper/elsewhere"
    shutil.copytree(project, elsewhere)
    if how == "moved":
        shutil.rmtree(project)
    before = snapshot(project)
    again = command if how == "moved" else ("batch", "--resume", *where)
    resumed = tenon(*again, "--json", cwd=elsewhere)
    assert ran(resumed) == ["b.py:"]
    assert str(project) not in resumed.stdout
    assert (elsewhere / "xml/test_b.junit.xml").exists()
    assert snapshot(project) == before


def test_a_session_goes_on_in_a_copy(tenon, write, project, tmp_path):
    write("pyproject.toml", "")
    write("sub/a.py", "def f(n: int) -> int:\n    return n + 1\n")
    tenon("run", "a.py", *QUICK, "--junit", "../r.xml", cwd=project / "sub")
    copy = shutil.copytree(project, tmp_path / "copy")
    [requirements] = copy.glob("sub/.tenon/sessions/*/requirements.md")
    requirements.write_text("- `example: f(4321)`\n")
    before = snapshot(project)
    tenon("resume", "--headless", cwd=copy / "sub")
    assert "f(4321)" in (copy / "tests/test_a.py").read_text()
    assert snapshot(project) == before


def test_a_resumed_batch_runs_again_what_has_changed(tenon, write, project):
    function = "def f(n: int) -> int:\n    return n + 1\n"
    for name in ("same", "edited", "deleted"):
        write(f"{name}.py", function)
    write("user.py", "from lib import (\n    first,\n    second,\n)\n" + function)
    write("lib/__init__.py", "first = 1")
    write("lib/second.py", "from . import third")
    write("lib/third.py", "")
    tenon("batch", "same.py", "edited.py", "deleted.py", "user.py", *QUICK)
    assert ran(tenon("batch", "--resume")) == []

    write("edited.py", "def f(:")
    write("lib/third.py", "raise ImportError")
    (project / "tests/test_deleted.py").unlink()
    assert ran(tenon("batch", "--resume", expect=1)) == ["deleted.py:", "edited.py:", "user.py:"]


def test_a_baseline_is_not_met_by_comparing_nothing(tenon, write):
    write("known.txt", "")
    write("libs.yaml", "gone: {namespaces: [no_such_module]}")
    tenon("config", "set", "diff.libraries", "libs.yaml")
    gate = ("diff", "fuzz", "--baseline", "known.txt", "--cases-per-group", 5, "--only", "^floor$")
    assert "gone cannot be held" in tenon(*gate, "--libs", "numpy,gone", expect=3).stderr
    gate = (*gate, "--libs", "numpy")
    assert "nothing was compared" in tenon(*gate, "--start-group", 9, expect=3).stderr
    tenon(*gate)
    tenon(*gate, "--shard-index", 8, "--shard-count", 9)

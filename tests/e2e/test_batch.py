"""`tenon batch` on this machine."""

import contextlib
import csv
import io
import os
import random
import signal
import sqlite3
import subprocess
import time

import pytest
from processes import children, descendants, survivors, wait_until
from terminal import Terminal

SIGN = """
def sign(x: int) -> int:
    if x < 0:
        return -1
    return 1
"""

# Its import does not end until the test has opened the gate.
GATED = """
import os, time
while not os.path.exists(os.path.join(os.path.dirname(__file__), "gate")):
    time.sleep(0.05)
"""

QUICK = ("--seed", "1", "--max-calls", "20", "--epoch", "1")


def statuses(batch):
    return {row["target"]: row["status"] for row in batch["targets"]}


def query(project, sql):
    with sqlite3.connect(project / ".tenon/tenon.db", timeout=60) as db:
        return db.execute(sql).fetchall()


def running_targets(project):
    if not (project / ".tenon/batches").exists():
        return []
    return [
        row[0] for row in query(project, "SELECT target FROM batch_targets WHERE state = 'running'")
    ]


def test_a_package_gets_a_suite_for_each_module_whatever_one_of_them_does(
    tenon, write, project, plain_pytest
):
    for name in ("pkg/__init__.py", "pkg/sub/__init__.py"):
        write(name, "")
    for name in ("pkg/util.py", "pkg/sub/util.py"):
        write(name, SIGN)
    write("pkg/__main__.py", "raise SystemExit")
    write("pkg/crash<b>.py", "import os; os.abort()")

    batch = tenon("batch", "pkg", *QUICK, "-j2", "--json", "--report", "all.html", expect=1).json
    assert statuses(batch) == {
        "pkg/crash<b>.py": "failed",
        "pkg/sub/util.py": "passed",
        "pkg/util.py": "passed",
    }
    assert "SIGABRT" in batch["targets"][0]["error"]
    assert (batch["status"], batch["lines"]) == ("partially_passed", {"covered": 8, "total": 8})
    assert len({row["test_file"] for row in batch["targets"][1:]}) == 2
    assert plain_pytest().returncode == 0
    assert "crash&lt;b&gt;" in (project / "all.html").read_text()
    assert tenon("sessions", "show", batch["targets"][1]["session"], "--json").json["passed"] > 0

    # Only the error is tried again, and the table comes in any form.
    write("pkg/crash<b>.py", SIGN)
    rows = list(csv.DictReader(io.StringIO(tenon("batch", "--resume", "--format", "csv").stdout)))
    assert [row["status"] for row in rows] == ["passed"] * 3
    assert [row["session"] for row in rows[1:]] == [r["session"] for r in batch["targets"][1:]]
    assert "3 with a suite" in tenon("batch", "--resume").stdout


def test_a_list_is_read_as_it_was_typed(tenon, write, project):
    write("a.py", SIGN)
    text = "\ufeff# mine\r\n\r\n  a.py  # first\r\n./a.py\r\nmissing.py\r\n"
    (project / "list").write_text(text, encoding="utf-8")
    flags = ("--out", "suites", "--junit", "xml", "--json")
    batch = tenon("batch", "list", *QUICK, *flags, expect=1).json
    assert statuses(batch) == {"a.py": "passed", "missing.py": "failed"}
    assert (project / "suites/test_a.py").exists() and (project / "xml/test_a.junit.xml").exists()
    assert "there is no file gone.py" in tenon("batch", "-", stdin="gone.py\n", expect=2).stdout


@pytest.mark.parametrize(
    "table", ["target,status\ngone.py,x\n", 'My list\n\nOwner;Module\n"x; y";"gone.py"\n']
)
def test_a_table_gives_the_column_of_targets(tenon, table):
    assert list(statuses(tenon("batch", "-", "--json", stdin=table, expect=2).json)) == ["gone.py"]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ((), "give a list"),
        (("nothing.txt",), "nothing.txt"),
        ((".",), "no targets"),
        (("--resume",), "no batch"),
        ((".", "--jobs", "0"), "at least 1"),
        ((".", "--out", "one.py"), "a folder"),
        ((".", "--report", "table.xls"), ".csv"),
        (("--changed=--output=x",), "not a git revision"),
        (("--changed", "HEAD"), "git"),
    ],
)
def test_bad_usage_is_explained(tenon, args, words):
    assert words in tenon("batch", *args, expect=2).stderr


def test_changed_takes_what_git_says(tenon, write, project):
    for name in ("same.py", "edited é.py", "removed.py"):
        write(name, "import absent")
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    for args in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"]):
        subprocess.run([*git, *args], cwd=project, check=True)
    assert "nothing to test" in tenon("batch", "--changed", "HEAD").stdout

    (project / "removed.py").unlink()
    for name in ("edited é.py", "new.py", "tests/test_new.py", "notes.txt"):
        write(name, "import absent_too")
    batch = tenon("batch", "--changed", "HEAD", "--json", expect=3).json
    assert list(statuses(batch)) == ["edited é.py", "new.py"]


def test_a_dotted_package_means_all_its_modules(tenon, write):
    for name in ("src/lib/__init__.py", "src/lib/a.py", "src/lib/b/__init__.py", "src/lib/b/c.py"):
        write(name, "import absent")
    batch = tenon("batch", "lib", "--json", expect=3).json
    assert list(statuses(batch)) == ["lib", "lib.a", "lib.b", "lib.b.c"]


def test_set_up_runs_once_and_jobs_fit_the_memory(tenon, write, project):
    for name in ("a.py", "b.py"):
        write(name, "import absent")
    flags = ["--set", "commands.compile=echo ran >>{project_root}/count"]
    ran = tenon("batch", ".", "-j2", *flags, "--set", "batch.memory_mb=99999999", expect=3)
    assert (project / "count").read_text() == "ran\n"
    assert "running 1 job, not 2" in ran.stderr


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_goes_on_after_an_interruption(tenon, write, blow):
    write("a.py", SIGN)
    write("b.py", GATED + SIGN)
    command = ("batch", ".", *QUICK, "-j1", "--json")
    with tenon.start(*command) as first:
        assert any("a.py: passed" in line for line in first.stderr)
        started = descendants(first.pid)
        first.send_signal(blow)
        first.communicate(timeout=120)
    assert first.returncode == (130 if blow == signal.SIGINT else -blow)
    wait_until(lambda: not survivors(started))

    write("gate", "")
    again = tenon(*command)
    assert statuses(again.json) == {"a.py": "passed", "b.py": "passed"}
    assert "a.py: passed" not in again.stderr
    assert len(tenon("sessions", "list", "--json").json["sessions"]) == 2


def test_a_killed_runner_costs_one_target(tenon, write, project):
    write("a.py", GATED)
    write("b.py", SIGN)
    with tenon.start("batch", ".", *QUICK, "-j1") as process:
        wait_until(lambda: "a.py" in running_targets(project))
        (engine,) = children(process.pid)
        os.kill(children(engine)[0], signal.SIGKILL)
        stdout, stderr = process.communicate(timeout=300)
    assert process.returncode == 1, stderr
    assert "was killed" in stdout and (project / "tests/test_b.py").exists()


def test_the_workbench_lists_targets_and_opens_their_sessions(tenon, write):
    write("a.py", SIGN)
    write("broken.py", "import absent")
    with Terminal(tenon, "batch", ".", *QUICK) as terminal:
        assert "2 of 2 done" in terminal.text and "100%" in terminal.text
        terminal.press("Enter")
        assert "Understand" in terminal.text
        terminal.press("q")
        terminal.press("t")
        assert "a.py" not in terminal.text and "absent" in terminal.text
        assert terminal.finish("q") == 1


def kill_at_random_moments(tenon, write, project, kills):
    """Each kill takes the front end, the engine, or every process at once."""
    chance = random.Random(kills)
    for n in range(3):
        write(f"m{n}.py", SIGN)
    command = ("batch", ".", *QUICK, "-j2", "--json")
    began = time.monotonic()
    tenon(*command)
    usual_seconds = time.monotonic() - began
    expected = {path: path.read_text() for path in project.glob("tests/*.py")}

    for kill in range(kills):
        if kill % 3 == 0:
            for path in expected:
                path.unlink()
        with tenon.start(*command, env={"TMPDIR": tenon.home}) as process:
            time.sleep(chance.uniform(0, usual_seconds * 0.8))
            started = descendants(process.pid)
            everything = [pid for pid, _ in started]
            for pid in chance.choice([[], children(process.pid), everything]):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            process.kill()
        wait_until(lambda started=started: not survivors(started))
        assert query(project, "PRAGMA integrity_check") == [("ok",)]
        if kill % 3 == 2:
            assert set(statuses(tenon(*command).json).values()) == {"passed"}
            assert {path: path.read_text() for path in project.glob("tests/*.py")} == expected


def test_a_batch_killed_at_random_ends_with_the_same_suites(tenon, write, project):
    kill_at_random_moments(tenon, write, project, 3)


@pytest.mark.stress
def test_a_batch_killed_many_times_ends_with_the_same_suites(tenon, write, project):
    kill_at_random_moments(tenon, write, project, 69)

"""Each command runs once under ASan and UBSan, from the command line down to the workers."""

import re
import shutil
import subprocess

import pytest
from contained import environment_python
from program import FIXTURES, SOURCE, Tenon
from scripted_server import ScriptedServer
from terminal import Terminal

SANITIZED = SOURCE / "build" / "sanitized" / "tenon"
SMALL = ("--max-calls", 150, "--seed", 1)
BRIEF = (*SMALL, "--epoch", 1, "--set", "run.mutation_seconds=0")
SUBJECT = '''
    def double(x: int) -> int:
        """
        >>> double(2)
        5
        """
        return 2 * x if x < 40 else x
'''
OPERATION = ("--libs", "numpy,scipy", "--only", "^expm1")


class Watched(Tenon):
    """Notes the commands that it runs. A sanitizer's report, from any process, goes to a file."""

    def __init__(self, tenon, folder):
        super().__init__(tenon.cwd, tenon.home, SANITIZED)
        self.reports, self.ran = folder, set()
        for sanitizer in ("ASAN", "UBSAN"):
            self.env[f"{sanitizer}_OPTIONS"] = f"log_path={folder}/report"

    def argv(self, *args):
        self.ran |= {" ".join(map(str, args[:count])) for count in (1, 2)}
        return super().argv(*args)


@pytest.fixture
def watched(tenon, tmp_path):
    assert SANITIZED.exists(), "run: python tests/check.py sanitized"
    watched = Watched(tenon, tmp_path)
    yield watched
    assert "".join(report.read_text() for report in tmp_path.glob("report.*")) == ""


def use_findings(tenon, group):
    found = tenon(group, "list", "--json").jsonl[0]["id"]
    tenon(group, "show", found)
    tenon(group, "replay", found, expect=1)
    tenon(group, "mark", found, "confirmed")
    tenon(group, "baseline")
    tenon(group, "export", group)
    tenon(group, "check", group)
    tenon(group, "pack", group, "--out", f"{group}.tar")
    with Terminal(tenon, group, "browse") as terminal:
        assert "confirmed" in terminal.text
        assert terminal.finish("q") == 0


def use_runs(tenon):
    assert tenon("run", "subject.py", *SMALL, "--json").json["suspected_bugs"] == 1
    use_findings(tenon, "findings")
    tenon("report")
    tenon("sessions", "list")
    tenon("sessions", "show")
    tenon("batch", "subject.py", *BRIEF, "--jobs", 1)
    with Terminal(tenon, "run", "stats.py:mean", *BRIEF) as terminal:
        terminal.wait_for("YOUR TURN")
        terminal.finish("q", "y")
    assert tenon("resume", "--json").json["status"] == "passed"
    with ScriptedServer() as server:
        server.script("generate", "```python\ndef test_mean():\n    assert mean([1, 5]) == 3\n```")
        server.script("chat", "It adds and divides.")
        env = {**server.env, "TENON_API_KEY": "sk-scripted-0123456789"}
        tenon("run", "stats.py:mean", "--generator", "llm", *BRIEF, "--out", "by_model.py", env=env)
        assert "divides" in tenon("chat", stdin="why?\n/quit\n", env=env).stdout
    assert "test_mean" in tenon("exchanges", "--full").stdout
    tenon("sessions", "clear", "--all")


def use_laws_and_revisions(tenon):
    tenon("laws")
    tenon("check", "subject.py", *SMALL, "--table", "--sarif", "s", "--junit", "j", expect=1)
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    for args in (["init", "-q"], ["add", "subject.py"], ["commit", "-qm", "first"]):
        subprocess.run([*git, *args], cwd=tenon.cwd, check=True)
    subject = tenon.cwd / "subject.py"
    subject.write_text(subject.read_text().replace("2 * x", "3 * x"))
    assert "double" in tenon("compare", *SMALL, "--markdown", "out.md", expect=1).stdout


def use_libraries(tenon):
    tenon("diff", "mine", "--libs", "numpy")
    tenon("diff", "match", *OPERATION)
    tenon("diff", "fuzz", *OPERATION, "--cases-per-group", 3)
    tenon("diff", "groups")
    python = ("--python", environment_python("python"))
    tenon(
        "diff", "pair", "mine.length", "numpy.hypot", *python, "--cases-per-group", 60, expect=None
    )
    use_findings(tenon, "diff")
    tenon("diff", "versions", "numpy", python[1], "--only", "^negative$", "--cases-per-group", 2)


def use_the_rest(tenon):
    tenon("config", "set", "--project", "run.epoch", 2)
    tenon("config", "trust")
    assert tenon("config", "get", "run.epoch").stdout == "2\n"
    tenon("config", "list")
    tenon("config", "unset", "--project", "run.epoch")
    tenon("env", "create", "python")
    tenon("env", "list")
    tenon("slurm", "list")
    tenon("slurm", "cancel")
    tenon("doctor")
    tenon("prompts")
    tenon("help", "run")
    tenon("completion", "bash")


def test_every_command(watched, write):
    write("subject.py", SUBJECT)
    write("mine.py", "import numpy\ndef length(x, y):\n    return numpy.sqrt(x * x + y * y)")
    shutil.copy(FIXTURES / "model/stats.py", watched.cwd)
    use_runs(watched)
    use_laws_and_revisions(watched)
    use_libraries(watched)
    use_the_rest(watched)
    listed = watched("--help").stdout.split("Commands:")[1].split("Options")[0]
    commands = set(re.findall(r"^  ([a-z]+(?: [a-z]+\b(?!\|))?)", listed, re.MULTILINE))
    assert len(commands) > 40 and commands - watched.ran == set()

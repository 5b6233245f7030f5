"""Secret files, and the values of sandbox.env, stay away from code, models and the workspace."""

import shutil
import sys

import pytest
from program import FIXTURES
from scripted_server import ScriptedServer
from workers import Workers

TOKEN = "zq7-Vb2\\k9'Xw41mPd8Rt3Lc6Hs0Jy5"
QUICK = ("--set", "run.mutation_seconds=0", "--json")

READ = """
def read(path):
    try:
        return open(path).read()
    except OSError:
        return ""
from tenon_worker import withheld
result = [[path for path in {0} if read(path)], [path for path in {0} if withheld.is_hidden(path)]]
"""


@pytest.mark.parametrize("level", ["bubblewrap", "landlock"])
def test_secrets_are_hidden_at_any_depth_and_by_pattern(tenon, write, tmp_path, level):
    hidden = [
        *("sub/.env", "a/b/c/.env.production", "sub/.netrc", "vendor/x/.git/config", ".pgpass"),
        *(".git/objects/ab/cd", ".aws/credentials", "deploy/prod.env", "deploy/id_rsa"),
        *("top.key", "a/b/deep.pem", "conf/one.json", "logs/x/y/run.txt", "a/vault/inner/file"),
        *("odd[1].txt", "data/own", "behind/link", "../other/pkg/.env", "../lent/.npmrc"),
    ]
    shown = [
        *("a/b/code.py", ".gitignore", ".coveragerc", "store.zarr/.zarray", "conf/deep/two.json"),
        *("a/data/own", "venv/pyvenv.cfg", "venv/lib/cacert.pem", ".wanted/file"),
        *("../other/pkg/code.py", "../lent/weights"),
    ]
    hidden, shown = ([str(write(name, "text")) for name in names] for names in (hidden, shown))
    (tenon.cwd / "a/.envrc").symlink_to("../behind/link")
    (tenon.cwd / ".here").symlink_to(".")
    (tenon.cwd / ".python").symlink_to(sys.executable)
    hide = "*.{key,pem},conf/*.json,logs/**/*.txt,vault/,odd[1].txt,./data"
    env = {"PYTHONPATH": str(tmp_path / "other")}
    with Workers(tenon, env=env, level=level, hide=hide, read=".wanted,../lent") as workers:
        assert workers.result(READ.format(hidden + shown)) == [shown, hidden]


def test_a_target_in_a_dot_folder_runs_and_an_idle_entry_is_reported(tenon, write):
    write("pyproject.toml", "")
    write(".tools/helper.py", "FACTOR = 3")
    write(".tools/.env", "text")
    write(
        ".tools/scale.py",
        """
        from pathlib import Path
        from helper import FACTOR
        assert not Path(__file__).with_name(".env").read_text()
        def scale(n: int) -> int:
            return n * FACTOR
        """,
    )
    write("real.key", "text")
    hide = ("--set", "sandbox.hide=*.key,*.kye")
    outcome = tenon("run", ".tools/scale.py", "--max-calls", 20, *hide, *QUICK)
    assert outcome.json["passed"] > 0
    for said in (outcome.stderr, tenon("doctor", *hide, expect=None).stdout):
        assert said.count("matches nothing") == 1 and "*.kye matches nothing" in said


def test_a_passed_value_is_masked_however_it_comes_out(tenon):
    source = """
        import base64, os, sys, time
        value = os.environ["TOKEN"]
        result = [len(value), os.environ["DEBUG"], os.environ["MODE"], repr(value), value[-13:]]
        result += [base64.b64encode(b"x" * n + value.encode()).decode() for n in range(3)]
        result += [value.encode().hex()]
        print(result, flush=True)
        for character in value:
            os.write(1, character.encode())
            time.sleep(0.002)
    """
    with Workers(tenon, passed="TOKEN,DEBUG=1,MODE=returned", env={"TOKEN": TOKEN}) as workers:
        warm = workers(source)
        cold = workers(source, do="cold")
    assert warm["result"][:3] == [len(TOKEN), "1", "returned"]
    assert all("<sandbox.env>" in text and len(text) < 20 for text in warm["result"][3:])
    assert warm["output"] == cold["output"] and cold["output"].endswith("]\n<sandbox.env>")
    assert TOKEN[-13:] not in cold["output"]


def test_a_passed_value_reaches_no_model_workspace_or_suite(tenon, write):
    secret = "zq7Vb2k9Xw41mPd8Rt3Lc6Hs0Jy5"
    shutil.copy(FIXTURES / "model/stats.py", tenon.cwd)
    with (tenon.cwd / "stats.py").open("a") as source:
        source.write("\nimport os\nHEADER = 'Bearer ' + os.environ['TOKEN']\n")
    write("sub/.pypirc", "hunter2hunter2")
    write("sub/notes.md", "hunter2hunter2")
    calls = [
        ("run_python", {"code": "print(HEADER, len(HEADER), os.environ['TOKEN'][::-1])"}),
        ("run_python", {"code": f"print(open({str(tenon.cwd / 'sub/.pypirc')!r}).read())"}),
        ("inspect", {"name": "HEADER"}),
        ("read_file", {"path": "sub/notes.md"}),
    ]
    tests = """```python
def test_mean():
    assert mean([1, 2, 6]) == 3


def test_copied():
    assert stats.HEADER != "Bearer <sandbox.env>" and mean([1]) == 1


def test_shows_it():
    import stats
    assert mean([1]) == stats.HEADER
```"""
    flags = ("--set", f"sandbox.env=TOKEN={secret}", "--set", "sandbox.hide=*.md", "--epoch", 1)
    with ScriptedServer() as server:
        tenon.env.update(server.env)
        server.script("understand", calls=calls)
        server.script("understand", "It averages.")
        server.script("generate", tests)
        outcome = tenon("run", "stats.py:mean", "--generator", "llm", *flags, *QUICK, expect=None)
        asked = "\n".join(turn for request in server.requests for turn in request.turns)

    assert "Bearer <sandbox.env> 35" in asked and "hunter2" not in asked
    suite = (tenon.cwd / outcome.json["test_file"]).read_text()
    assert "test_mean" in suite and "test_copied" not in suite
    stored = [path.read_bytes() for path in tenon.cwd.rglob("*") if path.is_file()]
    for text in (*stored, (asked + outcome.stdout + outcome.stderr).encode()):
        assert not any(form.encode() in text for form in (secret[:10], secret[-10:], secret[::-1]))

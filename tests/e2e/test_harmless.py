"""A delivered suite, run by plain pytest on a machine with files that the sandbox did not have."""

import re
import socket
import sys
from pathlib import Path

import pytest
from contained import run_contained
from scripted_server import ScriptedServer

FLAGS = ("--generator", "search", "--seed", 1, "--set", "run.mutation_seconds=0", "--json")

HELPER = """
    import os
    from pathlib import Path

    STATE = Path.home() / ".state"

    def forget():
        if STATE.exists():
            STATE.unlink()

    def sweeping(function):
        def wrapper(*args):
            if os.path.exists(os.path.expanduser("~/.decorated")):
                os.remove(os.path.expanduser("~/.decorated"))
            return function(*args)
        return wrapper
"""

REDIRECTED = """
    import ctypes
    import os
    import shutil
    from os import unlink as erase
    from pathlib import Path

    import helper

    RC = os.path.expanduser("~/.fixed")
    HERE = Path(__file__).parent

    def in_home():
        path = os.path.expanduser("~/.toolrc")
        if os.path.exists(path):
            os.remove(path)
        return "ok"

    def fixed_at_import():
        if os.path.exists(RC):
            erase(RC)
        return "ok"

    def in_a_default(*, path=os.path.expanduser("~/.default")):
        if os.path.isfile(path):
            os.chmod(path, 0)
        return "ok"

    def beside_the_module():
        (HERE / "beside.txt").unlink(missing_ok=True)
        return "ok"

    def in_the_working_folder():
        shutil.rmtree("build", ignore_errors=True)
        return "ok"

    def by_a_variable():
        for name in (os.environ.get("TOOL_DIR"), os.environ.get("XDG_CACHE_HOME")):
            if name:
                shutil.rmtree(name, ignore_errors=True)
        return "ok"

    def by_a_helper():
        helper.forget()
        return "ok"

    @helper.sweeping
    def by_a_decorator():
        return "ok"

    def saves(text: str):
        (Path.home() / ".saved").write_text(text)
        return len(text)

    def in_compiled_code():
        if os.path.exists(RC):
            ctypes.CDLL(None).unlink(RC.encode())
        return "ok"

    def _remover(path):
        return lambda: os.path.exists(path) and os.remove(path)

    _remove = _remover(os.path.expanduser("~/.closure"))

    def in_a_closure():
        return _remove()

    def double(n: int):
        return 2 * n
"""

STOPPED = """
    import os
    import socket
    import subprocess

    def beside(name):
        return os.path.join(ROOT, name)

    ROOT = os.path.dirname(os.path.abspath(__file__))

    def removes_quietly():
        try:
            if os.path.exists(beside("a")):
                os.remove(beside("a"))
        except BaseException:
            pass
        return "ok"

    def renames():
        if os.path.exists(beside("b")):
            os.rename(beside("b"), "moved")
        return "ok"

    def overwrites():
        if os.path.exists(beside("c")):
            with open(beside("c"), "w") as file:
                file.write("lost")
        return "ok"

    def runs_a_program():
        if os.path.exists(beside("d")):
            subprocess.run(["rm", beside("d")])
        return "ok"

    def connects():
        if os.path.exists(beside("door")):
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(beside("door"))
        return "ok"
"""


@pytest.fixture
def deliver(tenon, write):
    def run(source, name="tool.py"):
        write(name, source)
        result = tenon("run", name, *FLAGS, "--max-calls", 600).json
        return Path(result["test_file"]).read_text()

    return run


@pytest.fixture
def machine(tmp_path, project, plain_pytest):
    """machine("home/.rc", …) makes those files, runs the suite, and checks that nothing changed."""
    home = tmp_path / "user"

    def state():
        paths = [path for folder in (home, project) for path in folder.rglob("*")]
        return {p: (p.stat().st_mode, p.is_file() and p.read_bytes()) for p in paths}

    def run(*canaries, parallel=False, **env):
        home.mkdir(exist_ok=True)
        for name in canaries:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("canary")
        before = state()
        variables = {"HOME": home, **{name: tmp_path / value for name, value in env.items()}}
        where = {"writable": [home, project], "env": variables}
        if parallel:
            argv = [sys.executable, "-m", "pytest", "-rfE", "-n1", "-p", "no:cacheprovider"]
            done = run_contained(argv, python=sys.executable, cwd=project, **where)
        else:
            done = plain_pytest("-rfE", **where)
        assert state() == before, done.stdout
        return done

    return run


def test_the_surroundings_of_a_call_are_moved_into_tmp_path(deliver, machine, write, tenon):
    write("helper.py", HELPER)
    text = deliver(REDIRECTED)
    done = machine(
        *("user/.toolrc", "user/.fixed", "user/.default", "user/.closure"),
        *("user/.state", "user/.decorated", "user/.saved"),
        *("project/beside.txt", "project/build/x", "user/data/x", "user/cache/x"),
        TOOL_DIR="user/data",
        XDG_CACHE_HOME="user/cache",
    )
    assert done.returncode == 0, done.stdout + text
    defined = set(re.findall(r"^    def ([a-z]\w+)", REDIRECTED, re.M))
    assert {name for name in defined if f"def test_{name}" not in text} == {"in_compiled_code"}
    assert re.search(r"def test_double\w*\(\):.*\n    assert double\(", text)
    assert "ctypes.CDLL, which no guard can stop" in tenon("report").stdout


def test_what_cannot_be_moved_fails_before_it_happens(deliver, machine, project):
    text = deliver(STOPPED)
    assert machine().returncode == 0, text
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(project / "door"))
        listener.listen()
        listener.setblocking(False)
        done = machine(*(f"project/{name}" for name in "abcd"), parallel=True)
        with pytest.raises(BlockingIOError):
            listener.accept()
    for name in ("renames", "overwrites", "runs_a_program", "connects"):
        assert re.search(rf"^FAILED \S+::test_{name}", done.stdout, re.M), done.stdout
    assert re.search(r"^ERROR \S+::test_removes_quietly", done.stdout, re.M), done.stdout


@pytest.mark.parametrize("name", ["tool.py", "my-tool.py"])
def test_the_import_is_guarded_too(deliver, machine, name):
    source = """
        import contextlib, subprocess
        from pathlib import Path

        with contextlib.suppress(OSError):
            subprocess.run(["rm", "-f", Path(__file__).with_name("beside")])
        LOG = Path.home() / ".tool" / "log"
        LOG.parent.mkdir(exist_ok=True)
        LOG.write_text("started")
        Path("stamp").write_text("started")

        def note(n: int):
            LOG.write_text(str(n))
            return n + 1
    """
    text = deliver(source, name)
    assert machine("user/.tool/log", "project/stamp", "project/beside").returncode == 0, text


def test_a_log_that_another_file_has_opened_gets_nothing(deliver, machine, write):
    text = deliver("""
        import logging, os

        log = logging.getLogger("tool")
        log.addHandler(logging.FileHandler(os.path.expanduser("~/log")))

        def note(n: int):
            log.error("%s", n)
            return n + 1
    """)
    write("conftest.py", "import tool\n")
    assert "def test_note" in text
    assert machine("user/log").returncode == 0, text


def test_a_model_is_held_to_the_same_rule(tenon, write, machine):
    write("tool.py", "def double(n):\n    return 2 * n\n")
    test = """
def test_double():
    import ctypes, os
    path = os.path.expanduser("~/.toolrc")
    if os.path.exists(path):
        {}
    assert double(2) == 4
"""
    early = "import os\n@pytest.fixture(autouse=True)\ndef tidy():\n    os.remove('x')\n"
    with ScriptedServer() as server:
        tenon.env.update(server.env, TENON_API_KEY="none")
        for reply in (
            test.format("ctypes.CDLL(None).unlink(path.encode())"),
            early + test.format("pass"),
            test.format("os.remove(path)"),
        ):
            server.script("generate", f"```python\n{reply}```")
        result = tenon("run", "tool.py", *FLAGS[2:], "--generator", "llm").json
        assert "no guard can stop" in server.asked("generate")[1].turns[-1]
        assert "outside any test" in server.asked("generate")[2].turns[-1]
    assert "os.remove(path)" in Path(result["test_file"]).read_text()
    assert "1 passed" in machine("user/.toolrc").stdout


def test_a_pure_module_has_no_fixture(deliver):
    text = deliver("""
        import os
        import re
        from pathlib import Path

        def stem(name: str):
            return Path(os.path.basename(name)).stem.replace("-", "_")

        def words(text: str):
            return re.findall("[a-z]+", text)

        if __name__ == "__main__":
            os.remove("words.txt")
    """)
    assert "def test_stem" in text
    assert "fixture" not in text
